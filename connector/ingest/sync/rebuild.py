"""Filling a new index, with a copy of the ledger, while the old one is still searched."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from connector.errors import StoreError
from connector.execution.base import CancelToken
from connector.index.base import Index
from connector.index.stored import whole_files
from connector.ingest.state.ledger import Ledger
from connector.ingest.state.source_list import Target
from connector.ingest.sync.passes import Passes
from connector.ingest.sync.recovery import adopt
from connector.ingest.sync.report import Options, Report
from connector.ingest.sync.writer import REFUSED
from connector.model import display_path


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
    for target in targets:
        live.revoke(target, token)  # the old index is searched until the end, and some of its pages are kept
    live.ledger.db.copy_to(path)
    with closing(Ledger(path)) as ledger:
        ledger.restamp(staged.prepare())
        started = ledger.next_revision()
        replace(live, index=staged, ledger=ledger).run(targets, options, token, report)
        for source in live.index.sources():
            documents = live.index.export(source)
            if source in rebuilt:
                _check_refusals(live.ledger, ledger, source)
                kept = {row.id for row in ledger.rows(source, f"revision <= {started}")}
                documents = (each for each in (documents if kept else ()) if each["file"]["id"] in kept)
            for batch in whole_files(documents):
                token.check()
                if refused := staged.restore(batch):
                    raise _not_swapped(source, f"{REFUSED}: {next(iter(refused.values()))}")
        staged.refresh()


def _check_refusals(old: Ledger, new: Ledger, source: str) -> None:
    for row in new.rows(source, f"error LIKE '{REFUSED}%'"):
        before = old.get(source, row.path, row.member)
        if before and not (before.error or "").startswith(REFUSED):
            raise _not_swapped(f"{source}:/{display_path(row.path)}{row.member}", row.error or "")


def _not_swapped(what: str, cause: str) -> StoreError:
    return StoreError(
        f"the old index is kept, as the new one would lack {what}: {cause}",
        "check the server's mapping and ingest pipeline, then rebuild again",
    )
