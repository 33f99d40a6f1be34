"""Calc's cells, through its API. The saved file is the judge."""

import random
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

import pillion
from pillion.evaluation import odf
from tests.support.marks import slow

PRELUDE = """
sheet, formats = document.Sheets[0], document.NumberFormats
at = sheet.getCellRangeByName
english = uno.createUnoStruct("com.sun.star.lang.Locale", "en", "US", "")
"""
SHOWN = f"""{PRELUDE}
at("A1:E1").FormulaArray = [["45750", "19.5", "=NA()", "'007", "doomed"]]
at("A1").NumberFormat = formats.addNew("DD/MM/YYYY", english)
at("B1").NumberFormat = formats.addNew("$#,##0.00", english)
at("B1").CharWeight = 150
at("R70").String = "far"
document.Sheets.insertNewByName("Q1 sales", 1)
document.Sheets[1].getCellRangeByName("B2").String = "elsewhere"
"""
GUARDED = f"""{PRELUDE}
at("A1:C2").DataArray = [["a", "b", "c"], ["d", "e", "f"]]
sheet.Annotations.insertNew(at("B1").CellAddress, "mind this")
at("A4:B4").merge(True)
at("D4:D5").ArrayFormula = "=A1:A2"
rules = [("A6", "LIST", "EQUAL", '"red";"green"', ""), ("B6", "WHOLE", "BETWEEN", "1", "9")]
for name, kind, comparison, first, second in rules:
    rule = at(name).Validation
    rule.Type = uno.Enum("com.sun.star.sheet.ValidationType", kind)
    rule.setOperator(uno.Enum("com.sun.star.sheet.ConditionOperator", comparison))
    rule.setFormula1(first)
    rule.setFormula2(second)
    rule.ShowErrorMessage = True
    at(name).Validation = rule
"""


@pytest.fixture(scope="module", params=["en-US", *slow("de")])
def language(request):
    return request.param


def stored(office, *names):
    cells = odf.cells(office.saved("fods"))
    return [cells[name].value if name in cells else None for name in names]


def selection(office):
    return office.ask("document.CurrentSelection.AbsoluteName").replace("$", "")


def test_cells_are_read_as_displayed_and_the_selection_stays(office, document):
    call = document("calc", SHOWN)
    not_available = "#NV" if office.is_german else "#N/A"
    call("press_key", name="E1", key="Delete")
    read = call("read_text", name="a1:e1")
    assert read.value == f"03/04/2025\t$19.50\t{not_available}\t007\t"
    assert "text, and no number: D1" in read.text
    assert call("read_text", name="B1:C1", show="Formulas").value == "$19.50\t=NA()"
    assert re.search(
        r"^B1: number format \$#,##0.00, .*bold$", call("read_text", name="A1:B1", show="formats").value, re.M
    )
    assert re.match(r'ok: .* A1:R70 of sheet .*\tfar\nte.*\nother sheets: "Q1 sales"$', call("read_text").text, re.S)
    for name in ("'Q1 sales'.B2", "q1 sales!B2", "Q1 sales"):
        assert call("read_text", name=name).value.strip() == "elsewhere"
    shown = {own.name: own.value for own in call("get_app_state").elements if own.role == "cell"}
    assert shown == {"A1": "03/04/2025", "B1": "$19.50", "C1": not_available, "D1": "007"}
    for text, outcome in {not_available: "unsatisfied", "far": "unsatisfied", "doomed": "satisfied"}.items():
        assert call("verify_state", text=text, absent=True, timeout_ms=0).outcome == outcome
    assert selection(office).endswith(".E1")
    with pytest.raises(pillion.Refused, match="there is no sheet 'Q2'"):
        call("read_text", name="Q2.A1")


def test_values_are_taken_as_typed_and_nothing_is_lost(office, document):
    call = document("calc", f"{PRELUDE}document.Sheets.insertNewByName('Other', 1)")
    local = ["1.234,50", "3.4.2025", "=SUMME(A1;0,5)"] if office.is_german else ["1,234.50", "4/3/2025", "=SUM(A1,0.5)"]
    numbers = ["2.5", "50%", "=ROUND(SUM(A1:A2),1)", "=Other!A1+1", *local]
    texts = ["007", "+4930123", "1234567890123456", '"Blue" Ltd', "tea -- hot", "Item 5", "'quoted"]
    written = call("set_value", name="A1", value="\r\n".join(map("\t".join, zip(numbers, texts, strict=True))) + "\r\n")
    assert (written.outcome, written.route) == ("confirmed", "document"), written.text
    assert "kept as text, since a number would lose a part: B1, B2, B3" in written.text
    assert stored(office, *(f"B{row}" for row in range(1, 8))) == texts
    assert stored(office, *(f"A{row}" for row in range(1, 8))) == [2.5, 0.5, 3, 1, 1234.5, "2025-04-03", 3]
    assert selection(office).endswith(".A1")
    office.ask("document.UndoManager.undo()")
    assert stored(office, "A1", "A6", "B7") == [None] * 3
    assert call("set_value", name="Other.A1", value="7").outcome == "confirmed"
    assert office.ask("document.Sheets[1].getCellRangeByName('A1').Value") == 7
    for name, value in {"E1": "=1/0", "E2:F2": "1\t=nothing()"}.items():
        broken = call("set_value", name=name, value=value)
        assert (broken.outcome, bool(re.search(r'gives "#(DIV/0!|NAME\?)"', broken.text))) == ("changed", True)
    assert call("set_value", name="E3", value="1.234").outcome == ("changed" if office.is_german else "confirmed")


def test_a_block_is_written_whole_or_not_at_all(office, document):
    call = document("calc", GUARDED)
    names = ["A1", "B1", "C1", "A2", "B2", "C2"]
    for name, value, reason in [
        ("A1:C2", "x,y,z\n1,2,3", "row 1 of the value has 1 cell"),
        ("A1:C2", "x\ty\tz", "has 2 rows, and the value has 1"),
        ("A1", "x\ty\tz\n1\t2", "row 2 of the value has 2 cells"),
        ("B2:B4", "x\ny\nz", "B4 is hidden by the merged cell A4:B4"),
        ("C4:D4", "x\ty", "D4:D5 is an array formula"),
        ("A2:A6", "x\n\n\n\nblue", "A6 takes only one of 'red', 'green'"),
        ("B6", "10", "B6 takes only a whole number from 1 to 9"),
        ("A1", "x\n" * 50_001, "too_large"),
    ]:
        with pytest.raises(pillion.Refused, match=reason):
            call("set_value", name=name, value=value)
    assert stored(office, *names) == list("abcdef")
    assert call("set_value", name="A1:C2", value="w\tx\t\n\t5\tz").outcome == "confirmed"
    assert call("set_value", name="A6:B6", value="green\t9").outcome == "confirmed"
    assert stored(office, *names, "A6", "B6") == ["w", "x", None, None, 5, "z", "green", 9]
    office.ask("document.Sheets[0].protect('')")
    with pytest.raises(pillion.Refused, match="is protected"):
        call("set_value", name="A1:B1", value="1\t2")
    office.ask("document.Sheets[0].unprotect('')")
    assert call("set_value", name="A1:XFD1048576", value="").outcome == "confirmed"
    assert stored(office, "A1", "C2", "B6") == [None] * 3
    assert "mind this" in office.saved("fods").read_text()


def test_ranges_are_selected_and_a_cell_in_edit_is_left_alone(office, document):
    call = document("calc")
    assert call("click", name="A1:A9, D1:D9").outcome == "confirmed"
    assert call("click", name="B2:B3", modifiers=["ctrl"]).outcome == "confirmed"
    assert sorted(re.findall(r"[A-Z]\d:[A-Z]\d", selection(office))) == ["A1:A9", "B2:B3", "D1:D9"]
    call("type_text", name="F5", text="half")
    for tool, arguments in [("set_value", {"name": "F4:F5", "value": "1\n2"}), ("click", {"name": "A1:B2"})]:
        with pytest.raises(pillion.Refused, match=r"user_active.*F5 is being edited"):
            call(tool, **arguments)
    call("set_value", name="G1:G2", value="1\n2")
    call("type_text", text=" done\n")
    assert stored(office, "F4", "F5", "G2") == [None, "half done", 2]


@pytest.mark.slow
def test_two_pillions_write_each_where_it_aimed(office, document):
    document("calc")

    def write(column):
        with pillion.Driver(environ=office.desktop.environ, worker=True) as driver:
            for top in range(1, 13, 4):
                value = "\n".join(f"{column} {row}" for row in range(top, top + 4))
                driver.set_value(window_id=office.window, name=f"{column}{top}", value=value)

    with ThreadPoolExecutor() as pool:
        list(pool.map(write, "AC"))
    places = [(column, row) for column in "AC" for row in range(1, 13)]
    assert stored(office, *(f"{column}{row}" for column, row in places)) == [
        f"{column} {row}" for column, row in places
    ]


@pytest.mark.slow
def test_overlapping_writes_are_undone_and_redone_exactly(office, document):
    call, choices = document("calc"), random.Random(3)
    kinds = (["new", "{0}", "=1+1", ""], ["{0}", "=1+1", "=A{0}*5", ""], ["=B{0}*2", "=SUM(A{0}:B{0})"])

    def cells():
        return office.ask("[(own.FormulaArray, own.DataArray) for own in [document.Sheets[0]['A1:C1200']]]")

    states = [cells()]
    for _ in range(8):
        top, bottom = sorted(choices.sample(range(1, 1200), 2))
        row = "\t".join(map(choices.choice, kinds[: choices.randint(2, 3)]))
        call("set_value", name=f"A{top}", value="".join(f"{row}\n".format(own) for own in range(top, bottom + 1)))
        states.append(cells())
    for step, expected in (("undo", states[-2::-1]), ("redo", states[1:])):
        for state in expected:
            office.ask(f"document.UndoManager.{step}()")
            assert cells() == state


@pytest.mark.slow
def test_fifty_thousand_cells_are_written_and_read_in_one_call(office, document):
    call = document("calc")
    rows = [[f"Item {row}", str(row), f"=B{row}*2", f"2025-01-{row % 28 + 1:02}", "x"] for row in range(1, 10_001)]
    assert call("set_value", name="A1:E10000", value="\n".join(map("\t".join, rows))).outcome == "confirmed"
    assert stored(office, "A10000", "C10000", "D10000") == ["Item 10000", 20_000, "2025-01-05"]
    assert "of A1:E10000," in call("read_text").text
    with pytest.raises(pillion.Refused, match="too_large"):
        call("read_text", name="A1:XFD1048576")
    call("set_value", name="A2:B1300", value="new\t=1+1\n" * 1299)
    office.ask("document.UndoManager.undo()")
    assert stored(office, *(f"B{row}" for row in range(1, 1400))) == list(range(1, 1400))
    office.ask("document.UndoManager.undo()")
    assert not odf.cells(office.saved("fods"))
