"""A stored page's blocks: from the original where that tells more, and else from the index."""

import logging
from collections.abc import Sequence
from threading import Condition

from cachetools import LRUCache, cached

from connector.blocks.types import Block
from connector.documents import PageDocument
from connector.errors import PagedexError
from connector.originals.files import Files
from connector.originals.pdf_blocks import ReadBlocks, is_worth_reading

_KEPT_CHARACTERS = 8_000_000

log = logging.getLogger(__name__)


class PageBlocks:
    """Keeps the latest pages, by the file's bytes. Two requests for one page share one reading."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._changed = Condition()
        self._kept: LRUCache[tuple[str | None, int], Sequence[Block]] = LRUCache(_KEPT_CHARACTERS, _weight)
        self._read = cached(self._kept, key=_key, condition=self._changed)(self._read_original)

    def needs_worker(self, document: PageDocument) -> bool:
        with self._changed:
            return is_worth_reading(document.page, document.content) and _key(document) not in self._kept

    def blocks(self, document: PageDocument) -> Sequence[Block]:
        if is_worth_reading(document.page, document.content):
            try:
                return self._read(document) or document.page.blocks
            except (PagedexError, OSError) as error:
                log.info("%s: showing the indexed text, as %s", document.placement.virtual, error)
        return document.page.blocks

    def _read_original(self, document: PageDocument) -> Sequence[Block]:
        files, number = self._files, document.page.number
        copy = files.copy(document)
        return files.run(ReadBlocks(files.input_of(document, copy), [number])).get(number, ())


def _key(document: PageDocument) -> tuple[str | None, int]:
    return document.content.info.checksum, document.page.number


def _weight(blocks: Sequence[Block]) -> int:
    return len(repr(blocks))
