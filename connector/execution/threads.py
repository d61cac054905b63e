"""Waiting for several workers at once."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

A = TypeVar("A")
B = TypeVar("B")


class Threads:
    """A bounded set of threads, whose work may itself call `map` to any depth."""

    def __init__(self, workers: int) -> None:
        self._window = 0
        self._pools: list[ThreadPoolExecutor] = []
        self.grow(workers)

    def grow(self, workers: int) -> None:
        """Keep up with a cluster that has gained workers. A pool's size is fixed, so a larger one takes over."""
        if 2 * workers > self._window:
            self._window = max(2 * workers, 2 * self._window)
            self._pools.append(ThreadPoolExecutor(self._window // 2 + 1, thread_name_prefix="pagedex-wait"))

    def map(
        self, function: Callable[[A], B], items: Iterable[A], waits: Callable[[A], bool] = lambda item: True
    ) -> Generator[B, None, None]:
        """The results in order, computed a few ahead. A caller never waits for work that has no thread: it does it.

        Only an item that `waits` for a worker is worth a thread.
        """
        pending: deque[tuple[A, Future[B] | None]] = deque()

        def take() -> B:
            item, future = pending.popleft()
            return function(item) if not future or future.cancel() else future.result()

        try:
            for item in items:
                pending.append((item, self._pools[-1].submit(function, item) if waits(item) else None))
                if len(pending) >= self._window:
                    yield take()
            while pending:
                yield take()
        finally:
            for _, future in pending:
                if future:
                    future.cancel()

    def close(self) -> None:
        for pool in self._pools:
            pool.shutdown(cancel_futures=True)
