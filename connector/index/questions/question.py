"""The keywords of a question as it was typed."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from connector.index.query.readings import read_term
from connector.index.query.tree import ALWAYS, NEVER, Node, Query, Row, Term
from connector.index.questions.binding import divide
from connector.index.results import Search
from connector.index.synonyms import Synonyms
from connector.language.folding import fold, spell
from connector.language.scripts import is_unspaced
from connector.language.stemming import DEFAULT_LANGUAGE, stem
from connector.language.stopwords import STOP_WORDS, UNSPACED_STOP_WORDS
from connector.language.words import PAUSE, Piece, chunked, cut, parts

OTHER_SENTENCE = 0.5
"""The weight of a sentence beside one with a question mark. It mostly says how to answer."""

_SENTENCE_END = re.compile(r"(?<=[?？。])|(?<=[.!])\s+(?=\w)(?![a-z0-9])")
_UNSPACED_STOP_WORD = re.compile("|".join(UNSPACED_STOP_WORDS.split()))
_MOST_PARTS = 3


_Sentence: TypeAlias = tuple[str, list[Piece]]


class Keyword(NamedTuple):
    """`term` has only rows of stems. A `guessed` keyword was not typed so, and counts only if the index has it."""

    term: Term
    weight: float
    guessed: bool = False


@dataclass(frozen=True)
class Question:
    """`keywords` are keyed by their stems. `pairs` are keywords with nothing but stop words between them."""

    text: str
    binding: Node
    keywords: dict[str, Keyword]
    pairs: frozenset[tuple[str, str]]
    stop_words: frozenset[str]
    notes: tuple[str, ...]

    @property
    def without_keywords(self) -> Query:
        """What to search for if it has none."""
        return Query(NEVER if self.binding == ALWAYS else self.binding, self.notes)


def read_question(request: Search, languages: Collection[str], is_tag_key: Callable[[str], bool]) -> Question:
    """`languages` are those of the index's pages."""
    text, binding, notes = divide(request.query, is_tag_key)
    sentences = [(sentence, list(_words(sentence))) for sentence in _SENTENCE_END.split(text)]
    language, stop_words = _stop_words(sentences, languages)
    asking = [sentence.endswith(("?", "？", "؟")) and bool(words) for sentence, words in sentences]
    keywords = _Keywords(language, request.synonyms or Synonyms())
    for (sentence, words), asks in zip(sentences, asking, strict=True):
        keywords.add_sentence(sentence, words, stop_words, 1 if asks or not any(asking) else OTHER_SENTENCE)
    return Question(" ".join(text.split()), binding, keywords.found, frozenset(keywords.pairs), stop_words, notes)


def _words(sentence: str) -> Iterator[Piece]:
    """Unspaced characters are taken two at a time, overlapping, and a decimal number is one word."""
    pieces = [
        Piece(chunk.start() + start, chunk.start() + end, word)
        for chunk in re.finditer(r"\S+", chunked(_UNSPACED_STOP_WORD.sub(lambda found: " " * len(found[0]), sentence)))
        for start, end, word in cut(chunk[0])[0]
        if word != PAUSE
    ]
    joined = False
    for piece, following in zip(pieces, [*pieces[1:], None], strict=False):
        was_joined, joined = joined, False
        if following and following.start == piece.end:
            joined = following.text[0] == "." or (is_unspaced(piece.text[0]) and is_unspaced(following.text[0]))
        if following and joined:
            yield Piece(piece.start, following.end, piece.text + following.text)
        elif not was_joined:
            yield piece


@cache
def _stop_words_of(language: str) -> frozenset[str]:
    return frozenset(fold(spell(word)) for word in STOP_WORDS[language].split())


def _stop_words(sentences: Sequence[_Sentence], languages: Collection[str]) -> tuple[str, frozenset[str]]:
    """The question's language and its stop words. A question that has no other words has none."""
    folded = {fold(word.text) for _, words in sentences for word in words}
    # A keyword may be a stop word elsewhere, so a language that no page is in needs more evidence.
    likely = [DEFAULT_LANGUAGE, *sorted(languages)]
    language = max(
        (each for each in [*likely, *STOP_WORDS] if each in STOP_WORDS),
        key=lambda each: len(folded & _stop_words_of(each)) - (0 if each in likely else 2),
    )
    stop_words = _stop_words_of(language) - _names(sentences, _stop_words_of(language))
    return language, frozenset() if folded <= stop_words else stop_words


def _names(sentences: Sequence[_Sentence], stop_words: frozenset[str]) -> set[str]:
    """The words that their capitals mark as names, such as IT, WHO or May."""
    typed = [
        (text[start:end], fold(word), at) for text, words in sentences for at, (start, end, word) in enumerate(words)
    ]
    lower = {word for spelled, word, _ in typed if spelled.islower()}
    names = {word for spelled, word, _ in typed if lower and spelled.isupper()}
    names |= {word for spelled, word, at in typed if lower & stop_words and at and spelled.istitle()}
    return {word for word in names if len(word) > 1} - {"and", "not", "or"}


class _Keywords:
    def __init__(self, language: str, synonyms: Synonyms) -> None:
        self._language = language
        self._synonyms = synonyms
        self.found: dict[str, Keyword] = {}
        self.pairs: set[tuple[str, str]] = set()

    def add_sentence(self, sentence: str, words: Sequence[Piece], stop_words: frozenset[str], weight: float) -> None:
        typed = [sentence[word.start : word.end] for word in words]
        kept = [at for at, word in enumerate(words) if fold(word.text) not in stop_words]
        keys = [self._add(typed[at], weight) for at in kept]
        self.pairs.update((one, other) for one, other in pairwise(keys) if one != other)
        for at in kept:
            if 1 < len(split := parts(words[at].text)) <= _MOST_PARTS and words[at].text.isalnum():
                for part in split:  # FY2018 asks for 2018
                    if len(part) > 1:
                        self._add(part, weight, guessed=True)
            for count in range(2, min(self._synonyms.longest, len(typed) - at) + 1):
                if self._synonyms.of(typed[at : at + count]):
                    self._add(" ".join(typed[at : at + count]), weight)
        for one, other in pairwise(kept):  # Best Buy asks for BestBuy.pdf
            if other == one + 1 and (both := words[one].text + words[other].text).isalpha() and both.isascii():
                self._add(both, weight, guessed=True)
        for chunk in chunked(sentence).split():  # PX-4471 asks for PX4471
            for code in cut(chunk)[1]:
                self._add(code.text, weight, guessed=True)

    def _add(self, typed: str, weight: float, *, guessed: bool = False) -> str:
        key = stem(spell(typed), self._language) if typed.isalpha() else typed.lower()
        if known := self.found.get(key):
            self.found[key] = Keyword(known.term, max(known.weight, weight), known.guessed and guessed)
        elif rows := self._rows(typed):
            self.found[key] = Keyword(Term(typed, rows), weight, guessed)
        return key

    def _rows(self, typed: str) -> tuple[Row, ...]:
        terms = filter(None, map(read_term, self._synonyms.of(typed.split()) or [typed]))
        rows = (row for term in terms for row in term.rows if row.stream == "stems" and not row.aliases)
        return tuple(dict.fromkeys(rows))
