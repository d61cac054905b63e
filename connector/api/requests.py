"""What `index` and `remove` ask of a destination's writer, be that this process or a running daemon."""

import logging
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from connector.api import assembly
from connector.api.advising import adviser
from connector.api.upgrading import upgrade
from connector.config import Settings
from connector.errors import ConfigError
from connector.execution.base import CancelToken
from connector.index.base import Index, PageSpan
from connector.ingest.indexer import Indexer
from connector.ingest.state.source_list import SourceList, Target
from connector.ingest.sync.dry_run import dry_run
from connector.ingest.sync.report import Options, Report
from connector.sources.opening import open_source, without_secrets
from connector.sources.settings import SourceSettings
from connector.strategies.routing.composite import CompositeParser

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class IndexRequest:
    """`sources` are folders, files, URLs or the names of known sources; none means all."""

    sources: Sequence[str] = ()
    name: str | None = None
    strategy: str | None = None
    options: Options = field(default_factory=Options)


def run_request(settings: Settings, index: Index, request: IndexRequest, report: Report) -> Report:
    """In this process."""
    _run(settings, index, request, report)
    report.advise(adviser(settings))
    return report


def _run(settings: Settings, index: Index, request: IndexRequest, report: Report) -> None:
    """A dry run takes no lock, and leaves the data folder as it is."""
    composite, destination = assembly.composite_of(settings), assembly.destination_of(settings)
    if request.options.dry_run:
        targets = targets_of(request, assembly.source_list_of(settings), composite, index)
        with (
            TemporaryDirectory(prefix="pagedex-") as scratch,
            closing(assembly.extractor_of(settings, composite, Path(scratch))) as extractor,
        ):
            dry_run(destination.ledger, index, extractor, assembly.shard_of(settings), targets, request.options, report)
        return
    with destination.lock("index"):
        upgrade(destination, index)
        source_list = assembly.source_list_of(settings)
        targets = targets_of(request, source_list, composite, index)
        with assembly.open_indexer(settings, composite, index) as indexer:
            carry_out(indexer, source_list, targets, request.options, report)


def targets_of(
    request: IndexRequest, source_list: SourceList, composite: CompositeParser, index: Index | None = None
) -> list[Target]:
    """Raises `ConfigError` before anything is written. A new source gets no name that another has in the `index`."""
    assembly.check_strategy(composite, request.strategy)
    targets = source_list.resolve(
        request.sources, request.name, request.strategy, partial(_taken, index) if index else None
    )
    for name in () if request.sources else source_list.dormant():
        log.warning("the source %s is not in this configuration, so it is left as it is", name)
        if name in source_list.abandoned():
            log.warning("its files are hidden from readers until you put it back, or remove it with pagedex remove")
    if not targets:
        raise ConfigError("there is no source to index", "run: pagedex index FOLDER")
    for target in targets:
        open_source(target.source).close()
    return targets


def _taken(index: Index, name: str, url: str) -> bool:
    """Another data folder may write to the same index, and its pages would pass for those of deleted files."""
    file = next(index.files(name), None) if index.stamp() else None
    pages = index.read(PageSpan(file.file_id, range(file.lowest, file.lowest + 1))) if file else []
    if not pages:
        return False
    real, path = pages[0].placement.real, pages[0].placement.path
    with closing(open_source(SourceSettings(name=name, url=url))) as source:
        return real != source.real_path(path)


def carry_out(
    indexer: Indexer,
    source_list: SourceList,
    targets: Sequence[Target],
    options: Options,
    report: Report,
    token: CancelToken | None = None,
) -> Report:
    """A source is remembered before its first page is written, and forgotten again if it could not even be listed."""
    new = [target.source.name for target in targets if source_list.is_new(target.source.name)]
    indexer.index.stamp()  # a server that cannot be used leaves nothing remembered
    source_list.save(target.source.name for target in targets)
    indexer.sync(targets, options, token, report)
    for problem in report.problems:
        if problem.status == "unlisted" and problem.source in new and not indexer.ledger.count(problem.source):
            source_list.forget(problem.source)
    return report


def source_to_remove(given: str, source_list: SourceList, indexer: Indexer) -> str:
    """The name of a remembered source, or of one that only the index knows."""
    if source := source_list.find(given):
        return source.name
    index = indexer.index
    if index.stamp() and given in index.sources():
        return given
    known = ", ".join(source.name for source in source_list.sources())
    raise ConfigError(f"{without_secrets(given)} is not a source", f"the sources are: {known}" if known else None)
