"""Pictures of pages, which workers draw under the same limits as they parse."""

import io
from collections.abc import Callable
from threading import Condition
from typing import TypeVar

from anyio import CapacityLimiter, Semaphore, to_thread
from cachetools import LRUCache, cached
from PIL import Image
from starlette.requests import Request

from connector.errors import PagedexError, ParseError, UnsupportedError
from connector.execution.base import Cancelled, CancelToken, WorkerLostError
from connector.model import MB, Document
from connector.originals.drawing import Draw
from connector.originals.preview import Preview, can_render
from connector.parsers.ocr import OcrParser
from connector.strategies.attempt import describe
from connector.web.backend import Backend
from connector.web.faults import BusyError
from connector.web.files import Files

T = TypeVar("T")

WIDTH = 1600
_AT_ONCE = 2
_WAITING = 32
_KEPT_BYTES = 64 * MB
_WORD_BYTES = 300


def has_picture(document: Document) -> bool:
    """Pages that another parser cut by size or heading are not the file's own. A file without text shows its first."""
    textless = document["parse"]["status"] in {"empty", "needs_ocr"}
    return can_render(document["file"]["content_type"]) and (document["page"].get("basis") == "native" or textless)


def narrowed(preview: Preview, width: int) -> bytes:
    """The picture at most this wide. A browser that shrinks one to under half its size drops thin strokes."""
    with Image.open(io.BytesIO(preview.image)) as picture:
        if picture.width <= width:
            return preview.image
        data = io.BytesIO()
        smaller = picture.resize((width, max(picture.height * width // picture.width, 1)), Image.Resampling.HAMMING)
        smaller.save(data, picture.format, quality=90, compress_level=1)
        return data.getvalue()


class Queue:
    """Bounds what requests ask of the workers. It has threads of its own, so searches never wait behind it."""

    def __init__(self) -> None:
        self._turns = Semaphore(_AT_ONCE)
        self._threads = CapacityLimiter(_AT_ONCE)

    async def run(self, request: Request, work: Callable[[], T]) -> T:
        if self._turns.statistics().tasks_waiting >= _WAITING:
            raise BusyError(f"over {_WAITING} pages are waiting to be drawn", "try again in a moment")
        async with self._turns:
            if await request.is_disconnected():
                raise BusyError("the request was given up while it waited")
            try:
                return await to_thread.run_sync(work, limiter=self._threads, abandon_on_cancel=True)
            except Cancelled:
                raise BusyError("the workers are stopping", "try again in a moment") from None


class Pictures:
    """Keeps the latest pictures, by the file's bytes. Two requests for one page share one drawing."""

    def __init__(self, backend: Backend, files: Files) -> None:
        self._backend = backend
        self._files = files
        self._drawn = Condition()
        self._kept: LRUCache[tuple[str, int], Preview] = LRUCache(_KEPT_BYTES, _weight)
        self.draw = cached(self._kept, key=_key, condition=self._drawn)(self._draw)

    def kept(self, document: Document) -> Preview | None:
        with self._drawn:
            return self._kept.get(_key(document))

    def _draw(self, document: Document) -> Preview:
        page, extractor = document["page"], self._backend.extractor
        if not has_picture(document):
            raise UnsupportedError("only PDFs and pictures are drawn")
        ocr = next((parser for parser in extractor.composite.parsers if isinstance(parser, OcrParser)), OcrParser())
        copy = self._files.copy(document)
        languages = ocr.languages if page.get("ocr") else ()
        task = Draw(self._files.input_of(document, copy), page["number"] or 1, WIDTH, languages)
        try:
            return extractor.executor.call(task, extractor.limits, CancelToken(urgent=True))
        except WorkerLostError as lost:
            raise ParseError(lost.message, lost.remedy) from None
        except PagedexError:
            raise
        except Exception as error:
            failure = describe(error)
            raise ParseError(failure.message, failure.remedy) from None


def _key(document: Document) -> tuple[str, int]:
    return document["file"].get("checksum", ""), document["page"]["number"]


def _weight(preview: Preview) -> int:
    return len(preview.image) + _WORD_BYTES * len(preview.words)
