import pytest

from connector.parsers.pdf import batches


def test_the_items_before_an_error_are_handed_on():
    items = batches.batched(100 // (40 - number) for number in range(50))
    assert [next(items) for _ in range(40)][-1] == 100
    with pytest.raises(ZeroDivisionError):
        next(items)


def test_slow_items_are_not_held_back(monkeypatch):
    monkeypatch.setattr(batches, "_SECONDS", -1)
    source = iter(range(50))
    assert (next(batches.batched(source)), next(source)) == (0, 1)
