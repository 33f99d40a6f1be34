"""A walk in Calc, Writer or Impress. The witness is LibreOffice's own API."""

from tests.long.walk.steps import Step, call, find, read_all, require, target_of

SETUP = {
    "calc": "document.Sheets[0].getCellRangeByName('A1:C4').DataArray = [(f'item {n}', n, n * 2.5) for n in range(4)]",
    "writer": """
text = document.Text
for number in range(40):
    text.insertString(text.End, f"Line {number} of the letter", False)
    text.insertControlCharacter(text.End, 0, False)
    if number == 1:
        table = document.createInstance("com.sun.star.text.TextTable")
        table.initialize(2, 2)
        text.insertTextContent(text.End, table, False)
        table.DataArray = (("tea", "$3.50"), ("coffee", "$4.25"))
document.CurrentController.ViewCursor.gotoStart(False)
""",
    # Impress goes on publishing a box's old text after its API has written one, until it shows the slide anew.
    "impress": """
for at, shape in enumerate(document.DrawPages[0]):
    shape.String = f"Box {at} of the slide"
document.CurrentController.CurrentPage = document.DrawPages.insertNewByIndex(0)
document.CurrentController.CurrentPage = document.DrawPages[0]
""",
}
CONTENT = {
    "calc": """{f'{x}{y}': own.getCellRangeByName(f'{x}{y}').Formula
        for own in [document.Sheets[0]] for x in 'ABCD' for y in range(1, 7)}""",
    "writer": """dict(enumerate(own.String for own in document.Text if hasattr(own, 'String'))) | {
        name: table.getCellByName(name).String for table in document.TextTables for name in table.CellNames}""",
    "impress": "dict(enumerate(shape.String for shape in document.DrawPages[0]))",
}
VALUES = ["plum", "Ripe fig", "17", "2.5", "$9.99", "naïve"]
DIALOGS = {"calc": ["Format", "Cells"], "writer": ["Format", "Paragraph"], "impress": ["Slide", "Slide Properties"]}
TOOLBAR_FIELDS = {"Font Size": ["9", "14"], "Font Name": ["DejaVu Sans", "DejaVu Serif"]}


class DocumentScene:
    def __init__(self, driver, office, kind):
        self.driver, self.office, self.kind = driver, office, kind

    def __str__(self):
        return f"LibreOffice {self.kind}"

    def reset(self, seed):
        for window in self.driver.list_windows().windows:
            if window.modal:
                self.driver.close_window(window_id=window.window_id)
        self.office.new(self.kind, SETUP[self.kind])
        self.driver.verify_state(window_id=self.office.window, role="document", timeout_ms=20_000)

    def content(self):
        return self.office.ask(CONTENT[self.kind])

    def choose(self, chance):
        elements = read_all(self.driver, self.office.window)
        texts = [
            own for own in elements if own.role in ("cell", "text_area") and own.value and own.name != "Input line"
        ]
        tools = [own for own in elements if own.name in ("Bold", "Italic") and "disabled" not in own.states]
        fields = [
            own
            for own in elements
            if own.name in TOOLBAR_FIELDS and own.role == "combo_box" and "disabled" not in own.states
        ]
        weights = {"write": 4 * bool(texts), "field": 2 * bool(fields), "tool": bool(tools), "claim": 3, "dialog": 0.3}
        [kind] = chance.choices(list(weights), list(weights.values()))
        if kind == "claim":
            text = chance.choice([*filter(None, self.content().values()), "quince"])
            return Step("verify_state", None, {"text": text, "absent": chance.random() < 0.5, "timeout_ms": 0})
        if kind == "dialog":
            return Step("invoke_menu", None, {"path": DIALOGS[self.kind]})
        target = target_of(elements, element := chance.choice({"write": texts, "field": fields, "tool": tools}[kind]))
        if kind == "field":
            value = chance.choice(TOOLBAR_FIELDS[element.name])
            steps = [("set_value", {"value": value}), ("set_value", {"value": value, "submit": True})]
            return Step(*(step := chance.choice([*steps, ("press_key", {"key": "Return"})]))[:1], target, step[1])
        if kind == "tool":
            return Step("click", target)
        return chance.choice(
            [Step("set_value", target, {"value": chance.choice(VALUES)})] * 3 + [Step("click", target)]
        )

    def take(self, step):
        elements, before = read_all(self.driver, self.office.window), self.content()
        element = step.target and find(elements, step.target)
        if step.target and not element:
            return "skipped"
        where = {"element_index": element.index} if element else {"window_id": self.office.window}
        answer = call(self.driver, step.tool, **where, **step.arguments)
        for dialog in answer.windows:
            call(self.driver, "click", window_id=dialog.window_id, name="Cancel")
        after = self.content()
        changed = {key: after.get(key) for key in before.keys() | after.keys() if before.get(key) != after.get(key)}
        detail = f"{changed} {answer.text}"
        if step.tool == "verify_state":
            is_there = any(step.arguments["text"].casefold() in text.casefold() for text in after.values())
            wrong = "unsatisfied" if is_there != step.arguments["absent"] else "satisfied"
            require(answer.outcome != wrong, "verify_state is wrong", detail)
        if not (step.tool == "set_value" and element.role != "combo_box" and answer.outcome != "refused"):
            require(not changed, "the document changed, though nothing was written to it", detail)
            return answer.outcome
        # Only what held the element's text may change, and it must hold the new value if that is confirmed.
        own = [element.name] if element.name in before else [key for key in before if before[key] == element.value]
        require(len(changed) <= 1 and changed.keys() <= set(own), "input reached another element", detail)
        given = step.arguments["value"].casefold().strip("$")
        has_landed = any(after[key].casefold().strip("$") == given for key in own)
        require(has_landed or answer.outcome != "confirmed", "confirmed, yet the value is another", detail)
        require(not (changed and has_landed and answer.text.startswith("mismatch")), "mismatch, yet it landed", detail)
        return answer.outcome
