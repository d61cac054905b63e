"""A term or a near search in FTS5's syntax. No token holds a quote."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, product, takewhile
from math import prod
from typing import NamedTuple

from connector.index.embedded.vocabulary import Vocabulary
from connector.index.query.tree import Near, Row, Term, Text, Word

_MOST_PHRASES = 200


class _Phrase(NamedTuple):
    """Quoted tokens, of which a prefix ends in `*`. A phrase of stems is one for pages in `language`."""

    stream: str
    language: str
    tokens: tuple[str, ...]
    aliases: tuple[str, ...]

    def __str__(self) -> str:
        return " + ".join(self.tokens)


class TooComplexError(Exception):
    """FTS5 has no alternatives inside a phrase, and there are too many phrases to spell out, or NEAR is too coarse."""


def either(expressions: Iterable[str]) -> str:
    return " OR ".join(dict.fromkeys(expressions))


def quoted(token: str) -> str:
    return f'"{token}"'


class Expressions:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary

    def of(self, leaf: Text) -> dict[str, list[str]]:
        """For `words` and for `stems`, the expressions of which a page must match one. Raises `TooComplexError`."""
        found: dict[str, dict[str, None]] = {}
        if isinstance(leaf, Term):
            pairs = [(each.stream, _with_aliases(str(each), [each])) for each in self._phrases(leaf.rows)]
        else:
            pairs = self._near(leaf)
        for stream, expression in pairs:
            found.setdefault(stream, {})[expression] = None
        return {stream: list(expressions) for stream, expressions in found.items()}

    def of_row(self, row: Row, *, within: int | None = None) -> str:
        """Its words in a row, or else with at most so many others among them. It is empty if no page can match."""
        try:
            phrases = self._phrases([row])
        except TooComplexError:
            return ""
        if within is None:
            return either(map(str, phrases))
        distinct = (list(dict.fromkeys(phrase.tokens)) for phrase in phrases)
        return either(f"NEAR({' '.join(tokens)}, {within + max(0, len(tokens) - 2)})" for tokens in distinct)

    def of_word(self, word: Word) -> list[str]:
        """The quoted tokens that may stand for a word, on a page in any language."""
        if word.prefix:
            return [f"{quoted(word.prefix)}*"]
        if word.is_open:
            return [quoted(each) for each in self._vocabulary.expand(word)]
        return [quoted(each) for each in self._vocabulary.tokens(word)]

    def _phrases(self, rows: Iterable[Row]) -> list[_Phrase]:
        phrases: list[_Phrase] = []
        for row in rows:
            if not all(self._vocabulary.has("words", alias) for alias in row.aliases):
                continue
            if any(word.text == "*" for word in row.words):
                raise TooComplexError
            for language, choices in self._choices(row):
                if len(choices) > 1 and prod(map(len, choices)) > _MOST_PHRASES:
                    raise TooComplexError
                phrases += [_Phrase(row.stream, language, tokens, row.aliases) for tokens in product(*choices)]
        return phrases

    def _choices(self, row: Row) -> Iterator[tuple[str, list[list[str]]]]:
        """The quoted tokens for each of its words, in each language in which all the words have some."""
        if row.stream == "words":
            if len(choices := list(takewhile(bool, map(self.of_word, row.words)))) == len(row.words):
                yield "", choices
            return
        stems = [self._vocabulary.stems(word) for word in row.words]
        for language in stems[0]:
            if all(language in each for each in stems):
                yield language, [list(map(quoted, each[language])) for each in stems]

    def _near(self, near: Near) -> list[tuple[str, str]]:
        streams = {row.stream for term in near.terms for row in term.rows}
        if near.ordered or len(streams) > 1:
            raise TooComplexError
        operands = [self._phrases(term.rows) for term in near.terms]
        found = []
        for language in self._vocabulary.languages if streams == {"stems"} else [""]:
            choices = [[phrase for phrase in phrases if phrase.language == language] for phrases in operands]
            if prod(map(len, choices)) > _MOST_PHRASES:
                raise TooComplexError
            for chosen in product(*choices):
                if not _is_plain(chosen):
                    raise TooComplexError
                # NEAR counts every word between the first phrase and the last, also those of the other phrases.
                expression = f"NEAR({' '.join(map(str, chosen))}, {near.distance + len(chosen) - 2})"
                found.append((chosen[0].stream, _with_aliases(expression, chosen)))
        return found


def _is_plain(phrases: Sequence[_Phrase]) -> bool:
    """NEAR lets its phrases share a word, and does not know which of three is in the middle."""
    if len(phrases) > 2 and any(len(phrase.tokens) > 1 for phrase in phrases):
        return False
    pairs = (pair for one, other in combinations(phrases, 2) for pair in product(one.tokens, other.tokens))
    return not any(_covers(one, other) or _covers(other, one) for one, other in pairs)


def _covers(token: str, other: str) -> bool:
    return other.startswith(token.removesuffix('"*'))


def _with_aliases(expression: str, phrases: Iterable[_Phrase]) -> str:
    aliases = [quoted(alias) for phrase in phrases for alias in phrase.aliases]
    return f"({' AND '.join([expression, *aliases])})" if aliases else expression
