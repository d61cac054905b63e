import pytest

from connector.daemon.schedule import LONGEST_UNSETTLED_SECONDS, MAX_PATHS, Schedule


@pytest.fixture
def schedule():
    schedule = Schedule(settle_seconds=2)
    schedule.add("docs", due=1000)
    return schedule


def test_a_path_is_due_once_it_has_been_quiet(schedule):
    schedule.changed("docs", [b"a", b"b"], now=10)
    schedule.changed("docs", [b"b"], now=11)
    assert schedule.take_changes(now=11.5)[0] == {}
    assert schedule.take_changes(now=12) == ({"docs": [b"a"]}, 10)
    assert schedule.backlog() == (1, 10)
    assert schedule.take_changes(now=13) == ({"docs": [b"b"]}, 10)


def test_a_new_folder_waits_for_a_file_that_is_being_written_but_not_for_ever_new_ones(schedule):
    schedule.changed("docs", [b"copying", b"copying/big", b"busy"], now=10)
    schedule.changed("docs", [b"copying/big", b"busy/next"], now=11)
    assert schedule.take_changes(now=12)[0] == {"docs": [b"busy"]}


def test_a_file_that_never_rests_is_read_now_and_then(schedule):
    for now in range(LONGEST_UNSETTLED_SECONDS + 1):
        schedule.changed("docs", [b"log"], now)
        assert bool(schedule.take_changes(now)[0]) == (now == LONGEST_UNSETTLED_SECONDS)


def test_too_many_changes_turn_into_one_listing(schedule):
    schedule.changed("docs", [b"%d" % number for number in range(MAX_PATHS)], now=10)
    schedule.give_back("docs", [b"one more"], since=5)
    assert schedule.backlog() == (0, 5)
    assert schedule.take_listing(now=12) == ("docs", 5)


def test_a_source_that_cannot_be_listed_is_tried_ever_less_often(schedule):
    now = 1000
    for wait, complete in [*((wait, False) for wait in (1, 2, 4, 8, 16, 32, 60, 60)), (900, True), (1, False)]:
        assert schedule.take_listing(now - 0.1) is None
        assert schedule.take_listing(now) == ("docs", None)
        schedule.listed("docs", now, interval=900, complete=complete)
        now += wait


def test_a_listing_that_is_asked_for_during_another_follows_it(schedule):
    assert schedule.take_listing(now=1000, busy={"docs"}) is None
    assert schedule.take_listing(now=1000)
    schedule.list_by("docs", 0)
    assert schedule.take_listing(now=1001) is None
    schedule.listed("docs", now=1002, interval=900, complete=True)
    assert schedule.take_listing(now=1002)
