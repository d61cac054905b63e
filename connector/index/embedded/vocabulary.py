"""What tokens the embedded index has: its languages, how many pages have a token, and the words like a given one."""

import re
import sqlite3
from collections.abc import Iterable, Iterator
from functools import cached_property

from connector.index.query.tree import Word
from connector.language.analysis import ALIAS

_LAST = "\U0010ffff"
# Where the tokens without a letter are in FTS5's list: numbers, what follows a decimal point, and aliases.
_NUMBER_RANGES = (("0", ":"), (".", "/"), ("~0", "~:"))


class Vocabulary:
    """Serves one search, and remembers what it has looked up."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._counts: dict[tuple[str, str], int] = {}
        self._tokens: dict[Word, tuple[str, ...]] = {}
        self._stems: dict[Word, dict[str, tuple[str, ...]]] = {}
        self._present: dict[tuple[str, str], bool] = {}
        self._expansions: dict[Word, list[str]] = {}

    @cached_property
    def languages(self) -> dict[str, int]:
        """How many pages are stemmed in each."""
        return dict(self._db.execute("SELECT language, pages FROM languages WHERE pages > 0"))

    def has(self, stream: str, token: str) -> bool:
        """It costs a fraction of `pages_with`."""
        if (stream, token) not in self._present:
            first = f"SELECT 1 FROM {stream} WHERE {stream} MATCH ? LIMIT 1"
            self._present[stream, token] = bool(self._db.execute(first, (f'"{token}"',)).fetchall())
        return self._present[stream, token]

    def tokens(self, word: Word) -> tuple[str, ...]:
        """Those of a stem or an exact word. Where there are several, those that no page has are left out."""
        if word not in self._tokens:
            tokens, stream = word.tokens(self.languages), "stems" if word.kind == "stem" else "words"
            is_sure = len(tokens) == 1 and not word.text.startswith(ALIAS)
            self._tokens[word] = tuple(token for token in tokens if is_sure or self.has(stream, token))
        return self._tokens[word]

    def stems(self, word: Word) -> dict[str, tuple[str, ...]]:
        """Those `tokens` by the language of the page, for the languages that have any."""
        if word not in self._stems:
            present = self.tokens(word)
            found = ((each, tuple(filter(present.__contains__, word.tokens([each])))) for each in self.languages)
            self._stems[word] = {language: tokens for language, tokens in found if tokens} if present else {}
        return self._stems[word]

    def pages_with(self, stream: str, token: str) -> int:
        if self._present.get((stream, token)) is False:
            return 0
        if (stream, token) not in self._counts:
            rows = self._db.execute(f"SELECT doc FROM {stream}_counts WHERE term = ?", (token,)).fetchall()
            self._counts[stream, token] = rows[0][0] if rows else 0
        return self._counts[stream, token]

    def expand(self, word: Word) -> list[str]:
        """All the words that a pattern or a fuzzy word stands for."""
        if word not in self._expansions:
            self._expansions[word] = list(self._matching(word.text) if word.kind == "pattern" else self._near(word))
        return self._expansions[word]

    def _matching(self, pattern: str) -> Iterator[str]:
        start = re.split(r"[*?]", pattern)[0]
        listing = "SELECT word FROM vocabulary WHERE word >= ? AND word <= ? AND word GLOB ?"
        yield from (word for (word,) in self._db.execute(listing, (start, start + _LAST, pattern)))
        if not pattern.strip("0123456789.~*?"):
            yield from self._numbers([(start, start + _LAST)] if start else _NUMBER_RANGES, pattern)

    def _near(self, word: Word) -> Iterator[str]:
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        lengths = (len(word.text) - word.edits, len(word.text) + word.edits)
        listing = "SELECT group_concat(word, ' ') FROM vocabulary WHERE length(word) BETWEEN ? AND ?"
        words = (self._db.execute(listing, lengths).fetchone()[0] or "").split()
        if len(re.sub("[0-9]", "", word.text)) <= word.edits:
            words.extend(self._numbers(_NUMBER_RANGES, "*"))
        found = process.extract(word.text, words, scorer=OSA.distance, score_cutoff=word.edits, limit=None)
        return (each for each, _, _ in found)

    def _numbers(self, ranges: Iterable[tuple[str, str]], pattern: str) -> Iterator[str]:
        listing = "SELECT term FROM words_counts WHERE term >= ? AND term <= ? AND term GLOB ?"
        for first, last in ranges:
            rows = self._db.execute(f"{listing} AND term NOT GLOB '*[^0-9.~]*'", (first, last, pattern))
            yield from (term for (term,) in rows)
