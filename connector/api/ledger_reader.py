"""What the ledger says of sources and files. It is read without the writer's lock, and while a server is down."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from connector.api import assembly
from connector.api.advising import adviser
from connector.config import Settings
from connector.documents import MEMBER, Placement

if TYPE_CHECKING:
    from connector.ingest.sync.report import Problem
    from connector.strategies.routing.composite import CompositeParser

_SUMMARY_SHARE_OF_TIME = 0.1
_SLOW_SUMMARY_SECONDS = 0.2


class Member(NamedTuple):
    """An attachment, or a file in an archive. `name` is its path in there, and `page` the number of its first page."""

    id: str
    name: str
    page: int
    size: int


class LedgerReader:
    """It checks no permissions. `upgrade` is called before each reading, and `composite` is built if not given."""

    def __init__(self, settings: Settings, composite: CompositeParser | None, upgrade: Callable[[], None]) -> None:
        self._settings = settings
        self._composite = composite
        self._upgrade = upgrade
        self._destination = assembly.destination_of(settings)
        self._advise = adviser(settings)
        self._recent_summary: tuple[float, dict[str, Any]] = (0, {})

    def summary(self, *, may_be_recent: bool) -> dict[str, Any]:
        """Counting a large ledger is slow. With `may_be_recent`, it gets a small share of time however often asked."""
        from connector.ingest.status import summary

        self._upgrade()
        expires, counts = self._recent_summary
        if (began := time.monotonic()) >= expires or not may_be_recent:
            composite = self._composite or assembly.composite_of(self._settings)
            counts = summary(self._destination, assembly.source_list_of(self._settings), composite, self._advise)
            if (spent := time.monotonic() - began) > _SLOW_SUMMARY_SECONDS:
                self._recent_summary = began + spent / _SUMMARY_SHARE_OF_TIME, counts
        return counts

    def failures(self, status: str | None) -> Iterator[Problem]:
        from connector.ingest.status import failures

        self._upgrade()
        found = failures(self._destination, assembly.source_list_of(self._settings), status)
        return (problem.advised(self._advise) for problem in found)

    def members(self, place: Placement, limit: int, offset: int) -> list[Member]:
        from connector.ingest.members import members_of

        self._upgrade()
        rows = members_of(self._destination, place, limit, offset)
        return [Member(row.id, row.member.removeprefix(place.member + MEMBER), row.low, row.size) for row in rows]
