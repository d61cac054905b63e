"""Measuring runs of lines against the page."""

from bisect import bisect_right
from itertools import accumulate, pairwise
from statistics import median

from connector.parsers.office.word.layout import Layout

_FOOTNOTE_RULE = 13.0  # points: the separator above the notes is a line of its own
_LARGEST_BIAS = 0.3  # a page that is further off hides a break or ends early, and says nothing about the fonts
_FEWEST_SAMPLES = 3  # a median of fewer pages follows one odd page


class Ruler:
    """Measures how well the lines from one index to another fill a page."""

    def __init__(self, layout: Layout) -> None:
        lines = layout.lines
        self.layout = layout
        self.end = len(lines)
        self.forced = [*(index for index, line in enumerate(lines) if line.forced), self.end]
        self.allowed = [*(index for index, line in enumerate(lines) if line.forced or not line.kept), self.end]
        self._tops = [0.0, *accumulate(line.gap + line.height + line.notes for line in lines)]
        self._guesses = [0.0, *accumulate(line.guess for line in lines)]
        self._notes = [0, *accumulate(line.notes > 0 for line in lines)]

    def room(self, line: int, first_of_section: bool, number: int) -> float:
        """The height of the text on the page that starts at this line."""
        document, index = self.layout.document, self.layout.lines[line].section
        return self.layout.room[index][document.margin_kind(document.sections[index], first_of_section, number)]

    def height(self, start: int, end: int) -> float:
        first, last = self.layout.lines[start], self.layout.lines[end - 1]
        rule = _FOOTNOTE_RULE if self._notes[end] > self._notes[start] else -last.slack
        return self._tops[end] - self._tops[start] - first.gap + first.top_gap + rule

    def guessed(self, start: int, end: int) -> float:
        return self._guesses[end] - self._guesses[start]

    def limit(self, start: int) -> int:
        """The next line at which a page must start."""
        return self.forced[bisect_right(self.forced, start)]

    def natural_end(self, start: int, room: float) -> int:
        """Where the estimate alone ends the page. Lines that cannot be kept together on any page are parted."""
        ends = range(start + 1, self.limit(start) + 1)
        fitting = start + max(bisect_right(ends, room + 0.05, key=lambda end: self.height(start, end)), 1)
        allowed = self.allowed[bisect_right(self.allowed, fitting) - 1]
        return allowed if start < allowed <= fitting else fitting

    def misfit(self, start: int, end: int, room: float) -> float:
        """By what share of the page the text is too tall (above 0), or the next piece would still have fitted."""
        if (height := self.height(start, end)) > room:
            return height / room - 1
        if end == self.limit(start):
            return 0.0
        return min(self.height(start, self.allowed[bisect_right(self.allowed, end)]) / room - 1, 0.0)

    def calibration(self) -> tuple[float, float]:
        """The bias and the spread of the estimate, as shares of a page, on the pages that end at a saved marker.

        Both are 0 where the fonts are known; a font that is not makes every page look too full or too empty.
        """
        lines = self.layout.lines
        known = [0, *(index for index, line in enumerate(lines) if index and (line.marker or line.forced))]
        pages = [(start, end) for start, end in pairwise(known) if not lines[end].forced]
        misfits = [self.misfit(start, end, self.layout.room[lines[start].section]["default"]) for start, end in pages]
        plausible = [misfit for misfit in misfits if abs(misfit) < _LARGEST_BIAS]
        if len(plausible) < _FEWEST_SAMPLES:
            return 0.0, 0.0
        bias = median(plausible)
        return bias, median(abs(misfit - bias) for misfit in plausible)
