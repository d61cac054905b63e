"""Marks for a phrase or a divided word that runs over a page break."""

import re
from typing import NamedTuple

from connector.index.query.marks import merged
from connector.index.query.spans import Span
from connector.originals.marks import HYPHENS, Highlight

NEIGHBOURS = 3
"""How many pages on each side are looked at, since blank ones may lie between."""

_REACH = 600  # characters on each side of a break
_CONTEXT_WORDS = 6
_WORD = re.compile(r"\w+")


class Edges(NamedTuple):
    """The words at the `start` and the `end` of a page's `text` that belong to a match on a neighbouring page."""

    text: str
    start: str
    end: str

    def added_to(self, highlight: Highlight) -> Highlight:
        """For any rendering of the page, such as one with its header, or the words on its picture."""
        return lambda shown: merged(sorted([*highlight(shown), *self._find_start(shown), *self._find_end(shown)]))

    def _find_start(self, shown: str) -> list[Span]:
        return _find(self.start, self.text.lstrip()[:_REACH], shown)

    def _find_end(self, shown: str) -> list[Span]:
        found = _find(self.end[::-1], self.text.rstrip()[-_REACH:][::-1], shown[::-1])
        return [(len(shown) - end, len(shown) - start) for start, end in found]


def edges(highlight: Highlight, before: str, text: str, after: str) -> Edges:
    """The texts are without headers and footers."""
    return Edges(text, _across(highlight, before, text)[1], _across(highlight, text, after)[0])


def _across(highlight: Highlight, before: str, after: str) -> tuple[str, str]:
    """The two parts of a match that lies across the break. A hyphen before it may divide one word or join two."""
    tail, head = before.rstrip()[-_REACH:], after.lstrip()[:_REACH]
    if tail and head:
        for left in [f"{tail}\n", *([tail[:-1]] if tail.endswith(HYPHENS) else [])]:
            for start, end in highlight(left + head):
                if start < len(left) < end:
                    return left[start:], head[: end - len(left)]
    return "", ""


def _find(part: str, text: str, shown: str) -> list[Span]:
    """Where `part`, with which `text` begins, is shown. The words after it tell it from the same words in a header."""
    if not (words := _WORD.findall(part)):
        return []
    following = _WORD.findall(text[text.find(part.strip()) + len(part.strip()) :])[:_CONTEXT_WORDS]
    wanted = _loosely(words)
    found = re.search(rf"{wanted}(?=\W*{_loosely(following)})", shown) or re.search(wanted, shown)
    return [found.span()] if found else []


def _loosely(words: list[str]) -> str:
    return r"\W*".join(words)
