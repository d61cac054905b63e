"""The write order. A kill between any two of its steps leaves rows that the next pass heals."""

import logging
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

from connector.content.clean import one_line
from connector.documents import MEMBER, NO_PAGE, PageDocument
from connector.errors import IndexMissingError
from connector.index.base import Index, PageSpan
from connector.ingest.state.ledger import Ledger
from connector.ingest.state.rows import DELETING, DIRTY, DONE, FAILED, UNKNOWN_PLACEMENT, Row
from connector.ingest.sync.batch import Item, Move, Outcome, Write
from connector.ingest.sync.report import Report
from connector.ingest.sync.worklist import Worklist

log = logging.getLogger(__name__)

REFUSED = "the index refused it"
_REFUSED_REMEDY = "check the server's limits and ingest pipeline, then run: pagedex index --retry-failed"


class Writer:
    """Used by one thread. A file's `Outcome` may come some batches after its first pages."""

    def __init__(
        self, ledger: Ledger, index: Index, worklist: Worklist, report: Report, *, dry_run: bool, second_try: bool
    ) -> None:
        self._ledger = ledger
        self._index = index
        self._worklist = worklist
        self._report = report
        self._dry_run = dry_run
        self._second_try = second_try
        self._stamp = ledger.stamp
        # What became of the files whose outcomes are still to come.
        self._begun: set[tuple[str, bytes]] = set()
        self._unmoved: set[tuple[str, bytes]] = set()
        self._refused: dict[tuple[str, bytes], list[Row]] = {}

    def write(self, batch: Sequence[Item]) -> None:
        ledger, pages = self._ledger, () if self._dry_run else batch
        if ledger.stamp != self._stamp:
            raise IndexMissingError("the index was replaced during the pass", "run again")
        # A visit that has to start over writes a file twice, and the later pages count.
        writes = list({item.row.id: item for item in pages if isinstance(item, Write)}.values())
        moves = [item for item in pages if isinstance(item, Move)]

        # 1. The ledger says what is about to change.
        earlier = ledger.get_all([write.row[:3] for write in writes])
        dirty = [self._dirty(write.row, before) for write, before in zip(writes, earlier, strict=True)]
        moving = [row._replace(placement=UNKNOWN_PLACEMENT, revisit=True) for row, _ in moves if not row.member]
        with ledger.db.transaction():
            ledger.put([*dirty, *moving])
            ledger.pending.note_replaced(filter(None, earlier))
        self._begun.update(row[:2] for row in dirty)

        # 2. The index gets the new pages and placements.
        writes = self._write_pages(writes)
        self._move_pages(moves)
        outcomes = [self._settled(item) for item in batch if isinstance(item, Outcome)]

        # 3. The index loses the pages past a file's new end, and the members that are gone.
        surplus = [span for before, after in zip(dirty, writes, strict=True) for span in _outside(before, after.row)]
        stale = [row for outcome in outcomes for row in self._stale_members(outcome)]
        ledger.put([row._replace(state=DELETING) for row in stale])
        if spans := [*surplus, *(row.span for row in stale)]:
            self._index.delete(spans)

        # 4. The ledger says what the index now holds, and what waits for a later stage.
        with ledger.db.transaction():
            ledger.put([*(each.row for each in writes if each.row.member), *filter(None, (o.row for o in outcomes))])
            ledger.pending.replace([(write.row, write.pending) for write in writes])
            ledger.drop(stale)

        self._report.pages += sum(write.row.high for write in writes)
        for outcome in outcomes:
            self._count(outcome)
        added = (outcome.row for outcome in outcomes if outcome.change == "added")
        self._worklist.note_added([row.checksum for row in added if row and row.checksum])

    def _dirty(self, row: Row, before: Row | None) -> Row:
        if before is None:
            return row._replace(state=DIRTY, arrived=row.revision)
        if not row.member and before.checksum != row.checksum:
            self._keep_for_others(before)
        return row._replace(
            state=DIRTY,
            placement=before.placement,
            low=min(row.low, before.low),
            high=max(row.high, before.high),
            tries=before.tries,
            arrived=before.arrived if before.checksum == row.checksum else row.revision,
        )

    def _keep_for_others(self, root: Row) -> None:
        """When files swap names, the pages that one needs are those that the other overwrites."""
        if root.state == DONE and root.checksum and self._worklist.may_want(root):
            rows = [root, *self._ledger.members(root.source, root.path)]
            self._worklist.keep(root, ((row, self._index.reusable(row.span)) for row in rows))

    def _write_pages(self, writes: list[Write]) -> list[Write]:
        """Returns what was written: a file that the index refuses is indexed by name, or not at all."""
        refused = self._index.write([write.documents for write in writes]) if writes else {}
        if not refused:
            return writes
        by_name = {each.row.id: _by_name(each, refused[each.row.id]) for each in writes if each.row.id in refused}
        for file_id in self._index.write([write.documents for write in by_name.values()]):
            by_name[file_id] = by_name[file_id]._replace(row=by_name[file_id].row._replace(low=1))
        for write in by_name.values():
            self._refused.setdefault(write.row[:2], []).append(write.row)
        return [by_name.get(write.row.id, write) for write in writes]

    def _move_pages(self, moves: list[Move]) -> None:
        """A file of which the index lacks a page stays dirty, and so is parsed again."""
        missing = self._index.place([(placement, row.span.numbers) for row, placement in moves]) if moves else ()
        rows = [row for row, _ in moves if row.id in missing]
        roots = [root for key in {row[:2] for row in rows} if (root := self._ledger.get(*key))]
        self._ledger.put([row._replace(state=DIRTY) for row in (*rows, *roots)])
        self._unmoved.update(row[:2] for row in rows)

    def _settled(self, outcome: Outcome) -> Outcome:
        """The outcome in the light of what the index made of the file's pages."""
        file, row, key = outcome.file, outcome.row, outcome.file.key
        begun, unmoved, refused = key in self._begun, key in self._unmoved, self._refused.pop(key, [])
        self._begun.discard(key)
        self._unmoved.discard(key)
        if unmoved:
            return Outcome(file, try_again=not self._second_try)
        if outcome.failed and begun:  # some of its pages were replaced, so its row stays dirty
            return outcome._replace(row=None)
        for each in refused:
            if row and not each.member:
                row = row._replace(low=each.low, high=0, status=each.status, error=each.error, remedy=each.remedy)
        problems = [file.problem(each.member, "failed", each.error or "", each.remedy) for each in refused]
        return outcome._replace(row=row, problems=[*outcome.problems, *problems]) if refused else outcome

    def _stale_members(self, outcome: Outcome) -> Iterator[Row]:
        """This batch's members are in the ledger by now, with the revision of their file."""
        row, kept = outcome.row, outcome.members_kept
        if row and kept is not None and (outcome.file.before or row.has_members):
            for each in self._ledger.members(row.source, row.path):
                if each.revision != row.revision and not _within(each.member, kept):
                    yield each

    def _count(self, outcome: Outcome) -> None:
        report, file, change = self._report, outcome.file, outcome.change
        if outcome.try_again:
            self._worklist.add_visit(file.key[0], file.entry, second_try=True)
            return
        if outcome.gone:
            self._worklist.add_gone(*file.key)
        report.visited += 1
        report.parsed += outcome.parsed
        report.failed += any(problem.status in FAILED for problem in outcome.problems)
        if change:
            setattr(report, change, getattr(report, change) + 1)
            if report.on_change and change != "unchanged":
                report.on_change(change, file.source.real_path(file.entry.path))
        for problem in outcome.problems:
            report.note(problem)
            log.debug("%s: %s: %s", problem.path, problem.status, problem.error)


def _within(member: str, outer: Container[str]) -> bool:
    while member and member not in outer:
        member = member.rpartition(MEMBER)[0]
    return bool(member)


def _outside(before: Row, after: Row) -> Iterator[PageSpan]:
    for numbers in (range(before.low, min(after.low, before.high + 1)), range(after.high + 1, before.high + 1)):
        if numbers:
            yield PageSpan(after.id, numbers)


def _by_name(write: Write, cause: str) -> Write:
    (_, content, placement), row = write.documents[0], write.row
    error = f"{REFUSED}: {one_line(cause)[:500]}"
    parse = content.parse._replace(status="failed", error=error, remedy=_REFUSED_REMEDY)
    documents = [PageDocument(NO_PAGE, replace(content, page_count=0, meta={}, parse=parse), placement)]
    return Write(Row.of(documents, row.recipe, row.revision, has_members=row.has_members), documents, {})
