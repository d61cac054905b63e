"""Help with a word that is in no page: a note, and the nearest query that has hits.

Whatever is said of a word is first checked by a search among the files that the person may see.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice, product
from typing import Protocol

from connector.index.query.lexing import lex
from connector.index.query.tree import Or, Query, Term, Word
from connector.index.results import Results, Search
from connector.language.scripts import is_unspaced
from connector.language.words import plain_words, spaced_groups

BEST_WOULD_FIND = "Some pages have some of these words. To rank them as for a question, use --match best (match=best)."

_WORD = re.compile(r"(?<![\w*?])[^\W\d_]{3,40}(?![\w*~]|\?\w)")
_MOST_CORRECTED = 4  # words
_MOST_LOOKED_UP = 30  # spellings of one word
_MOST_TRIED = 8  # queries


class Lookup(Protocol):
    """What an index tells, about the files that a request may search."""

    def has_word(self, typed: str) -> bool:
        """Whether any page has this word, or this quoted word."""

    def has_hits(self, request: Search) -> bool: ...

    def similar(self, word: Word) -> Mapping[str, int]:
        """The words that a fuzzy word stands for, with how many pages have each. These may be of any file."""


def with_help(results: Results, query: Query, request: Search, lookup: Lookup) -> Results:
    """The results with the query's notes, and a suggestion if there is one."""
    notes, suggestion = query.notes, None
    if not results.total_files or any(isinstance(each, Or) for each in query.conditions):
        words = list(_plain_words(query, request))
        if missing := [word for word, probe in words if not lookup.has_word(probe)]:
            notes += (f"No page has {', '.join(dict.fromkeys(word[0] for word in missing))}.",)
            suggestion = next(
                (each.query for each in _corrections(request, missing, lookup) if lookup.has_hits(each)), None
            )
    if not results.total_files and query.terms and request.match == "all":
        notes += (BEST_WOULD_FIND,) if lookup.has_hits(replace(request, match="best")) else ()
    return replace(results, notes=notes, suggestion=suggestion)


def _plain_words(query: Query, request: Search) -> Iterator[tuple[re.Match[str], str]]:
    """Each word that is looked for as it was typed, and the query for it alone."""
    terms = [term for leaf in query.terms for term in ([leaf] if isinstance(leaf, Term) else leaf.terms)]
    wanted = {word for term in terms for word in plain_words(term.text)}
    codes = list(spaced_groups(request.query))  # the letters in an IBAN are no word
    for lexeme in lex(request.query, lambda key: False):
        if any(code.start <= lexeme.start < code.end for code in codes):
            continue
        has_synonyms = lexeme.kind == "word" and request.synonyms and request.synonyms.of([lexeme.text])
        if lexeme.kind in {"word", "phrase"} and not has_synonyms:
            for word in _WORD.finditer(request.query, lexeme.start, lexeme.end):
                if wanted.issuperset(plain_words(word[0])) and not any(map(is_unspaced, word[0])):
                    yield word, f'"{word[0]}"' if lexeme.kind == "phrase" else word[0].lower()


def _corrections(request: Search, missing: list[re.Match[str]], lookup: Lookup) -> Iterator[Search]:
    """The fewest typos first, and among those the commonest words."""
    if len(missing) > _MOST_CORRECTED:
        return
    choices = [_spellings(word[0], lookup) or [(0, 0, word[0])] for word in missing]
    ordered = sorted(
        product(*choices), key=lambda chosen: (sum(each[0] for each in chosen), sum(each[1] for each in chosen))
    )
    for chosen in ordered[:_MOST_TRIED]:
        text = request.query
        for word, (_, _, spelling) in zip(reversed(missing), reversed(chosen), strict=True):
            text = text[: word.start()] + spelling + text[word.end() :]
        if text != request.query:
            yield replace(request, query=text)


def _spellings(typed: str, lookup: Lookup) -> list[tuple[int, int, str]]:
    """(edits, rank, word) of the nearest words that some page has."""
    from rapidfuzz.distance.OSA import distance

    folded = "".join(plain_words(typed))
    similar = lookup.similar(Word("fuzzy", folded, 1 if len(folded) < 5 else 2))
    near = [word for word, pages in similar.items() if pages and word.isalpha() and word != folded]
    near.sort(key=lambda word: (distance(folded, word), -similar[word], word))
    seen = islice((word for word in near[:_MOST_LOOKED_UP] if lookup.has_word(f'"{word}"')), _MOST_TRIED)
    return [(distance(folded, word), rank, word.title() if typed.istitle() else word) for rank, word in enumerate(seen)]
