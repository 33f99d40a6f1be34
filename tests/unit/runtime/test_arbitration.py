"""What holds however the person behaves. Times are eighths of a second, which floats add exactly."""

import math

from hypothesis import given
from hypothesis import strategies as st

from pillion.runtime.actions.arbitration import PATIENCE, QUIET, Observation, State, advance

MOMENTS = st.integers(-16, 48).map(lambda eighths: eighths / 8)
KEYS = st.lists(MOMENTS)


def observed(now, keys, halt=None):
    return Observation(now, min((now - key for key in keys if key <= now), default=math.inf), halt)


@given(KEYS)
def test_waiting_ends_at_the_first_pause_or_else_within_the_patience(keys):
    state, now = advance(State("waiting", 0), observed(0, keys)), 0
    while state.phase == "waiting":
        assert state.retry_in > 0
        now += state.retry_in
        state = advance(state, observed(now, keys))
    pauses = [at / 8 for at in range(int(PATIENCE * 8) + 1) if observed(at / 8, keys).idle >= QUIET]
    assert (state.phase, now) == (("acting", pauses[0]) if pauses else ("stopped", PATIENCE))


@given(KEYS, st.sets(MOMENTS.filter(lambda moment: moment > 0)))
def test_an_action_goes_on_exactly_as_long_as_the_person_leaves_its_app_alone(keys, steps):
    state = State("acting", 0)
    for now in sorted(steps):
        state = advance(state, observed(now, keys))
        assert state.phase == ("stopped" if any(0 < key <= now for key in keys) else "acting")


@given(st.sampled_from(["waiting", "acting"]), KEYS, st.lists(st.tuples(MOMENTS, st.none() | st.just("Esc"))))
def test_a_halt_stops_any_action_for_good(phase, keys, later):
    state = stopped = advance(State(phase, 0), observed(0, keys, "paused"))
    assert (state.phase, state.code, state.reason) == ("stopped", "user_stopped", "paused")
    for now, halt in later:
        state = advance(state, observed(now, keys, halt))
    assert state == stopped
