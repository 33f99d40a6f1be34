"""Where LibreOffice's API can't be had, a small read or write is true, and all else is refused."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

import pillion
from tests.apps.office.test_sheets import GUARDED, SHOWN, stored
from tests.apps.office.test_text import FOUR, LONG, RICH, body, index_of, paragraphs
from tests.support.marks import slow


@pytest.fixture(scope="module", params=["en-US", *slow("de")])
def language(request):
    return request.param


def test_cells_are_read_and_written_a_few_at_a_time(office, document):
    call = document("calc", SHOWN, libreoffice=False)
    call("press_key", name="E1", key="Delete")
    read = call("read_text", name="A1:E1")
    assert re.fullmatch(r"2025-04-03\t19[.,]5\t\t007\t(doomed)?", read.value), read.value
    assert re.search("formats and errors are left out; .*the user installs python3-uno", read.text)
    assert ("doomed" in read.value) == ("E1 has the cursor, and so may have been emptied" in read.text)
    assert call("verify_state", text="#N/A", absent=True, timeout_ms=0).outcome == "unknown"
    for tool, arguments in [
        ("read_text", {"name": "A1:Z1000"}),
        ("read_text", {"name": "'Q1 sales'.B2"}),
        ("read_text", {"name": "A1:B1", "show": "formulas"}),
        ("set_value", {"name": "A1:A2", "value": "1\n2"}),
        ("set_value", {"name": "A1:B1", "value": "1\t"}),
        ("set_value", {"name": "A2:B2", "value": "1\t007"}),
        ("set_value", {"name": "A1:XFD1048576", "value": ""}),
        ("click", {"name": "B2:B3", "modifiers": ["ctrl"]}),
    ]:
        with pytest.raises(pillion.Refused, match="python3-uno"):
            call(tool, **arguments)
    assert call("set_value", name="A3:C3", value='"Blue" Ltd\t12\t=B3*2').outcome == "confirmed"
    assert "as text" in call("set_value", name="A4", value="+4930123").text
    assert call("set_value", name="B4", value="2.5").outcome == ("changed" if office.is_german else "confirmed")
    assert stored(office, "B1", "A3", "C3", "A4") == [19.5, '"Blue" Ltd', 24, "+4930123"]


@pytest.mark.slow
def test_a_cell_that_a_merge_hides_is_not_said_to_be_set(office, document):
    call = document("calc", GUARDED, libreoffice=False)
    with pytest.raises(pillion.Refused, match="hidden by the merged cell A4:B4"):
        call("set_value", name="B4", value="hidden")
    assert stored(office, "A4", "B4") == [None, None]


@pytest.mark.slow
def test_two_pillions_type_each_where_it_aimed(office, document):
    document("calc", libreoffice=False)

    def write(column):
        with pillion.Driver(environ=office.desktop.environ, worker=True, libreoffice=False) as driver:
            for row in range(1, 6):
                driver.set_value(window_id=office.window, name=f"{column}{row}", value=f"{row} {column}")

    with ThreadPoolExecutor() as pool:
        list(pool.map(write, "BD"))
    places = [(column, row) for column in "BD" for row in range(1, 6)]
    assert stored(office, *(f"{column}{row}" for column, row in places)) == [
        f"{row} {column}" for column, row in places
    ]


def test_a_paragraph_with_notes_is_marked_and_never_replaced(office, document):
    call = document("writer", RICH, libreoffice=False)
    before = body(office)
    assert "{--100--}{++900++}" in call("read_text").value
    for target in ({"element_index": index_of(call, "dollars")}, {"role": "document"}):
        with pytest.raises(pillion.Refused, match=r"could lose its formats or notes.*python3-uno"):
            call("set_value", **target, value="Free")
    assert body(office) == before


@pytest.mark.slow
def test_a_long_document_is_said_to_be_read_in_part(document):
    call = document("writer", LONG % 400, libreoffice=False)
    assert "not all was read: only the part of the document that is on screen" in call("read_text").text
    assert call("verify_state", text="Paragraph 45 ", absent=True, timeout_ms=0).outcome == "unknown"


@pytest.mark.slow
def test_an_edit_leaves_what_was_selected_in_another_paragraph(office, document):
    call = document("writer", FOUR, libreoffice=False)
    fourth = index_of(call, "Fourth")
    for tool, given in [("type_text", {"text": "a"}), ("paste", {"text": "b"}), ("set_value", {"value": "Fifth"})]:
        call("select_text", text="First")
        call(tool, element_index=fourth, **given)
    assert paragraphs(office) == ["First", "Second", "Third", "Fifth"]
