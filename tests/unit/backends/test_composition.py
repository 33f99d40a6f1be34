from pillion.backends.linux.engines import Engine
from pillion.backends.linux.x11.input_server.composition import Composition


def after(keys):
    """With Pinyin, for a person who was typing already when Pillion started."""
    composition = Composition()
    composition.engine = Engine("libpinyin", 1)
    composition.unseen_input(0)
    for key in keys:
        composition.key(ord(key), 1)
    return composition


def test_digits_open_no_word():
    assert not after("12").obstacle(1)


def test_letters_do_until_the_space_bar():
    assert after("1ni").obstacle(20)
    assert not after("1ni ").obstacle(1)


def test_keys_that_were_not_seen_may_have_opened_one_for_a_while():
    assert after("").obstacle(1)
    assert not after("").obstacle(6)
