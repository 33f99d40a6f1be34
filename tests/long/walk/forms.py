"""A walk in a native form. The witness is the app's own log of the edits and presses that it heard."""

from tests.long.walk.steps import Step, call, find, read_all, require, target_of

VALUES = {"Weight": ["2.5", "17", "abc"], "Serial": ["123456", "99"], "Note": ["plum", "Ripe fig", "naïve"]}
HEARD = ("weight", "serial", "note", "city", "pressed")


class QtScene:
    def __init__(self, driver, probe):
        self.driver, self.probe = driver, probe

    def __str__(self):
        return "Qt form"

    def reset(self, seed):
        for name, value in {"Weight": "1", "Serial": "111111", "Note": "old"}.items():
            self.driver.set_value(window_id=self.probe.window, name=name, value=value)

    def choose(self, chance):
        elements = read_all(self.driver, self.probe.window)
        element = chance.choice([own for own in elements if own.name in (*VALUES, "Details", "Accept all")])
        if element.role == "button":
            return Step("click", target_of(elements, element), chance.choice([{}, {"modifiers": ["ctrl"]}]))
        value = chance.choice(VALUES[element.name])
        tool, arguments = chance.choice([("set_value", {"value": value})] * 2 + [("type_text", {"text": value})])
        return Step(tool, target_of(elements, element), arguments)

    def take(self, step):
        element = find(read_all(self.driver, self.probe.window), step.target)
        self.probe.forget()
        answer = call(self.driver, step.tool, element_index=element.index, **step.arguments)
        heard = {kind: self.probe.last(kind) for kind in HEARD if self.probe.said(kind)}
        detail, own = f"{heard} {answer.text}", element.name.lower()
        require(answer.outcome != "refused" or not heard, "refused, yet the app heard it", detail)
        is_aimed = heard.get("pressed", element.name) == element.name and heard.keys() <= {own, "pressed"}
        require(is_aimed, "input reached another element", detail)
        if step.tool == "set_value" and own in heard:
            given, now = step.arguments["value"], str(heard[own]).removesuffix(".0").replace("-", "")
            require((now == given) == (answer.outcome == "confirmed"), "confirmed or mismatch is wrong", detail)
        return answer.outcome


class FolderScene:
    """A walk in Thunar, which renames files. The witness is the folder."""

    def __init__(self, driver, window, folder):
        self.driver, self.window, self.folder = driver, window, folder

    def __str__(self):
        return "Thunar"

    def reset(self, seed):
        for path in self.folder.iterdir():
            path.unlink()
        for name in ("apple", "pear", "plum", "fig"):
            (self.folder / name).write_text(name)
        self.driver.verify_state(window_id=self.window, name="fig", timeout_ms=10_000)

    def choose(self, chance):
        names = sorted(path.name for path in self.folder.iterdir())
        if chance.random() < 0.5:
            text = chance.choice([*names, "quince"])
            return Step("verify_state", None, {"text": text, "absent": chance.random() < 0.5, "timeout_ms": 300})
        return Step("rename", None, {"old": chance.choice(names), "new": f"file{chance.randrange(10**6)}"})

    def take(self, step):
        before = {path.name: path.read_text() for path in self.folder.iterdir()}
        if step.tool == "verify_state":
            answer = call(self.driver, step.tool, window_id=self.window, **step.arguments)
            wrong = "unsatisfied" if (step.arguments["text"] in before) != step.arguments["absent"] else "satisfied"
            require(answer.outcome != wrong, "verify_state is wrong", f"{before} {answer.text}")
            return answer.outcome
        old, new = step.arguments.values()
        if "out of date" in call(self.driver, "get_app_state", window_id=self.window, screenshot=False).text:
            call(self.driver, "invoke_menu", window_id=self.window, path=["View", "Reload"])
        answer = call(self.driver, "click", window_id=self.window, name=old)
        dialogs = (
            answer.outcome != "refused"
            and call(self.driver, "invoke_menu", window_id=self.window, path=["Rename"]).windows
        )
        if dialogs:
            answer = call(
                self.driver, "set_value", window_id=dialogs[0].window_id, role="text_field", value=new, submit=True
            )
        expected = {
            new if name == old and dialogs and answer.outcome == "confirmed" else name: text
            for name, text in before.items()
        }
        call(self.driver, "verify_state", window_id=self.window, name=new if dialogs else old)
        after = {path.name: path.read_text() for path in self.folder.iterdir()}
        require(after == expected, "another file was renamed, or none", f"{after} {answer.text}")
        return answer.outcome
