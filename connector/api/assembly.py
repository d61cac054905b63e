"""Putting the parts together from settings. Each function imports what only it needs, so searching starts quickly."""

from __future__ import annotations

import math
import os
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from connector.config import Settings, load
from connector.errors import ConfigError
from connector.index.base import Index
from connector.index.opening import open_index
from connector.ingest.state.destination import Destination, Shard, default_data_folder

if TYPE_CHECKING:
    from connector.execution.base import Executor
    from connector.ingest.extract.extractor import Extractor
    from connector.ingest.indexer import Indexer
    from connector.ingest.stages.base import Stage
    from connector.ingest.state.source_list import SourceList
    from connector.strategies.routing.composite import CompositeParser

Config: TypeAlias = "Settings | str | os.PathLike[str] | None"


def settings_of(config: Config) -> Settings:
    if isinstance(config, Settings):
        return config
    return Settings() if config is None else load(config)


def shard_of(settings: Settings) -> Shard | None:
    if settings.shard and not settings.elasticsearch.configured:
        raise ConfigError("shards share a server index, and none is given", "pass --url")
    return Shard.parse(settings.shard) if settings.shard else None


def destination_of(settings: Settings) -> Destination:
    data = Path(os.path.realpath(os.path.expanduser(settings.data or default_data_folder())))
    return Destination.of(data, settings.elasticsearch, shard_of(settings))


def index_of(settings: Settings, retry_seconds: float = math.inf) -> Index:
    """`retry_seconds` is for callers that should give up on a server sooner than the settings say."""
    server = settings.elasticsearch
    server = replace(server, retry_seconds=min(server.retry_seconds, retry_seconds))
    return open_index(server, destination_of(settings).folder)


def source_list_of(settings: Settings) -> SourceList:
    from connector.ingest.state.source_list import SourceList

    destination = destination_of(settings)
    configured = settings.sources if settings.file or settings.sources else None
    return SourceList(destination.source_list, configured, destination.data)


def composite_of(settings: Settings) -> CompositeParser:
    """A `module:Class` in a rule may also lie beside the configuration file."""
    from connector.strategies.routing.building import build

    if settings.file and settings.parsing.rules and str(settings.file.parent) not in sys.path:
        sys.path.append(str(settings.file.parent))
    try:
        composite = build(settings.parsing)
    except ConfigError as error:
        raise ConfigError(
            f"{settings.file}: {error.message}" if settings.file else error.message, error.remedy
        ) from None
    for source in settings.sources:
        check_strategy(composite, source.strategy)
    return composite


def check_strategy(composite: CompositeParser, strategy: object) -> None:
    if isinstance(strategy, str):
        composite.named(strategy)


def executor_of(settings: Settings, composite: CompositeParser, scratch: Path) -> Executor:
    if settings.cluster:
        from connector.execution.dask.executor import ClusterExecutor

        return ClusterExecutor(settings.cluster, composite, scratch)

    from connector.execution.local.pool import WorkerPool

    return WorkerPool(scratch, settings.workers)


def extractor_of(settings: Settings, composite: CompositeParser, scratch: Path) -> Extractor:
    from connector.ingest.extract.extractor import Extractor

    executor = executor_of(settings, composite, scratch)
    return Extractor(composite, executor, settings.limits, settings.parsing.passwords, scratch)


def stages_of(settings: Settings, index: Index, extractor: Extractor) -> list[Stage]:
    """The later stages that the settings ask for."""
    from connector.ingest.stages.embedding import EmbeddingStage

    return [EmbeddingStage(settings.embeddings, index, extractor)] if settings.embeddings else []


def indexer_of(settings: Settings, index: Index, extractor: Extractor) -> Indexer:
    """The caller holds the destination's lock."""
    from connector.ingest.indexer import Indexer

    stages = stages_of(settings, index, extractor)
    return Indexer(destination_of(settings), index, extractor, shard_of(settings), stages)


@contextmanager
def open_indexer(settings: Settings, composite: CompositeParser, index: Index) -> Iterator[Indexer]:
    """The caller holds the destination's lock."""
    with (
        closing(extractor_of(settings, composite, destination_of(settings).scratch)) as extractor,
        closing(indexer_of(settings, index, extractor)) as indexer,
    ):
        yield indexer
