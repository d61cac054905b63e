"""PPT presentations ([MS-PPT], [MS-ODRAW])."""

import struct
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from io import BytesIO

from olefile import OleFileIO

from connector.blocks.structure import span_of
from connector.blocks.types import Block, ListItem, Paragraph
from connector.content.metadata import Metadata
from connector.content.tables import sparse_row, table_blocks
from connector.content.writer import XhtmlWriter
from connector.errors import TooLargeError
from connector.parsers.base import Input
from connector.parsers.office.damage import damaged
from connector.parsers.office.metafile import blip_lines
from connector.parsers.office.ole.compound import open_ole, read_stream
from connector.parsers.office.ole.objects import blips, embed_object, embed_scan
from connector.parsers.office.ole.records import (
    GROUP,
    PICTURE_ENTRY,
    SHAPE,
    Record,
    picture_numbers,
    stored_picture,
    table_cells,
    word_art,
)
from connector.parsers.office.sheets import biff
from connector.parsers.office.slides.ppt_saves import is_encrypted, live_objects
from connector.parsers.office.slides.ppt_styles import with_raised
from connector.parsers.office.slides.slide import Slide

_SLIDE_ATOM, _SLIDE_ENTRY, _SLIDE_LIST = 1007, 1011, 4080
_TEXT_HEADER, _WIDE_TEXT, _NARROW_TEXT, _TEXT_STYLES = 3999, 4000, 4008, 4001
_FIELDS = frozenset({4056, 4087, 4088, 4089, 4090, 4117})  # each marks an asterisk as a number, date or footer
_MARGINS, _MARGIN_FLAGS, _HYPERLINK, _COMMENT = 4057, 4058, 4055, 12000
_PLACEHOLDER, _MARGIN_PLACEHOLDER, _OBJECT_REFERENCE, _OBJECT_ATOM = 3011, 1056, 3009, 4035
_TEXT_BOX = 0xF00D
_SLIDES, _MASTERS, _NOTES = 0, 1, 2
_SLIDE_MARGINS, _NOTES_MARGINS = 3, 4
_TITLES, _BULLETED, _FREE_TEXT = frozenset({0, 6}), frozenset({1, 7, 8}), 4
_DATE, _SLIDE_NUMBER, _FOOTER, _HEADER = 7, 8, 9, 10


@dataclass
class _Entry:
    """A slide, master or notes page. The text of its title and body may be kept in the list, not in the record."""

    record: Record | None
    outline: list[Record] = field(default_factory=list)


def write_ppt(source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
    with open_ole(source, metadata, lambda ole: is_encrypted(*_streams(ole))) as ole:
        pictures, budget = read_stream(ole, "Pictures"), source.limits.expansion_budget(source.path.stat().st_size)
        deck = _Deck(*live_objects(*_streams(ole)), memoryview(pictures), budget)
        for link in deck.document.find_all(_HYPERLINK):
            metadata.add("links", link.strings().get(1))
        scans: set[int] = set()
        for number, entry in enumerate(deck.entries(_SLIDES), 1):
            if entry.record is None:
                raise damaged(f"slide {number} is missing")
            slide = deck.slide(entry.record, entry.outline)
            slide.write(out)
            if slide.is_scant:
                scans.update(deck.pictures(entry.record))
        for number, key in enumerate(list(deck.storages), 1):
            if data := deck.take_object(key):
                embed_object(f"oleObject{number}.bin", data, out)
        for number, (offset, suffix, picture) in enumerate(blips(pictures if scans else b""), 1):
            if offset in scans:
                embed_scan(f"image{number}{suffix}", picture, out)


def _streams(ole: OleFileIO) -> tuple[bytes, bytes]:
    """A file saved for both PowerPoint 95 and 97 has the newer streams in a storage."""
    folder = "PP97_DUALSTORAGE/" if ole.exists("PP97_DUALSTORAGE") else ""
    return read_stream(ole, f"{folder}PowerPoint Document"), read_stream(ole, f"{folder}Current User", "Current User")


class _Deck:
    def __init__(self, document: Record, objects: dict[int, Record], pictures: memoryview, budget: int) -> None:
        self.document = document
        self.storages = {atom.number(8): objects.get(atom.number(16)) for atom in document.find_all(_OBJECT_ATOM)}
        self._objects = objects
        self._pictures = pictures
        self._budget = budget
        self._unpacked: dict[int, bytes] = {}
        self._notes = dict(self._list(_NOTES))
        self._masters = {key: entry.record for key, entry in self._list(_MASTERS) if entry.record}
        self._backgrounds = {key: _background(master) for key, master in self._masters.items()}
        self._margins = {margins.instance: margins for margins in document.children(_MARGINS)}
        self._picture_offsets = dict(enumerate((entry.number(28) for entry in document.find_all(PICTURE_ENTRY)), 1))

    def entries(self, which: int) -> list[_Entry]:
        return [entry for _, entry in self._list(which)]

    def slide(self, record: Record, outline: list[Record]) -> Slide:
        slide = Slide()
        slide.body += _sort_text(record, outline, slide)
        for shape in record.find_all(SHAPE):
            charts = (self._chart(reference.number(0)) for reference in shape.find_all(_OBJECT_REFERENCE))
            slide.body += map(Paragraph, next(charts, []) or self._drawn_text(shape))
        _add_margins(next(record.children(_MARGINS), self._margins.get(_SLIDE_MARGINS)), slide)
        for atom in record.children(_SLIDE_ATOM):
            if atom.number(20, 2) & 1:  # the slide shows its master's shapes
                slide.footer += self._backgrounds.get(atom.number(12), [])
            if (notes := self._notes.get(atom.number(16))) and notes.record:
                slide.notes += (span_of(block).text for block in _sort_text(notes.record, notes.outline, slide))
        _add_margins(self._margins.get(_NOTES_MARGINS), slide)
        for comment in record.find_all(_COMMENT):
            strings = comment.strings()
            slide.comments.append(": ".join(filter(None, (strings.get(0), strings.get(1)))))
        return slide

    def pictures(self, record: Record) -> list[int]:
        """Where the pictures of a slide or shape are in the Pictures stream."""
        return [self._picture_offsets[key] for key in picture_numbers(record) if key in self._picture_offsets]

    def take_object(self, key: int) -> bytes:
        """An embedded object's compound file, the first time that it is asked for."""
        storage = self.storages.pop(key, None)
        if key in self._unpacked or storage is None:
            return self._unpacked.pop(key, b"")
        if not storage.instance:
            return bytes(storage.data)
        try:
            data = zlib.decompressobj().decompress(storage.data[4:], self._budget + 1)
        except zlib.error as error:
            raise damaged("an embedded object cannot be unpacked") from error
        self._budget -= len(data)
        if self._budget < 0:
            raise TooLargeError("its objects unpack to more than the limit", limits=["max_expansion_ratio"])
        return data

    def _drawn_text(self, shape: Record) -> list[str]:
        return [line for at in self.pictures(shape) for line in blip_lines(stored_picture(self._pictures, at))]

    def _chart(self, key: int) -> list[str]:
        """The text of a Microsoft Graph chart. Any other object is kept, to be embedded."""
        if not (data := self.take_object(key)):
            return []
        with suppress(OSError, ValueError, struct.error), OleFileIO(BytesIO(data)) as ole:
            if biff.is_graph(stream := read_stream(ole, "Workbook")):
                return biff.graph_lines(stream)
        self.storages[key], self._unpacked[key] = None, data
        return []

    def _list(self, which: int) -> list[tuple[int, _Entry]]:
        entries: list[tuple[int, _Entry]] = []
        for listing in self.document.children(_SLIDE_LIST):
            for record in listing.children() if listing.instance == which else ():
                if record.kind == _SLIDE_ENTRY:
                    entries.append((record.number(12), _Entry(self._objects.get(record.number(0)))))
                elif entries:
                    entries[-1][1].outline.append(record)
        return entries


def _sort_text(record: Record, outline: list[Record], slide: Slide) -> Iterator[Block]:
    """Give the slide its title and margins, and yield the rest."""
    places = {_HEADER: slide.header, _FOOTER: slide.footer, _DATE: slide.footer}

    def blocks(texts: Iterable[tuple[int | None, int, str]]) -> Iterator[Block]:
        for role, kind, text in texts:
            if role == _SLIDE_NUMBER:
                continue
            if kind in _TITLES or role in places:
                (slide.title if kind in _TITLES else places[role or 0]).append(text)
            else:
                yield from map(ListItem if kind in _BULLETED else Paragraph, filter(str.strip, text.split("\r")))

    yield from blocks((None, *text) for text in _texts(outline))
    levels = [record.find_all(GROUP, SHAPE)]
    while levels:
        if (found := next(levels[-1], None)) is None:
            levels.pop()
        elif found.kind == SHAPE:
            yield from blocks(_shape_texts(found))
        elif cells := table_cells(found):
            yield from _table(cells)
        else:
            levels.append(found.find_all(GROUP, SHAPE))


def _table(cells: list[tuple[int, int, Record]]) -> list[Block]:
    rows: dict[int, list[tuple[int, str]]] = {}
    for top, left, shape in sorted(cells, key=lambda cell: cell[:2]):
        rows.setdefault(top, []).append((left, " ".join(text for _, _, text in _shape_texts(shape))))
    return table_blocks([row for row in map(sparse_row, rows.values()) if row])


def _background(master: Record) -> list[str]:
    """The text that a master puts on a slide. That of its title and body is only a prompt."""
    texts = (text for shape in master.find_all(SHAPE) for text in _shape_texts(shape))
    return [text for role, kind, text in texts if kind == _FREE_TEXT and role in {None, _FOOTER}]


def _shape_texts(shape: Record) -> Iterator[tuple[int | None, int, str]]:
    """Each text in a shape, after the shape's role as a placeholder and the kind of text."""
    placeholders = shape.find_all(_PLACEHOLDER, _MARGIN_PLACEHOLDER)
    role = next((atom.number(4 if atom.kind == _PLACEHOLDER else 0, 1) for atom in placeholders), None)
    for box in shape.children(_TEXT_BOX):
        yield from ((role, kind, text) for kind, text in _texts(box.children()))
    if text := word_art(shape):
        yield role, _FREE_TEXT, text


def _texts(records: Iterable[Record]) -> list[tuple[int, str]]:
    texts: list[tuple[int, str]] = []
    kind = _FREE_TEXT
    for record in records:
        if record.kind == _TEXT_HEADER:
            kind = record.number(0)
            texts.append((kind, ""))  # a box without text still has styles
        elif record.kind in {_WIDE_TEXT, _NARROW_TEXT}:
            texts.append((kind, str(record.data, "utf-16-le" if record.kind == _WIDE_TEXT else "latin-1", "replace")))
        elif record.kind == _TEXT_STYLES and texts:
            texts[-1] = (texts[-1][0], with_raised(texts[-1][1], record))
        elif record.kind in _FIELDS and texts:
            text, at = texts[-1][1], record.number(0)
            texts[-1] = (kind, text[:at] + text[at : at + 1].replace("*", " ") + text[at + 1 :])
    return [(kind, text.strip()) for kind, text in texts if text.strip()]


def _add_margins(margins: Record | None, slide: Slide) -> None:
    if margins:
        flags, strings = next((atom.number(2, 2) for atom in margins.children(_MARGIN_FLAGS)), 0), margins.strings()
        for instance, shown, lines in ((0, 0x05, slide.footer), (1, 0x10, slide.header), (2, 0x20, slide.footer)):
            if flags & shown == shown and instance in strings:
                lines.append(strings[instance])
