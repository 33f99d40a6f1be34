"""The rows of the support matrix: each action tool, by element and by pixel, judged by what the probe says."""

from dataclasses import dataclass, field

import pillion
from tests.apps.linux.apps import Probe, pad_corner, painted, pixel
from tests.support.desktop import eventually

TEXT = "thé glacé! 東京東京! Øß€Ж"
EMOJI = "a🙂b👍🏽"
CLEARING = {"xterm": ("ctrl+u",), "Tk": ("ctrl+slash", "BackSpace")}
CASES = {}


@dataclass
class Trial:
    driver: pillion.Driver
    probe: Probe
    by: str
    results: list = field(default_factory=list)
    _corner: tuple | None = None

    def call(self, tool, **arguments):
        return self.driver.call(tool, window_id=self.probe.window, **arguments)

    def act(self, tool, **arguments):
        """The call that the cell is about."""
        self.probe.forget()
        self.results.append(self.call(tool, **arguments))
        return self.results[-1]

    def at(self, name, dx=None, dy=None):
        if self.by == "element":
            return {"element_index": self.index(name)}
        self._corner = self._corner or pad_corner(painted(self))
        return pixel(self._corner, name, dx, dy)

    def index(self, name):
        state = self.call("get_app_state", screenshot=False)
        found = [item.index for item in state.elements if item.name.rstrip(":") == name]
        assert len(found) == 1, state.text
        return found[0]

    def once(self, what, times=1):
        """The values of an event that must have happened exactly so often."""
        eventually(lambda: len(self.probe.said(what)) >= times, 4, f"{what}, after: {self.results[-1].text}")
        self.call("get_app_state", screenshot=False)
        assert len(self.probe.said(what)) == times
        return self.probe.said(what)

    def empty(self, name):
        self.call("type_text", **self.at(name), text="x")
        for key in CLEARING.get(self.probe.toolkit, ("ctrl+a", "BackSpace")):
            self.call("press_key", key=key)
        self.probe.reaches(name.lower(), "")


def case(name, ways=("element", "pixel"), without=()):
    """`without` names the probes that have nothing of the kind."""

    def register(function):
        for way in ways:
            CASES[f"{name}, by {way}" if way else name] = (function, way or "pixel", without)
        return function

    return register


def near(place, wanted):
    return all(abs(a - b) <= 2 for a, b in zip(place, wanted, strict=True))


@case("`click` a button", without=["xterm"])
def click_button(trial):
    trial.act("click", **trial.at("Count"))
    trial.once("count")


@case("`click` a checkbox", without=["xterm"])
def click_checkbox(trial):
    for _ in range(2):
        result = trial.act("click", **trial.at("Subscribe", 24 if trial.probe.toolkit == "Tk" else 10))
        [checked] = trial.once("subscribed")
        if trial.by == "element":
            [told] = [item for item in result.elements if item.name == "Subscribe"]
            assert (result.outcome, "checked" in told.states) == ("confirmed", checked)


@case("`click` a list's row", ["element"])
def click_row(trial):
    trial.act("click", name="Row 3")
    trial.probe.reaches("row", "Row 3")


@case("`click` a row that is scrolled away", ["element"])
def click_far_row(trial):
    trial.act("click", name="Row 120")
    trial.probe.reaches("row", "Row 120")


@case("`click` a canvas")
def click_canvas(trial):
    trial.act("click", **trial.at("Pad"))
    [press] = trial.once("press")
    assert (press["button"], press["ctrl"]) == (1, False)
    assert near(press["at"], (100, 60))


@case("`click` twice")
def double_click(trial):
    trial.call("click", **trial.at("Pad"))
    trial.act("click", **trial.at("Pad"), click_count=2)
    trial.once("press", 2)
    trial.once("double", trial.probe.toolkit != "xterm")


@case("`click` with the middle button")
def middle_click(trial):
    trial.act("click", **trial.at("Pad"), mouse_button="middle")
    assert trial.once("press")[0]["button"] == 2


@case("`click` with ctrl held", without=["xterm"])
def control_click(trial):
    trial.act("click", **trial.at("Pad"), modifiers=["ctrl"])
    assert trial.once("press")[0]["ctrl"]


@case("`click` with the right button, and use the menu")
def context_menu(trial):
    opened = trial.act("click", **trial.at("Pad"), mouse_button="right")
    eventually(lambda: trial.probe.said("press"))
    assert [press["button"] for press in trial.probe.said("press")] == [3]
    if trial.probe.toolkit != "xterm":
        assert opened.outcome == "changed", opened.text
        trial.act(
            "click",
            **(
                {"x": trial.at("Pad")["x"] + 20, "y": trial.at("Pad")["y"] + 10}
                if trial.probe.toolkit == "Tk"
                else {"name": "Mark"}
            ),
        )
        trial.once("context")


@case("`perform_secondary_action`", ["element"])
def show_menu(trial):
    trial.act("perform_secondary_action", **trial.at("Pad"), action="show_menu")
    trial.act("click", name="Mark")
    trial.once("context")


@case("`move_cursor`")
def hover(trial):
    trial.call("move_cursor", **(trial.at("Pad", 5, 5) if trial.by == "pixel" else trial.at("Count")))
    trial.act("move_cursor", **trial.at("Pad"))
    eventually(lambda: any(near(place, (100, 60)) for place in trial.probe.said("hover")), 4)
    assert not trial.probe.said("press")


@case("`drag`")
def drag(trial):
    ends = {f"from_{key}": value for key, value in trial.at("Pad").items()}
    trial.act("drag", **ends, **{f"to_{key}": value for key, value in trial.at("Count").items()})
    assert near(trial.once("drag")[0], (170, -43))


@case("`scroll`")
def scroll(trial):
    trial.call("scroll", **trial.at("Rows"), direction="up", pages=30)
    trial.act("scroll", **trial.at("Rows"), direction="down")
    eventually(lambda: trial.probe.last("scrolled"), 4, trial.results[-1].text)
    trial.act("scroll", **trial.at("Rows"), direction="up", pages=3)
    trial.probe.reaches("scrolled", 0)


@case("`type_text`")
def type_text(trial, text=TEXT):
    trial.empty("Name")
    result = trial.act("type_text", **trial.at("Name"), text=text)
    trial.probe.reaches("name", text)
    assert trial.by == "pixel" or result.outcome == "confirmed"


@case("`type_text`, emoji", ["pixel"])
def type_emoji(trial):
    type_text(trial, EMOJI)


@case("`type_text`, several lines", without=["xterm"])
def type_lines(trial):
    trial.empty("Notes")
    trial.act("type_text", **trial.at("Notes"), text=f"{TEXT}\nSecond <line>\n")
    trial.probe.reaches("notes", f"{TEXT}\nSecond <line>\n")


@case("`press_key`")
def press_key(trial):
    trial.empty("Name")
    trial.act("press_key", **trial.at("Name"), key="shift+q")
    assert trial.once("name") == ["Q"]


@case("`hotkey`", [""])
def hotkey(trial):
    trial.act("hotkey", keys=["ctrl", "j"])
    trial.once("shortcut")


@case("`paste`")
def paste(trial):
    trial.empty("Name")
    trial.act("paste", **trial.at("Name"), text=TEXT + EMOJI)
    trial.probe.reaches("name", TEXT + EMOJI)


@case("`select_text`", ["element"])
def select_text(trial):
    start = "é" if trial.probe.toolkit == "Swing" else "🙂"
    trial.call("set_value", **trial.at("Name"), value=f"{start} one two one!")
    assert trial.act("select_text", **trial.at("Name"), text="one", prefix="two ").outcome == "confirmed"
    trial.call("press_key", key="BackSpace")
    trial.probe.reaches("name", f"{start} one two !")
    trial.call("press_key", key="BackSpace")
    trial.probe.reaches("name", f"{start} one two!")


@case("`set_value` of a field", without=["xterm"])
def set_text(trial):
    has_tree = trial.probe.toolkit != "Tk"
    for text in (f"{trial.by} {TEXT}", "" if has_tree else "other"):
        assert (trial.act("set_value", **trial.at("Name"), value=text).outcome == "confirmed") == has_tree
        trial.probe.reaches("name", text)


@case("`set_value` of a checkbox", ["element"])
def set_check(trial):
    trial.call("set_value", **trial.at("Subscribe"), value=False)
    for value in (True, False):
        assert trial.act("set_value", **trial.at("Subscribe"), value=value).outcome == "confirmed"
        assert trial.once("subscribed") == [value]


@case("`set_value` of a slider", ["element"])
def set_number(trial):
    assert trial.act("set_value", **trial.at("Volume"), value=40).outcome == "confirmed"
    trial.probe.reaches("volume", 40)


@case("`set_value` of a drop-down", ["element"])
def set_option(trial):
    for colour in ("Blue", "Green"):
        assert trial.act("set_value", **trial.at("Colour"), value=colour.lower()).outcome == "confirmed"
        assert trial.once("colour") == [colour]


@case("`invoke_menu`", [""], without=["xterm", "Tk", "Chromium", "Firefox"])
def invoke_menu(trial):
    trial.act("invoke_menu", path=["Actions", "Mark"])
    trial.once("menu")


@case("A button that raises its own window", without=["xterm"])
def self_activation(trial):
    trial.act("click", **trial.at("Present"))
    trial.once("present")


@case("A button that opens a dialog", without=["xterm", "Tk", "Chromium", "Firefox", "Swing"])
def dialog(trial):
    [opened] = trial.act("click", **trial.at("Ask…")).windows
    trial.driver.call("click", window_id=opened.window_id, name="Agree")
    assert trial.once("answer") == [1]


@case("`set_window_frame`", [""])
def resize(trial):
    frame = trial.call("get_app_state", screenshot=False).window.frame
    for x in (frame.x + 6, frame.x):
        assert trial.act("set_window_frame", x=x).outcome == "confirmed"
        assert trial.probe.desktop.display.frame(trial.probe.window).x == x
