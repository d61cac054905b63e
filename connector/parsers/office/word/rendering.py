"""Finding the page breaks of a LibreOffice rendering among our own lines."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from connector.language.scripts import word_pattern
from connector.parsers.office.word.lines import Line
from connector.parsers.office.word.model import Paragraph

_PHRASE = 3


def page_texts(pdf: Path) -> list[str]:
    import pymupdf

    with pymupdf.open(pdf) as document:
        return [page.get_text(flags=pymupdf.TEXT_MEDIABOX_CLIP) for page in document.pages()]


def rendered_starts(lines: list[Line], pages: Sequence[str]) -> list[int]:
    """The line at which each rendered page starts, as far as phrases that occur once on both sides can tell."""
    words = list(_words(lines))
    ours = _unique(zip(_phrases([word for word, _ in words]), (line for _, line in words), strict=False))
    theirs = _unique(
        (phrase, page)
        for page, text in enumerate(pages)
        for phrase in _phrases(word_pattern().findall(text.casefold()))
    )
    matches = _rising(sorted((line, theirs[phrase]) for phrase, line in ours.items() if phrase in theirs))
    starts = []
    for (line, page), (following, next_page) in pairwise(matches):
        if next_page > page:
            between = range(following, line, -1)
            forced = [at for at in between if lines[at].forced]
            starts += forced or [next((at for at in between if not lines[at].kept), following)]
    return sorted(set(starts) - {0})


def _words(lines: list[Line]) -> Iterator[tuple[str, int]]:
    """Each word with its line, in the order of the paragraphs."""
    starts: dict[Paragraph, list[tuple[int, int]]] = {}
    for index, line in enumerate(lines):
        for paragraph, offset in line.starts:
            starts.setdefault(paragraph, []).append((offset, index))
    for paragraph, places in starts.items():
        for (start, index), (end, _) in zip(places, [*places[1:], (len(paragraph.text), 0)], strict=True):
            for word in word_pattern().findall(paragraph.text[start:end].casefold()):
                yield word, index


def _phrases(words: list[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(words[skip:] for skip in range(_PHRASE)), strict=False)


def _unique(places: Iterable[tuple[tuple[str, ...], int]]) -> dict[tuple[str, ...], int]:
    found = list(places)
    counts = Counter(phrase for phrase, _ in found)
    return {phrase: place for phrase, place in found if counts[phrase] == 1}


def _rising(matches: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The longest run of (line, page) in which pages never fall, which leaves out chance matches."""
    tails: list[int] = []
    ranks = []
    for _, page in matches:
        rank = bisect_left(tails, page + 1)
        tails[rank : rank + 1] = [page]
        ranks.append(rank)
    kept: list[tuple[int, int]] = []
    for match, rank in zip(reversed(matches), reversed(ranks), strict=True):
        if rank == len(tails) - 1 - len(kept):
            kept.append(match)
    return kept[::-1]
