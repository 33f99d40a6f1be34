import json
from pathlib import Path

import _quickjs
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pillion.backends.model import Window
from pillion.contract.arguments import Js
from pillion.frontends.trace_page import read_steps
from pillion.runtime.records.script import script_of, script_of_steps
from pillion.runtime.records.trace import RecordedStep
from pillion.runtime.repl.library import read_script
from pillion.runtime.repl.proof import Proof
from pillion.runtime.repl.step import Step
from pillion.runtime.scene import Scene
from pillion.tree.changes import Shown, Sign

WINDOW = {"id": 1, "app": "Shop", "title": "Shop", "size": [9, 9], "dialog": False}
STUB = """const steps = [], like = (parts, ...values) => ({parts: [...parts], values});
const replay = ({args}) => ({args: {...args, ...GIVEN}, like, window: (w) => w, step: (...all) => steps.push(all)});"""


def typing(name, value):
    target = {"target": {"role": "text_field", "name": name}}
    return RecordedStep(
        tool="set_value", arguments={"value": value}, outcome="confirmed", window=WINDOW, targets=target
    )


def clicking(target, row=None, **notes):
    aim = {"targets": {"target": target}, "rows": {"target": row} if row else {}}
    return RecordedStep(tool="click", arguments={}, outcome="changed", window=WINDOW, **aim, **notes)


def run(steps, **given):
    """The arguments of the script's calls of `step`."""
    body = script_of_steps(steps).replace("\nawait ", "\n")
    return json.loads(
        _quickjs.Context().eval(f"const GIVEN = {json.dumps(given)}; {STUB} {{ {body} }} JSON.stringify(steps)")
    )


@given(st.text(st.sampled_from("a`${}\\\"'\n\u2028 é"), min_size=1).filter(str.strip))
def test_app_text_stays_text_in_a_pattern(text):
    said = {"kind": "message", "role": "text", "name": f"{text} 7"}
    *_, expected = run([clicking({"name": "Go"}, changes=[said])])[0]
    assert expected["shows"] == [{"role": "text", "name": {"parts": [f"{text} 7"], "values": []}}]


@pytest.mark.parametrize(
    ("typed", "target", "wanted"),
    [
        ("anvil", {"role": "button", "name": "Edit", "row": "7"}, {"role": "button", "name": "Edit", "has": "Bolt"}),
        ("anv", {"role": "link", "name": "Anvil", "row": "7"}, {"role": "link", "name": None, "mentions": "Bolt"}),
        ("Anvil", {"role": "link", "name": "Edit Anvil", "row": "7"}, {"role": "link", "name": None, "has": "Bolt"}),
        ("other", {"role": "button", "name": "Edit", "row": "7"}, {"role": "button", "name": "Edit", "row": "7"}),
    ],
)
def test_a_row_follows_the_argument_that_found_it(typed, target, wanted):
    row = {"texts": ["7", "Anvil"], "is_only_of_role": True}
    assert run([typing("Search", typed), clicking(target, row)], search="Bolt")[1][2]["target"] == wanted


def test_a_button_does_not_follow_a_value_that_happens_to_be_its_name():
    steps = run([typing("Note", "Save"), clicking({"role": "button", "name": "Save"})], note="Delete")
    assert steps[1][2]["target"]["name"] == "Save"


def test_a_long_trace_gives_a_script_that_runs(tmp_path):
    said = [{"kind": "message", "role": "text", "name": f"Stored entry {'long ' * 40}"}]
    pairs = [(typing("Entry", f"entry {number}"), clicking({"name": "Add"}, changes=said)) for number in range(1000)]
    (file := tmp_path / "long.js").write_text(script_of_steps([step for pair in pairs for step in pair]))
    assert "args.entry_1000" in Js(code=read_script(file)).code
    assert file.stat().st_size > 1 << 18


def scene(*shown):
    return Scene({1: Window(1, None, "Shop", None)}, shown={1: list(shown)})


def test_a_message_that_was_there_before_proves_nothing():
    saved, again = Shown("text", "Saved", ref=1), Shown("text", "Saved", ref=2)
    proof = Proof(scene(saved), [Sign("text", "Saved")], [], [], knows_alerts=True, may_be_there=False)
    assert "nothing shows that it worked" in proof.lack(scene(saved), [])
    assert proof.lack(scene(again), []) == ""


def test_an_older_script_stops_at_an_error_but_not_at_any_alert():
    proof = Proof(scene(), [], [], [], knows_alerts=False, may_be_there=False)
    assert proof.complaint(scene(), scene(Shown("alert", "Sent", is_announced=True))) is None
    assert proof.complaint(scene(), scene(Shown("alert", "Invalid price", is_announced=True)))


def test_a_trace_of_the_second_release_gives_a_script_of_its_version():
    entries, unread = read_steps(Path(__file__).parents[2] / "stored/d7004cb")
    source = script_of(entries)
    assert (unread, source.count("await step("), "version: 1," in source) == (0, 5, True)
    assert 'step("verify_state", chore_window, { text: "Did Send" })' in source


def test_a_step_with_an_unknown_part_is_refused():
    step = {"version": 2, "number": 1, "tool": "click", "window": None, "targets": {}, "arguments": {}}
    with pytest.raises(Exception, match=r"expected\.show is wrong"):
        Step.read(step | {"expected": {"show": []}, "wait_ms": 0, "is_timed": True})


def test_a_new_row_is_a_better_sign_than_a_status_bar_that_names_it():
    target = {"role": "text_field", "name": "Name"}
    naming = RecordedStep(
        tool="set_value", arguments={"value": "Autumn"}, outcome="confirmed", window=WINDOW, targets={"target": target}
    )
    selected = {"kind": "message", "role": "status", "name": '"Autumn" | folder'}
    listed = {"kind": "content", "role": "cell", "name": "Autumn"}
    *_, expected = run([naming, clicking({"name": "Create"}, changes=[selected, listed])])[1]
    assert [sign["role"] for sign in expected["shows"]] == ["cell"]
