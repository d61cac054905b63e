"""Pictures of pages, drawn by workers and kept for a while."""

import io
from dataclasses import replace
from functools import partial
from threading import Condition

from cachetools import LRUCache, cached
from PIL import Image

from connector.documents import PageDocument
from connector.errors import UnsupportedError
from connector.model import MB
from connector.originals.files import Copy, Files
from connector.originals.preview import Preview, can_render
from connector.originals.slides import LayOutSlides, is_drawable_slide
from connector.originals.tasks import Draw, Enlarge
from connector.parsers.base import Input
from connector.parsers.ocr import OcrParser

_KEPT_BYTES = 64 * MB
_KEPT_DECKS = 8
_WORD_BYTES = 300

_Key = tuple[str | None, int, bool]


def has_picture(document: PageDocument) -> bool:
    """Pages that another parser cut by size or heading are not the file's own. A file without text shows its first."""
    page, content = document.page, document.content
    textless = content.parse.status in {"empty", "needs_ocr"}
    is_own = (page.number > 0 and page.basis == "native") or textless
    return (can_render(content.info.media_type) and is_own) or is_drawable_slide(document)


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
        self._kept: LRUCache[_Key, Preview] = LRUCache(_KEPT_BYTES, _weight)
        self.draw = cached(self._kept, key=_key, condition=self._drawn)(self._draw)
        self.enlarge = cached(self._kept, key=partial(_key, enlarged=True), condition=self._drawn)(self._enlarge)
        decks: LRUCache[str | None, Copy] = LRUCache(_KEPT_DECKS)
        self._deck = cached(decks, key=lambda each: each.content.info.checksum, condition=Condition())(self._lay_out)

    def __contains__(self, document: PageDocument) -> bool:
        with self._drawn:
            return _key(document) in self._kept

    def _draw(self, document: PageDocument) -> Preview:
        page, files = document.page, self._files
        ocr = next((each for each in files.extractor.composite.parsers if isinstance(each, OcrParser)), OcrParser())
        _held, source = self._drawable(document)
        return files.run(Draw(source, page.number or 1, self._width, ocr.languages if page.ocr else ()))

    def _enlarge(self, document: PageDocument) -> Preview:
        turn = self.draw(document).turn
        _held, source = self._drawable(document)
        return self._files.run(Enlarge(source, document.page.number or 1, 2 * self._width, turn))

    def _drawable(self, document: PageDocument) -> tuple[Copy, Input]:
        """The input exists for as long as the copy is held."""
        if not has_picture(document):
            raise UnsupportedError("only PDFs, pictures and, with LibreOffice Impress, slides are drawn")
        if is_drawable_slide(document):
            copy = self._deck(document)
            return copy, replace(self._files.input_of(document, copy), media_type="application/pdf")
        copy = self._files.copy(document)
        return copy, self._files.input_of(document, copy)

    def _lay_out(self, document: PageDocument) -> Copy:
        files = self._files
        copy, pdf = files.copy(document), Copy(files.extractor.scratch, 0)
        files.run(LayOutSlides(files.input_of(document, copy), document.content.page_count, pdf.path))
        return pdf


def _key(document: PageDocument, enlarged: bool = False) -> _Key:
    return document.content.info.checksum, document.page.number, enlarged


def _weight(preview: Preview) -> int:
    return len(preview.image) + _WORD_BYTES * len(preview.words)
