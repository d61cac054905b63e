import pytest

from connector.access.sessions import GUESS_SECONDS, Sessions, Throttle
from connector.errors import ThrottledError


def test_a_session_ends_with_its_time_however_often_it_is_used():
    now = [0]
    sessions = Sessions(100, lambda: now[0])
    cookie = sessions.start("ann")
    now[0] = 99
    assert (sessions.name(cookie), sessions.name(cookie[:-1]), sessions.name("")) == ("ann", None, None)
    now[0] = 101
    assert sessions.name(cookie) is None


def test_guesses_that_are_still_under_way_count_and_a_right_one_gives_back_only_itself():
    now = [0]
    throttle = Throttle(2, lambda: now[0])
    throttle.begin("ann")
    throttle.give_back(throttle.begin("ann"))
    throttle.begin("ann")
    with pytest.raises(ThrottledError):
        throttle.begin("ann")
    throttle.begin("bob")
    now[0] = GUESS_SECONDS + 1
    throttle.begin("ann")
