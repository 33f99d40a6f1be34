"""Properties of the backend's pure parts."""

from hypothesis import given
from hypothesis import strategies as st

from pillion.backends.macos import plans, vocabulary
from pillion.input.geometry import Point
from pillion.input.gestures import Click, Drag, Wheel

numbers = st.integers(-5000, 5000)
points = st.builds(Point, numbers, numbers)
clicks = st.builds(Click, points, st.sampled_from(["left", "right", "middle"]), st.integers(1, 3))


@given(st.text(), st.data())
def test_an_index_survives_utf16(text, data):
    index = data.draw(st.integers(0, len(text)))
    assert vocabulary.from_utf16(text, vocabulary.to_utf16(text, index)) == index


@given(points, numbers, numbers)
def test_the_notches_add_up_to_the_scroll(at, dx, dy):
    _, *notches = plans.pointer(Wheel(at, dx, dy))
    assert (sum(notch.dx for notch in notches), sum(notch.dy for notch in notches)) == (dx, dy)


@given(clicks | st.builds(Drag, points, points), st.booleans(), st.data())
def test_a_gesture_that_ends_at_any_step_leaves_no_button_down(gesture, primed, data):
    steps = plans.pointer(gesture, primed=primed)
    sent = steps[: data.draw(st.integers(1, len(steps)))]
    kinds = [step.kind for step in [*sent, plans.release(sent[-1])] if step]
    assert kinds.count("down") == kinds.count("up")


@given(st.text())
def test_text_is_typed_once_and_in_order(text):
    controls = {plans.KEY_CODES["Return"]: "\n", plans.KEY_CODES["Tab"]: "\t"}
    assert "".join(key.text or controls[key.code] for key in plans.text(text) if key.kind == "down") == text
