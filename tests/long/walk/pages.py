"""A walk on a web page. The witness is the page's own event log and DOM."""

import re

from tests.apps.web.site import MINIWOB_TASKS
from tests.long.walk.steps import Step, Violation, call, find, read_all, require, target_of, twins

FORMS = ["/mui.html", "/bootstrap.html", "/jquery-ui.html", "/editors.html"]
ARTICLES = [
    f"/docs/{name}.html"
    for name in ("library/re", "library/functions", "tutorial/controlflow", "howto/logging", "faq/design", "glossary")
]
FIELDS = ("text_field", "text_area", "spin_button")
TOGGLES = ("checkbox", "switch", "radio", "toggle_button")
CLICKED = (*TOGGLES, *FIELDS, "button", "link", "tab", "menu", "menu_item", "option", "list_item")
WORDS = ["Paris", "ja", "17", "two words", "naïve", "A-1", "2031-12-24", "18:05", "Chad", "Large", "x"]
OPEN_WINDOWS = ("color", "file", "select-one")
"""A click on these opens a window of the browser's, in which the witness sees nothing."""


def letters(text):
    return re.sub(r"[\W_]", "", (text or "").casefold())


class PageScene:
    def __init__(self, driver, page, path):
        self.driver, self.page, self.path = driver, page, path

    def __str__(self):
        return f"{self.page.browser} {self.path}"

    def reset(self, seed):
        if self.path in MINIWOB_TASKS:
            self.page.start_task(self.path, seed)
            # The episode goes on whatever is clicked.
            self.page.evaluate("core.endEpisode = () => {}; 0")
        else:
            self.page.go(self.path)
        self.page.evaluate("witness.stay()")
        self.elements = None

    def still(self):
        """The page's state once it has stopped changing, or None if it keeps on."""
        return self.page.evaluate("witness.still()")

    def read(self):
        """A browser's tree follows its page by up to half a second, so missing words get that long to come."""
        for _ in range(4):
            try:
                return self.read_once()
            except Violation:
                self.page.evaluate("new Promise((then) => setTimeout(then, 250))")
        return self.read_once()

    def read_once(self):
        """Reads the page, and checks that every word that was visible before and after is in the read."""
        is_still, before = self.still(), self.page.evaluate("witness.phrases()")
        everything = read_all(self.driver, self.page.window)
        start = next(at for at, element in enumerate(everything) if element.role == "document")
        inside = (at for at in range(start + 1, len(everything)) if everything[at].depth <= everything[start].depth)
        self.elements = everything[start + 1 : next(inside, None)]
        self.phrases = [phrase for phrase in self.page.evaluate("witness.phrases()") if phrase in before and is_still]
        shown = letters(" ".join(f"{element.name} {element.value or ''}" for element in self.elements))
        missing = [word for phrase in self.phrases for word in phrase.split() if letters(word) not in shown]
        require(
            not missing,
            "a visible word is not in the read",
            f"{missing[:8]} in {everything[start]}, {len(self.elements)}",
        )

    def choose(self, chance):
        if self.elements is None:
            self.read()
        targets = [own for own in self.elements if own.role in CLICKED or "clickable" in own.states]
        valued = [own for own in self.elements if own.role in (*FIELDS, *TOGGLES, "combo_box", "slider")]
        fields = [own for own in valued if own.role in FIELDS]
        worded = [phrase.split() for phrase in self.phrases if letters(phrase)]
        weights = {"click": 5 * bool(targets), "set_value": 3 * bool(valued), "type_text": 2 * bool(fields)}
        weights |= {
            "press_key": bool(fields),
            "verify_state": 2 * bool(worded),
            "get_app_state": bool(worded),
            "scroll": 0.5,
        }
        [tool] = chance.choices(list(weights), list(weights.values()))
        if tool == "scroll":
            return Step(
                tool, None, {"direction": chance.choice(["down", "down", "up"]), "pages": chance.choice([1, 3])}
            )
        if tool in ("verify_state", "get_app_state"):
            words = chance.choice(worded)
            phrase = " ".join(words[(start := chance.randrange(len(words))) : start + chance.randint(1, 4)])
            if tool == "get_app_state":
                return Step(tool, None, {"query": phrase, "screenshot": False})
            text = phrase if chance.random() < 0.8 else f"{phrase} zq"
            return Step(tool, None, {"text": text, "absent": chance.random() < 0.5, "timeout_ms": 0})
        element = chance.choice({"click": targets, "set_value": valued}.get(tool, fields))
        if tool == "click":
            arguments = chance.choice([{}, {}, {}, {"click_count": 2}, {"modifiers": ["ctrl"]}])
        elif tool == "set_value":
            values = (
                ["true", "false"] if element.role in TOGGLES else ["7", "42"] if element.role == "slider" else WORDS
            )
            arguments = {"value": chance.choice(values)}
        else:
            keys = ["BackSpace", "Home", "End", "Left", "a", "Escape"]
            arguments = {"text": chance.choice(WORDS)} if tool == "type_text" else {"key": chance.choice(keys)}
        return Step(tool, target_of(self.elements, element), arguments)

    def take(self, step):
        if self.elements is None:
            self.read()
        element = step.target and find(self.elements, step.target)
        if step.target and not element:
            return "skipped"
        own = element and self.identify(element, step.target[2])
        if own and own["type"] in OPEN_WINDOWS and step.tool == "click":
            return "skipped"
        where = {"element_index": element.index} if element else {"window_id": self.page.window}
        before = self.page.evaluate("witness.take()")
        answer = call(self.driver, step.tool, **where, **step.arguments)
        after = self.page.evaluate("witness.take()")
        if step.tool in ("verify_state", "get_app_state"):
            self.check_claim(step, answer, after)
            return answer.outcome
        self.elements = None
        changed = {key: value for key, value in after["values"].items() if before["values"].get(key, value) != value}
        if answer.outcome == "refused":
            require(not changed, "refused, yet it changed a value", f"{changed} {answer.text}")
            keys = [
                event["key"] for event in after["events"] if event["type"] == "keydown" and event["key"] != "Escape"
            ]
            require(not keys, "refused, yet it sent keys", f"{keys} {answer.text}")
        if element:
            self.check_aim(step, element, own, answer, after["events"])
        if own and step.tool in ("set_value", "type_text", "click"):
            self.check_value(step, element, own, answer, before["values"].get(str(own["id"])))
        return answer.outcome

    def identify(self, element, place):
        """The control that an element stands for, if the page has as many of its kind and name as the read."""
        alike = self.page.evaluate(f"witness.controls({element.role!r})")
        if element.name:
            alike = [own for own in alike if letters(element.name) in map(letters, own["texts"])]
        alike = [own for own in alike if element.url in ("", own["url"])]
        return alike[place] if len(alike) == len(twins(self.elements, element.role, element.name)) else None

    def check_claim(self, step, answer, after):
        text = step.arguments.get("text") or step.arguments["query"]
        if after["mutations"]:
            return
        is_visible = any(text in phrase for phrase in self.page.evaluate("witness.phrases()"))
        if step.tool == "get_app_state":
            require(answer.elements or not is_visible, "a query misses a visible phrase", f"{text!r} {answer.text}")
        elif is_visible or text.endswith(" zq"):
            wrong = "unsatisfied" if is_visible != step.arguments["absent"] else "satisfied"
            require(answer.outcome != wrong, "verify_state is wrong", f"{text!r} {answer.text}")

    def check_aim(self, step, element, own, answer, events):
        """The first press, and the first key, must reach the element. What follows is up to the page."""
        if element.role == "combo_box":
            return
        presses = [event for event in events if event["type"] in ("mousedown", "click")][:1]
        for event in presses + [event for event in events if event["type"] == "keydown"][:1]:
            reached = event["reached"]
            if own:
                is_right = own["id"] in event["above"] or not set(own["labels"]).isdisjoint(event["above"])
            elif element.name[:1] in ("", ".", "#") or (element.role in FIELDS and not reached[-1]["named"]):
                # The name stems from the markup, or from a text beside the field.
                is_right = not reached[-1]["page"]
            else:
                texts = [letters(text) for part in reached if not part["page"] for text in part["texts"]]
                is_right = any(
                    letters(element.name) in text or (text and text in letters(element.name)) for text in texts
                )
            what = f"{event['type']} {event.get('key') or ''} on {reached[-1]}"
            require(is_right, "input reached another element", f"{what}: {answer.text}")

    def check_value(self, step, element, own, answer, old):
        now = self.page.evaluate(f"witness.value({own['id']})")
        given = step.arguments.get("value") or step.arguments.get("text")
        detail = f"it went from {old!r} to {now!r}: {answer.text}"
        if now is None or own["type"] == "password" or (element.role in TOGGLES and now not in ("true", "false")):
            return
        if step.tool == "set_value" and answer.outcome == "confirmed":
            is_shown = f'as "{now}"' in answer.text
            require(letters(now) == letters(given) or is_shown, "confirmed, yet the value is another", detail)
        elif step.tool == "set_value" and answer.text.startswith("mismatch"):
            require(now != given, "mismatch, yet it landed", detail)
        elif step.tool == "type_text" and answer.outcome == "confirmed":
            require(letters(given) in letters(now), "confirmed, yet the text is not there", detail)
        elif step.tool == "type_text" and answer.text.startswith("mismatch"):
            require(now.replace(given, "", 1) != old or now == old, "mismatch, yet it landed", detail)
        elif answer.outcome == "confirmed" and own["type"] in ("checkbox", "radio"):
            require(now == "true" if own["type"] == "radio" else now != old, "confirmed, yet it is not toggled", detail)
