"""What holds for any key, text or place."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pillion.input.geometry import MAX_IMAGE_SIDE, ImageSpace, Point, Rect
from pillion.input.keys import MODIFIER_KEYS, NAMED_KEYS, Chord, keysym, parse_chord
from pillion.input.keystrokes import Layout, rewrites

MODIFIERS = st.frozensets(st.sampled_from(list(MODIFIER_KEYS)))
CHARACTERS = st.characters().filter(lambda char: char.isprintable() and not "A" <= char <= "Z")
PIECES = st.sampled_from(["ctrl", "Cmd", "⇧", "+", "-", " ", "_", "\n", "F1", "esc", "A", "\ud800"]) | st.text(
    max_size=2
)
RECTS = st.builds(Rect, *[st.integers(-9, 9)] * 2, *[st.integers(1, 9)] * 2)


@given(st.sampled_from(list(NAMED_KEYS)) | st.sampled_from("+- _") | CHARACTERS, MODIFIERS)
def test_a_chord_reads_back_as_it_is_written(key, modifiers):
    assert parse_chord(str(Chord(key, modifiers))) == Chord(key, modifiers)


@given(st.sampled_from(list(NAMED_KEYS)), MODIFIERS, st.sampled_from(["+", "-", " + "]), st.data())
def test_case_order_and_separator_do_not_matter(key, modifiers, separator, data):
    case = data.draw(st.sampled_from([str.upper, str.lower, str.title]))
    assert parse_chord(case(separator.join([*data.draw(st.permutations(sorted(modifiers))), key]))) == Chord(
        key, modifiers
    )


@given(st.lists(PIECES, max_size=6).map("".join))
def test_any_text_is_a_chord_that_can_be_sent_or_a_clear_error(text):
    try:
        chord = parse_chord(text)
    except ValueError as error:
        assert "is not a key; " in str(error).encode().decode()
    else:
        assert parse_chord(str(chord)) == chord
        assert keysym(chord.key) > 0


@given(st.text(CHARACTERS))
def test_no_two_characters_share_a_keysym_or_take_a_named_keys(text):
    assert len(set(map(keysym, text)) - set(NAMED_KEYS.values())) == len(set(text))


@given(st.dictionaries(st.integers(8, 20), st.lists(st.integers(0, 6), max_size=4)), st.lists(st.integers(1, 12)))
def test_a_plan_types_exactly_the_text_on_any_layout(rows, keysyms):
    layout = Layout.of(rows)
    if not layout.spare and set(keysyms) - layout.strokes.keys():
        with pytest.raises(LookupError, match="no spare key"):
            layout.plan(keysyms)
        return
    typed = []
    for batch in layout.plan(keysyms):
        assert not any(any(rows[keycode]) for keycode in batch.lent)
        keyboard = rows | {keycode: [lent] for keycode, lent in batch.lent.items()}
        typed += [keyboard[keycode][shift] for keycode, shift in batch.strokes]
    assert typed == keysyms


@given(
    st.lists(st.lists(st.sampled_from([b"a", b"b"]), min_size=9, max_size=9), min_size=1, max_size=3),
    st.dictionaries(st.integers(0, 8), st.sampled_from([b"", b"x"]), min_size=1),
)
def test_rewrites_change_only_the_given_keys_of_each_keyboard(layouts, changed):
    keyboards = [dict(enumerate(keys)) for keys in layouts]
    runs = rewrites(keyboards, changed)
    written = {keycode: key for first, keys in runs for keycode, key in enumerate(keys, first)}
    assert [keys | written for keys in keyboards] == [keys | changed for keys in keyboards]
    assert len(rewrites(keyboards[:1] * 2, changed)) == 1


@given(RECTS, RECTS)
def test_overlap_and_union_agree_with_the_points(one, other):
    def points(rect):
        return {(x, y) for x in range(-9, 19) for y in range(-9, 19) if rect and rect.contains(Point(x, y))}

    assert points(one.overlap(other)) == points(one) & points(other)
    assert points(one.union(other)) >= points(one) | points(other)
    assert one.contains(one.center)


@given(
    st.builds(Rect, *[st.integers(-8000, 8000)] * 2, *[st.integers(1, 8000)] * 2),
    st.sampled_from([1, 1.25, 1.5, 2, 3]),
    st.data(),
)
def test_a_pixel_of_a_screenshot_is_a_point_of_its_window(area, scale, data):
    space = ImageSpace.fitting(area, scale)
    assert max(space.width, space.height) <= MAX_IMAGE_SIDE
    pixel = Point(data.draw(st.integers(0, space.width - 1)), data.draw(st.integers(0, space.height - 1)))
    point = space.to_area(pixel)
    assert area.contains(point)
    # It is the point that the middle of the pixel falls on.
    middle = (pixel.x + 0.5) * area.width / space.width, (pixel.y + 0.5) * area.height / space.height
    assert (point.x - area.x, point.y - area.y) == tuple(map(int, middle))
