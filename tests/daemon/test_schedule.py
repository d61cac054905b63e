import pytest

from connector.daemon.schedule import MAX_PATHS, Schedule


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


def test_a_file_that_never_rests_is_read_ever_less_often_and_once_more_when_it_does():
    schedule, read_at = Schedule(settle_seconds=0.5), []
    schedule.add("docs", due=1000)
    for now in range(200):
        schedule.changed("docs", [b"log"], now)
        read_at += [now] if schedule.take_changes(now)[0] else []
    assert read_at == [10, 30, 70, 130, 190]
    assert schedule.take_changes(200)[0] == {"docs": [b"log"]}


def delete(schedule, now, *numbers, new=()):
    schedule.note_deletions("docs", [b"%d" % number for number in numbers], new, (), now)


def due(schedule, now):
    return len(schedule.take_changes(now)[0].get("docs", ()))


def test_a_single_deletion_waits_no_longer_than_any_change(schedule):
    delete(schedule, 10, 1)
    assert (due(schedule, 11.9), schedule.backlog(), due(schedule, 12)) == (0, (1, 10), 1)


def test_a_run_of_deletions_is_taken_whole_and_holds_back_listings(schedule):
    for number in range(300):
        delete(schedule, 1000 + number / 10, number)
        assert due(schedule, 1000 + number / 10) == 0
    assert schedule.is_deleting("docs", 1032)
    assert (schedule.take_listing(1032), due(schedule, 1032)) == (None, 0)
    assert (due(schedule, 1033), schedule.take_listing(1033)) == (300, ("docs", None))


@pytest.mark.parametrize("renames", [False, True])
def test_neither_a_trickle_of_deletions_nor_endless_renames_wait_for_ever(schedule, renames):
    step, taken = 0.1 if renames else 1, 0
    for number in range(round(11 / step)):
        delete(schedule, number * step, number, new=[b"new %d" % number] * renames)
        taken += due(schedule, number * step)
    assert taken >= 9 / step


def test_too_many_deletions_turn_into_one_listing_once_they_end(schedule):
    delete(schedule, 10, *range(MAX_PATHS + 1))
    assert (schedule.take_listing(12), schedule.take_listing(13)) == (None, ("docs", None))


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
