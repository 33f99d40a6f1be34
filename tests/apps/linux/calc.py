"""LibreOffice Calc as a column of the matrix. Its cells stand for the probes' rows, canvas and field."""

import contextlib

from tests.apps.linux.apps import PROBES, PYTHON, Probe, pad_corner, painted
from tests.apps.linux.cases import CASES as PROBE_CASES
from tests.apps.linux.cases import EMOJI, TEXT
from tests.support.desktop import eventually

CELL = (93, 24)
CASES = {name: PROBE_CASES[name] for name in ["`set_window_frame`"]}


def start_office(desktop, *arguments, language="en-US"):
    settings = desktop.home / "office/user/registrymodifications.xcu"
    settings.parent.mkdir(parents=True, exist_ok=True)
    settings.write_text((PROBES / "office.xcu").read_text().replace("en-US", language))
    command = ["soffice", f"-env:UserInstallation=file://{desktop.home}/office", "--norestore", "--nologo", *arguments]
    return desktop.open(*command, title=" LibreOffice ", env={"SAL_USE_VCLPLUGIN": "gtk3"})


@contextlib.contextmanager
def probing_calc(desktop):
    log, pipe = desktop.home / "calc.log", desktop.home.name
    process, window = start_office(desktop, "--calc", f"--accept=pipe,name={pipe};urp;")
    with log.open("ab") as output:
        desktop.start(PYTHON, "-B", PROBES / "office.py", pipe, stdout=output)
    probe = Probe(desktop, "LibreOffice", log, process, window)
    eventually(lambda: probe.said("headers"), 60, "Calc's script")
    yield probe


def case(name):
    def register(function):
        rows = [row for row in PROBE_CASES if name in (row, row.rpartition(", by ")[0])]
        assert rows, name
        CASES.update({row: (function, PROBE_CASES[row][1], ()) for row in rows})
        return function

    return register


def home(trial):
    """Leaves the cursor on B1."""
    for key in ("Escape", "ctrl+Home", "Right"):
        trial.call("press_key", key=key)


def at(trial, address):
    if trial.by == "element":
        return {"name": address}
    x, y = pad_corner(painted(trial))
    column, row = ord(address[0]) - ord("A"), int(address[1:]) - 1
    return {"x": x + round(CELL[0] * (column + 0.5)), "y": y + round(CELL[1] * (row + 0.5))}


def own(trial, column, row=5):
    """A cell that no other case uses."""
    return f"{column}{row + (trial.by == 'pixel')}"


def fill(trial, cell, value):
    trial.call("set_value", name=cell, value=value)
    home(trial)


@case("`click` a checkbox, by element")
def click_toggle(trial):
    home(trial)
    for bold in (True, False):
        assert trial.act("click", name="Bold").outcome == "confirmed"
        assert trial.once("bold") == [bold]


@case("`click` a list's row")
@case("`click` a canvas")
def click_cell(trial):
    home(trial)
    trial.act("click", **at(trial, "C4"))
    trial.probe.reaches("selection", "C4")


@case("`click` a row that is scrolled away")
def click_far_cell(trial):
    trial.act("click", name="D300")
    trial.probe.reaches("selection", "D300")
    home(trial)


@case("`click` twice")
def double_click(trial):
    fill(trial, cell := own(trial, "A"), "abc")
    trial.act("click", **at(trial, cell), click_count=2)
    trial.call("press_key", key="End")
    trial.call("type_text", text="d\n")
    trial.probe.reaches(cell, "abcd")


@case("`click` with ctrl held")
def control_click(trial):
    home(trial)
    trial.act("click", **at(trial, "D3"), modifiers=["ctrl"])
    eventually(lambda: {"B1", "D3"} == set((trial.probe.last("selection") or "").split(",")), 4)


@case("`click` with the right button, and use the menu")
def context_menu(trial):
    fill(trial, cell := own(trial, "B"), "doomed")
    opened = trial.act("click", **at(trial, cell), mouse_button="right")
    assert 'menu_item "Insert Comment"' in opened.text, opened.text
    trial.call("press_key", key="Escape")
    trial.probe.reaches("selection", cell)


@case("`drag`")
def drag(trial):
    for cell in ("C2", "E3"):
        fill(trial, cell, "end")
    if trial.by == "element":
        found = trial.call("get_app_state", query="end", screenshot=False).elements
        start, end = ({"element_index": item.index} for item in found if item.name in ("C2", "E3"))
    else:
        start, end = at(trial, "C2"), at(trial, "E3")
    trial.act(
        "drag", **{f"from_{key}": at for key, at in start.items()}, **{f"to_{key}": at for key, at in end.items()}
    )
    trial.probe.reaches("selection", "C2:E3")


@case("`scroll`")
def scroll(trial):
    home(trial)
    place = {"role": "table"} if trial.by == "element" else at(trial, "C4")
    trial.act("scroll", **place, direction="down")
    eventually(lambda: trial.probe.last("scrolled"), 4)
    trial.act("scroll", **place, direction="up", pages=3)
    trial.probe.reaches("scrolled", 0)


@case("`type_text`")
def type_text(trial, column="C", text=TEXT):
    home(trial)
    trial.act("type_text", **at(trial, cell := own(trial, column)), text=f"東{text}\n")
    trial.probe.reaches(cell, f"東{text}")


@case("`type_text`, emoji")
def type_emoji(trial):
    type_text(trial, "D", EMOJI)


@case("`press_key`")
def press_key(trial):
    fill(trial, cell := own(trial, "E"), "doomed")
    trial.act("press_key", **at(trial, cell), key="Delete")
    trial.probe.reaches(cell, "")


@case("`hotkey`")
def hotkey(trial):
    home(trial)
    for bold in (True, False):
        trial.act("hotkey", keys=["ctrl", "b"])
        assert trial.once("bold") == [bold]


@case("`paste`")
def paste(trial):
    home(trial)
    trial.act("paste", **at(trial, cell := own(trial, "A", 8)), text=TEXT)
    trial.probe.reaches(cell, TEXT)


@case("`set_value` of a field")
def set_cell(trial):
    fill(trial, cell := own(trial, "B", 8), "first")
    for value in ("=SUM(F1:F2)+1", ""):
        assert trial.act("set_value", **at(trial, cell), value=value).outcome == "confirmed"
        trial.probe.reaches(cell, value)


@case("`invoke_menu`")
def invoke_menu(trial):
    for headers in (False, True):
        trial.act("invoke_menu", path=["View", "View Headers"])
        assert trial.once("headers") == [headers]


@case("A button that opens a dialog, by element")
def dialog(trial):
    home(trial)
    [opened] = trial.act("click", name="Function Wizard").windows
    closed = trial.driver.call("click", window_id=opened.window_id, name="Cancel")
    assert "the window has closed" in closed.text
