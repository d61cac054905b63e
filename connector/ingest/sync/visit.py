"""A visit to one file: find out what it is now, and hand the writer whatever must change."""

import time
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path

from connector.errors import FileGoneError, SourceError
from connector.execution.base import WorkerLostError
from connector.execution.tasks import FileInfo
from connector.ingest.extract.documents import Placement
from connector.ingest.extract.extractor import Extracted, Job
from connector.ingest.state.rows import DONE, TROUBLED, Row
from connector.ingest.sync.batch import Batches, Outcome, Pages
from connector.ingest.sync.context import Context
from connector.ingest.sync.prefetch import HeadStart
from connector.ingest.sync.report import Problem
from connector.ingest.sync.reuse import DonorChangedError, Donors
from connector.model import display_path
from connector.sources.base import Entry, Source
from connector.strategies.results.result import Failure

_CLOCK_STEP_NS = 2 * 10**9  # the coarsest time stamps in use, FAT's
_FAR_FUTURE_NS = 86_400 * 10**9
_FIRST_RETRY_SECONDS = 5
_LONGEST_RETRY_SECONDS = 3600


class _TransientError(Exception):
    def __init__(self, failure: Failure) -> None:
        self.failure = failure


class FileVisit:
    """After a transient error, a first try puts the file aside for the end of the pass, and a second records it."""

    def __init__(
        self,
        context: Context,
        batches: Batches,
        source: Source,
        entry: Entry,
        ahead: HeadStart | None,
        *,
        second_try: bool,
    ) -> None:
        self._context = context
        self._site = context.site
        self._batches = batches
        self._source = source
        self._name = source.settings.name
        self._entry = entry
        self._second_try = second_try
        self._location = display_path(entry.path)
        self._donors = Donors(context, self._location, source.settings.strategy)
        self._ahead = ahead
        self._began_ns = ahead.began_ns if ahead else time.time_ns()
        self._read = False
        self._root: Row | None = None
        self._fault: Failure | None = None
        self.outcome = Outcome(0, real_path=source.real_path(entry.path))

    def run(self) -> None:
        outcome, path = self.outcome, self._entry.path
        self._claim((self._name, path))
        outcome.revision = self._site.ledger.next_revision()
        outcome.before = self._site.ledger.get(self._name, path)
        try:
            if self._second_try:
                self._entry = self._source.stat(path)
            self._bring_in_line()
        except FileGoneError:
            self._context.worklist.add_gone(self._name, path)
        except _TransientError as fault:
            self._after_fault(fault.failure)
        except SourceError as error:
            self._after_fault(Failure(error.message, error.remedy, transient=True))
        except WorkerLostError as lost:
            self._after_fault(Failure(lost.message, lost.remedy, transient=True))
        except OSError as error:
            remedy = "check its permissions, and the disk that it is on"
            self._after_fault(Failure(f"it cannot be read: {error.strerror or error}", remedy, transient=True))
        self._batches.put(outcome)

    def _claim(self, key: object) -> None:
        self._site.claims.take(key, self._context.token, self._batches.hurry)
        self.outcome.claims.append(key)

    def _try_claim(self, key: object) -> bool:
        if taken := self._site.claims.try_take(key, self._context.token):
            self.outcome.claims.append(key)
        return taken

    def _bring_in_line(self) -> None:
        extractor, before, entry = self._site.extractor, self.outcome.before, self._entry
        placement = Placement.of(self._source, entry)
        trusted = (
            before
            and before.state == DONE
            and entry.fingerprint
            and before.fingerprint == entry.fingerprint
            and not before.fault
        )
        if before and trusted and self._without_parsing(before.info, placement):
            return
        if entry.size > max(extractor.limits.max_file_bytes, extractor.limits.max_container_bytes):
            self._from_bytes(Path(), extractor.by_name(self._location, entry.size), placement)
            return
        with extractor.executor.stage(self._source, entry, extractor.scratch) as path:
            self._read = True
            info = self._ahead.info if self._ahead else extractor.examine(path, self._location, self._context.token)
            self._from_bytes(path, info, placement)

    def _from_bytes(self, path: Path, info: FileInfo, placement: Placement) -> None:
        # Bytes are claimed for parsing, so that their copies wait for the pages. A copy with a donor need not wait.
        contested = bool(info.checksum and info.size) and not self._try_claim(info.checksum)
        if self._without_parsing(info, placement):
            return
        if contested:
            self._claim(info.checksum)
            if self._without_parsing(info, placement):
                return
        job = Job(
            path,
            self._location,
            self._source.settings.strategy,
            self._context.token,
            self._donors.member,
            finished=self._ahead.attempt if self._ahead else None,
        )
        with closing(self._site.extractor.extract(job, info)) as family:
            self._write(family, placement)

    def _without_parsing(self, info: FileInfo, placement: Placement) -> bool:
        outcome, before = self.outcome, self.outcome.before
        own = before if before and before.info == info and self._donors.fit(before) else None
        if own and own.placement == placement.digest:
            self._confirm_unchanged()
            outcome.row = own._replace(fingerprint=self._fingerprint(), revisit=False, fault=None, tries=0, retry_at=0)
            outcome.change = "unchanged"
            return True
        if self._context.options.dry_run:
            row = Row(self._name, placement.path, "", placement.file_id(), DONE, checksum=info.checksum)
            self._finish(row._replace(revision=outcome.revision))
            return True
        for family in self._donors.families(info, own):
            with suppress(DonorChangedError):
                self._write(family, placement)
                if own:  # its failures are old news
                    outcome.problems.clear()
                return True
            outcome.revision = self._site.ledger.next_revision()  # so that members copied in vain count as gone
            outcome.problems.clear()
        return False

    def _write(self, family: Iterable[Extracted], placement: Placement) -> None:
        """Members are read from copies, so once the file itself is parsed it may change without harm."""
        outcome, root = self.outcome, None
        for found in family:
            result = found.result
            outcome.parsed = outcome.parsed or bool(result and result.parsers)
            if not found.member:
                self._confirm_unchanged()
            if result and result.failure and result.failure.transient:
                if not self._second_try or (not found.member and outcome.before):
                    raise _TransientError(result.failure)
                self._fault = result.failure
                if self._site.ledger.get(self._name, placement.path, found.member):
                    self._report(found.member, "failed", result.failure.message, result.failure.remedy)
                    outcome.spared.add(found.member)
                    continue
            row = self._hand_over(found, placement)
            root = root or row
        assert root
        if self._fault:  # its members are not all those of its bytes, so it is parsed again and is no donor
            root = root._replace(recipe=None)
        self._finish(root._replace(fingerprint=self._fingerprint(), placement=placement.digest))

    def _confirm_unchanged(self) -> None:
        if self._read and self._source.stat(self._entry.path).fingerprint != self._entry.fingerprint:
            raise _TransientError(Failure("it changed while it was being read", "run again", transient=True))

    def _hand_over(self, found: Extracted, placement: Placement) -> Row:
        documents = placement.place(found.documents, found.member)
        first, info = documents[0], found.info
        row = Row(
            self._name,
            placement.path,
            found.member,
            first["file"]["id"],
            DONE,
            size=info.size,
            media_type=info.media_type,
            checksum=info.checksum,
            recipe=self._site.ledger.recipe_id(found.recipe) if found.recipe else None,
            has_members=found.has_members,
            low=first["page"]["number"],
            high=documents[-1]["page"]["number"],
            status=first["parse"]["status"],
            error=first["parse"].get("error"),
            remedy=first["parse"].get("remedy"),
            revision=self.outcome.revision,
        )
        self._root = self._root or row
        if row.status in TROUBLED:
            self._report(row.member, row.status, row.error or "", row.remedy)
        self._batches.put(Pages(self.outcome, row, documents))
        return row

    def _finish(self, row: Row) -> None:
        outcome, before = self.outcome, self.outcome.before
        stayed = before and before.checksum == row.checksum
        row = row._replace(arrived=before.arrived if before and stayed else outcome.revision)
        outcome.row = self._with_fault(row, self._fault) if self._fault else row
        outcome.change = "changed" if before and before.placement else "added"
        outcome.complete = True

    def _after_fault(self, failure: Failure) -> None:
        outcome, before = self.outcome, self.outcome.before
        outcome.problems.clear()
        if not self._second_try:
            outcome.counted = False
            self._context.worklist.add_visit(self._name, self._entry, second_try=True)
        elif self._root or before:  # its pages stay, and if some were replaced its row stays dirty
            self._report("", "failed", failure.message, failure.remedy)
            if before and not self._root:
                outcome.row = self._with_fault(before, failure)
        else:
            self._by_name_only(failure)

    def _by_name_only(self, failure: Failure) -> None:
        extractor, entry = self._site.extractor, self._entry
        found = extractor.failed(extractor.by_name(self._location, entry.size), failure)
        self._fault = failure
        placement = Placement.of(self._source, entry, attributes=False)
        self._finish(self._hand_over(found, placement)._replace(placement=placement.digest))

    def _with_fault(self, row: Row, failure: Failure) -> Row:
        """The fingerprint is that of the version that failed. It is not trusted while there is a fault."""
        tries = self.outcome.before.tries + 1 if self.outcome.before else 1
        wait = min(_FIRST_RETRY_SECONDS * 2 ** min(tries - 1, 20), _LONGEST_RETRY_SECONDS)
        fault = f"{failure.message}\n{failure.remedy or ''}"
        return row._replace(
            fingerprint=self._entry.fingerprint, revisit=False, fault=fault, tries=tries, retry_at=time.time() + wait
        )

    def _report(self, member: str, status: str, error: str, remedy: str | None) -> None:
        self.outcome.problems.append(Problem(self._name, self.outcome.real_path + member, status, error, remedy))

    def _fingerprint(self) -> str:
        """A file stamped just before it was read could change again without its stamp moving."""
        age = self._began_ns - self._entry.stamped_ns
        return "" if -_FAR_FUTURE_NS < age < _CLOCK_STEP_NS else self._entry.fingerprint
