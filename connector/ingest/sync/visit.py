"""The way of one listed file: examine it, reuse or extract its text, place it, and hand it to the writer."""

import time
from collections.abc import Callable, Generator, Hashable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeAlias

from connector.access.rules import NOBODY, Rules
from connector.documents import FileInfo, Placement
from connector.errors import FileGoneError, SourceError, TransientParseError
from connector.execution.base import CancelToken, WorkerLostError
from connector.ingest.extract.attempts import AttemptCache
from connector.ingest.extract.extractor import Extractor
from connector.ingest.extract.jobs import Extracted, Job, Kept, unread
from connector.ingest.extract.slow_work import OCR, PAGING, SlowWork
from connector.ingest.placement import digest, placement_of
from connector.ingest.state.ledger import Ledger
from connector.ingest.state.rows import DONE, TROUBLED, Row
from connector.ingest.state.sidecars import SidecarNotes
from connector.ingest.sync.batch import Batches, Move, Outcome, Write
from connector.ingest.sync.listed_file import ListedFile
from connector.ingest.sync.locks import Locks
from connector.ingest.sync.prefetch import Prefetched
from connector.ingest.sync.report import Options
from connector.ingest.sync.reuse import Reuse, StoredPagesChangedError
from connector.ingest.sync.revocation import Revoker, was_narrowed
from connector.ingest.sync.snapshot import changed_meanwhile, snapshot
from connector.model import MB
from connector.sources.base import Entry, Source, remedy_for
from connector.sources.permissions.base import Permissions, with_version, without_version
from connector.strategies.results.result import Failure

PendingOf: TypeAlias = Callable[[Extracted], Mapping[str, int]]
"""How many of a file's pages wait for each later stage."""


@dataclass(frozen=True, kw_only=True)
class Visitor:
    """Any number of threads may visit files. After a transient error, a file gets a second try at the pass's end."""

    ledger: Ledger
    extractor: Extractor
    locks: Locks
    reuse: Reuse
    pending_of: PendingOf
    batches: Batches
    token: CancelToken
    second_try: bool
    options: Options
    attempts: AttemptCache
    permissions: Mapping[str, Permissions]
    revoker: Revoker | None

    def visit(self, source: Source, entry: Entry, prefetched: Prefetched | None) -> None:
        key, began_ns = (source.settings.name, entry.path), prefetched.began_ns if prefetched else time.time_ns()
        self.locks.take(key, self.token, self.batches.hurry)
        file = ListedFile(source, entry, self.ledger.get(*key), began_ns, [key])
        try:
            listed = entry._replace(fingerprint=without_version(entry.fingerprint))
            try:
                if self.second_try and (now := source.stat(entry.path)) != listed:
                    file = file._replace(entry=now, keeps_changing=True)
                file, rules = self._with_rules(file)
            finally:
                file = self._narrowed(file) if self.second_try else file
            outcome = self._update(file, prefetched, rules)
        except FileGoneError:
            outcome = Outcome(file, gone=True)
        except (TransientParseError, SourceError, WorkerLostError) as error:
            outcome = self._after_transient_error(file, Failure(error.message, error.remedy, transient=True))
        except OSError as error:
            message = f"it cannot be read: {error.strerror or error}"
            outcome = self._after_transient_error(file, Failure(message, remedy_for(error), transient=True))
        self.batches.put(outcome)

    def _with_rules(self, file: ListedFile) -> tuple[ListedFile, Rules | None]:
        """Who may open the file now, and its entry with the version of just those rules."""
        if not (permissions := self.permissions.get(file.key[0])):
            return file, None
        rules, version = permissions.read(file.entry.path)
        entry = file.entry._replace(fingerprint=with_version(file.entry.fingerprint, version))
        return file._replace(entry=entry), rules

    def _narrowed(self, file: ListedFile) -> ListedFile:
        """A second try that fails keeps the stored pages, and no listing looks at their rules again until its retry."""
        if not (self.revoker and file.before and (permissions := self.permissions.get(file.key[0]))):
            return file
        self.revoker.during_visit(file.before, permissions)
        return file._replace(before=self.ledger.get(*file.key))

    def _update(self, file: ListedFile, prefetched: Prefetched | None, rules: Rules | None) -> Outcome:
        """The steps, from the cheapest way to bring the file up to date to the dearest."""
        placement = self._placement(file, rules)
        if (known := file.known_info) and (done := self._reuse(file, self._job(file, known), placement, lambda: None)):
            return done
        with self._examine(file, prefetched) as (path, info, check):
            job = self._job(file, info)
            # Bytes are locked while they are parsed, so that their copies wait for the pages and reuse them.
            contested = bool(info.checksum and info.size) and not self._lock(file, info.checksum, wait=False)
            if done := self._reuse(file, job, placement, check):
                return done
            if contested and self._lock(file, info.checksum) and (done := self._reuse(file, job, placement, check)):
                return done
            with closing(self._extract(file, job, path, prefetched)) as extracted:
                return self._write(file, extracted, placement, check)

    @contextmanager
    def _examine(
        self, file: ListedFile, prefetched: Prefetched | None
    ) -> Iterator[tuple[Path, FileInfo, Callable[[], None]]]:
        """Where the bytes can be read, what they are, and a check that they have not changed since the listing."""
        extractor, source, entry = self.extractor, file.source, file.entry

        def check() -> None:
            if source.stat(entry.path).fingerprint != without_version(entry.fingerprint):
                raise changed_meanwhile()

        if entry.size > max(extractor.limits.max_file_bytes, extractor.limits.max_container_bytes):
            yield Path(), extractor.by_name(file.location, entry.size), lambda: None
        elif prefetched and prefetched.attempt:
            yield prefetched.attempt.attempt.source.path, prefetched.info, check
        elif file.keeps_changing:
            with snapshot(source, entry, extractor.scratch) as path:
                yield path, extractor.examine(path, file.location, self.token), lambda: None
        else:
            with extractor.executor.stage(source, entry, extractor.scratch) as path:
                info = prefetched.info if prefetched else extractor.examine(path, file.location, self.token)
                if entry.size > MB:  # before a long parse that would be in vain
                    check()
                yield path, info, check

    def _reuse(self, file: ListedFile, job: Job, placement: Placement, check: Callable[[], None]) -> Outcome | None:
        """Do without parsing, if these bytes were parsed in the same way before: here, or under any other name."""
        before = file.before
        if before and before.info == job.info and self.reuse.fits(before, job):
            check()
            return self._place_again(file, before, placement)
        if self.options.dry_run:
            row = Row(placement.source, placement.path, "", placement.file_id, DONE, checksum=job.info.checksum)
            return Outcome(file, file.finished(row._replace(revision=self.ledger.next_revision()), placement))
        for stored in self.reuse.copies(job):
            with suppress(StoredPagesChangedError):
                return self._write(file, stored, placement, check)
        return None

    def _place_again(self, file: ListedFile, before: Row, placement: Placement) -> Outcome:
        """The index has the file's text, and at most where the file stands has changed."""
        if before.placement == digest(placement):
            return Outcome(file, file.finished(before, placement), unchanged=not was_narrowed(before))
        members = self.ledger.members(before.source, before.path) if before.has_members else ()
        self.batches.put(Move(before, placement))
        for row in members:
            self.batches.put(Move(row, placement.of_member(row.member)))
        return Outcome(file, file.finished(before._replace(revision=self.ledger.next_revision()), placement))

    def _extract(
        self, file: ListedFile, job: Job, path: Path, prefetched: Prefetched | None
    ) -> Generator[Extracted | Kept, None, None]:
        """Members that the file had before are kept, unless a change of settings may have given them other types."""
        before = file.before
        keeps = before and before.has_members and (self.options.finish or not before.revisit)
        return self.extractor.extract(
            job,
            path,
            self.token,
            reuse=self.reuse.member,
            keep=partial(self.reuse.unchanged, before, job) if before and keeps else lambda member, spooled: None,
            slow=self._slow_work(file, job),
            finished=prefetched.attempt if prefetched else None,
        )

    def _slow_work(self, file: ListedFile, job: Job) -> SlowWork | None:
        """OCR and paging are left for later, unless the index would lose what they found in these bytes before."""
        before, options = file.before, self.options
        same_bytes = before and before.placement and before.checksum == job.info.checksum
        if same_bytes and options.finish:
            return SlowWork(self.attempts)
        finished = same_bytes and before and before.status in {"ok", "partial"}
        asked = options.text_only and not options.back_off
        if finished and not asked and not self.ledger.pending.of_file(*file.key, (OCR, PAGING)):
            return None
        return SlowWork(self.attempts, defer=True)

    def _write(
        self, file: ListedFile, extracted: Iterable[Extracted | Kept], placement: Placement, check: Callable[[], None]
    ) -> Outcome:
        """Members are read from copies, so once the file itself is parsed it may change without harm."""
        revision, root, transient, parsed = self.ledger.next_revision(), None, None, False
        problems, kept = [], set()
        for found in extracted:
            if isinstance(found, Kept):
                kept.add(found.member)
                self._place_member(file, found.member, placement)
                continue
            member, failure = found.job.member, found.result.failure if found.result else None
            parsed = parsed or bool(found.result and found.result.parsers)
            if not member:
                check()
                if file.keeps_changing and file.before and found.content.parse.status == "failed":
                    raise changed_meanwhile()  # it is half written, and its earlier pages are better than none
            if failure and failure.transient:
                if not self.second_try or (not member and file.before):
                    raise TransientParseError(failure.message, failure.remedy)
                transient = failure
                if self.ledger.get(placement.source, placement.path, member):
                    problems.append(file.problem(member, "failed", failure.message, failure.remedy))
                    kept.add(member)
                    continue
            row = self._hand_over(found, placement, revision)
            root = root or row
            if row.status in TROUBLED and not found.deferred:
                problems.append(file.problem(member, row.status, row.error or "", row.remedy))
        assert root
        root = file.finished(root, placement)
        if transient:  # its members are not all those of its bytes, so it is parsed again and is not reused
            root = file.delayed(root._replace(recipe=None), transient)
        return Outcome(file, root, problems, parsed=parsed, members_kept=kept)

    def _place_member(self, file: ListedFile, member: str, placement: Placement) -> None:
        in_place = file.before and file.before.state == DONE and file.before.placement == digest(placement)
        if not in_place and (row := self.ledger.get(*file.key, member)):
            for each in (row, *self.ledger.inside(row)):
                self.batches.put(Move(each, placement.of_member(each.member)))

    def _hand_over(self, found: Extracted, placement: Placement, revision: int) -> Row:
        documents = found.placed(placement)
        recipe = self.ledger.recipe_id(found.recipe) if found.recipe else None
        row = Row.of(documents, recipe, revision, has_members=found.has_members)
        self.batches.put(Write(row, documents, self.pending_of(found)))
        return row

    def _after_transient_error(self, file: ListedFile, failure: Failure) -> Outcome:
        """On the second try, a file keeps the pages that it has, and a new one is indexed by name."""
        if not self.second_try:
            return Outcome(file, try_again=True)
        if file.before:
            problem = file.problem("", "failed", failure.message, failure.remedy)
            return Outcome(file, file.delayed(file.before, failure), [problem], failed=True)
        job = self._job(file, self.extractor.by_name(file.location, file.entry.size))
        rules = NOBODY if file.source.settings.restricted else None
        placement = self._placement(file, rules, readable=False)
        return self._write(file, [unread(job, failure)], placement, lambda: None)

    def _placement(self, file: ListedFile, rules: Rules | None, *, readable: bool = True) -> Placement:
        source, path = file.key
        sidecars = SidecarNotes(self.ledger, source).tags_for(path) if file.source.settings.sidecars else ()
        return placement_of(file.source, file.entry, readable=readable, access=rules, sidecars=sidecars)

    def _job(self, file: ListedFile, info: FileInfo) -> Job:
        return self.extractor.job(file.location, info, file.source.settings.strategy)

    def _lock(self, file: ListedFile, key: Hashable, *, wait: bool = True) -> bool:
        if wait:
            self.locks.take(key, self.token, self.batches.hurry)
        elif not self.locks.try_take(key, self.token):
            return False
        file.locks.append(key)
        return True
