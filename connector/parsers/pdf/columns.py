"""Columns of prose that are drawn row by row, so that their lines alternate."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise
from statistics import median

from connector.parsers.pdf.layout import Line

_LEAST_ROWS = 3
_LEAST_CHARACTERS = 16
_INDENT = 30  # points


def gutters(lines: Sequence[Line]) -> list[float]:
    """From the left, the places to which the pen often jumps from one long line to another beside it."""
    starts = Counter(
        round(after.left)
        for before, after in pairwise(lines)
        if after.left > before.right
        and len(before.text) >= _LEAST_CHARACTERS <= len(after.text)
        and abs(after.top - before.top) < before.bottom - before.top
    )
    return sorted(left - 2 for left, count in starts.items() if count >= _LEAST_ROWS - 1)


def in_reading_order(lines: Sequence[Line]) -> list[Line]:
    """Each column from top to bottom. A line across the gutter ends the columns, and a table is left as it is."""
    for gutter in gutters(lines):
        ordered: list[Line] = []
        changed = False
        for crosses, group in groupby(lines, key=lambda line: line.left < gutter < line.right):
            run = list(group)
            left, right = [line for line in run if line.left < gutter], [line for line in run if line.left >= gutter]
            turns = sum(before.left < gutter <= after.left for before, after in pairwise(run))
            alternates = turns >= max(_LEAST_ROWS, min(len(left), len(right)) / 2)
            if not crosses and alternates and _is_prose(left) and _is_prose(right):
                run, changed = _by_column(left, right), True
            ordered += run
        if changed:
            return ordered
    return list(lines)


def _by_column(left: list[Line], right: list[Line]) -> list[Line]:
    """What stands well below both columns, such as a page number, stays last."""
    end = max(line.bottom for line in right)
    below = (at for at in range(1, len(left)) if left[at].top > max(end, left[at - 1].bottom + 2 * left[at].height))
    cut = next(below, len(left))
    return [*left[:cut], *in_reading_order(right), *left[cut:]]


def _is_prose(side: Sequence[Line]) -> bool:
    """Whether the first column of these lines has full lines of several words, with sentences that run on."""
    edge = median(sorted(line.left for line in side)[: max(len(side) // 3, 1)])
    lines = [line for line in side if line.left < edge + _INDENT]
    widths = sorted(line.right - edge for line in lines)
    full = widths[len(widths) * 3 // 4]
    return (
        len(lines) >= _LEAST_ROWS
        and median(len(line.text.split()) for line in lines) >= 3
        and sum(width > 0.75 * full for width in widths) >= 0.6 * len(lines)
        and sum(line.text.lstrip()[:1].islower() for line in lines[1:]) >= 0.4 * (len(lines) - 1)
        and sum(sum(map(str.isalpha, line.text)) for line in lines) > 0.65 * sum(len(line.text) for line in lines)
    )
