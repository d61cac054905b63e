"""What a page needs to add a filter to a typed query, and to take one out, without changing the rest."""

from collections.abc import Iterator

from connector.index.query.lexing import Lexeme, lex
from connector.index.query.syntax import no_tag_keys

_OPERANDS = {"word", "phrase", "filter"}
_NEGATIONS = {"minus", "not"}
_JOINING = {"or", "near"}


def closed(query: str) -> str:
    """The query without an operator at its end, and with its quotes and brackets closed: a filter can follow it."""
    lexemes = _lexemes(query)
    if not any(each.kind in _OPERANDS for each in lexemes):  # then an operator is a word
        return " ".join(each.text.lower() for each in lexemes if each.text.isalpha())
    while lexemes[-1].kind not in {*_OPERANDS, "close"}:
        lexemes.pop()
    text = query[: lexemes[-1].end].rstrip()
    is_in_quotes = _lexemes(f"{text} x")[-1].kind != "word"
    return text + '"' * is_in_quotes + ")" * list(_depths(lexemes))[-1]


def filter_spans(query: str) -> list[tuple[int, int]]:
    """The places of the filters that every hit must meet, each with its minus or NOT."""
    lexemes, spans = _lexemes(query), []
    for at, (lexeme, depth) in enumerate(zip(lexemes, _depths(lexemes), strict=True)):
        first = at - (at > 0 and lexemes[at - 1].kind in _NEGATIONS)
        if 0 < first < at and lexemes[first - 1].text == "BUT":  # left behind, it would be a word
            first -= lexemes[first - 1].kind == "and"
        neighbours = {each.kind for each in (*lexemes[:first][-1:], *lexemes[at + 1 : at + 2])}
        if lexeme.kind == "filter" and not depth and not neighbours & _JOINING:
            spans.append((lexemes[first].start, lexeme.end))
    return spans


def _lexemes(query: str) -> list[Lexeme]:
    return list(lex(query, no_tag_keys))


def _depths(lexemes: list[Lexeme]) -> Iterator[int]:
    """How many brackets are open after each."""
    depth = 0
    for lexeme in lexemes:
        depth = max(0, depth + (lexeme.kind == "open") - (lexeme.kind == "close"))
        yield depth
