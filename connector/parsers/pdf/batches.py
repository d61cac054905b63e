"""Doing one step for many pages before the next step, which keeps its code in the processor's caches."""

import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

_PAGES = 32
_SECONDS = 0.2  # slow pages are handed on at once: they may be large, and a time limit would lose those held back


def batched(items: Iterable[T]) -> Iterator[T]:
    """The same items, taken from their source several at a time. An error comes after the items before it."""
    batch: list[T] = []
    due = time.monotonic() + _SECONDS
    try:
        for item in items:
            batch.append(item)
            if len(batch) == _PAGES or time.monotonic() > due:
                ready, batch = batch, []
                yield from ready
                due = time.monotonic() + _SECONDS
    except Exception:
        yield from batch
        raise
    yield from batch
