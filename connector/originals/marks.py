"""Where on a page's picture a query matches."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import TypeAlias

from connector.language.words import plain_words
from connector.originals.preview import Word

Box: TypeAlias = tuple[float, float, float, float]
Highlight: TypeAlias = Callable[[str], list[tuple[int, int]]]

HYPHENS = ("-", "\u00ad", "\u2010")
_NARROW = ".,:;!'\"‘’“”()[]-"


def marked_boxes(highlight: Highlight, words: Sequence[Word]) -> list[Box]:
    """One box for each run of matches on a line, in reading order.

    A hyphen at the end of a line may divide one word or join two, so the page is read both ways.
    """
    marked: dict[int, set[int]] = {}
    for rejoin in (False, True):
        for number, start, end in _matches(highlight, words, rejoin=rejoin):
            marked.setdefault(number, set()).update(range(start, end))
    boxes: list[Box] = []
    reached = None
    for number in sorted(marked):
        word = words[number]
        for start, end in _runs(marked[number]):
            box = _part(word, start, end)
            if reached == number and not plain_words(word.text[:start]) and _beside(boxes[-1], box):
                box = _union(boxes.pop(), box)
            boxes.append(box)
            reached = None if plain_words(word.text[end:]) else number + 1
    return boxes


def marked_comments(highlight: Highlight, comments: Sequence[Word]) -> list[Box]:
    """A comment's text is not drawn, so the place that it is pinned to is marked."""
    return [comment.box for comment in comments if highlight(comment.text)]


def _matches(highlight: Highlight, words: Sequence[Word], *, rejoin: bool) -> Iterator[tuple[int, int, int]]:
    """(word, start, end) for each part of a word that is in a match."""
    pieces = []
    for word, following in zip(words, [*words[1:], None], strict=False):
        if following and _same_line(word.box, following.box):
            pieces.append(word.text + " ")
        else:
            pieces.append(word.text[:-1] if rejoin and word.text.endswith(HYPHENS) else word.text + "\n")
    starts = list(accumulate(map(len, pieces), initial=0))
    for start, end in highlight("".join(pieces)):
        for number in range(bisect_right(starts, start) - 1, bisect_left(starts, end)):
            yield number, max(start - starts[number], 0), min(end - starts[number], len(words[number].text))


def _runs(places: set[int]) -> Iterator[tuple[int, int]]:
    starts = sorted(place for place in places if place - 1 not in places)
    ends = sorted(place + 1 for place in places if place + 1 not in places)
    return zip(starts, ends, strict=True)


def _part(word: Word, start: int, end: int) -> Box:
    """Only a word's box is known, and in Chinese or Japanese that is a whole line, so it is shared out by width."""
    left, top, right, bottom = word.box
    if len(word.text) > 3 and bottom - top > right - left:  # it does not run across the page
        return word.box
    edges = list(accumulate(_widths(word.text), initial=0.0))
    if any(unicodedata.bidirectional(character) in {"R", "AL"} for character in word.text):
        first, last = edges[-1] - edges[end], edges[-1] - edges[start]
    else:
        first, last = edges[start], edges[end]
    scale = (right - left) / edges[-1]
    return left + first * scale, top, left + last * scale, bottom


def _widths(text: str) -> Iterator[float]:
    """Punctuation around a word is narrow. Inside one, as in a path, the font is mostly of fixed width."""
    inside = range(len(text) - len(text.lstrip(_NARROW)), len(text.rstrip(_NARROW)))
    for at, character in enumerate(text):
        yield 2 if unicodedata.east_asian_width(character) in {"W", "F"} else 1 if at in inside else 0.6


def _same_line(one: Box, other: Box) -> bool:
    return one[1] < (other[1] + other[3]) / 2 < one[3]


def _beside(one: Box, other: Box) -> bool:
    """Closer than the cells of a table are."""
    return _same_line(one, other) and max(other[0] - one[2], one[0] - other[2]) < 1.5 * (one[3] - one[1])


def _union(one: Box, other: Box) -> Box:
    return min(one[0], other[0]), min(one[1], other[1]), max(one[2], other[2]), max(one[3], other[3])
