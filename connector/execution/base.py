"""What executes tasks, on this machine or on a cluster."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event
from typing import Any, TypeAlias, TypeVar

from connector.model import Limits
from connector.sources.base import Entry, Source

T = TypeVar("T")

Task: TypeAlias = Callable[[Callable[[Any], None]], T]
"""A picklable job. It is given a function to report progress to, and each report restarts its clock."""


class Cancelled(BaseException):
    """The work is no longer wanted. Like `KeyboardInterrupt`, it passes through handlers of `Exception`."""


class WorkerLostError(Exception):
    """A task hung or killed its process. `progress` is what it had reported, and `limits` what it may have hit."""

    def __init__(self, message: str, remedy: str, progress: list[Any], limits: tuple[str, ...] = ()) -> None:
        super().__init__(message, remedy, progress, limits)
        self.message, self.remedy, self.progress, self.limits = self.args


@dataclass(frozen=True)
class CancelToken:
    """Whom tasks are run for. Urgent ones get the next free worker; once `cancelled` is set, all are abandoned.

    Tasks that continue work `begun` earlier, by `time.monotonic`, go ahead of later work.
    """

    urgent: bool = False
    cancelled: Event = field(default_factory=Event)
    begun: float | None = None

    def check(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled


class Executor(ABC):
    """Runs tasks for any number of threads, `size` at a time. A cluster's size changes as workers come and go."""

    size: int
    is_local = False
    """Whether its workers are on this machine, and can read a local file that was not staged."""

    @abstractmethod
    def call(self, task: Task[T], limits: Limits, token: CancelToken) -> T:
        """The task's value, or the exception that it raised, or `WorkerLostError`, or `Cancelled`."""

    def stage(self, source: Source, entry: Entry, scratch: Path) -> AbstractContextManager[Path]:
        """The path by which tasks can read a file."""
        return source.fetch(entry, scratch)

    @abstractmethod
    def close(self) -> None:
        """End every worker, at once."""
