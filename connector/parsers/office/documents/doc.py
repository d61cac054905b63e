"""DOC documents: what the text shows, and where its notes, text boxes and page breaks belong."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from typing import TypeAlias

from connector.blocks.types import Note, Paragraph
from connector.content.inline import raised
from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.parsers.base import Input
from connector.parsers.office.documents.doc_file import (
    NOTHING,
    TABLE_DEFINITION,
    DocFile,
    Story,
    Table,
    cell_edges,
    is_encrypted,
    table_stream,
)
from connector.parsers.office.documents.fields import is_page_number, link_target, ruby
from connector.parsers.office.documents.flow import Aside, Block, Flow, Margins
from connector.parsers.office.metafile import blip_lines
from connector.parsers.office.ole.compound import open_ole, read_stream, saved_codec, saved_page_count
from connector.parsers.office.ole.objects import embed_blips, embed_storage

Formats: TypeAlias = dict[int, tuple[int, dict[int, int]]]
"""The style and the options of each paragraph, by the position of its mark."""

_MAIN, _OBJECTS = "WordDocument", "ObjectPool"
_DELETED, _HIDDEN, _BREAK_BEFORE, _OUTLINE_LEVEL, _SECTION_START = 0x0800, 0x083C, 0x2407, 0x2640, 0x3009
_PICTURE, _POSITION, _DROP_CAP, _LIST, _LIST_LEVEL = 0x6A03, 0x2A48, 0x442C, 0x460B, 0x260A
_IN_TABLE, _ROW_END, _HEADER_ROW, _STORED_APART = 0x2416, 0x2417, 0x3404, 0x6646
_SUPERSCRIPT = 1
_ON = frozenset({0x01, 0x81})
_HEADING_STYLES, _HEADING_LEVELS = range(1, 10), range(9)
_NEW_PAGE = 2
_LONGEST_INSTRUCTION = 2048
_FIELD_MARK = re.compile("[\x13\x14\x15]")
# A cell ends in \x07, and a row in one more. `_with_rows` puts \x1d in place of that one.
_BLOCK = re.compile("([^\r\x0c\x1d]*+)(\r|\x0c|\x1d|\\Z)")
_OLD_ROW_END = re.compile("\x07\x07(?!\x07)")
_CELLS = str.maketrans("\t", " ")
_SHOWN = str.maketrans("\x07\r\x0b\x0c\x0e\x1e", "\t\n\n\n\n-", "\0\x01\x02\x03\x04\x05\x08\x13\x14\x15\x1f")


@contextmanager
def open_doc(source: Input, out: XhtmlWriter, metadata: Metadata) -> Iterator[Flow]:
    """The document's text. Its embedded files are written when the caller has written the pages."""
    with open_ole(source, metadata, lambda ole: is_encrypted(read_stream(ole, _MAIN))) as ole:
        main = read_stream(ole, _MAIN)
        file = DocFile(main, read_stream(ole, table_stream(main)), saved_codec(ole))
        data = read_stream(ole, "Data")
        flow = _Reader(file, _visible_text(file, metadata), memoryview(data)).flow()
        flow.saved_pages = saved_page_count(ole)
        yield flow
        for pool in (entry for entry in ole.root.kids if entry.name == _OBJECTS):
            for number, entry in enumerate(pool.kids, 1):
                embed_storage(f"oleObject{number}", ole, [_OBJECTS, entry.name], out)
        if flow.is_scant:
            embed_blips(main + data, out)


def _visible_text(file: DocFile, metadata: Metadata) -> str:
    """The text, with `NOTHING` in place of what is deleted or hidden and of the instructions of fields."""
    runs = list(file.runs())
    text = _with_raised(file.text(), [(start, end) for start, end, run in runs if run.get(_POSITION) == _SUPERSCRIPT])
    unseen = [(start, end) for start, end, run in runs if _ON & {run.get(_DELETED), run.get(_HIDDEN)}]
    for start, separator, end in _fields(text):
        instruction = text[start + 1 : min(separator, start + _LONGEST_INSTRUCTION)]
        metadata.add("links", link_target(instruction.replace("\x01", "")))
        if found := ruby(instruction):
            unseen += [(start, start + 1 + found.start(2)), (start + 1 + found.end(2), separator)]
        else:
            unseen.append((start, end if is_page_number(instruction) else separator))
    parts, done = [], 0
    for start, end in sorted(unseen):
        start, end = max(start, done), min(end, len(text))
        if start < end:
            parts += [text[done:start], NOTHING * (end - start)]
            done = end
    return "".join(parts) + text[done:]


def _with_raised(text: str, spans: list[tuple[int, int]]) -> str:
    """Only what keeps every position is changed, which is the digits."""
    changes = {start: raised(text[start:end], "1") for start, end in spans}
    return _replaced(text, changes)


def _with_rows(text: str, formats: Formats) -> str:
    """The text with a mark at the end of each row, and line feeds between the paragraphs of a row of several cells.

    A dropped capital is a paragraph of its own, which is joined to the next.
    """
    if not formats:
        return _OLD_ROW_END.sub("\x07\x1d", text)
    changes: dict[int, str] = {}
    inner: list[int] = []
    cells = 0
    for position, (_, options) in sorted(formats.items()):
        mark = text[position : position + 1]
        if mark == "\x07" and (options.get(_ROW_END) or _STORED_APART in options):
            changes |= dict.fromkeys(inner if cells > 1 else (), "\n") | {position: "\x1d"}
            inner, cells = [], 0
        elif mark == "\x07":
            cells += 1
        elif mark == "\r" and options.get(_DROP_CAP, 0) & 7:
            changes[position] = NOTHING
        elif mark == "\r" and options.get(_IN_TABLE):
            inner.append(position)
    return _replaced(text, changes)


def _replaced(text: str, changes: dict[int, str]) -> str:
    parts, done = [], 0
    for start, new in sorted(changes.items()):
        if start >= done:
            parts += [text[done:start], new]
            done = start + len(new)
    return "".join(parts) + text[done:]


def _block(text: str, mark: str, style: int, options: dict[int, int]) -> Block:
    if mark == "\x1d":
        edges = cell_edges(options[TABLE_DEFINITION]) if TABLE_DEFINITION in options else ()
        cells = text.removesuffix("\x07").translate(_CELLS).translate(_SHOWN)
        return Block(cells, edges=edges, is_header=bool(options.get(_HEADER_ROW)))
    outline = options.get(_OUTLINE_LEVEL, -1)
    level = style if style in _HEADING_STYLES else outline + 1 if outline in _HEADING_LEVELS else 0
    return Block(text.translate(_SHOWN), level, list_level=options.get(_LIST_LEVEL, 0) if options.get(_LIST) else None)


def _fields(text: str) -> Iterator[tuple[int, int, int]]:
    """Where each field starts, where its instruction gives way to its result, and where it ends."""
    unclosed: list[list[int]] = []
    for mark in _FIELD_MARK.finditer(text):
        if mark[0] == "\x13":
            unclosed.append([mark.start()])
        elif unclosed:
            unclosed[-1].append(mark.start())
            if mark[0] == "\x15":
                marks = unclosed.pop()
                yield marks[0], marks[1], marks[-1]


class _Reader:
    def __init__(self, file: DocFile, text: str, data: memoryview) -> None:
        self._data = data
        self._file = file
        self._text = text

    def flow(self) -> Flow:
        file, flow = self._file, Flow()
        starts, descriptors = file.plex(Table.SECTIONS, 12)
        continuous = {
            start
            for start, descriptor in zip(starts, descriptors, strict=False)
            if file.section_options(descriptor).get(_SECTION_START, _NEW_PAGE) < _NEW_PAGE
        }
        margins = self._margins(max(len(descriptors), 1))
        formats = {position: (style, options) for position, style, options in file.paragraphs()}
        asides = sorted(self._asides(), key=lambda aside: aside[0])
        anchors = [position for position, _ in asides]
        after_break = False
        for found in _BLOCK.finditer(_with_rows(self._text, formats), *file.story(Story.MAIN)):
            start, end = found.span()
            style, options = formats.get(end - 1, (0, {}))
            if options.get(_BREAK_BEFORE):
                flow.start_page()
            own = asides[bisect_left(anchors, start) : bisect_left(anchors, end)]
            block = replace(
                _block(found[1], found[2], style, options),
                asides=tuple((position - start, aside) for position, aside in own if aside.text),
                margins=margins[min(max(bisect_right(starts, start), 1), len(margins)) - 1],
            )
            if block.size or (found[2] == "\r" and not after_break):
                flow.add(block)
            if after_break := found[2] == "\x0c" and end not in continuous:
                flow.break_page()
        return flow

    def _asides(self) -> Iterator[tuple[int, Aside]]:
        """Each note, comment, text box and drawing, after the position of its anchor."""
        file = self._file
        footnotes = self._anchored(Story.FOOTNOTES, Table.FOOTNOTES, file.plex(Table.FOOTNOTE_ANCHORS, 2)[0])
        for position, text in (*footnotes, *self._anchored(Story.ENDNOTES, Table.ENDNOTES, [])):
            yield position, Note(text, "footnote")
        anchors, comments = file.plex(Table.COMMENT_ANCHORS, 20 if file.is_old else 30)
        authors = self._authors()
        names = (authors.get(int.from_bytes(comment[20:22], "little")) for comment in comments)
        for position, text in self._anchored(Story.COMMENTS, Table.COMMENTS, anchors):
            yield position, Note(": ".join(filter(None, (next(names, None), text))), "comment")
        yield from ((position, Paragraph(text)) for position, text in self._drawings())

    def _drawings(self) -> Iterator[tuple[int, str]]:
        file = self._file
        positions, shapes = file.plex(Table.SHAPE_ANCHORS, 26)
        places = {shape[:4]: position for position, shape in zip(positions, shapes, strict=False)}
        boxes = [places.get(box[14:18], self._last) for box in file.plex(Table.TEXT_BOXES, 22)[1]]
        yield from self._anchored(Story.TEXT_BOXES, Table.TEXT_BOXES, boxes, 22)
        yield from ((places.get(key, self._last), text) for key, text in file.drawn_texts())
        for position, _, options in file.runs():
            if _PICTURE in options and self._text[position : position + 1] == "\x01":
                picture = self._data[options[_PICTURE] :]
                lines = blip_lines(picture[: int.from_bytes(picture[:4], "little")])
                yield min(position, self._last), "\n".join(lines)

    @property
    def _last(self) -> int:
        return self._file.story(Story.MAIN)[1] - 1

    def _anchored(self, story: Story, table: Table, anchors: list[int], size: int = 0) -> Iterator[tuple[int, str]]:
        """The texts of a story. Those without an anchor go to the document's end."""
        for index, text in enumerate(self._texts(story, self._file.plex(table, size)[0])):
            yield min(anchors[index], self._last) if index < len(anchors) else self._last, text

    def _texts(self, story: Story, bounds: list[int]) -> list[str]:
        start, end = self._file.story(story)
        cuts = [start, *sorted(min(start + bound, end) for bound in bounds[1:]), end]
        return [self._text[first:last].translate(_SHOWN).strip() for first, last in pairwise(cuts)]

    def _authors(self) -> dict[int, str]:
        data, at, names = b"" if self._file.is_old else self._file.table(Table.COMMENT_AUTHORS), 0, []
        while at < len(data):
            end = at + 2 + 2 * int.from_bytes(data[at : at + 2], "little")
            names.append(data[at + 2 : end].decode("utf-16-le", "replace"))
            at = end
        return dict(enumerate(names))

    def _margins(self, sections: int) -> list[Margins]:
        """Six note separators come first. Then each section has six texts, of which an empty one is inherited."""
        boxes = self._texts(Story.MARGIN_BOXES, [])
        if self._file.is_old:
            return [Margins((*self._texts(Story.MARGINS, []), *boxes))]
        bounds = self._file.plex(Table.MARGINS)[0]
        texts = self._texts(Story.MARGINS, bounds)
        current, margins = [""] * 6, []
        for section in range(sections):
            for index in range(6 * section + 6, min(6 * section + 12, len(bounds) - 1)):
                if bounds[index] < bounds[index + 1]:
                    current[index % 6] = texts[index]
            even_header, header, even_footer, footer, first_header, first_footer = current
            margins.append(Margins((header, even_header, first_header, *boxes), (footer, even_footer, first_footer)))
        return margins
