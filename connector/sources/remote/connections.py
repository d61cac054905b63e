"""Connections to a store: one for each thread at work, replaced when they fail."""

import errno
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from connector.errors import PagedexError

T = TypeVar("T")


def is_gone(error: BaseException) -> bool:
    return isinstance(error, FileNotFoundError | NotADirectoryError | IsADirectoryError) or (
        isinstance(error, OSError) and error.errno in (errno.ENOENT, errno.ENOTDIR, errno.EISDIR)
    )


def is_transient(error: BaseException) -> bool:
    """Clients raise all manner of errors for a broken connection, so whatever is not a plain answer counts."""
    answers = PermissionError | PagedexError
    return isinstance(error, Exception) and not isinstance(error, answers) and not is_gone(error)


class Connections:
    """A pool of fsspec file systems, most of which are not safe to share between threads."""

    def __init__(self, connect: Callable[[], Any], disconnect: Callable[[Any], None], retries: int) -> None:
        self._connect = connect
        self._disconnect = disconnect
        self._retries = retries
        self._idle: list[Any] = []
        self._lock = threading.Lock()
        self._connecting = threading.Lock()  # sshd drops logins when more than ten are under way

    @contextmanager
    def borrow(self) -> Iterator[Any]:
        with self._lock:
            connection = self._idle.pop() if self._idle else None
        if connection is None:
            with self._connecting:
                connection = self._connect()
        broken = False
        try:
            yield connection
        except Exception as error:
            broken = is_transient(error)
            raise
        finally:
            with self._lock:
                self._idle.append(connection)
            if broken:
                self.close()  # what broke one connection has most likely broken the idle ones too

    def retrying(self, action: Callable[[], T]) -> T:
        return Retrying(
            retry=retry_if_exception(is_transient),
            stop=stop_after_attempt(self._retries + 1),
            wait=wait_exponential(multiplier=0.25, max=10),
            reraise=True,
        )(action)

    def call(self, action: Callable[[Any], T]) -> T:
        """The result of an action on a connection, which is tried again on a new one after a transient error."""

        def once() -> T:
            with self.borrow() as connection:
                return action(connection)

        return self.retrying(once)

    def close(self) -> None:
        with self._lock:
            idle, self._idle = self._idle, []
        for connection in idle:
            with suppress(Exception):
                self._disconnect(connection)
