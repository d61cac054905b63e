"""Stopping, from another thread, what a thread is asking of an index."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Lock, Thread
from typing import TypeVar

from connector.errors import BusyError

_T = TypeVar("_T")
_current: ContextVar["Cancellation | None"] = ContextVar("cancellation", default=None)


class Cancellation:
    def __init__(self) -> None:
        self._cancelled = False
        self._interrupts: list[Callable[[], None]] = []
        self._lock = Lock()

    def run(self, work: Callable[[], _T]) -> _T:
        """Raises `BusyError` if it is cancelled while it uses an index."""
        token = _current.set(self)
        try:
            return work()
        finally:
            _current.reset(token)

    def cancel(self) -> None:
        """Returns at once."""
        self._cancelled = True
        Thread(target=self._keep_interrupting, name="pagedex-cancel", daemon=True).start()

    def _keep_interrupting(self) -> None:
        """SQLite forgets an interrupt that comes between two statements."""
        while True:
            with self._lock:
                if not self._interrupts:
                    return
                for interrupt in self._interrupts:
                    interrupt()
            time.sleep(0.005)

    @contextmanager
    def by(self, interrupt: Callable[[], None]) -> Iterator[None]:
        with self._lock:
            self._interrupts.append(interrupt)
        try:
            check()
            yield
        finally:
            with self._lock:
                self._interrupts.remove(interrupt)


def is_cancelled() -> bool:
    current = _current.get()
    return current is not None and current._cancelled


def check() -> None:
    if is_cancelled():
        raise BusyError("the search was cancelled")


@contextmanager
def interrupted_by(interrupt: Callable[[], None]) -> Iterator[None]:
    """If this thread's work is cancelled during the block, another thread calls `interrupt` until the block ends."""
    if current := _current.get():
        with current.by(interrupt):
            yield
    else:
        yield
