"""Breaking a paragraph into lines, as Word would."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from itertools import accumulate
from math import ceil
from operator import itemgetter

from connector.language.scripts import UNSPACED
from connector.parsers.office.word.fonts import OBJECT
from connector.parsers.office.word.model import COLUMN_BREAK, PAGE_BREAK, Paragraph, Settings

_HARD_BREAK = re.compile(f"[\n{PAGE_BREAK}{COLUMN_BREAK}]")
_EAST_ASIAN = "\u1100-\u11ff\u2e80-\ud7ff\uf900-\ufaff\uff00-\uffef"
_HAS_EAST_ASIAN = re.compile(f"[{_EAST_ASIAN}]")
# Korean is broken between words; unspaced scripts, their punctuation and full-width forms almost anywhere.
_BREAKABLE = f"{UNSPACED}\u2e80-\u33ff\uff00-\uffef{OBJECT}"
_LAST_OPPORTUNITY = re.compile(f".*(?:[ \t\u200b{_BREAKABLE}]|[-–—](?=.)|.(?=[{_BREAKABLE}]))", re.DOTALL)
_SHAPED = re.compile("[\u0590-\u109f]")  # Hebrew to Myanmar, whose widths were not measured
_REST_OF_WORD = re.compile(rf"(?<=[^\W{_BREAKABLE}])[^\W{_BREAKABLE}]{{1,64}}\b")
_SPACES = re.compile(" *")
_BLANKS = f" \t\n{PAGE_BREAK}{COLUMN_BREAK}{OBJECT}"
_SPACE_WIDTH = 0.25
_SPACE_SHRINK = 0.2


@dataclass(slots=True, eq=False)
class Line:
    """A strip of the page that cannot be split: a line of text, or the lines of a row's cells that stand side by side.

    `starts` holds each paragraph and offset at which one of them begins. `gap` is the space above, of which a page
    that starts here has `top_gap`. `slack` is the part of its height that may hang below the bottom margin. A page
    must start at a `forced` line and should not at a `kept` one; when one starts at a `silent` line, Word may save
    no marker. `guess` is how much of the height is only a guess, as that of text round a shape or in columns is.
    """

    starts: list[tuple[Paragraph, int]]
    height: float
    slack: float = 0.0
    gap: float = 0.0
    top_gap: float = 0.0
    notes: float = 0.0
    forced: bool = False
    kept: bool = False
    marker: bool = False
    silent: bool = False
    guess: float = 0.0
    section: int = 0


def break_lines(paragraph: Paragraph, width: float, grid: float, settings: Settings, markers: bool) -> list[Line]:
    """Its lines. With `markers`, a line starts at each saved marker, as it did in Word."""
    text = paragraph.text
    marks = _marks(paragraph) if markers and paragraph.markers else set()
    starts = _line_starts(paragraph, width, settings, marks) if text else [0]
    uniform = len(paragraph.spans) <= 1 and not paragraph.objects
    east = not text.isascii() and bool(_HAS_EAST_ASIAN.search(text))
    lines = []
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        if not start or east or not uniform:
            height, slack = _height(paragraph, start, end, grid, east)
        silent = paragraph.generated or start == end or end == paragraph.label_length
        marker = start in marks
        # A word that is wider than its line must not be cut in two between pages.
        rest = _REST_OF_WORD.match(text, start) if start and not marker else None
        lines.append(Line([(paragraph, rest.end() if rest else start)], height, slack, marker=marker, silent=silent))
    for first, last in paragraph.links:
        first = 0 if first <= paragraph.label_length else first
        for line in lines[bisect_left(starts, first) : bisect_left(starts, last)]:
            line.silent = True
    shape = paragraph.format
    has_equation = any(not width for _, width, _ in paragraph.objects) if paragraph.objects else False
    if shape.framed or has_equation or (not text.isascii() and _SHAPED.search(text)):
        for line in lines:
            line.guess = line.height / 2
    if shape.keep_lines:
        for line in lines[1:]:
            line.kept = True
    elif shape.widow_control and len(lines) > 1:
        lines[1].kept = lines[-1].kept = True
    return lines


def advances(paragraph: Paragraph) -> list[float]:
    """The width of the text up to each offset."""
    text, start, widths = paragraph.text, 0, [0.0]
    for end, font in paragraph.spans:
        widths += map(font.widths.__getitem__, text[start:end])
        start = end
    for offset, width, _ in paragraph.objects:
        widths[offset + 1] = width
    return list(accumulate(widths))


def _marks(paragraph: Paragraph) -> set[int]:
    return {0 if offset <= paragraph.label_length else offset for offset in paragraph.markers}


def _line_starts(paragraph: Paragraph, width: float, settings: Settings, marks: set[int]) -> list[int]:
    text, shape, reach = paragraph.text, paragraph.format, advances(paragraph)
    stops = sorted({*(found.end() for found in _HARD_BREAK.finditer(text)), *marks, len(text)})
    right = max(width - shape.right, shape.left + 1)
    # Since Word 2013, the spaces of a justified line shrink to let one more word in.
    shrinks = shape.justified and settings.version >= 15
    starts, start = [], 0
    for stop in stops:
        while start < stop:
            starts.append(start)
            x, at = shape.left + (0.0 if start else shape.first_line), start
            end = bisect_right(reach, reach[at] + right - x + 0.01, at, stop + 1) - 1
            while (tab := text.find("\t", at, end + 1 if end < stop else stop)) >= 0:
                x, at = _after_tab(paragraph, x + reach[tab] - reach[at], settings.tab, right), tab + 1
                end = max(bisect_right(reach, reach[at] + right - x + 0.01, at, stop + 1) - 1, at)
                if x >= right:
                    break
            if shrinks and end < stop:
                spare = text.count(" ", at, end) * paragraph.spans[0][1].size * _SPACE_WIDTH * _SPACE_SHRINK
                end = max(bisect_right(reach, reach[at] + right - x + spare, at, stop + 1) - 1, end)
            start = stop if end >= stop else _wrap(text, start, max(end, start), stop)
    if text.endswith("\n"):
        starts.append(len(text))
    return starts


def _wrap(text: str, start: int, end: int, stop: int) -> int:
    """Where the next line starts, when `text[end]` is the first character that does not fit."""
    if text[end] != " ":
        found = _LAST_OPPORTUNITY.match(text, start, end + 1)
        if found and found.end() > end:
            found = _LAST_OPPORTUNITY.match(text, start, end)
        end = found.end() if found else max(end, start + 1)
    spaces = _SPACES.match(text, end, stop)
    end = spaces.end() if spaces else end
    return stop if end == stop - 1 and _HARD_BREAK.match(text, end) else end


def _after_tab(paragraph: Paragraph, x: float, interval: float, right: float) -> float:
    """Text at a centre or right tab grows leftward, so it has all the room from the tab on."""
    shape = paragraph.format
    position, kind = next((stop for stop in shape.tabs if stop[0] > x + 0.01), (None, ""))
    if x < shape.left - 0.01 and (position is None or position > shape.left):
        return shape.left
    if position is None:
        return (x // interval + 1) * interval
    return position if kind in {"left", "start", "num"} and position < right else x


def _height(paragraph: Paragraph, start: int, end: int, grid: float, east: bool) -> tuple[float, float]:
    """A line's height and slack."""
    shape, objects = paragraph.format, paragraph.objects
    if shape.line_rule == "exact":
        return shape.line, 0.0
    ascent, descent = _extent(paragraph, start, end, east)
    tallest = single = ascent + descent or paragraph.mark.height
    if objects:
        inside = objects[bisect_left(objects, (start,)) : bisect_left(objects, (end,))]
        tallest = max([single, *(height + descent for _, _, height in inside)])
    if grid and shape.on_grid:
        snapped = ceil(tallest / grid - 0.001) * grid
        return max(snapped, shape.line * grid if shape.line_rule == "auto" else shape.line), 0.0
    if shape.line_rule != "auto":
        return max(tallest, shape.line), 0.0
    leading = single * (shape.line - 1)
    return tallest + leading, max(leading, 0.0)


def _extent(paragraph: Paragraph, start: int, end: int, east: bool) -> tuple[float, float]:
    """How far a line's fonts reach above and below the baseline. Those of spaces, tabs and breaks do not count."""
    text, spans, ascent, descent = paragraph.text, paragraph.spans, 0.0, 0.0
    for index in range(bisect_right(spans, start, key=itemgetter(0)) if start else 0, len(spans)):
        stop, font = spans[index]
        piece = text[start : stop if stop < end else end]
        if piece.strip(_BLANKS):
            height, below = font.height, font.descent
            if east and (found := _HAS_EAST_ASIAN.search(piece)):
                height = font.height_with(hangul="가" <= found[0] <= "힣")
                below = height / 4
            ascent = max(ascent, height - below)
            descent = max(descent, below) if stop > paragraph.label_length else descent
        if (start := stop) >= end:
            break
    return ascent, descent
