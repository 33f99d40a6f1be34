"""What holds for any tree."""

import copy
import itertools
import json
import re
from dataclasses import replace
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pillion.input.geometry import Rect
from pillion.tree import render
from pillion.tree.diff import diff
from pillion.tree.index import Index
from pillion.tree.node import CHECKABLE, FIELDS, Node, Role, State
from pillion.tree.outline import Item, flatten, subtree
from pillion.tree.prune import clean, prune
from pillion.tree.query import best_named, holds_text, occurrences, search
from tests.unit.tree.words import RECORDED, lost_words, recorded_tree

HOSTILE = st.text(st.characters() | st.sampled_from('"\\\n\r\x85\u2028\u202e\ud800\ufffc[]…'), max_size=12)
NAMES = st.sampled_from(["", "", "Save", "Name:", "Name", " a  b "]) | HOSTILE
NODES = st.builds(
    Node,
    ref=st.none(),
    role=st.sampled_from(["group", "row", "cell", "text", "text_field", "button"]) | st.sampled_from(get_args(Role)),
    name=NAMES,
    value=st.none() | NAMES,
    states=st.frozensets(st.sampled_from(get_args(State)), max_size=2),
    actions=st.sampled_from([(), (), ("scroll",), ("a}\n[9] b",)]),
    unread=st.sampled_from([0, 0, 0, 7]),
    bounds=st.none() | st.builds(Rect, *[st.integers(0, 60)] * 4),
)


@st.composite
def trees(draw, elements=NODES):
    nodes = [Node(0, "window")]
    for ref, node in enumerate(draw(st.lists(elements, min_size=4, max_size=14)), 1):
        nodes[-draw(st.integers(1, len(nodes)))].children.append(node := replace(node, ref=ref, children=[]))
        nodes.append(node)
    return nodes[0]


def refs(items):
    return [item.node.ref for item in items]


@given(trees())
def test_pruning_keeps_every_control_in_order_and_leaves_its_input_alone(root):
    before = copy.deepcopy(root)
    kept = [node.ref for node in prune(root).walk()]
    assert root == before
    assert kept == [node.ref for node in root.walk() if node.ref in kept]
    furniture = {below.ref for node in root.walk() if node.role in ("separator", "scroll_bar") for below in node.walk()}
    controls = {node.ref for node in root.walk() if node.role in FIELDS | CHECKABLE | {"button", "link", "slider"}}
    assert controls - furniture <= set(kept)


@given(trees())
def test_a_secure_value_is_neither_kept_nor_shown_nor_found(root):
    for node in itertools.islice(root.walk(), 1, None, 2):
        node.states, node.value = node.states | {"secure"}, "swordfish"
        assert "swordfish" not in render.describe(node)
    pruned = prune(root)
    assert "swordfish" not in repr(pruned)
    assert search(flatten(pruned), "swordfish") == []


@given(trees())
def test_an_outline_is_the_tree_in_reading_order(root):
    items = flatten(root)
    for at, item in enumerate(items):
        assert refs(subtree(items, at)) == [node.ref for node in item.node.walk()]
    assert refs(items) == [node.ref for node in root.walk()][1:]


@given(trees(), trees())
def test_a_diff_turns_one_outline_into_the_other(one, other):
    before, after = flatten(one), flatten(other)
    assert not diff(before, flatten(copy.deepcopy(one)))

    def told(item):
        return render.describe(replace(item.node, states=item.node.states - {"focused"}, actions=()))

    known, difference = {item.key: told(item) for item in before}, diff(before, after)
    for item in difference.removed:
        del known[item.key]
    for change, item in difference.changed:
        assert (item.key in known) == (change == "updated")
        known[item.key] = told(item)
    assert known == {item.key: told(item) for item in after}


@given(st.lists(st.tuples(st.integers(1, 2), st.integers(1, 6))), st.integers(1, 8))
def test_a_number_is_never_given_to_another_element(shown, capacity):
    index, owners = Index(itertools.count(1), capacity), {}
    for at, (window, ref) in enumerate(shown):
        before = index.number(window, item := Item(Node(ref, "button"), 0))
        number = index.show(window, item)
        assert owners.setdefault(number, (window, ref)) == (window, ref)
        assert before == number if (window, ref) in shown[max(0, at - capacity) : at] else before in (None, number)
        assert (index.get(number).window_id, index.get(number).item) == (window, item)
    assert sum(index.get(number) is not None for number in owners) <= capacity


@given(HOSTILE, st.integers(0, 12))
def test_quoted_text_is_one_line_that_reads_back(text, limit):
    quoted = render.quote(text, limit)
    assert len(quoted.splitlines()) == 1
    assert not re.search("[\u202a-\u202e\ud800-\udfff]", quoted)
    assert quoted.endswith("…") == (len(text) > limit)
    assert json.loads(quoted.removesuffix("…")) == json.loads(json.dumps(text[:limit]))


@given(trees(), st.integers(0, 400), st.integers(1, 6))
def test_pages_keep_to_their_budget_and_together_show_each_element_once(root, max_bytes, max_lines):
    items, numbers = flatten(root), []
    while rest := [(None, item) for item in items[len(numbers) :]]:
        page = render.page(rest, lambda item: item.node.ref, max_bytes, max_lines)
        text = "\n".join(page.lines)
        assert page.used == 1 or (page.used and render.size(text) <= max_bytes and len(page.lines) <= max_lines)
        assert len(text.splitlines()) == len(page.lines)
        # Whatever the app wrote, only our own numbers stand outside quotes.
        numbers += map(int, re.findall(r"\[(\d+)\]", re.sub(r'"(?:[^"\\]|\\.)*"', "", text)))
        assert numbers == refs(items[: len(numbers)])


@given(st.lists(st.text(max_size=40), max_size=6), st.integers(1, 300))
def test_any_lines_are_cut_to_the_budget(lines, times):
    lines = [line.replace("\n", "") for line in lines] * times
    text = render.within_budget(lines, "advice")
    assert render.size(text) <= render.MAX_BYTES
    assert text.count("\n") < render.MAX_LINES
    assert text == "\n".join(lines) or text.endswith(f"… {len(lines) - text.count(chr(10)):,} more; advice")


@given(HOSTILE, st.integers(2, 60))
def test_a_fitting_prefix_fits(text, room):
    part = render.fitting_prefix(text, room)
    assert text.startswith(part)
    assert render.size(render.quote(part)) <= room


@given(st.sets(st.integers(1, 50), min_size=1))
def test_removals_name_exactly_what_has_gone(numbers):
    runs = re.findall(r"\[(\d+)\](?:-\[(\d+)\])?", render.removals(numbers))
    assert [n for first, last in runs for n in range(int(first), int(last or first) + 1)] == sorted(numbers)


@given(st.lists(NAMES, min_size=1))
def test_an_exact_name_beats_every_other(names):
    exact = [name for name in names if clean(name) == clean(names[0])]
    assert best_named(names, names[0], str) == (exact, True) or not clean(names[0])


@given(trees(), st.sampled_from(["save", "NAME", "a b"]))
def test_a_search_misses_nothing(root, query):
    items = flatten(root)
    assert {item.node.ref for item in items if holds_text(item.node, query)} <= set(refs(search(items, query)))


@given(st.text("a.🙂"), *[st.text("a.🙂", max_size=2)] * 3)
def test_occurrences_overlap_and_count_in_code_points(value, text, prefix, suffix):
    places = [
        at for at in range(len(value) + 1) if value[:at].endswith(prefix) and value[at:].startswith(text + suffix)
    ]
    assert occurrences(value, text, prefix, suffix) == places


WORDED = st.builds(
    Node,
    ref=st.none(),
    role=st.sampled_from(["group", "text", "text", "text_field", "radio", "checkbox", "button", "link", "row", "cell"]),
    name=st.sampled_from(["", "", "Due", "Due:", "Minimum due", "9", "19", "#4521", "Lot"]),
    inline=st.booleans(),
    bounds=st.none() | st.builds(Rect, st.integers(0, 90), st.integers(0, 90), st.just(40), st.just(20)),
)


@given(trees(WORDED))
def test_pruning_drops_a_text_only_if_its_words_are_kept_nearby(root):
    assert lost_words(root) == []


@pytest.mark.parametrize("recording", sorted(RECORDED.glob("*.json")), ids=lambda path: path.stem)
def test_pruning_keeps_the_words_of_real_trees(recording):
    root = recorded_tree(recording)
    assert sum(node.role == "text" for node in root.walk()) > 5
    assert lost_words(root) == []
