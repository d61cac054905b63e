"""OCR and paging by LibreOffice: the stages that run a file's strategy again, with its slow parsers."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial

from connector.documents import MEMBER
from connector.errors import FileGoneError, SourceError
from connector.execution.base import CancelToken, WorkerLostError
from connector.ingest.extract.jobs import Extracted
from connector.ingest.extract.slow_work import OCR, PAGING, SlowWork
from connector.ingest.stages.base import Stage
from connector.ingest.state.rows import Row
from connector.ingest.state.source_list import Target
from connector.ingest.sync.invalidation import Validity
from connector.ingest.sync.locks import Locks
from connector.ingest.sync.passes import Passes
from connector.ingest.sync.report import Options, Problem, Report
from connector.model import display_path
from connector.sources.locations import inside
from connector.sources.opening import open_source
from connector.sources.settings import SourceSettings


@dataclass
class Reparsing(Stage):
    """First the slow attempts go into the cache, without a lock on the file, so that its changes are not held up.

    Then an ordinary visit finds them there and writes the pages. That does all of a file's slow work, of both stages.
    """

    name: str
    current_passes: Callable[[], Passes]
    targets: Mapping[str, Target]
    _same_bytes: Locks = field(default_factory=Locks)

    required = rewrites_pages = True

    @property
    def passes(self) -> Passes:
        """A rebuild replaces them."""
        return self.current_passes()

    @property
    def threads(self) -> int:  # type: ignore[override]
        return self.passes.extractor.executor.size

    def pages_to_do(self, found: Extracted) -> int:
        return found.deferred.get(self.name, 0)

    def run(self, rows: Sequence[Row], token: CancelToken, advance: Callable[[int], None]) -> Sequence[Problem]:
        (row,), ledger, report = rows, self.passes.ledger, Report()
        target = replace(self.targets[row.source], paths=(row.path,), named=False)
        root, waiting = ledger.get(row.source, row.path), partial(ledger.pending.of_file, *row[:2], (OCR, PAGING))
        is_handed_over = any(inside(row.path, skipped) is not None for skipped in target.skip)
        if root is None or is_handed_over:  # a visit would give the file back to this source's readers
            return ()
        with self._alone_with([root, *waiting()], token):
            if rows := waiting():
                try:
                    self._fill_cache(target.source, root, rows, token, advance)
                except FileGoneError:  # a pass deletes it, or says why it does not
                    return ()
                except (SourceError, WorkerLostError, OSError):  # the visit meets it too, and records it
                    pass
                ledger.ask_to_revisit(row.source, [row.path])
                options = Options(back_off=True, finish=True)
                self.passes.run([target], options, token, report, postpone_deletions=lambda source: True)
                if not waiting():
                    self.passes.attempts.drop(each.checksum for each in rows)
        return report.problems

    @contextmanager
    def _alone_with(self, rows: Sequence[Row], token: CancelToken) -> Iterator[None]:
        """Copies wait for each other, so that their bytes are read once. Taking locks in order rules out a deadlock."""
        token = replace(token)
        try:
            for checksum in sorted({row.checksum or "" for row in rows}):
                self._same_bytes.take(checksum, token, lambda: None)
            yield
        finally:
            self._same_bytes.release_all(token)

    def _fill_cache(
        self,
        settings: SourceSettings,
        root: Row,
        waiting: Sequence[Row],
        token: CancelToken,
        advance: Callable[[int], None],
    ) -> None:
        extractor = self.passes.extractor
        unread = [row for row in waiting if not self._has_finished_copy(settings, row)]
        wanted = {outer for row in unread for outer in _lineage(row.member)}
        if not wanted:
            advance(len(waiting))
            return
        with closing(open_source(settings)) as source:
            location, entry = display_path(root.path), source.stat(root.path)
            with extractor.executor.stage(source, entry, extractor.scratch) as path:
                if extractor.examine(path, location, token) == root.info:
                    job, slow = (
                        extractor.job(location, root.info, settings.strategy),
                        SlowWork(self.passes.attempts, advance=advance),
                    )
                    for _ in extractor.extract(
                        job, path, token, slow=slow, keep=lambda member, _: None if member in wanted else ()
                    ):
                        token.check()

    def _has_finished_copy(self, settings: SourceSettings, row: Row) -> bool:
        ledger, extractor = self.passes.ledger, self.passes.extractor
        validity = Validity(ledger, extractor, Options(finish=True), ledger.next_revision())
        job = extractor.job(display_path(row.path), row.info, settings.strategy, row.member)
        return any(validity.holds(copy, job) for copy in ledger.with_checksum(row.checksum or "", row.media_type))


def _lineage(member: str) -> list[str]:
    """The member, and all that it lies in."""
    steps = member.split(MEMBER)
    return [MEMBER.join(steps[:depth]) for depth in range(1, len(steps) + 1)]
