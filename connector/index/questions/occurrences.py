"""Where the keywords stand in a text, counted in words that are not stop words."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

from connector.index.query.tree import Term
from connector.language.analysis import Analyzed

_LINE_END = "¶"  # a word of its own, which is next to never a keyword


class Occurrences(NamedTuple):
    """`places` has the start and end of each occurrence, by the number of its keyword. An alias has no place."""

    places: dict[int, list[tuple[int, int]]]
    aliases: set[int]
    lines: list[list[str]]
    line_ends: list[int]

    @property
    def keywords(self) -> set[int]:
        return self.places.keys() | self.aliases

    @property
    def length(self) -> int:
        return self.line_ends[-1]

    def line_at(self, position: int) -> int:
        return bisect_right(self.line_ends, position)


class _Row(NamedTuple):
    keyword: int
    rest: list[tuple[str, ...]]


class Finder:
    """Finds all the keywords in one pass over a text."""

    def __init__(self, terms: Sequence[Term], stop_words: frozenset[str]) -> None:
        self._terms = terms
        self._stop_words = stop_words
        self._rows: dict[str, dict[str, list[_Row]]] = {}

    def find(self, text: str, language: str) -> Occurrences:
        """A table's cell counts as a line."""
        analyzed = Analyzed(text.replace("\t", "\n").replace("\n", f" {_LINE_END} "), language)
        stop_words, rows = self._stop_words, self._rows_by_first_stem(language)
        kept = [stem for word, stem in zip(analyzed.words, analyzed.stems, strict=True) if word not in stop_words]
        lines = list(map(str.split, " ".join(kept).split(_LINE_END)))
        stems = list(chain.from_iterable(lines))
        places: dict[int, list[tuple[int, int]]] = {}
        for start in [at for at, stem in enumerate(stems) if stem in rows]:
            for keyword, rest in rows[stems[start]]:
                end = start + 1 + len(rest)
                if not rest or (end <= len(stems) and all(map(tuple.__contains__, rest, stems[start + 1 : end]))):
                    places.setdefault(keyword, []).append((start, end))
        aliases = {row.keyword for alias in rows.keys() & analyzed.aliases for row in rows[alias] if not row.rest}
        return Occurrences(places, aliases, lines, list(accumulate(map(len, lines))))

    def keywords_in(self, texts: Iterable[str | None], language: str) -> set[int]:
        text = "\n".join(filter(None, texts))
        return self.find(text, language).keywords if text else set()

    def _rows_by_first_stem(self, language: str) -> dict[str, list[_Row]]:
        if language not in self._rows:
            rows: dict[str, list[_Row]] = {}
            for keyword, term in enumerate(self._terms):
                for row in term.rows:
                    words = [word for word in row.words if word.text not in self._stop_words] or row.words
                    first, *rest = (word.tokens([language]) for word in words)
                    for stem in first:
                        if _Row(keyword, rest) not in rows.setdefault(stem, []):
                            rows[stem].append(_Row(keyword, rest))
            self._rows[language] = rows
        return self._rows[language]
