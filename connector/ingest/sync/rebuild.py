"""Filling a new index, with a copy of the ledger, while the old one is still searched."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from connector.documents import PageDocument
from connector.errors import StoreError
from connector.execution.base import CancelToken
from connector.index.base import Index
from connector.ingest.state.ledger import Ledger
from connector.ingest.state.source_list import Target
from connector.ingest.sync.passes import Passes
from connector.ingest.sync.recovery import adopt
from connector.ingest.sync.report import Options, Report

_COPY_PAGES = 2000


def fill(
    live: Passes,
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
    rebuilt = {target.source.name for target in targets}
    for source in rebuilt:
        adopt(live.ledger, live.index, source, live.shard)
    live.ledger.db.copy_to(path)
    with closing(Ledger(path)) as ledger:
        ledger.restamp(staged.prepare())
        started = ledger.next_revision()
        replace(live, index=staged, ledger=ledger).run(targets, options, token, report)
        live.index.refresh()
        for source in live.index.sources():
            if source in rebuilt:
                files = (live.index.read(row.span) for row in ledger.rows(source, f"revision <= {started}"))
            else:
                documents = map(PageDocument.from_json, live.index.export(source))
                files = (list(pages) for _, pages in groupby(documents, lambda page: page.placement.file_id))
            for batch in _batches(files):
                token.check()
                if refused := staged.write(batch):
                    raise StoreError(f"the new index refused pages of {source}: {next(iter(refused.values()))}")
        staged.refresh()


def _batches(files: Iterable[list[PageDocument]]) -> Iterator[list[list[PageDocument]]]:
    batch: list[list[PageDocument]] = []
    pages = 0
    for documents in filter(None, files):
        batch.append(documents)
        pages += len(documents)
        if pages >= _COPY_PAGES:
            yield batch
            batch, pages = [], 0
    if batch:
        yield batch
