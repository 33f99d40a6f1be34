from pillion.backends.linux.x11.clipboard_keeper.loan import Loan

AN_HOUR = 3600


def sent(**facts):
    return Loan({}, set(), **{"proxy": None, "is_held": False} | facts)


def test_time_alone_does_not_end_a_loan_that_was_never_fetched():
    assert not sent().is_over(AN_HOUR, has_focus=False)


def test_nor_one_whose_app_has_fetched_and_is_still_stalled():
    assert not sent(fetched_at=1, stalled_at=AN_HOUR).is_over(AN_HOUR, has_focus=False)
    assert not sent(fetched_at=1, stalled_at=AN_HOUR).is_over(AN_HOUR + 0.5, has_focus=False)
    assert sent(fetched_at=1, stalled_at=AN_HOUR).is_over(AN_HOUR + 2, has_focus=False)


def test_an_app_may_come_back_for_another_format():
    assert not sent(fetched_at=10).is_over(10.5, has_focus=False)


def test_the_person_gets_their_app_back_unless_it_still_owes_the_paste():
    assert sent().is_over(1, has_focus=True)
    assert not sent(stalled_at=AN_HOUR).is_over(AN_HOUR, has_focus=True)


def test_a_compositor_that_asks_for_every_app_is_not_left_with_the_loan():
    assert sent(proxy=7).is_over(1, has_focus=False)
