"""Counting what a pass would do, on a copy of the ledger."""

import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from connector.execution.base import CancelToken
from connector.index.base import Index
from connector.ingest.extract.attempts import AttemptCache
from connector.ingest.extract.extractor import Extractor
from connector.ingest.state.destination import Shard
from connector.ingest.state.ledger import Ledger
from connector.ingest.state.source_list import Target
from connector.ingest.sync.passes import Passes
from connector.ingest.sync.report import Options, Report


def dry_run(
    original: Path,
    index: Index,
    extractor: Extractor,
    shard: Shard | None,
    targets: Sequence[Target],
    options: Options,
    report: Report,
) -> None:
    """Files are only hashed, and the `original` ledger and the index only read."""
    started, copy, stamp = time.monotonic(), extractor.scratch / "dry-run.sqlite", index.stamp()
    if stamp and original.exists():
        with closing(Ledger(original, create=False)) as ledger:
            ledger.db.copy_to(copy)
    with closing(Ledger(copy)) as ledger:
        if stamp and ledger.stamp != stamp:
            ledger.follow(stamp)
        for target in () if stamp else targets:
            ledger.set_note(target.source.name, "adopted", True)
        unused = AttemptCache(extractor.scratch / "attempts.sqlite")
        Passes(index, ledger, extractor, unused, shard).run(targets, options, CancelToken(), report)
    report.seconds = time.monotonic() - started
