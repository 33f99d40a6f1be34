import pytest
from hypothesis import given
from hypothesis import strategies as st

from pillion.tree.changes import Change, Shown, changes_between
from pillion.tree.diff import diff, worth_telling
from pillion.tree.node import Node
from pillion.tree.outline import flatten
from pillion.tree.patterns import Pattern, pattern_of

WORDS = st.text("abÉ 1.,$(*", max_size=12)


@given(WORDS, st.lists(WORDS, max_size=3))
def test_a_text_fits_its_own_pattern(text, values):
    assert pattern_of(text, values).fits(text)


@pytest.mark.parametrize(
    ("recorded", "old", "new", "shown", "fits"),
    [
        ("Anvil was added.", "anvil", "Bolt", "Bolt was added.", True),
        ("Anvil was added.", "anvil", "Bolt", "Anvil was added.", False),
        ("Anvil was added.", "Anvil", "Bolt", "Bolt was not added.", False),
        ("Price: $12.50", "12.5", "1234", "Price: $1,234.00", True),
        ("Price: $12.50", "12.5", "1234", "Price: $12.34", False),
        ("3 rows saved at 10:05", "", "", "1 row saved at 9:00", True),
        ("3 rows saved", "", "", "0 rows saved", False),
        ("3 saved", "", "", "3 failed", False),
        ("Page 1 of 1", "1", "2", "Page 1 of 1", True),
    ],
)
def test_a_pattern_takes_other_arguments_and_counts_and_nothing_else(recorded, old, new, shown, fits):
    pattern = pattern_of(recorded, [old])
    assert Pattern(pattern.parts, (new,) * len(pattern.values)).fits(shown) == fits


def test_a_page_that_is_loaded_again_has_only_its_real_changes():
    def page(ref, *more):
        return [Shown("button", "Save", ref=ref, is_control=True), Shown("text", "Hello", ref=ref + 1), *more]

    complaint = Shown("text", "The price must be positive", ref=9)
    assert changes_between(page(1), page(3)) == []
    assert changes_between(page(1), page(3, complaint)) == [Change("alert", "text", complaint.name)]
    assert changes_between(page(1), page(3, Shown("text", "Saving…", ref=9))) == []


def test_an_address_bar_that_repeats_the_new_address_is_not_listed():
    def window(place, typed):
        page = Node(2, "document", "Shop", url=f"https://shop.example/{place}")
        return flatten(Node(0, "window", children=[Node(1, "text_field", "Address", typed), page]))

    def listed(after):
        before = window("a", "shop.example/a")
        return [item.node.name for _, item in worth_telling(before, diff(before, after))[0]]

    assert listed(window("b", "shop.example/b")) == ["Shop"]
    assert listed(window("a", "shop.example/b")) == ["Address"]
