"""Reading a package into a `Document`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from connector.parsers.office.word.fields import Fields
from connector.parsers.office.word.model import Block, Document, Paragraph, Section, Settings, paragraphs
from connector.parsers.office.word.numbering import Numbering, format_number
from connector.parsers.office.word.package import Package
from connector.parsers.office.word.runs import Look, Runs
from connector.parsers.office.word.sections import read_section
from connector.parsers.office.word.shapes import contents
from connector.parsers.office.word.styles import Properties, Styles, paragraph_properties, run_properties
from connector.parsers.office.word.tables import read_table
from connector.parsers.office.word.wordml import (
    MC,
    Element,
    M,
    R,
    W,
    child,
    chosen_branch,
    integer,
    is_on,
    points,
    value,
)

_PARAGRAPH, _TABLE = W + "p", W + "tbl"
_UNSEEN = frozenset(W + name for name in ("tcPr", "del", "moveFrom", "sdtPr", "sdtEndPr", "sectPr"))
_STRAY_RUNS = frozenset({W + "r", M + "oMath", M + "oMathPara"})
_BLOCKS = _STRAY_RUNS | {_PARAGRAPH, _TABLE, W + "altChunk", W + "bookmarkStart"}
_CONTENTS_ENTRY: Properties = (("before", "0"), ("after", "100"))  # as in Word's built-in styles
_NOTE_FORMATS = {"footnote": "decimal", "endnote": "lowerRoman"}


class Reader:
    """What the body, the headers and the notes of one file share.

    After `read`, `pictures` names the body's picture parts, and `foreign` the merged-in documents that were not read.
    """

    def __init__(self, package: Package) -> None:
        def part(kind: str) -> Element | None:
            return package.part(package.name_of(kind))

        self.package = package
        self.pictures: list[str] = []
        self.foreign: list[str] = []
        self.read_parts: set[str] = set()
        self.references: dict[str, str] = {}
        self.unbuilt_contents: list[tuple[Paragraph, range]] = []
        self._settings = part("settings")
        language = value(self._settings, "themeFontLang", "eastAsia") or ""
        self.styles = Styles(part("styles"), part("theme"), part("fontTable"), language)
        self.numbering = Numbering(part("numbering"), self.styles)
        self._looks: dict[tuple[Properties, tuple[Element, ...]], Look] = {}
        self._margins: dict[str | None, list[Block]] = {}
        self._notes: dict[str, dict[str | None, Element]] = {}
        self._note_counts: Counter[str] = Counter()
        self._endnotes: list[Block] = []

    def read(self) -> Document:
        body = self.package.body()
        story, sections, done = _Story(self, self.package.main), list[Section](), 0
        blocks = story.blocks(body)
        ends: list[tuple[int, Element | None]] = list(story.section_ends)
        if not ends or ends[-1][0] < len(blocks):
            ends.append((len(blocks), child(body, "sectPr")))
        for end, setup in ends:
            sections.append(read_section(setup, blocks[done:end], sections[-1] if sections else None, self._margin))
            done = end
        sections[-1].blocks.extend(self._endnotes)
        if self.unbuilt_contents:
            self._make_room_for_contents(sections, blocks)
        return Document(sections, _settings(self._settings), self.references, self.package.saved_pages())

    def look(self, direct: Properties = (), table: tuple[Element, ...] = ()) -> Look:
        key = (direct, table)
        if not (found := self._looks.get(key)):
            resolved = self.styles.paragraph(direct, table, self.numbering.paragraph_format)
            found = self._looks[key] = Look(*resolved, self.styles)
        return found

    def plain(self, lines: Iterable[str], direct: Properties = ()) -> list[Block]:
        """Paragraphs for text that has no formatting of its own."""
        look = self.look(direct)
        font = look.shown_font()
        return [Paragraph(look.format, font, line, [(len(line), font)]) for line in lines if line.strip()]

    def note(self, kind: str, key: str | None, numbered: bool) -> tuple[str, list[Block]]:
        """The mark of a footnote, endnote or comment, and what goes on the page of that mark."""
        part = self.package.name_of(kind + "s")
        if kind not in self._notes:
            root = self.package.part(part, holds_text=True)
            self._notes[kind] = {} if root is None else {entry.get(W + "id"): entry for entry in root}
        if (source := self._notes[kind].pop(key, None)) is None:
            return "", []
        label = ""
        if kind == "comment":
            opening = f"{author}: " if (author := source.get(W + "author")) else ""
        elif numbered:
            options = child(self._settings, kind + "Pr")
            number = integer(value(options, "numStart"), 1) + self._note_counts[kind]
            opening = label = f"[{format_number(number, value(options, 'numFmt') or _NOTE_FORMATS[kind])}]"
            self._note_counts[kind] += 1
        blocks = _Story(self, part, opening=opening if numbered else "").blocks(source)
        for paragraph in paragraphs(blocks):
            paragraph.note = "comment" if kind == "comment" else "footnote"
        if kind != "endnote":
            return label, blocks
        self._endnotes += blocks
        return label, []

    def _margin(self, key: str) -> list[Block]:
        part = self.package.target(self.package.main, key)
        if part not in self._margins:
            root = self.package.part(part, holds_text=True)
            self._margins[part] = [] if root is None else _Story(self, part or "", in_margin=True).blocks(root)
        return self._margins[part]

    def _make_room_for_contents(self, sections: list[Section], blocks: list[Block]) -> None:
        """Generators leave a table of contents empty for Word to fill in, which takes a line for each heading."""
        place, levels = self.unbuilt_contents[0]
        styles = {level: self.styles.named(f"toc {level}") for level in levels}
        looks = {level: self.look((("pStyle", key),) if key else _CONTENTS_ENTRY) for level, key in styles.items()}
        found = (looks.get(heading.format.heading_level or 0) for heading in paragraphs(blocks) if heading.text)
        entries = [Paragraph(look.format, look.shown_font(), generated=True) for look in found if look]
        for section in sections:
            if place in section.blocks:
                at = section.blocks.index(place)
                section.blocks[at:at] = entries


@dataclass
class _Story:
    """One run of text in Word's sense: the body, a header, a note or a text box."""

    reader: Reader
    part: str
    in_margin: bool = False
    opening: str = ""
    section_ends: list[tuple[int, Element]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.fields = Fields(self.reader.references, self.in_margin)
        self.note = self.reader.note
        self._bookmarks: list[tuple[int, str]] = []
        self._depth = 0

    def blocks(self, elements: Iterable[Element], table: tuple[Element, ...] = ()) -> list[Block]:
        found: list[Block] = []
        unfinished: Runs | None = None
        self._depth += 1
        for element in _flattened(elements):
            tag, setup = element.tag, None
            if tag == _PARAGRAPH:
                unfinished, setup = self._paragraph(element, table, unfinished, found)
            elif tag == W + "bookmarkStart":
                self._bookmarks.append((0, element.get(W + "name", "")))
            else:
                found += _leftover(unfinished) + self._other(element)
                unfinished = None
            if setup is not None and self._depth == 1:
                self.section_ends.append((len(found), setup))
        self._depth -= 1
        return found + _leftover(unfinished)

    def shape_contents(self, shape: Element) -> tuple[list[Block], list[str]]:
        """A shape's text, and the parts that hold its pictures."""
        reader, found, pictures = self.reader, [], []
        for element in contents(shape):
            name = element.tag.rpartition("}")[2]
            if name == "txbxContent":
                found += _Story(reader, self.part, self.in_margin).blocks(element)
            elif name == "textpath":
                found += reader.plain([element.get("string", "")])
            elif name not in {"blip", "imagedata"}:
                found += reader.plain(self._graphic_text(element))
            elif not self.in_margin and (part := self._target(element, "embed", "id")):
                pictures.append(part)
        reader.pictures += pictures
        return found, pictures

    def _graphic_text(self, element: Element) -> list[str]:
        from connector.parsers.office.ooxml.drawing import part_text, text_lines

        part = self._first_use(self._target(element, "id", "dm"))
        return part_text(self.reader.package.archive, part) if part else text_lines(element)

    def _target(self, element: Element, *attributes: str) -> str | None:
        return self.reader.package.target(self.part, next(filter(None, (element.get(R + a) for a in attributes)), None))

    def _first_use(self, part: str | None) -> str | None:
        if not part or part in self.reader.read_parts:
            return None
        self.reader.read_parts.add(part)
        return part

    def _paragraph(
        self, element: Element, table: tuple[Element, ...], runs: Runs | None, found: list[Block]
    ) -> tuple[Runs | None, Element | None]:
        """Add it to `found`, or return it if it runs on into the next. Also return the section that it ends."""
        own = child(element, "pPr")
        look = self.reader.look(paragraph_properties(own), table)
        pilcrow, setup = run_properties(child(own, "rPr")), child(own, "sectPr")
        shape = look.format
        drop_cap = shape.framed and value(own, "framePr", "dropCap") in {"drop", "margin"}
        runs_on = setup is None and (drop_cap or ("removed", "1") in pilcrow or not look.font(pilcrow))
        if runs:
            runs.go_on(look, look.shown_font(pilcrow))
        else:
            runs = Runs(self, look, look.shown_font(pilcrow))
        if shape.list_id and not runs_on:
            label, direct = self.reader.numbering.next_label(shape.list_id, shape.list_level, shape.style)
            runs.add_label(label, look.shown_font(pilcrow + direct))
        if self.opening:
            runs.add(self.opening, runs.paragraph.mark)
            self.opening = ""
        if self._bookmarks:
            runs.paragraph.bookmarks += self._bookmarks
            self._bookmarks = []
        runs.read(element)
        if self.fields.open:
            runs.paragraph.generated = self.fields.in_listing
            self.fields.end_paragraph()
        if self.fields.unbuilt_contents:
            self.reader.unbuilt_contents.append((runs.paragraph, self.fields.unbuilt_contents))
            self.fields.unbuilt_contents = None
        if runs_on:
            return runs, None
        found.append(runs.finish())
        return None, setup

    def _other(self, element: Element) -> list[Block]:
        if element.tag == _TABLE:
            return [read_table(element, self.reader.styles, self.blocks)]
        if element.tag in _STRAY_RUNS:
            look = self.reader.look()
            runs = Runs(self, look, look.shown_font())
            runs.read([element])
            return _leftover(runs)
        if element.tag == W + "altChunk" and (part := self._first_use(self._target(element, "id"))):
            from connector.parsers.office.word.chunks import chunk_text

            if (text := chunk_text(part, self.reader.package.archive.read(part))) is not None:
                return self.reader.plain(text.splitlines())
            self.reader.foreign.append(part)
        return []


def _flattened(elements: Iterable[Element]) -> Iterator[Element]:
    """Blocks, out of the content controls and other wrappers that they stand in."""
    for element in elements:
        tag = element.tag
        if tag in _BLOCKS:
            yield element
        elif tag == MC + "AlternateContent":
            yield from _flattened(() if (branch := chosen_branch(element)) is None else branch)
        elif tag not in _UNSEEN:
            yield from _flattened(element)


def _leftover(runs: Runs | None) -> list[Block]:
    return [runs.finish()] if runs and (runs.length or runs.paragraph.asides) else []


def _settings(root: Element | None) -> Settings:
    options = child(root, "compat")
    named = {} if options is None else {entry.get(W + "name"): entry.get(W + "val") for entry in options}
    return Settings(
        version=integer(named.get("compatibilityMode"), 12),
        tab=max(points(value(root, "defaultTabStop"), 36.0), 1.0),
        even_headers=is_on(root, "evenAndOddHeaders"),
        adds_spacing=is_on(options, "doNotUseHTMLParagraphAutoSpacing"),
        grid_in_tables=is_on(options, "adjustLineHeightInTable"),
    )
