"""The stage that gives pages their vectors. It reads the stored pages, and so parses nothing."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cache

from connector.embeddings.base import Model, ModelUnavailableError, identity_of
from connector.embeddings.opening import open_model
from connector.embeddings.settings import EmbeddingSettings
from connector.execution.base import CancelToken, WorkerLostError
from connector.execution.threads import Threads
from connector.index.base import Index, PageSpan
from connector.index.vectors import PageVectors, VectorKey
from connector.ingest.extract.extractor import Extractor
from connector.ingest.extract.jobs import Extracted
from connector.ingest.stages.base import Stage
from connector.ingest.state.rows import Row

_PAGES_READ_AT_ONCE = 200
# Vectors are stored after this much text: a full page, or what is worth a request. A kill loses no more.
_CHARACTERS_FOR_A_WORKER = 2000
_CHARACTERS_FOR_AN_ENDPOINT = 16_000


@dataclass
class _Batch:
    """Texts that have no vectors yet. `pages` also counts those beside them that need none."""

    texts: dict[VectorKey, str]
    pages: int = 0
    characters: int = 0


class EmbeddingStage(Stage):
    """Workers run a model of our own, on this machine or a cluster. An endpoint is asked from this process."""

    name = "embeddings"
    files_at_once = 32

    def __init__(self, settings: EmbeddingSettings, index: Index, extractor: Extractor) -> None:
        self._settings = settings
        self._index = index
        self._extractor = extractor
        self._model = open_model(settings)
        self.setting = identity_of(settings.model, bool(settings.url), settings.page_prefix, settings.pooling)
        if not settings.is_on_hub:  # a folder may get other files. Nothing is downloaded before the text is indexed
            with suppress(ModelUnavailableError):
                self.setting = self._model.identity()

    def pages_to_do(self, found: Extracted) -> int:
        return len(found.pages) if any(page.full_text for page in found.pages) else 0

    def run(self, rows: Sequence[Row], token: CancelToken, advance: Callable[[int], None]) -> None:
        identity = self._model.identity()

        def embed(batch: _Batch) -> int:
            token.check()
            if batch.texts:
                made = self._embed(_EmbedTask(self._settings, identity, list(batch.texts.values())), token)
                self._index.vectors.put(
                    PageVectors(key, identity, data) for key, data in zip(batch.texts, made, strict=True)
                )
            return batch.pages

        with closing(Threads(1 if self._settings.url else max(1, self._extractor.executor.size))) as threads:
            for pages in threads.map(embed, self._batches(rows, identity)):
                advance(pages)

    def _batches(self, rows: Sequence[Row], identity: str) -> Iterator[_Batch]:
        enough = _CHARACTERS_FOR_AN_ENDPOINT if self._settings.url else _CHARACTERS_FOR_A_WORKER
        batch = _Batch({})
        seen: set[VectorKey] = set()
        for pages in self._pages(rows):
            seen |= self._index.vectors.get(identity, {key for key, _ in pages}).keys()
            for key, text in pages:
                batch.pages += 1
                if text.strip() and key not in seen:
                    seen.add(key)
                    batch.texts[key] = text
                    batch.characters += len(text)
                if batch.characters >= enough or batch.pages == _PAGES_READ_AT_ONCE:
                    yield batch
                    batch = _Batch({})
        yield batch

    def _pages(self, rows: Sequence[Row]) -> Iterator[list[tuple[VectorKey, str]]]:
        for row in rows:
            for first in range(1, row.high + 1, _PAGES_READ_AT_ONCE):
                span = PageSpan(row.id, range(first, min(first + _PAGES_READ_AT_ONCE, row.high + 1)))
                yield [
                    (VectorKey.of(content.info.checksum, page), page.full_text)
                    for page, content, _ in self._index.read(span)
                    if content.info.checksum
                ]

    def _embed(self, task: "_EmbedTask", token: CancelToken) -> list[bytes]:
        if self._settings.url:
            return task.run(self._model)
        try:
            return self._extractor.executor.call(task, self._extractor.limits, token)
        except WorkerLostError as lost:
            raise ModelUnavailableError(f"embedding failed: {lost.message}", lost.remedy) from lost


@dataclass(frozen=True)
class _EmbedTask:
    settings: EmbeddingSettings
    identity: str
    texts: list[str]

    def __call__(self, report: Callable[[object], None]) -> list[bytes]:
        return self.run(_model_of_this_worker(self.settings, self.identity))

    def run(self, model: Model) -> list[bytes]:
        from connector.embeddings.vectors import pack

        return list(map(pack, model.embed_pages(self.texts)))


@cache
def _model_of_this_worker(settings: EmbeddingSettings, identity: str) -> Model:
    if (model := open_model(settings)).identity() != identity:
        remedy = "give every machine the same files, and start Pagedex again"
        raise ModelUnavailableError(f"a worker has another version of the model {settings.model}", remedy)
    return model
