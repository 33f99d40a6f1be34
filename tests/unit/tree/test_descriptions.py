import itertools
from pathlib import Path

import _quickjs
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pillion.frontends.trace_page import read_steps
from pillion.runtime.records.script import script_of
from pillion.runtime.records.trace import TraceEntry
from pillion.runtime.secrets import without_secrets
from pillion.tree.descriptions import describe, described, saved_title
from pillion.tree.node import Node
from pillion.tree.outline import flatten
from pillion.tree.render import quote

REFS = itertools.count(1)
PARTS = st.sampled_from(["button", "group", "list_item", "text"]), st.sampled_from(["", "a", "b"])
TREES = st.recursive(
    st.tuples(*PARTS, st.just([])), lambda inner: st.tuples(*PARTS, st.lists(inner, max_size=4)), max_leaves=12
)


def items_of(*trees):
    def build(role, name, children):
        return Node(next(REFS), role, name, children=[build(*child) for child in children])

    return flatten(build("window", "", trees))


@given(TREES)
def test_a_description_finds_its_element_alone_in_another_process(tree):
    recorded, later = items_of(tree), items_of(tree)
    for at in range(len(recorded)):
        assert described(later, describe(recorded, at)) == [later[at]]


def test_a_twin_is_not_found_by_its_place_once_there_are_more():
    twin = ("button", "a", [])
    assert described(items_of(twin, twin, twin), describe(items_of(twin, twin), 1)) == []


@pytest.mark.parametrize("title", ["*a.txt - Ed", "a.txt* - Ed", "• a.txt - Ed", "a.txt - Ed — Edited"])
def test_unsaved_changes_leave_a_title_the_same(title):
    assert saved_title(title) == "a.txt - Ed"


def entry(**fields):
    base = {"time": "2026-01-01T00:00Z", "ms": 1, "pid": 1, "session": "", "scripted": False, "text": ""}
    return TraceEntry.model_validate(base | {"outcome": "confirmed"} | fields)


@given(st.text(min_size=1).filter(lambda text: "\0" not in text))
def test_app_text_stays_text(text):
    window = {"id": 1, "app": text, "title": text, "size": [1, 1], "dialog": True}
    step = entry(tool="set_value", arguments={"value": text}, window=window, targets={"target": {"name": text}})
    body = script_of([step]).replace("await ", "")
    keep = "(_, w, a) => got = [w.app, a.target.name, a.value]"
    stub = "let got; const replay = ({args}) => ({args, window: (w) => w, step: " + keep + "});"
    assert _quickjs.Context().eval(f"{stub}{body} got.join('')") == text * 3


@given(st.text('ab"\\\né', min_size=3).filter(lambda text: len(text.strip()) > 2))
def test_a_secret_is_withheld_where_a_result_quotes_it(secret):
    assert "é" not in str(without_secrets({"text": [f"set to {quote(secret, 999)}"]}, [secret]))


def test_an_older_trace_gives_a_script_where_it_has_names():
    steps, _ = read_steps(Path(__file__).parent.parent / "stored/0.1.0/trace")
    assert 'value: "Thé 東京"' in script_of(steps)
    with pytest.raises(ValueError, match="record it again"):
        script_of([entry(tool="click", arguments={"element_index": 3})])
