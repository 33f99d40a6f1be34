"""What holds for an action, whichever of its steps fails, hangs or is cancelled."""

import asyncio
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pillion.runtime.tools import HANDLERS
from tests.unit.runtime.scripted import AFTER, BEFORE, Form, run_with_simulated_clock

TEXT = "".join(chr(0x4E00 + number) for number in range(450))
CALLS = {
    "click": ("click", {"name": "Count"}, ("old", False, 1, 0)),
    "click by pixel": ("click", {"x": 5, "y": 45}, ("old", False, 1, 0)),
    "key": ("press_key", {"name": "Count", "key": "Return"}, ("old", False, 1, 0)),
    "check": ("set_value", {"name": "Agree", "value": "true"}, ("old", True, 0, 0)),
    "replace": ("set_value", {"name": "Name", "value": TEXT}, (TEXT, False, 0, 0)),
    "type": ("type_text", {"name": "Name", "text": TEXT}, ("old" + TEXT, False, 0, 0)),
    "menu": ("invoke_menu", {"path": ["Edit", "Delete"]}, ("old", False, 0, 1)),
    "menu, too deep": ("invoke_menu", {"path": ["Edit", "Delete", "Line"]}, ("old", False, 0, 0)),
}
ROUTES = st.sampled_from([(), ("targeted",), ("borrowed",), ("targeted", "borrowed")])


def outcome(form, tool, arguments):
    """The result; None if the call was cancelled."""

    async def main():
        async with form.runtime() as runtime:
            call = asyncio.create_task(runtime.connect().call(tool, {"app": "form", "screenshot": False, **arguments}))
            await asyncio.wait([call])
            return None if call.cancelled() else call.result()

    return run_with_simulated_clock(main())


def check(form, name):
    (tool, arguments, wanted), before = CALLS[name], form.content
    result = outcome(form, tool, arguments)
    assert form.attending == 0
    # Nothing happens twice, and nothing that was not asked for.
    assert all(done in (start, end) for done, start, end in list(zip(form.content, before, wanted, strict=True))[1:])
    assert form.text == "old" or wanted[0].startswith(form.text)
    if result is None:
        return
    if result.outcome == "refused":
        assert form.content == before, result.text
    elif result.outcome == "failed":
        assert "try again" not in result.text
        typed = len(form.text.removeprefix("old"))
        sure = re.search(r"(?<!have )typed (?:the first )?(\d+)", result.text)
        doubtful = re.search(r"may have typed (?:up to )?(\d+)", result.text)
        least, more = (int(found[1]) if found else 0 for found in (sure, doubtful))
        assert least <= typed <= least + more or "set text_field" in result.text, result.text
    else:
        assert form.content == wanted, result.text


@pytest.mark.parametrize("semantic", [True, False])
@pytest.mark.parametrize("name", CALLS)
def test_any_single_fault_leaves_a_true_result(name, semantic):
    sound = Form(semantic=semantic)
    check(sound, name)
    assert sound.content == CALLS[name][2] or (name == "menu" and not semantic)
    for number in range(1, min(sound.calls, 20) + 1):
        for fault in ("unavailable", "refused", "failed after", "hangs after", "interrupted", "closes"):
            check(Form({number: fault}, semantic=semantic), name)


@settings(max_examples=300)
@given(
    st.sampled_from(list(CALLS)),
    st.dictionaries(st.integers(1, 25), st.sampled_from([*BEFORE, *AFTER, "unavailable"]), max_size=4),
    st.booleans(),
    ROUTES,
)
def test_any_faults_together_leave_a_true_result(name, faults, semantic, routes):
    check(Form(faults, semantic=semantic, routes=routes), name)


def test_the_next_route_is_taken_only_when_the_last_did_nothing():
    sound = Form(semantic=False, routes=("targeted", "borrowed"))
    assert outcome(sound, *CALLS["click by pixel"][:2]).route == "targeted"
    results = set()
    for number in range(1, sound.calls):
        form = Form({number: "unavailable"}, semantic=False, routes=("targeted", "borrowed"))
        result = outcome(form, *CALLS["click by pixel"][:2])
        results.add((result.route, *form.routes_used)) if result.code is None else None
    assert results == {("targeted", "targeted"), ("borrowed", "borrowed")}


@given(st.integers(0, 60))
def test_an_effect_that_shows_late_is_still_seen_and_no_effect_is_unconfirmed(hundredths):
    late = outcome(Form(delay=hundredths / 100), "click", {"name": "Count"})
    assert (late.outcome, [item.name for item in late.elements]) == ("changed", ["Pressed 1 times"])
    assert outcome(Form(delay=hundredths / 50), "click", {"name": "Agree"}).outcome == "confirmed"
    idle = Form(delay=hundredths / 100)
    idle.focus = "Idle"
    assert outcome(idle, "click", {"name": "Idle"}).outcome == "unconfirmed"


def test_a_tool_that_acts_outside_the_ladder_is_stopped(monkeypatch):
    async def rogue(call, args):
        [window] = await call.windows()
        await call.backend.windows.close(window)

    monkeypatch.setitem(HANDLERS, "close_window", rogue)
    result = outcome(Form(), "close_window", {})
    assert (result.outcome, result.code) == ("refused", "internal_error")
    assert "outside the route ladder" in result.text
