"""The names of a file's members, and what they may cost together."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from connector.content.clean import one_line
from connector.errors import TooLargeError
from connector.model import EXPANSION, Limits
from connector.strategies.attempt import describe
from connector.strategies.results.result import Result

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
    """What is left of the limits on members, which count over all the levels of one file."""

    def __init__(self, limits: Limits, size: int) -> None:
        self._limits = limits
        self._bytes = self._all_bytes = limits.expansion_budget(size)
        self._members = limits.max_members

    def limits(self) -> Limits:
        """For the next attempt, so that it stops unpacking where the budget ends."""
        if self._members == self._limits.max_members and self._bytes == self._all_bytes:
            return self._limits
        return replace(self._limits, max_members=max(self._members, 1), max_expanded_bytes=max(self._bytes, 1))

    def admit(self, result: Result, depth: int, size: int, *, archive: bool) -> Result:
        """The result, without its members if they are past a limit. `depth` is 0 for a file in a source."""
        failure = result.failure
        if failure and failure.status == "too_large" and (archive or result.members):
            if archive:  # what it unpacked before it was stopped counts, or many small bombs would add up
                self._bytes -= self._limits.expansion_budget(size)
            return replace(result, members=())
        if not result.members:
            return result
        unpacked = sum(member.size for member in result.members)
        if depth >= self._limits.max_depth:
            error = TooLargeError(f"its members lie over {self._limits.max_depth} levels deep", limits=["max_depth"])
        elif len(result.members) > self._members:
            error = TooLargeError(
                f"with it, there are over {self._limits.max_members:,} members", limits=["max_members"]
            )
        elif unpacked > self._bytes:
            error = TooLargeError(f"with it, the members unpack to over {self._all_bytes:,} bytes", limits=EXPANSION)
        else:
            self._members -= len(result.members)
            self._bytes -= unpacked
            return result
        return replace(result, members=(), failure=describe(error))
