import re

from hypothesis import given
from hypothesis import strategies as st

from pillion.backends.windows import quirks
from pillion.backends.windows.win32 import encoding
from pillion.input.geometry import Point, Rect
from pillion.input.keys import NAMED_KEYS, parse_chord


def test_every_named_key_has_a_virtual_key():
    assert set(encoding.VIRTUAL_KEYS) == set(NAMED_KEYS)


@given(st.lists(st.sampled_from(["a", "é", "🙂", "\r\n", "\r"])).map("".join), st.integers(0, 30))
def test_offsets_survive_a_round_trip(raw, offset):
    assert encoding.to_points(raw, encoding.to_units(raw, offset)) == min(offset, len(encoding.with_lf(raw)))


@given(st.integers(-1920, 3839), st.integers(-200, 1959))
def test_an_injected_move_lands_on_its_pixel(x, y):
    screen = Rect(-1920, -200, 5760, 2160)
    across, down = encoding.absolute(Point(x, y), screen)
    assert (screen.x + (across * screen.width >> 16), screen.y + (down * screen.height >> 16)) == (x, y)


@given(st.text())
def test_the_html_header_counts_bytes(fragment):
    data = encoding.html_clipping(fragment)
    start, end, first, last = map(int, re.findall(rb":(\d{10})\r", data)[:4])
    assert (data[first:last].decode(), data[start : start + 6], data[end:]) == (fragment, b"<html>", b"\0")


def test_menu_titles():
    assert [encoding.label(text) for text in ("&Save && Close\tCtrl+S", "開く(&O)...")] == ["Save & Close", "開く..."]
    assert encoding.shortcut("Speichern\tStrg+Umschalt+S") == parse_chord("ctrl+shift+s")
    assert encoding.shortcut("Save") is None


def test_notepad_is_xaml_only_on_windows_11():
    assert quirks.identify("Notepad", ["RichEditD2DPT"], r"C:\Apps\Notepad.exe").name == "XAML"
    assert quirks.identify("Notepad", ["Edit"], r"C:\Windows\notepad.exe").name == "Win32"
