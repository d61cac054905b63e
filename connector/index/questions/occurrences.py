"""Where the keywords stand in a text, counted in words that are not stop words.

A question has 200 pages read, so each is first reduced to one character for each word, in which C code then searches.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate, product
from typing import NamedTuple

from connector.index.query.tree import Term
from connector.language.analysis import ALIAS, chunk_tokens
from connector.language.words import chunked, spaced_groups

_LINE_END = "¶"  # a chunk of its own, which is next to never a keyword
_OTHER_WORD, _OTHER_NUMBER = "a", "0"
# The stems of keywords get the characters from these on.
_FIRST_WORD, _FIRST_NUMBER = 0x1000, 0x8000
_KEYWORD = re.compile(f"[^{_OTHER_WORD}{_OTHER_NUMBER}]")
_NUMBERS = re.compile(f"[{_OTHER_NUMBER}{chr(_FIRST_NUMBER)}-\ud7ff]")
_IS_NUMERIC = re.compile(r"[0-9.,'/-]*[0-9][0-9.,'/-]*").fullmatch
_SEPARATORS = str.maketrans("", "", ".,'/-")
_GROUPED_ALIAS = re.compile(rf"{ALIAS}(?:[0-9]{{5}}|[a-z]{{2}}[0-9]{{2}}\w{{11}})")


class Occurrences(NamedTuple):
    """`places` has the start and end of each occurrence, by the number of its keyword."""

    places: dict[int, list[tuple[int, int]]]
    words: str
    line_ends: list[int]

    def line_at(self, position: int) -> tuple[int, int]:
        number = bisect_right(self.line_ends, position)
        return self.line_ends[number - 1] if number else 0, self.line_ends[number]

    def count_words(self, start: int, end: int) -> int:
        """Without numbers."""
        return len(_NUMBERS.sub("", self.words[start:end]))


class Finder:
    """Finds all the keywords in one pass over a text."""

    def __init__(self, terms: Sequence[Term], stop_words: frozenset[str]) -> None:
        self._terms = terms
        self._stop_words = stop_words
        self._reducers: dict[str, _Reducer] = {}

    def find(self, text: str, language: str) -> Occurrences:
        """A table's cell counts as a line."""
        if language not in self._reducers:
            self._reducers[language] = _Reducer(self._terms, self._stop_words, language)
        reducer = self._reducers[language]
        lines = reducer.reduce(text).split("\n")
        words = "".join(lines)
        places: dict[int, list[tuple[int, int]]] = {}
        for found in _KEYWORD.finditer(words):
            start = found.start()
            for keyword, row in reducer.rows.get(found[0], ()):
                if words.startswith(row, start):
                    places.setdefault(keyword, []).append((start, start + len(row)))
        return Occurrences(places, words, list(accumulate(map(len, lines))))

    def keywords_in(self, texts: Iterable[str | None], language: str) -> set[int]:
        text = "\n".join(filter(None, texts))
        return set(self.find(text, language).places) if text else set()


class _Reducer(dict[str, str]):
    """The characters for each chunk of text in one language. `rows` has the keywords, by their first character."""

    def __init__(self, terms: Sequence[Term], stop_words: frozenset[str], language: str) -> None:
        super().__init__({_LINE_END: "\n"})
        self._stop_words, self._language = stop_words, language
        self._characters: dict[str, str] = {}
        self.rows: dict[str, set[tuple[int, str]]] = {}
        for keyword, term in enumerate(terms):
            for row in term.rows:
                words = [word for word in row.words if word.text not in stop_words] or row.words
                for stems in product(*(word.tokens([language]) for word in words)):
                    reduced = "".join(map(self._character, stems))
                    self.rows.setdefault(reduced[0], set()).add((keyword, reduced))
        numbers = {stem.lstrip(ALIAS + ".") for stem in self._characters}
        self._has_wanted_number = re.compile("|".join([*filter(str.isdigit, numbers), "(?!)"])).search
        self._wants_groups = any(map(_GROUPED_ALIAS.match, self._characters))

    def _character(self, stem: str) -> str:
        first = _FIRST_NUMBER if stem[-1].isdigit() else _FIRST_WORD
        return self._characters.setdefault(stem, chr(first + len(self._characters)))

    def reduce(self, text: str) -> str:
        chunks = chunked(text.replace("\t", "\n").replace("\n", f" {_LINE_END} ")).split()
        groups = [ALIAS + group.text for group in spaced_groups(text)] if self._wants_groups else []
        return "".join([*map(self.__getitem__, chunks), *(self._characters.get(group, "") for group in groups)])

    def __missing__(self, chunk: str) -> str:
        if _IS_NUMERIC(chunk) and not self._has_wanted_number(chunk.translate(_SEPARATORS)):
            reduced = _OTHER_NUMBER
        else:
            words, stems, aliases = chunk_tokens(chunk, self._language)
            known, reduced = self._characters, ""
            for word, stem in zip(words.split(), stems.split(), strict=True):
                if word not in self._stop_words:
                    reduced += known.get(stem) or (_OTHER_NUMBER if stem[-1].isdigit() else _OTHER_WORD)
            for alias in aliases.split():
                reduced += known.get(alias, "")
        self[chunk] = reduced
        return reduced
