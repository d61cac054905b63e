"""A text as the tokens that an index holds: its folded words, and their stems at the same positions.

The aliases follow the last word in both, each behind a `~`. They have no position of their own.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import chain
from operator import itemgetter
from typing import NamedTuple, TypeAlias

from connector.language.folding import fold, with_digraphs
from connector.language.stemming import stem, stemmer_version
from connector.language.words import (
    LONGEST_WORD,
    PAUSE,
    PAUSE_MARK,
    Piece,
    chunked,
    code_aliases,
    cut,
    cut_figures,
    spaced_groups,
)

ALIAS = "~"
_RULES = 2
"""Raise this with any change to the tokens that a text gives."""

_OWN_WORD = re.compile(r"[0-9]+|[a-z]{1,2}[0-9]{1,2}").fullmatch
_FIGURES = re.compile("[0-9.,'/_+#-]+").fullmatch
_DIGIT_OR_SIGN = re.compile("[0-9+#]").search
_NUMBER_OR_SIGN = re.compile("[0-9][.,'][0-9]|[+#]").search
_CYRILLIC = re.compile(f"[А-я]{{1,{LONGEST_WORD}}}").fullmatch
_LETTERS = re.compile("[a-z]+").findall
_LETTERS_AND_DIGITS = re.compile("[a-z0-9]+").findall
_MOST_REMEMBERED = 150_000  # chunks, of about 300 bytes each
_LONGEST_REMEMBERED = 48
_SHORT_TEXT = 400

_Entry: TypeAlias = tuple[str, str, str]
_WORDS, _STEMS, _ALIASES = itemgetter(0), itemgetter(1), itemgetter(2)


class Tokens(NamedTuple):
    """Tokens with spaces between them. `chunks` has the words again, a few to an item, for a quick set of them."""

    words: str
    stems: str
    aliases: str
    chunks: Sequence[str] = ()

    @property
    def all_words(self) -> str:
        return f"{self.words} {self.aliases}" if self.aliases else self.words

    @property
    def all_stems(self) -> str:
        return f"{self.stems} {self.aliases}" if self.aliases else self.stems


def fingerprint() -> str:
    """Changes whenever a query's words may no longer give the tokens that the pages' words gave."""
    return f"rules {_RULES}, Snowball {stemmer_version()}"


def stem_tokens(spelled: str, languages: Iterable[str]) -> tuple[str, ...]:
    """The stems that a typed word may have on a page in any of these languages, with its accents or without."""
    return _stem_tokens(spelled, tuple(languages))


@lru_cache(maxsize=4096)
def _stem_tokens(spelled: str, languages: tuple[str, ...]) -> tuple[str, ...]:
    spellings = dict.fromkeys([spelled, fold(spelled)])
    return tuple(dict.fromkeys(stem(each, language) for language in languages for each in spellings))


def chunk_aliases(chunk: str, language: str) -> list[Piece]:
    pieces, found = cut(chunk)
    return _with_spellings(pieces, found, language)


def _with_spellings(pieces: list[Piece], found: list[Piece], language: str) -> list[Piece]:
    for piece in pieces:
        if (word := fold(piece.text)) != piece.text:
            if (long := with_digraphs(piece.text)) != word:
                found.append(piece._replace(text=long))
            if stem(word, language) != stem(piece.text, language):  # typed without accents, it has another stem
                found.append(piece._replace(text=word))
    return [Piece(start, end, ALIAS + text) for start, end, text in found]


class _Chunks(dict[str, _Entry]):
    """The words, stems and aliases of the chunks met in one language. Most of a page's chunks were met before."""

    def __init__(self, language: str) -> None:
        self._language = language

    def __missing__(self, chunk: str) -> _Entry:
        if chunk.isascii() and len(chunk) <= LONGEST_WORD:
            entry = self._word(chunk) if chunk.isalpha() else self._compound(chunk)
        elif _CYRILLIC(chunk):
            entry = self._word(chunk.lower())
        elif len(runs := _unspaced_runs().split(chunk)) > 1:
            return self._unspaced(runs)
        else:
            entry = self._cut(chunk)
        if len(chunk) <= _LONGEST_REMEMBERED:
            self[chunk] = entry
        return entry

    def _cut(self, chunk: str) -> _Entry:
        pieces, found = cut(chunk)
        if len(pieces) == 1 and not found and fold(word := pieces[0].text) == word:
            return self._word(word)
        return (
            " ".join([fold(piece.text) for piece in pieces]),
            " ".join([stem(piece.text, self._language) for piece in pieces]),
            " ".join([alias.text for alias in _with_spellings(pieces, found, self._language)]),
        )

    # These give what `_cut` gives, for the commonest kinds of chunk and in a fraction of its time.

    def _word(self, word: str) -> _Entry:
        stemmed = stem(word, self._language)
        return word, word if stemmed == word else stemmed, ""

    def _compound(self, chunk: str) -> _Entry:
        if _OWN_WORD(chunk):
            return chunk, chunk, ""
        if _FIGURES(chunk):
            words, aliases = cut_figures(chunk)
            return words, words, aliases and ALIAS + aliases.replace(" ", f" {ALIAS}")
        if (inner := chunk.strip(".,'-/_")) != chunk and inner:
            return self[inner]
        if _DIGIT_OR_SIGN(chunk):
            return self._cut(chunk) if _NUMBER_OR_SIGN(chunk) else self._code(chunk)
        return _joined([self[word] for word in _LETTERS(chunk)])

    def _code(self, chunk: str) -> _Entry:
        words = _LETTERS_AND_DIGITS(chunk)
        stems = [self[word][1] if word.isalpha() else word for word in words]
        return " ".join(words), " ".join(stems), " ".join([ALIAS + alias for alias in code_aliases(chunk, words)])

    def _unspaced(self, runs: list[str]) -> _Entry:
        spaced = [" ".join(run).replace(PAUSE_MARK, PAUSE) for run in runs[1::2]]
        if len(runs) == 3 and not runs[0] and not runs[2]:
            return spaced[0], spaced[0], ""
        entries = [self[runs[0]]]
        for characters, other in zip(spaced, runs[2::2], strict=True):
            entries += [(characters, characters, ""), self[other]]
        return _joined(entries)


def _joined(entries: list[_Entry]) -> _Entry:
    return (
        " ".join(map(_WORDS, entries)),
        " ".join(map(_STEMS, entries)),
        " ".join(filter(None, map(_ALIASES, entries))),
    )


@cache
def _unspaced_runs() -> re.Pattern[str]:
    """The commonest unspaced characters, which need no more than a space between them."""
    common = f"\u3041-\u3096\u30a1-\u30fa\u30fc\u4e00-\u9fa5\uac00-\ud7a3{PAUSE_MARK}"
    return re.compile(f"([{common}]+)(?![\u3099\u309a\uff9e\uff9f\u1100-\u11ff])")


_REMEMBERED: dict[str, _Chunks] = {}


def chunk_entries(spaced: str, language: str) -> list[_Entry]:
    """What `chunk_tokens` gives, for each chunk of a text that is `chunked`."""
    if sum(map(len, list(_REMEMBERED.values()))) > _MOST_REMEMBERED:
        _REMEMBERED.clear()
    remembered = _REMEMBERED.get(language) or _REMEMBERED.setdefault(language, _Chunks(language))
    return list(map(remembered.__getitem__, spaced.split()))


def chunk_tokens(chunk: str, language: str) -> tuple[str, str, str]:
    """The words, stems and aliases of one chunk, each with spaces between them."""
    remembered = _REMEMBERED.get(language)
    return (remembered and remembered.get(chunk)) or chunk_entries(chunk, language)[0]


def analyze(text: str, language: str) -> Tokens:
    """Headers, names and headings come again on page after page, so short texts are remembered whole."""
    return _analyze_short(text, language) if len(text) <= _SHORT_TEXT else _analyze(text, language)


def _analyze(text: str, language: str) -> Tokens:
    flat = list(chain.from_iterable(chunk_entries(chunked(text), language)))
    words = flat[0::3]
    aliases = [*filter(None, flat[2::3]), *(ALIAS + group.text for group in spaced_groups(text))]
    return Tokens(" ".join(words), " ".join(flat[1::3]), " ".join(aliases), words)


_analyze_short = lru_cache(maxsize=256)(_analyze)
