"""What a pass is asked to do, how far it has come, and what it came to."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

KEPT_PROBLEMS = 100
CHANGES = ("added", "changed", "renamed", "deleted")
FILE_COUNTS = (*CHANGES, "unchanged", "failed")
SOURCE_PROBLEMS = ("unlisted", "unreadable")


@dataclass(frozen=True, kw_only=True)
class Options:
    """With `back_off`, a file that had a transient error waits for its turn rather than being tried at once.

    With `text_only`, the later stages are left for another pass. `finish` is for the visit that ends one.
    """

    dry_run: bool = False
    rebuild: bool = False
    retry_failed: bool = False
    reparse_outdated: bool = False
    allow_mass_delete: bool = False
    back_off: bool = False
    text_only: bool = False
    finish: bool = False


class Problem(NamedTuple):
    """A file, folder or source with its cause. `status` is a `parse.status`, `unreadable`, `unlisted` or `held`."""

    source: str
    path: str
    status: str
    error: str
    remedy: str | None = None

    def advised(self, advise: Callable[[str], str]) -> "Problem":
        return self._replace(remedy=self.remedy and advise(self.remedy))


@dataclass(kw_only=True)
class Report:
    """The counts are of files in sources; a file also counts as `failed` if one of its members is.

    Another thread may read it while the pass runs: `visited` of `planned` files are done, once it is not `listing`.
    After that, a later `stage` has done `stage_done` of its `stage_pages`.
    `failures` counts problems by status, of which the first are kept in `problems`. `recovered` says that the index had
    been replaced, so that every source needs a whole pass.
    """

    added: int = 0
    changed: int = 0
    renamed: int = 0
    deleted: int = 0
    unchanged: int = 0
    failed: int = 0
    parsed: int = 0
    pages: int = 0
    seconds: float = 0.0
    held: int = 0
    recovered: bool = False
    listing: bool = True
    planned: int = 0
    visited: int = 0
    stage: str | None = None
    stage_pages: int = 0
    stage_done: int = 0
    stage_seconds_left: float | None = None
    failures: dict[str, int] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    on_change: Callable[[str, str], None] | None = field(default=None, repr=False, compare=False)

    @property
    def exit_code(self) -> int:
        if self.held or self.failures.get("unlisted"):
            return 1
        return 3 if self.failed or self.failures.get("unreadable") else 0

    def note(self, problem: Problem) -> None:
        self.failures[problem.status] = self.failures.get(problem.status, 0) + 1
        if len(self.problems) < KEPT_PROBLEMS or problem.status in {"held", "unlisted"}:
            self.problems.append(problem)

    def advise(self, advise: Callable[[str], str]) -> None:
        """Have the commands in its remedies say which index they are for."""
        self.problems = [problem.advised(advise) for problem in self.problems]

    def counts(self) -> dict[str, Any]:
        """What `index --json` prints."""
        names = (*FILE_COUNTS, "parsed", "pages")
        return {**{name: getattr(self, name) for name in names}, "seconds": round(self.seconds, 3)}
