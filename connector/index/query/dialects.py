"""Notes on the syntax of other search programs, which is ordinary text here. `dir /s` may well be meant as text."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from connector.index.query.lexing import Lexeme

_NEAR = 'For words near each other, write a w/5 b or "a b"~5.'
_WORDS = (
    (re.compile(r"/(?:[0-9]{1,3}|s|p)|[wW]/|~[0-9]+|(?:O?NEAR|ADJ|AROUND)[/(:~]?[0-9]+\)?|ONEAR|ADJ"), _NEAR),
    (re.compile(r"XOR|\w+(?:\|\|?|&&)\w+"), "The operators are AND, OR and NOT, with a space on each side."),
)
_PHRASE_MODIFIER = re.compile("[po][0-9]*")  # Recoll's


def dialect_notes(lexemes: Sequence[Lexeme]) -> list[str]:
    return [*_single_notes(lexemes), *_pair_notes(lexemes)]


def _single_notes(lexemes: Sequence[Lexeme]) -> Iterator[str]:
    for lexeme in lexemes:
        if lexeme.kind == "word":
            advice = (advice for pattern, advice in _WORDS if pattern.fullmatch(lexeme.text))
            yield from (f"{lexeme.text} was searched for as text. {each}" for each in advice)
        elif lexeme.kind == "phrase" and re.search(r"\w~[0-9]?(?!\S)", lexeme.text):
            yield "~ allows no typos inside quotes. Join the words with pre/0 instead."
        elif lexeme.kind == "filter":
            yield from _filter_notes(lexeme)


def _pair_notes(lexemes: Sequence[Lexeme]) -> Iterator[str]:
    for one, other in pairwise(lexemes):
        touching = one.end == other.start and other.kind == "word"
        if touching and one.kind == "close" and re.match(r"-[^\W\d]", other.text):
            yield f"{other.text[1:]} was searched for. To leave it out, put a space before the minus."
        elif touching and one.kind == "phrase" and _PHRASE_MODIFIER.fullmatch(other.text):
            yield f"{other.text} was searched for as text. {_NEAR}"
        elif one.kind == "near" and one.end == other.start:
            yield f"The brackets after {one.text} give no distance. {_NEAR}"
        elif other.text == "TO" and one.kind == "word" and re.search(r"[\[{]", one.text):
            yield "There are no ranges, so TO was searched for as a word. For dates, use after: and before:."


def _filter_notes(lexeme: Lexeme) -> Iterator[str]:
    name = lexeme.name.lower()
    if re.search(r"\?[\w*.]", lexeme.text) and not lexeme.text.startswith("="):
        yield f"The only wildcard in a filter is *, so the ? in {lexeme.text} is none."
    if name in {"from", "to"} and re.fullmatch("[0-9]{4}|[0-9]+([-/.][0-9]+){1,2}", lexeme.text):
        yield f"{name}: selects mails by a name or an address. For dates, use after: and before:."
