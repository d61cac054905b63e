"""Keeping two visits, of one pass or of two, off the same file or the same bytes."""

from collections.abc import Callable, Hashable, Iterable
from threading import Condition

from connector.execution.base import CancelToken


class Locks:
    """A cancelled token gets no lock, so a thread that outlives its pass leaves none behind."""

    def __init__(self) -> None:
        self._held: dict[Hashable, CancelToken] = {}
        self._changed = Condition()

    def is_taken(self, key: Hashable) -> bool:
        return key in self._held

    def taken(self) -> list[Hashable]:
        with self._changed:
            return list(self._held)

    def try_take(self, key: Hashable, token: CancelToken) -> bool:
        with self._changed:
            token.check()
            if key in self._held:
                return False
            self._held[key] = token
            return True

    def take(self, key: Hashable, token: CancelToken, on_wait: Callable[[], None]) -> None:
        """Wait for the key. Its holder may only be waiting for a batch to fill, which `on_wait` can hurry."""
        while not self.try_take(key, token):
            on_wait()
            with self._changed:
                self._changed.wait_for(lambda: key not in self._held, timeout=0.05)

    def release(self, keys: Iterable[Hashable]) -> None:
        with self._changed:
            for key in keys:
                del self._held[key]
            self._changed.notify_all()

    def release_all(self, token: CancelToken) -> None:
        with self._changed:
            self.release([key for key, holder in self._held.items() if holder is token])
