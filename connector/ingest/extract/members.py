"""The names of a file's members, and what they may cost together."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from connector.content.clean import one_line
from connector.content.metadata import Metadata
from connector.errors import TooLargeError
from connector.model import EXPANSION, Limits
from connector.strategies.attempt import describe
from connector.strategies.results.result import Failure, Result

MOST_REFUSED_ARCHIVES = 20
"""Finding an archive too large means unpacking it up to the limit, so one file may hold only so many such."""

_NAME_CHARACTERS = 1024


def distinct_names(names: Iterable[str]) -> Iterator[str]:
    """Relative paths that differ from each other: the second `a.pdf` is `a (2).pdf`."""
    taken: set[str] = set()
    copies: dict[str, int] = {}
    for given in names:
        steps = [step for step in one_line(given).replace("\\", "/").split("/") if step not in {"", ".", ".."}]
        name = plain = "/".join(steps)[-_NAME_CHARACTERS:].strip("/").replace("!/", "_/") or "unnamed"
        stem, dot, extension = plain.rpartition(".") if "." in plain.rpartition("/")[2][1:] else (plain, "", "")
        while name in taken:
            copies[plain] = copies.get(plain, 1) + 1
            name = f"{stem} ({copies[plain]}){dot}{extension}"
        taken.add(name)
        yield name


class Budget:
    """What is left of the limits on members, which count over all the levels of one file.

    Members are parsed side by side, but admitted in order. Only `admit` decides, so the number of workers does not.
    """

    def __init__(self, limits: Limits, size: int) -> None:
        self._limits = limits
        self._bytes = self._all_bytes = limits.expansion_budget(size)
        self._members = limits.max_members
        self._refused_archives = 0

    def member_limits(self, *, archive: bool) -> Limits:
        """For parsing a member: it may not unpack to more than the whole file may."""
        return replace(self._limits, max_expanded_bytes=1) if archive and self._takes_no_archive else self._of_members

    @cached_property
    def _of_members(self) -> Limits:
        return replace(self._limits, max_expanded_bytes=self._all_bytes)

    def admit(self, result: Result, depth: int, *, archive: bool) -> Result:
        """The result, without its members if they are past a limit. `depth` is 0 for a file in a source."""
        if archive and self._takes_no_archive:
            message = f"{MOST_REFUSED_ARCHIVES} archives before it in the same file are too large, so it is left packed"
            refused = replace(result, metadata=Metadata(), pages=())
            return self._refuse(refused, describe(TooLargeError(message, limits=EXPANSION)), archive)
        if result.failure and result.failure.status == "too_large" and (archive or result.members):
            return self._refuse(result, result.failure, archive)
        unpacked = sum(member.size for member in result.members)
        if result.members and (error := self._excess(depth, len(result.members), unpacked)):
            return self._refuse(result, describe(error), archive)
        self._members -= len(result.members)
        self._bytes -= unpacked
        return result

    def admit_known(self, sizes: Sequence[int]) -> bool:
        """Count in the members of a member that was not unpacked again, if they still fit."""
        fits = not self._takes_no_archive and len(sizes) <= self._members and sum(sizes) <= self._bytes
        if fits:
            self._members -= len(sizes)
            self._bytes -= sum(sizes)
        return fits

    @property
    def _takes_no_archive(self) -> bool:
        return self._refused_archives >= MOST_REFUSED_ARCHIVES

    def _excess(self, depth: int, members: int, unpacked: int) -> TooLargeError | None:
        limits = self._limits
        if depth >= limits.max_depth:
            return TooLargeError(f"its members lie over {limits.max_depth} levels deep", limits=["max_depth"])
        if members > self._members:
            return TooLargeError(f"with it, there are over {limits.max_members:,} members", limits=["max_members"])
        if unpacked > self._bytes:
            return TooLargeError(f"with it, the members unpack to over {self._all_bytes:,} bytes", limits=EXPANSION)
        return None

    def _refuse(self, result: Result, failure: Failure, archive: bool) -> Result:
        """What it unpacked is dropped, and does not count against the others."""
        self._refused_archives += archive and not set(EXPANSION).isdisjoint(failure.limits)
        for member in result.members:
            member.path.unlink(missing_ok=True)
        return replace(result, members=(), failure=failure)
