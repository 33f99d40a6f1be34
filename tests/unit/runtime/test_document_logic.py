"""The pure parts of reading and writing documents."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pillion.runtime.controls.document_cells import judged
from pillion.runtime.sources.libreoffice.helper import blocks, pieces
from pillion.runtime.sources.libreoffice.helper.entries import Typing, entry_of
from pillion.runtime.sources.libreoffice.helper.formulas import Grammar, translated
from pillion.runtime.sources.libreoffice.helper.pieces import Piece
from pillion.tree.ranges import Place, Sheet, Written, loses_as_number, parse_places, parse_range

NAMES = {name: name for name in ("SUM", "ROUND", "MAX", "IF", "TRUE")}
ENGLISH = Grammar(NAMES, NAMES, False, ["My sheet", "Other"])
GERMAN = Grammar({"SUMME": "SUM", "RUNDEN": "ROUND", "MAX": "MAX", "WENN": "IF", "WAHR": "TRUE"}, NAMES, True)
TYPED_IN_GERMAN = {"1.234": (1234.0, 0), "1.234,50": (1234.5, 4), "WAHR": (1.0, 99)}
words = st.text("ab 1.\n😀東", max_size=30)
cells = st.tuples(st.integers(0, 5), st.integers(0, 5))


@pytest.mark.parametrize(
    ("grammar", "formula", "common"),
    [
        (ENGLISH, '=if(A1,"a,b",1,5)', '=IF(A1;"a,b";1;5)'),
        (ENGLISH, "='My sheet'!A1+Other!B2:B3", "=$'My sheet'.A1+$Other.B2:B3"),
        (ENGLISH, "=SUM(A1:B2!B1:C3)", "=SUM(A1:B2!B1:C3)"),
        (ENGLISH, "=SUM({1,2})", None),
        (ENGLISH, "=unknown(1)", None),
        (GERMAN, "=SUMME(A1;1,5)", "=SUM(A1;1.5)"),
        (GERMAN, "=A1*1,5", "=A1*1.5"),
        (GERMAN, "=ROUND(A1*3,2)", "=ROUND(A1*3;2)"),
        (GERMAN, "=SUM(A1;1,5)", "=SUM(A1;1.5)"),
        (GERMAN, "=MAX(A1,5)", "=MAX(A1;5)"),
        (GERMAN, "=MAX(0.5,1,2)", "=MAX(0.5;1;2)"),
        (GERMAN, '=WENN(WAHR;"WAHR")', '=IF(TRUE;"WAHR")'),
    ],
)
def test_a_formula_is_taken_in_english_or_the_users_language(grammar, formula, common):
    assert translated(formula, grammar) == common


@pytest.mark.parametrize(
    ("text", "entry"),
    [
        ("2.5", ("number", 2.5, "")),
        ("-2,5", ("number", -2.5, "")),
        ("1.234,50", ("number", 1234.5, "")),
        ("1.234", ("number", 1234, "ambiguous")),
        ("WAHR", ("number", 1, "")),
        ("0", ("number", 0, "")),
        ("007", ("text", "007", "kept_as_text")),
        ("'007", ("text", "007", "")),
        ("'=A1", ("text", "=A1", "")),
        ("'tis", ("text", "'tis", "")),
        ("1e999", ("text", "1e999", "")),
        ("=", ("text", "=", "")),
    ],
)
def test_a_value_is_taken_as_typed_or_as_a_plain_number(text, entry):
    assert entry_of(text, Typing(False, ",", frozenset({"WAHR"}), TYPED_IN_GERMAN.get))[:3] == entry


@given(st.text("+-0123456789", max_size=18))
def test_a_whole_number_is_stored_exactly_or_kept_as_text(text):
    entry = entry_of(text, Typing(False, ".", frozenset(), lambda text: None))
    assert (entry.remark == "kept_as_text") == loses_as_number(text)
    assert entry.value == (int(text) if entry.kind == "number" else text)


@given(words, words)
def test_the_edits_turn_one_text_into_the_other(old, new):
    assert pieces.applied(old, pieces.edits(old, new)) == new


@given(st.lists(st.tuples(st.sampled_from(["text", "field", "deleted"]), words), max_size=4), words)
def test_no_edit_ends_within_a_field(parts, new):
    paragraph = [Piece(*part) for part in parts]
    old = pieces.text_of(paragraph)
    edits = pieces.whole_fields(pieces.edits(old, new), paragraph)
    assert pieces.applied(old, edits) == new
    fields = [range(start + 1, end) for start, end, piece in pieces.spans(paragraph) if piece.kind == "field"]
    assert not any(edit.start in inside or edit.end in inside for edit in edits for inside in fields)


def test_only_the_words_that_differ_are_edited():
    edits = pieces.edits("The old grey cat sat on the mat.", "The new black cat sat on a mat.")
    assert edits == [(24, 27, "a"), (4, 12, "new black")]


@pytest.mark.parametrize("written", ["1. Pay {--5--}{++7++} now[^2]{>>A: why<<}", "1. Pay 7 now2", "Pay 7 now"])
def test_what_a_read_has_added_is_not_written_back(written):
    parts = [("text", "Pay "), ("deleted", "5"), ("inserted", "7"), ("text", " now"), ("footnote", "2")]
    assert (
        pieces.unmarked(written, [*(Piece(*part) for part in parts), Piece("comment", "A: why")], "1.") == "Pay 7 now"
    )


@given(st.sets(cells))
def test_blocks_cover_each_cell_once(chosen):
    whole = blocks.Block(0, 0, 5, 5)
    assert sorted(cell for block in blocks.covering(chosen) for cell in block.cells()) == sorted(chosen)
    rest = sorted(set(whole.cells()) - chosen)
    assert sorted(cell for block in blocks.around(whole, chosen) for cell in block.cells()) == rest


@pytest.mark.parametrize(
    ("name", "places"),
    [
        ("a1:a9, D1:D9", [("", "A1:A9"), ("", "D1:D9")]),
        ("$Sales.$B$2", [("Sales", "B2")]),
        ("'It''s, v1.2'!A1:C9;B2", [("It's, v1.2", "A1:C9"), ("", "B2")]),
        ("v1.2 plan.A1", [("v1.2 plan", "A1")]),
        ("Save as A1", []),
        ("A1, please", []),
        (" " * 4000 + "-", []),
    ],
)
def test_places_are_read_as_people_write_them(name, places):
    assert parse_places(name) == [Place(sheet, parse_range(area)) for sheet, area in places]


@pytest.mark.parametrize(
    ("text", "meant", "shown", "held", "state"),
    [
        ("5", 5.0, "5", 5.0, "met"),
        ("5", 5.0, "5", "5", "unmet"),
        ("007", "007", "7", 7.0, "unmet"),
        ("03/04/2025", 45720.0, "03/04/25", 45720.0, "met"),
        ("03/04/2025", 45720.0, "04/03/2025", 45720.0, "flawed"),
        ("=1/0", None, "#DIV/0!", None, "flawed"),
    ],
)
def test_a_cell_is_judged_by_what_it_holds(text, meant, shown, held, state):
    formula = "" if meant else text
    sheet = Sheet(parse_range("A1"), [[shown]], values=[[held]], formulas=[[formula]])
    assert judged([text], Written([meant], [formula], [""], []), sheet).state == state
