"""Choosing the page breaks that agree best with all the evidence.

Each way of cutting the lines into pages has a cost, and a beam search finds the cheapest. The costs are roughly
negative log odds, so that two independent signs outweigh one.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import accumulate
from math import log1p
from typing import NamedTuple

from connector.parsers.office.word.layout import Layout
from connector.parsers.office.word.numbering import parse_number
from connector.parsers.office.word.ruler import Ruler

IGNORED_MARKER = 7.0
"""A saved marker at which no page starts. Word wrote it, so it is the strongest sign."""
MISSING_MARKER = 6.0
"""A page that starts where Word would have saved a marker, and did not. That is nearly as rare."""
SILENT_BREAK = 0.5
"""A page that starts where Word saves no markers. Most pages do start at one, so it must not be free."""
WRONG_REFERENCE = 3.0
"""Each change in how far the cached page references are off. A stale table of contents is off by the same for long."""
WRONG_TOTAL = 4.0
"""A page count other than the saved one. It settles a close call, but may be stale, so it weighs less than a marker."""
TOLERANCE = 0.02
"""The usual error of the estimate, as a share of the page's height: about one line."""
GUESS_TOLERANCE = 0.2
"""The further error on a page whose height is all a guess, so that other signs can overrule the estimate there."""
MISFIT = 0.7
"""For the logarithm of a misfit, counted in tolerances. It grows slowly, as one unknown shape can cause any misfit."""
EARLY_MARKER = 0.4
"""The same where a marker ends a page early, which it often does for a reason that the estimate does not know."""
OVERFLOW = 8.0
"""For each page's worth of text too much. With the logarithm alone, one huge page would be cheaper than several."""
UNDERFLOW = 3.0
"""For each page's worth of room left. It keeps a stale page count from adding a page that is nearly empty."""
UNPROMPTED = 0.2
"""A break that neither the estimate, a marker nor a rendering proposes. It leaves a tie to the estimate."""
AS_RENDERED = 3.0
"""Taken off for a page that a rendering also has, as far as its height is a guess. Elsewhere the estimate is better."""

_BEAM = 11.0
"""How much dearer than the cheapest a path may be and still be followed, since later signs may make up for that."""
_PATHS_PER_LINE = 4
_NEIGHBOURS = 3
"""How many lines on each side of the estimated break are tried."""
_STALE_SHARE = 0.2
"""Word itself omits a marker now and then. With more than this share missing, another program has changed the text."""


class Start(NamedTuple):
    """Where a page starts. `number` is the printed one, and `blank_before` says that an empty page precedes it."""

    line: int
    number: int
    first_of_section: bool
    blank_before: bool = False


@dataclass(slots=True)  # a frozen one takes three times as long to make
class _Path:
    start: Start
    cost: float
    count: int
    drift: int
    previous: "_Path | None"


def first_start(layout: Layout) -> Start:
    number = layout.document.sections[0].first_number
    return Start(0, 1 if number is None else number, True)


def next_start(layout: Layout, page: Start, line: int) -> Start:
    """The page after this one, if it starts at that line."""
    lines, document = layout.lines, layout.document
    index, number = lines[line].section, page.number + 1
    if index == lines[line - 1].section:
        # The count restarts on the page where a continuous section begins, but shows only from the next.
        begun = document.sections[lines[page.line].section + 1 : index + 1]
        restarts = [section.first_number + 1 for section in begun if section.first_number is not None]
        return Start(line, restarts[-1] if restarts else number, False)
    section = document.sections[index]
    parity = {"oddPage": 1, "evenPage": 0}.get(section.start)
    if section.first_number is None:
        blank = parity is not None and number % 2 != parity
        return Start(line, number + blank, True, blank)
    # Where odd and even pages differ, Word lets no two odd or two even numbers follow each other.
    return Start(
        line, section.first_number, True, document.settings.even_headers and (number - section.first_number) % 2 == 1
    )


def saved_breaks(layout: Layout) -> list[Start]:
    """The explicit breaks and saved markers alone. A marker just after an explicit break is the same break."""
    starts, worded = [first_start(layout)], False
    for index, line in enumerate(layout.lines):
        if index and (line.forced or (line.marker and worded)):
            starts.append(next_start(layout, starts[-1], index))
            worded = False
        worded = worded or any(paragraph.text for paragraph, _ in line.starts)
    return starts


def references(layout: Layout) -> dict[int, int]:
    """The page numbers that fields last showed for bookmarks, by line."""
    cached, found = layout.document.references, {}
    for index, line in enumerate(layout.lines if cached else ()):
        for paragraph, start in line.starts:
            for offset, name in paragraph.bookmarks if not start else ():
                if offset <= paragraph.label_length and (number := parse_number(cached.get(name, ""))) is not None:
                    found[index] = number
    return found


def weighed_breaks(layout: Layout, rendered: Collection[int] = ()) -> list[Start]:
    """The breaks that all the evidence favours. `rendered` holds the lines at which a rendering starts its pages."""
    return _Search(layout, sorted(rendered)).best()


def is_stale(layout: Layout, starts: list[Start]) -> bool:
    """Whether so many pages lack their marker that another program must have changed the text since Word saved it."""
    lines = [layout.lines[start.line] for start in starts[1:]]
    marked = sum(line.marker and not line.forced for line in lines)
    missing = sum(not (line.marker or line.forced or line.silent) for line in lines)
    return any(line.marker for line in layout.lines) and missing >= max(2, marked * _STALE_SHARE)


class _Search:
    def __init__(self, layout: Layout, rendered: list[int]) -> None:
        self._layout, self._ruler = layout, Ruler(layout)
        self._markers = [index for index, line in enumerate(layout.lines) if line.marker and not line.forced and index]
        self._saved = any(line.marker for line in layout.lines)
        # In a section of several columns, a marker may stand for the top of a column.
        columns = (layout.document.sections[layout.lines[index].section].columns for index in self._markers)
        self._ignored = [0.0, *accumulate(IGNORED_MARKER if count == 1 else SILENT_BREAK for count in columns)]
        self._bias, spread = self._ruler.calibration()
        self._tolerance = TOLERANCE + spread + abs(self._bias) / 4
        self._references = references(layout)
        self._referenced = sorted(self._references)
        self._rendered = dict(zip([0, *rendered], [*rendered, len(layout.lines)], strict=True)) if rendered else {}
        total = layout.document.saved_pages or 0
        self._total = total if total > 1 else None  # generators copy their template's 1
        self._choices: dict[tuple[int, float], list[tuple[int, float]]] = {}

    def best(self) -> list[Start]:
        end = self._ruler.end
        waiting = {0: [_Path(first_start(self._layout), 0.0, 1, 0, None)]}
        cheapest, queue, finished = {0: 0.0}, [0], []
        while queue:
            line = heappop(queue)
            bound = min(cheapest.values()) + _BEAM
            del cheapest[line]
            for path in _distinct(waiting.pop(line), bound):
                for following, cost, drift in self._steps(path):
                    if following == end:
                        finished.append((cost + self._total_cost(path.count), path))
                        continue
                    if following not in waiting:
                        heappush(queue, following)
                    start = next_start(self._layout, path.start, following)
                    waiting.setdefault(following, []).append(
                        _Path(start, cost, path.count + 1 + start.blank_before, drift, path)
                    )
                    cheapest[following] = min(cost, cheapest.get(following, cost))
        last: _Path | None = min(finished, key=lambda entry: entry[0])[1]
        starts = []
        while last:
            starts.append(last.start)
            last = last.previous
        return starts[::-1]

    def _total_cost(self, count: int) -> float:
        return 0.0 if self._total in {None, count} else WRONG_TOTAL

    def _steps(self, path: _Path) -> Iterator[tuple[int, float, int]]:
        """Each line at which the page may end, with the path's cost and drift after it."""
        page, referenced = path.start, self._referenced
        key = (page.line, self._ruler.room(page.line, page.first_of_section, page.number) * (1 + self._bias))
        if key not in self._choices:
            natural = self._ruler.natural_end(*key)
            ends = sorted(self._ends(page.line, natural))
            self._choices[key] = [(end, self._cost(*key, natural, end)) for end in ends]
        at, cost, drift = bisect_left(referenced, page.line), path.cost, path.drift
        for end, own in self._choices[key]:
            while at < len(referenced) and referenced[at] < end:
                off = page.number - self._references[referenced[at]]
                cost += WRONG_REFERENCE * (off != drift)
                at, drift = at + 1, off
            yield end, cost + own, drift

    def _ends(self, start: int, natural: int) -> set[int]:
        ruler, lines = self._ruler, self._layout.lines
        limit, ends = ruler.limit(start), {natural}
        if not (self._saved or self._references or self._total or self._rendered):
            return ends
        marker, nearest = bisect_right(self._markers, start), bisect_left(ruler.allowed, natural)
        ends.update(self._markers[marker : marker + 2], [limit, self._rendered.get(start, natural)])
        reach = _NEIGHBOURS * (4 if self._saved else 1)
        around = ruler.allowed[max(nearest - reach, 0) : nearest + reach + 1]
        ends.update(end for end in around if not self._saved or (end < ruler.end and lines[end].silent))
        return {end for end in ends if start < end <= limit}

    def _cost(self, start: int, room: float, natural: int, end: int) -> float:
        ruler, markers = self._ruler, self._markers
        line = self._layout.lines[end] if end < ruler.end else None
        misfit = 0.0 if end == natural else ruler.misfit(start, end, room)
        guessed = min(ruler.guessed(start, max(end, natural)) / room, 1.0)
        surprise = log1p((misfit / (self._tolerance + GUESS_TOLERANCE * guessed)) ** 2)
        if misfit > 0:
            cost = MISFIT * surprise + OVERFLOW * misfit
        else:
            cost = (EARLY_MARKER if line and line.marker else MISFIT) * surprise - UNDERFLOW * misfit
        cost += self._ignored[bisect_left(markers, end)] - self._ignored[bisect_right(markers, start)]
        rendered = self._rendered.get(start) == end
        cost -= AS_RENDERED * guessed * rendered
        if line and not line.forced and not line.marker:
            cost += 0.0 if rendered or end == natural else UNPROMPTED
            cost += 0.0 if not self._saved else SILENT_BREAK if line.silent else MISSING_MARKER
        return cost


def _distinct(paths: list[_Path], bound: float) -> list[_Path]:
    """The cheapest few of the paths to one line. Of those with the same future, one is enough."""
    best: dict[tuple[int, int, int], _Path] = {}
    for path in sorted(paths, key=lambda path: path.cost):
        if path.cost <= bound and len(best) < _PATHS_PER_LINE:
            best.setdefault((path.start.number, path.count, path.drift), path)
    return list(best.values())
