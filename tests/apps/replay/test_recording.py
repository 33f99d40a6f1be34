"""What `pillion record` makes of a person's real input, and what it must never hear."""

import re
from pathlib import Path

import pytest

import pillion
from pillion.backends.artwork import ACCENT
from pillion.input.geometry import Point
from tests.apps.office.witness import Office
from tests.apps.web.site import browsing
from tests.support.desktop import eventually
from tests.support.hand import recording
from tests.support.marks import slow
from tests.support.mcp import run
from tests.support.person import XTestDevices


def open_chore(desktop, *arguments):
    with (log := desktop.home / "log").open("w") as output:
        app = Path(__file__).with_name("chore_app.py")
        return desktop.open("/usr/bin/python3", app, *arguments, title="Chore", stdout=output)[1], log


def steps_of(script):
    return re.findall(r'await step\("(\w+)"', script.read_text())


def shows_pill(desktop):
    picture = desktop.display.picture()
    return ACCENT in [colour[:3] for _, colour in picture.crop((0, 0, picture.width, 60)).getcolors(1 << 20)]


def test_it_is_seen_hears_no_other_app_keeps_no_password_and_ends_by_the_stop_key(desktop):
    (notes := desktop.home / "notes.txt").touch()
    _, other = desktop.open("mousepad", notes, title="notes.txt")
    window, log = open_chore(desktop, "Send", "Ann", "Bob")
    with recording(desktop, script := desktop.home / "chore.js", "--app", "chore", devices=XTestDevices) as hand:
        eventually(lambda: shows_pill(desktop))
        hand.click("Note")
        hand.type("rent\tswordfish\t")
        hand.pause()
        hand.type(" ")
        desktop.display.activate(other)
        hand.click("", "text_area", left=5)
        hand.type("diary")
        hand.press("ctrl+s")
        desktop.display.activate(window)
        hand.click("Pay", nth=1)
        hand.click("Send")
        hand.press("ctrl+alt+shift+Escape")
        assert hand.recorder.wait(10) == 0
    assert (notes.read_text(), shows_pill(desktop)) == ("diary", False)
    assert log.read_text() == "paid Bob\nsent rent swordfish True\n"
    assert steps_of(script) == ["set_value", "set_value", "click", "click", "click"]
    assert "password: null" in script.read_text() and not re.search("swordfish|diary", script.read_text() + hand.output)

    desktop.stop_apps()
    _, log = open_chore(desktop, "Send", "Bob", "Cy", "Ann")
    done = run(desktop.environ | {"PILLION_ARG_PASSWORD": "marlin"}, "run", script, "--arg=note=gas", "--no-ocr")
    assert (done.returncode, log.read_text()) == (0, "paid Bob\nsent gas marlin True\n"), done.stderr


@pytest.mark.parametrize("editor", ["mousepad", *slow("featherpad")])
def test_a_file_dialog_becomes_the_file_that_was_chosen(desktop, editor):
    (folder := desktop.home / "letters").mkdir()
    (folder / "old.txt").write_text("Dear Ann")
    _, window = desktop.open(editor, folder / "old.txt", title="old.txt")
    with recording(desktop, script := desktop.home / "copy.js", "--window-id", window) as hand:
        hand.press("ctrl+End")
        hand.type(", hello")
        hand.press("ctrl+shift+s")
        hand.sees("Cancel")
        hand.pause()
        hand.press("ctrl+a")
        hand.type("new.txt\n")
        eventually((folder / "new.txt").exists)
    assert steps_of(script) == ["press_key", "type_text", "press_key", "choose_file"]
    assert f'file: "{folder}/new.txt"' in script.read_text()

    desktop.stop_apps()
    desktop.open(editor, folder / "old.txt", title="old.txt")
    done = run(desktop.environ, "run", script, f"--arg=file={desktop.home}/other.txt", "--arg=text=, bye", "--no-ocr")
    assert done.returncode == 0, done.stderr
    assert (desktop.home / "other.txt").read_text().strip() == "Dear Ann, bye"


def test_a_context_menu_and_a_row_are_recorded_by_their_names(desktop):
    (folder := desktop.home / "fruit").mkdir()
    for name in ("apple.txt", "pear.txt"):
        (folder / name).touch()
    _, window = desktop.open("thunar", folder, title="fruit")
    with pillion.Driver(environ=desktop.environ, ocr=False) as driver:
        driver.invoke_menu(window_id=window, path=["View", "List View"])
    with recording(desktop, script := desktop.home / "rename.js", "--app", "thunar") as hand:
        hand.click("pear.txt", button=3)
        hand.click("Rename...")
        hand.sees("Cancel")
        hand.pause()
        hand.type("plum\n")
        eventually((folder / "plum.txt").exists)
    assert steps_of(script) == ["click", "click", "set_value"]
    assert '"plum.txt"' in script.read_text() and "x: " not in script.read_text()


@pytest.mark.parametrize("browser", ["Firefox", pytest.param("Chromium", marks=pytest.mark.slow)])
@pytest.mark.slow
def test_what_has_no_words_is_marked_and_stops_a_replay(desktop, browser):
    with browsing(desktop, browser) as page:
        page.show(
            "<title>Pad</title><label>Size <select id=size><option>S<option>M<option>L</select></label>"
            "<label>Text <textarea id=text></textarea></label><button onclick='sent++'>Send</button><br>"
            "<canvas role=img aria-label=Pad width=300 height=200></canvas><script>sent = 0</script>"
        )
        with recording(desktop, script := desktop.home / "pad.js", "--window-id", page.window) as hand:
            hand.click("Size", "combo_box")
            hand.click("L")
            hand.click("Text", "text_area")
            hand.type("one\ntwo")
            middle = hand.sees("Pad", "image").center
            hand.drag(middle, Point(middle.x + 60, middle.y + 40))
            hand.click("Send")
        assert steps_of(script) == ["set_value", "set_value", "undescribed", "click"]
        assert 'size: "L"' in script.read_text() and 'text: "one\\ntwo"' in script.read_text()
        done = run(desktop.environ, "run", script, "--arg=size=M", "--no-ocr")
        assert (done.returncode, page.evaluate("[size.value, sent]")) == (1, ["M", 1])
        assert 'could not describe "a drag"' in done.stderr


def test_the_policy_and_the_pause_apply(desktop):
    open_chore(desktop, "Send")
    script = desktop.home / "chore.js"
    (policy := desktop.home / ".config/pillion/policy.yaml").parent.mkdir(exist_ok=True)
    policy.write_text("version: 1\ndeny:\n  apps: [chore_app.py]\n")
    denied = run(desktop.environ, "record", script, "--app", "chore")
    policy.unlink()
    assert denied.returncode == 1 and "policy" in denied.stderr and "Recording" not in denied.stdout
    with recording(desktop, script, "--app", "chore") as hand:
        hand.click("Urgent")
        run(desktop.environ, "pause")
        assert hand.recorder.wait(10) == 1
    assert "cut short" in hand.output and steps_of(script) == ["click"]
    assert run(desktop.environ, "record", script, "--app", "chore").returncode == 2


FORM = """<title>Orders</title><label>Quantity <input id=quantity></label>
<input type=checkbox id=urgent><label for=urgent>Urgent, please</label>
<input type=password id=pin aria-label=PIN> <button onclick="pin.type = 'text'">Show</button>
<table><tr><th>No.<th>Part<th><tr><td>2<td>Nut<td><button onclick="order('Nut')">Order</button>
<tr><td>3<td>Washer<td><button onclick="order('Washer')">Order</button></table><div role=alert id=told></div><script>
orders = [];
function order(part) {
  if (quantity.value > 0) orders.push([part, quantity.value, urgent.checked]);
  else setTimeout(() => told.textContent = "Out of stock", 1500);
  quantity.value = "", urgent.checked = false;
}</script>"""


@pytest.mark.slow
def test_a_label_a_shown_password_a_number_that_is_also_a_rows_and_a_late_complaint(desktop):
    with browsing(desktop, "Firefox") as page:
        page.show(FORM)
        with recording(desktop, script := desktop.home / "order.js", "--window-id", page.window) as hand:
            hand.click("Show")
            hand.click("PIN")
            hand.type("swordfish")
            hand.click("Quantity", "text_field")
            hand.type("2")
            box = hand.sees("Urgent, please", "checkbox")
            hand.click_at(Point(box.right + 40, box.center.y))
            hand.click("Order")
        assert "swordfish" not in script.read_text()
        for quantity, status, orders in (("3", 0, [["Nut", "3", True]]), ("0", 1, [])):
            page.show(FORM)
            done = run(desktop.environ, "run", script, f"--arg=quantity={quantity}", "--arg=pin=1234", "--no-ocr")
            assert (done.returncode, page.evaluate("orders")) == (status, orders), done.stderr
        assert 'says "Out of stock"' in done.stderr


@pytest.mark.slow
def test_paragraphs_are_typed_once_and_a_menu_keeps_its_letter(desktop):
    office = Office(desktop, "writer")
    with recording(desktop, script := desktop.home / "letter.js", "--window-id", office.window) as hand:
        hand.type("Dear Ann,\nThe goods are late.\nYours")
    assert steps_of(script) == ["type_text"]
    desktop.stop_apps()
    (notes := desktop.home / "notes.txt").write_text("a")
    _, window = desktop.open("mousepad", notes, title="notes.txt")
    with recording(desktop, script := desktop.home / "save.js", "--window-id", window) as hand:
        hand.type("b")
        hand.press("alt+f")
        hand.press("s")
    assert re.findall(r'key: "(.*?)"', script.read_text()) == ["alt+f", "s"]


@pytest.mark.slow
def test_fast_entries_in_a_sheet_are_known_by_the_cells_that_changed(desktop):
    office = Office(desktop, "calc")
    with recording(desktop, script := desktop.home / "rows.js", "--window-id", office.window) as hand:
        hand.type("Plums\t5\nFigs\t5\n12%\t=B1+B2\n")
    cells = re.findall(r'(?m)^    (\w+): "(.*)",', script.read_text())
    assert cells == [("a1", "Plums"), ("b1", "5"), ("a2", "Figs"), ("b2", "5"), ("a3", "12%"), ("b3", "=B1+B2")]
    assert set(steps_of(script)) == {"set_value"}


def test_a_double_click_stays_one_though_the_recorder_is_done_during_its_second_press(desktop):
    (notes := desktop.home / "notes.txt").write_text("\n".join(["alpha"] * 80))
    _, window = desktop.open("mousepad", notes, title="notes.txt")
    with recording(desktop, desktop.home / "word.js", "--window-id", window) as hand:
        hand.click(notes.read_text(), "text_area", left=20, count=2, gaps=[0, 0, 0.6, 0])
        hand.type("x")
        hand.press("ctrl+s")
        eventually(lambda: "x" in notes.read_text())
    assert "x" in notes.read_text().splitlines()


@pytest.mark.slow
def test_a_word_that_is_typed_over_at_once_is_still_known(desktop, monkeypatch):
    (notes := desktop.home / "notes.txt").write_text("\n".join(f"word{number} stays" for number in range(80)))
    _, window = desktop.open("mousepad", notes, title="notes.txt")
    with recording(desktop, script := desktop.home / "word.js", "--window-id", window) as hand:
        area = hand.sees(notes.read_text(), "text_area")
        with monkeypatch.context() as hurried:
            hurried.setattr(hand, "pause", lambda: None)
            hand.click_at(Point(area.x + 20, area.center.y), count=2, gaps=[0.06, 0.06, 0, 0])
        hand.type("x")
        hand.pause()
        hand.press("ctrl+s")
        eventually(lambda: "x" in notes.read_text())
    place = notes.read_text().splitlines().index("x stays")
    assert re.search(rf'step\("select_text", \w+, {{ text: "word{place}"', script.read_text()), script.read_text()
