"""The passes and requests that are under way."""

from dataclasses import dataclass, field
from threading import Lock
from typing import Literal

from connector.execution.base import Cancelled, CancelToken
from connector.ingest.sync.report import Report


@dataclass(eq=False)
class Work:
    """`since` is when the oldest change that it covers happened.

    A `request` comes from a command. So does `alone`, a rebuild or a removal, which no other pass can run beside.
    """

    kind: Literal["probe", "listing", "changes", "stages", "request", "alone"]
    sources: frozenset[str] = frozenset()
    token: CancelToken = field(default_factory=CancelToken)
    report: Report = field(default_factory=Report)
    since: float | None = None

    @property
    def automatic(self) -> bool:
        """Such work comes due again if it is cancelled."""
        return self.kind in {"listing", "changes", "stages"}


class RunningWork:
    """Any thread may use it."""

    def __init__(self) -> None:
        self._work: set[Work] = set()
        self._lock = Lock()
        self._stopped = False

    def all(self) -> list[Work]:
        with self._lock:
            return list(self._work)

    def add(self, work: Work) -> None:
        """Cancels the automatic work that must make way. Raises `Cancelled` after `stop`."""
        with self._lock:
            if self._stopped:
                raise Cancelled
            self._work.add(work)
            alone = any(each.kind == "alone" for each in self._work)
            for each in self._work:  # a request runs the stages of its own sources, and should not wait for others'
                if each.automatic and (alone or (each.kind, work.kind) == ("stages", "request")):
                    each.token.cancelled.set()

    def remove(self, work: Work) -> None:
        with self._lock:
            self._work.discard(work)

    def cancel_automatic(self, source: str) -> None:
        for work in self.all():
            if work.automatic and source in work.sources:
                work.token.cancelled.set()

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            for work in self._work:
                work.token.cancelled.set()
