"""Where in a text each of its tokens stands, for marking matches."""

import re
from bisect import bisect_right
from collections.abc import Collection
from functools import cached_property
from itertools import accumulate
from operator import itemgetter

from connector.language.analysis import ALIAS, chunk_aliases, chunk_entries
from connector.language.words import Piece, chunked, cut, spaced_groups

_CHUNK = re.compile(r"\S+")
_WORDS, _STEMS, _ALIASES = itemgetter(0), itemgetter(1), itemgetter(2)


class Analyzed:
    """The tokens of `analyze` one by one, with their places in the text. Each part is worked out when first needed."""

    def __init__(self, text: str, language: str) -> None:
        self.text, self.language = text, language
        self._spaced = chunked(text)
        self._entries = chunk_entries(self._spaced, language)
        self._pieces: dict[int, list[Piece]] = {}

    @cached_property
    def words(self) -> list[str]:
        return " ".join(map(_WORDS, self._entries)).split()

    @cached_property
    def stems(self) -> list[str]:
        return " ".join(map(_STEMS, self._entries)).split()

    @cached_property
    def aliases(self) -> set[str]:
        return {*" ".join(map(_ALIASES, self._entries)).split(), *(alias.text for alias in self._groups)}

    def span(self, position: int) -> tuple[int, int]:
        """Where the word at this position starts and ends."""
        number = bisect_right(self._positions, position) - 1
        chunk = self._chunks[number]
        if number not in self._pieces:
            self._pieces[number] = cut(chunk[0])[0]
        start, end, _ = self._pieces[number][position - self._positions[number]]
        return chunk.start() + start, chunk.start() + end

    def alias_spans(self, aliases: Collection[str]) -> list[tuple[int, int]]:
        spans = [(start, end) for start, end, alias in self._groups if alias in aliases]
        for chunk, entry in zip(self._chunks, self._entries, strict=True):
            if entry[2] and any(alias in aliases for alias in entry[2].split()):
                found = (alias for alias in chunk_aliases(chunk[0], self.language) if alias.text in aliases)
                spans += [(chunk.start() + start, chunk.start() + end) for start, end, _ in found]
        return spans

    @cached_property
    def _groups(self) -> list[Piece]:
        return [group._replace(text=ALIAS + group.text) for group in spaced_groups(self.text)]

    @cached_property
    def _chunks(self) -> list[re.Match[str]]:
        return list(_CHUNK.finditer(self._spaced))

    @cached_property
    def _positions(self) -> list[int]:
        """The position of each chunk's first word."""
        return list(accumulate(map(len, map(str.split, map(_WORDS, self._entries))), initial=0))
