import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pillion.contract.errors import Failed
from pillion.contract.results import Result
from pillion.frontends.rows.batch import Batch
from pillion.frontends.rows.journal import Journal
from pillion.frontends.rows.table import rows_of
from pillion.runtime.repl.transcript import Transcript

ARGUMENTS = ["first_name", "price"]
CELLS = st.text('ab,;"\n\t é', max_size=6).map(str.strip)


def values(text, supplied=()):
    return [list(row.values.values()) for row in rows_of(text, ARGUMENTS, supplied)]


@given(st.lists(st.lists(CELLS, min_size=2, max_size=2).filter(any), max_size=4), st.sampled_from(",;\t"))
def test_what_a_spreadsheet_saves_is_read_as_it_was(rows, separator):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([["First Name", "PRICE"], *rows])
    assert values(text.getvalue()) == rows


@pytest.mark.parametrize(
    "text",
    [
        "sep=;\r\nfirst_name;price\r\nAda;1,5\r\n",
        "Prices, autumn;\n;\n First name ; Price \n\nAda;1,5\n;\n",
        'first_name,Notes,price,\nAda,any,"1,5",\n',
    ],
)
def test_titles_empty_rows_and_other_columns_are_passed_over(text):
    assert values(text) == [["Ada", "1,5"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("first_name,prize\nAda,1\n", "'prize' is no argument, and price has no column"),
        ("first_name,price\nAda,1,5\n", "row 2 has more cells"),
        ("first_name,price\nAda\n", "row 2 has fewer cells"),
        ('first_name,price\n"Ada,1\nBo,2\n', "quote"),
        ("price,first_name,Price\n1,Ada,2\n", "price is given twice"),
        ("first_name,price\n,$\nAda,1\n", "row 2 seems to hold units"),
        ("first_name,price\nAda,1\nTotal,1\n", "row 3 seems to hold totals"),
        ("Ada,1\n", "no row has the script's arguments"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(text, message):
    with pytest.raises(ValueError, match=message):
        values(text)


class Script:
    """Stops at the price `0` after it has acted, and at `-` before."""

    def __init__(self):
        self.ran = []

    async def run(self, given, start, on_step):
        self.ran.append(given["first_name"] + ("" if start == 1 else f" from {start}"))
        if given["price"] not in "0-":
            return Result(outcome="ok", text="ok")
        return Transcript(actions=["clicked"] if given["price"] == "0" else []).stopped("mismatch", "no")


async def ran(file, table, choice=None, start=1):
    script = Script()
    await Batch(script, Journal(file), rows_of(f"first_name,price\n{table}", ARGUMENTS, ()), {}).run(choice, start)
    return script.ran


async def test_finished_rows_are_known_wherever_they_move_and_twins_count(tmp_path):
    file = tmp_path / "journal"
    assert await ran(file, "A,1\nA,1\nB,-\nC,3") == ["A", "A", "B"]
    assert await ran(file, "C,3\nA,1\nB,2\nA,1\nA,1") == ["C", "B", "A"]


async def test_a_half_done_row_waits_for_the_users_word(tmp_path):
    file = tmp_path / "journal"
    assert await ran(file, "A,1\nB,0\nC,3") == ["A", "B"]
    with pytest.raises(ValueError, match="row 3 was left half done"):
        await ran(file, "A,1\nB,0\nC,3")
    with pytest.raises(ValueError, match="has changed or gone"):
        await ran(file, "A,1\nC,3", "skip")
    assert await ran(file, "A,1\nB,0\nC,3", "retry", 4) == ["B from 4"]
    assert await ran(file, "A,1\nB,0\nC,3", "skip") == ["C"]
    assert await ran(file, "A,1\nB,0\nC,3") == []


async def test_a_row_that_was_interrupted_is_half_done(tmp_path):
    class Lost(Script):
        async def run(self, *_):
            raise Failed("no_desktop", "gone")

    with pytest.raises(Failed):
        await Batch(Lost(), Journal(file := tmp_path / "journal"), rows_of("price\n1", ["price"], ()), {}).run(None, 1)
    assert Journal(file).half_done == 2
