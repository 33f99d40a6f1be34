import pytest
from hypothesis import given
from hypothesis import strategies as st

from pillion.runtime.recording.typed_over import replaced_span

TEXTS = st.text("ab ", max_size=6)


@pytest.mark.parametrize(
    ("new", "typed", "span"),
    [
        ("Grace is invited.", "Grace", (0, 7)),
        ("Someone is not invited.", "not ", (11, 11)),
        ("Someone is is invited.", "is ", None),
        ("Grac is invited.", "Grace", None),
    ],
)
def test_the_selection_follows_from_the_text_only_if_there_is_one_way(new, typed, span):
    assert replaced_span("Someone is invited.", new, typed) == span


@given(TEXTS, TEXTS, TEXTS, TEXTS)
def test_it_is_never_another_than_the_real_one(head, selected, tail, typed):
    span = replaced_span(head + selected + tail, head + typed + tail, typed)
    assert span in (None, (len(head), len(head + selected)))
