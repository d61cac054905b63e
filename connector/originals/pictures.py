"""Pictures of pages, drawn by workers and kept for a while."""

import io
from threading import Condition

from cachetools import LRUCache, cached
from PIL import Image

from connector.documents import PageDocument
from connector.errors import UnsupportedError
from connector.model import MB
from connector.originals.files import Files
from connector.originals.preview import Preview, can_render
from connector.originals.tasks import Draw
from connector.parsers.ocr import OcrParser

_KEPT_BYTES = 64 * MB
_WORD_BYTES = 300


def has_picture(document: PageDocument) -> bool:
    """Pages that another parser cut by size or heading are not the file's own. A file without text shows its first."""
    page, content = document.page, document.content
    textless = content.parse.status in {"empty", "needs_ocr"}
    return can_render(content.info.media_type) and ((page.number > 0 and page.basis == "native") or textless)


def narrowed(preview: Preview, width: int) -> bytes:
    """The picture at most this wide. A browser that shrinks one to under half its size drops thin strokes."""
    with Image.open(io.BytesIO(preview.image)) as picture:
        if picture.width <= width:
            return preview.image
        data = io.BytesIO()
        smaller = picture.resize((width, max(picture.height * width // picture.width, 1)), Image.Resampling.HAMMING)
        smaller.save(data, picture.format, quality=90, compress_level=1)
        return data.getvalue()


class Pictures:
    """Keeps the latest pictures, by the file's bytes. Two requests for one page share one drawing."""

    def __init__(self, files: Files, width: int) -> None:
        self._files = files
        self._width = width
        self._drawn = Condition()
        self._kept: LRUCache[tuple[str | None, int], Preview] = LRUCache(_KEPT_BYTES, _weight)
        self.draw = cached(self._kept, key=_key, condition=self._drawn)(self._draw)

    def __contains__(self, document: PageDocument) -> bool:
        with self._drawn:
            return _key(document) in self._kept

    def _draw(self, document: PageDocument) -> Preview:
        if not has_picture(document):
            raise UnsupportedError("only PDFs and pictures are drawn")
        page, files = document.page, self._files
        ocr = next((each for each in files.extractor.composite.parsers if isinstance(each, OcrParser)), OcrParser())
        copy, languages = files.copy(document), ocr.languages if page.ocr else ()
        return files.run(Draw(files.input_of(document, copy), page.number or 1, self._width, languages))


def _key(document: PageDocument) -> tuple[str | None, int]:
    return document.content.info.checksum, document.page.number


def _weight(preview: Preview) -> int:
    return len(preview.image) + _WORD_BYTES * len(preview.words)
