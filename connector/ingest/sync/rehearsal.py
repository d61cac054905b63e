"""Passes over a copy of the ledger: a dry run, and the filling of a new index."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from connector.errors import StoreError
from connector.execution.base import CancelToken
from connector.index.base import Index
from connector.ingest.extract.extractor import Extractor
from connector.ingest.state.destination import Shard
from connector.ingest.state.ledger import Ledger
from connector.ingest.state.source_list import Target
from connector.ingest.sync.context import Site
from connector.ingest.sync.passes import run_pass
from connector.ingest.sync.recovery import adopt
from connector.ingest.sync.report import Options, Report
from connector.model import Document

_COPY_PAGES = 2000


def preview(
    original: Path,
    index: Index,
    extractor: Extractor,
    shard: Shard | None,
    targets: Sequence[Target],
    options: Options,
    report: Report,
) -> None:
    """Count what a pass would do. Files are only hashed, and the `original` ledger and the index only read."""
    started, copy, stamp = time.monotonic(), extractor.scratch / "dry-run.sqlite", index.stamp()
    if stamp and original.exists():
        with closing(Ledger(original, create=False)) as ledger:
            ledger.db.copy_to(copy)
    with closing(Ledger(copy)) as ledger:
        if stamp and ledger.stamp != stamp:
            ledger.follow(stamp)
        for target in () if stamp else targets:
            ledger.set_note(target.source.name, "adopted", True)
        run_pass(Site(index, ledger, extractor, shard), targets, options, CancelToken(), report)
    report.seconds = time.monotonic() - started


def fill(
    site: Site,
    staged: Index,
    path: Path,
    targets: Sequence[Target],
    options: Options,
    token: CancelToken,
    report: Report,
) -> None:
    """Parse the targets into `staged`, with a ledger at `path`, and copy over every page that was not replaced.

    Those are the pages of other sources, of unreadable folders and of held deletions: a rebuild loses nothing.
    """
    for target in targets:
        adopt(site, target.source.name)
    site.ledger.db.copy_to(path)
    with closing(Ledger(path)) as ledger:
        ledger.restamp(staged.prepare())
        started = ledger.next_revision()
        run_pass(replace(site, index=staged, ledger=ledger), targets, options, token, report)
        site.index.refresh()
        rebuilt = {target.source.name for target in targets}
        for source in site.index.sources():
            if source in rebuilt:
                files = (site.index.read(row.span) for row in ledger.rows(source, f"revision <= {started}"))
            else:
                files = (
                    list(pages) for _, pages in groupby(site.index.export(source), lambda page: page["file"]["id"])
                )
            for batch in _batches(files):
                token.check()
                if refused := staged.write(batch):
                    raise StoreError(f"the new index refused pages of {source}: {next(iter(refused.values()))}")
        staged.refresh()


def _batches(files: Iterable[list[Document]]) -> Iterator[list[list[Document]]]:
    batch: list[list[Document]] = []
    pages = 0
    for documents in filter(None, files):
        batch.append(documents)
        pages += len(documents)
        if pages >= _COPY_PAGES:
            yield batch
            batch, pages = [], 0
    if batch:
        yield batch
