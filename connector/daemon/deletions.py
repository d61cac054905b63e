"""A run of deletions in one source, which is left to settle so that the guards can judge all of it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

QUIET_SECONDS = 3
TRICKLE_SECONDS = 10
LONGEST_SECONDS = 600

_TRICKLE_PER_SECOND = 2


@dataclass
class Deletions:
    """`gone` are indexed paths that have vanished, and `new` ones have appeared since: perhaps their new names.

    `lost_before` is the net loss in the part of this run that was already taken.
    """

    gone: set[bytes] = field(default_factory=set)
    new: set[bytes] = field(default_factory=set)
    lost_before: int = 0
    first: float = 0
    latest_gone: float = float("-inf")
    latest: float = 0

    def note(self, gone: Iterable[bytes], new: Iterable[bytes], short_lived: Iterable[bytes], now: float) -> None:
        """`short_lived` paths have vanished before they were indexed."""
        if not self.gone:
            self.first = now
            self.lost_before = self.lost_before if now - self.latest_gone < QUIET_SECONDS else 0
        for path in gone:
            self.gone.add(path)
            self.latest_gone = self.latest = now
        if self.gone and (changed := (set(new) - self.new) | (set(short_lived) & self.new)):
            self.new ^= changed
            self.latest = now

    def is_under_way(self, now: float) -> bool:
        """Whether files are still vanishing faster than a share in daily use loses them."""
        age, lost = now - self.first, self._lost
        trickle = age >= TRICKLE_SECONDS and lost <= age * _TRICKLE_PER_SECOND
        return lost > 1 and now - self.latest_gone < QUIET_SECONDS and not trickle and age < LONGEST_SECONDS

    def is_due(self, now: float, settle: float) -> bool:
        """A single deletion, and renames, wait only for the usual quiet. The new names are then due too."""
        settled = now - self.latest >= settle or now - self.first >= max(QUIET_SECONDS, settle)
        return bool(self.gone) and settled and not self.is_under_way(now)

    def clear(self, now: float) -> None:
        """Its paths have been taken."""
        self.lost_before = max(self._lost, 0) if now - self.first < TRICKLE_SECONDS else 0
        self.gone, self.new = set(), set()

    def forget_paths(self) -> None:
        """Go on counting, but leave it to a listing to find what is gone."""
        self.lost_before, self.gone, self.new = self._lost - 1, {self.gone.pop()}, set()

    @property
    def _lost(self) -> int:
        return self.lost_before + len(self.gone) - len(self.new)
