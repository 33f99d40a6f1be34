import pytest
from hypothesis import given
from hypothesis import strategies as st

from pillion.tree.dates import in_form_of, lacks_only_century, order_of


@pytest.mark.parametrize(
    ("shown", "order"),
    [("2000-01-01", "ymd"), ("01.01.2000", "dmy"), ("1 Jan 2000", "dmy"), ("1/31/00", "mdy"), ("1/1/00", None)],
)
def test_the_order_of_a_date_is_known_only_where_it_is_certain(shown, order):
    assert order_of(shown) == order


@pytest.mark.parametrize(
    ("shown", "iso", "written"),
    [
        ("1 Jan 2000", "2031-12-04", "04 Dec 2031"),
        ("12:00 AM", "18:05", "06:05 PM"),
        ("01.01.00 00:00:00", "2031-12-04T07:08", "04.12.31 07:08:00"),
        ("01.01.00", "1985-12-04", None),
        ("01.01.2000", "2031-02-30", None),
        ("01.01.2000", "18:05", None),
    ],
)
def test_an_iso_value_takes_the_fields_form(shown, iso, written):
    assert in_form_of(shown, iso, "dmy") == written


@given(st.dates().filter(lambda day: day.year > 999), st.sampled_from([("dmy", "%d/%m/%Y"), ("mdy", "%m/%d/%Y")]))
def test_no_day_and_month_are_ever_swapped(day, form):
    order, pattern = form
    assert in_form_of("01/01/2000", day.isoformat(), order) == day.strftime(pattern)


@pytest.mark.parametrize(
    ("shown", "fits"), [("12/24/31", True), ("24.12.31", True), ("12/24/32", False), ("12/24/2031", False), ("", False)]
)
def test_a_year_of_two_digits_is_told_from_another_day(shown, fits):
    assert lacks_only_century(shown, "2031-12-24") is fits
