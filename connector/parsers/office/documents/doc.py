"""DOC documents: what the text shows, and where its notes, text boxes and page breaks belong."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise

from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.parsers.base import Input
from connector.parsers.office.documents.doc_file import NOTHING, DocFile, Story, Table, is_encrypted, table_stream
from connector.parsers.office.documents.fields import is_page_number, link_target
from connector.parsers.office.documents.flow import Block, Flow, Margins
from connector.parsers.office.metafile import blip_lines
from connector.parsers.office.ole.compound import open_ole, read_stream, saved_codec, saved_page_count
from connector.parsers.office.ole.objects import embed_blips, embed_storage

_MAIN, _OBJECTS = "WordDocument", "ObjectPool"
_DELETED, _HIDDEN, _BREAK_BEFORE, _OUTLINE_LEVEL, _SECTION_START = 0x0800, 0x083C, 0x2407, 0x2640, 0x3009
_PICTURE = 0x6A03
_ON = frozenset({0x01, 0x81})
_HEADING_STYLES, _HEADING_LEVELS = range(1, 10), range(9)
_NEW_PAGE = 2
_LONGEST_INSTRUCTION = 2048
_FIELD_MARK = re.compile("[\x13\x14\x15]")
# A cell ends in \x07, and a row in one more.
_BLOCK = re.compile("((?:[^\r\x0c\x07]++|\x07(?!\x07))*+)(\r|\x0c|\x07+|\\Z)")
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
    text = file.text()
    unseen = [
        (start, end) for start, end, options in file.runs() if _ON & {options.get(_DELETED), options.get(_HIDDEN)}
    ]
    for start, separator, end in _fields(text):
        instruction = text[start + 1 : min(separator, start + _LONGEST_INSTRUCTION)]
        metadata.add("links", link_target(instruction.replace("\x01", "")))
        unseen.append((start, end if is_page_number(instruction) else separator))
    parts, done = [], 0
    for start, end in sorted(unseen):
        start, end = max(start, done), min(end, len(text))
        if start < end:
            parts += [text[done:start], NOTHING * (end - start)]
            done = end
    return "".join(parts) + text[done:]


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
        for found in _BLOCK.finditer(self._text, *file.story(Story.MAIN)):
            start, end = found.span()
            style, options = formats.get(end - 1, (0, {}))
            if options.get(_BREAK_BEFORE):
                flow.start_page()
            own = asides[bisect_left(anchors, start) : bisect_left(anchors, end)]
            block = Block(
                found[1].translate(_SHOWN),
                style in _HEADING_STYLES or options.get(_OUTLINE_LEVEL) in _HEADING_LEVELS,
                tuple((position - start, text) for position, text in own if text),
                margins[min(max(bisect_right(starts, start), 1), len(margins)) - 1],
            )
            if block.size or (found[2] == "\r" and not after_break):
                flow.add(block)
            if after_break := found[2] == "\x0c" and end not in continuous:
                flow.break_page()
        return flow

    def _asides(self) -> Iterator[tuple[int, str]]:
        """The text of each note, comment, text box and drawing, after the position of its anchor."""
        file = self._file
        yield from self._anchored(Story.FOOTNOTES, Table.FOOTNOTES, file.plex(Table.FOOTNOTE_ANCHORS, 2)[0])
        yield from self._anchored(Story.ENDNOTES, Table.ENDNOTES, [])
        anchors, comments = file.plex(Table.COMMENT_ANCHORS, 20 if file.is_old else 30)
        authors = self._authors()
        names = (authors.get(int.from_bytes(comment[20:22], "little")) for comment in comments)
        for position, text in self._anchored(Story.COMMENTS, Table.COMMENTS, anchors):
            yield position, ": ".join(filter(None, (next(names, None), text)))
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
