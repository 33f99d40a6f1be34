from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pillion.tree.calendars import day_in, next_turner, sheet_of
from pillion.tree.dates import by_pattern, days_meant
from pillion.tree.node import Node

DAYS = st.dates(date(1900, 1, 1), date(2199, 12, 31))
FORMS = ["%B %-d, %Y", "Choose %A, %B %-dth, %Y", "%-d %b %Y", "%Y-%m-%d", "%Y年%-m月%-d日"]


@given(DAYS, st.sampled_from(FORMS))
def test_a_day_is_read_in_its_name(day, form):
    assert day_in(day.strftime(form)) == day


@pytest.mark.parametrize("text", ["March 2031", "3 to 5 March 2031", "31 February 2031", "03/04/2031", "12"])
def test_what_names_no_single_day_is_none(text):
    assert day_in(text) is None


@given(DAYS, st.integers(0, 6), st.sampled_from(["%B %-d, %Y", "%m/%d/%Y", "%d/%m/%Y", "%-d"]))
def test_the_days_of_the_months_beside_are_not_taken_for_its_own(day, leading, form):
    month = day.replace(day=1)
    shown = [month + timedelta(offset - leading) for offset in range(42)]
    cells = [Node(one, "cell", one.strftime(form)) for one in shown]
    sheet = sheet_of([Node(1, "button", "Previous month, June 1850"), Node(2, "text", f"{month:%B %Y}"), *cells])
    assert sheet.month == month
    assert day in sheet.days
    assert all(node.ref == one for one, node in sheet.days.items())


def test_a_calendar_whose_month_is_unknown_is_not_read():
    assert sheet_of([Node(0, "text", "Styczeń 2031"), *(Node(n, "cell", str(n)) for n in range(1, 32))]) is None


def test_only_arrows_may_turn_it():
    buttons = [Node(name, "button", name) for name in ("‹", "Today", "Clear", "×", "›")]
    sheet = sheet_of([*buttons, Node(0, "text", "Mai 2031"), *(Node(n, "cell", str(n)) for n in range(1, 32))])
    assert [node.name for node in sheet.turners] == ["‹", "›"]


@given(st.integers(-200, 200), st.permutations([-12, -1, 0, 1, 12]))
def test_buttons_in_any_order_reach_any_month(months, steps):
    moves = {}
    for _ in range(40):
        if months:
            place = next_turner(moves, len(steps), months)
            moves[place] = steps[place]
            months -= steps[place]
    assert months == 0


@pytest.mark.parametrize(
    ("pattern", "written"),
    [
        ("mm/dd/yyyy", "02/04/2031"),
        ("DD/MM/YYYY", "04/02/2031"),
        ("TT.MM.JJJJ", "04.02.2031"),
        ("jj/mm/aaaa", "04/02/2031"),
        ("yyyy/mm/dd", "2031/02/04"),
        ("dd.mm.yy", "04.02.31"),
        ("Pick a day", None),
        ("a.b.c", None),
    ],
)
def test_a_day_is_written_as_a_placeholder_asks(pattern, written):
    assert by_pattern(pattern, "2031-02-04") == written


@pytest.mark.parametrize("shown", ["Dec 24, 2031", "December 24, 2031", "24 December 2031"])
def test_a_date_with_its_months_name_means_one_day(shown):
    assert days_meant(shown) == {"2031-12-24"}
