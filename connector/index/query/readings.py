"""The rows of tokens that a typed word or phrase stands for: as typed, and in the other spellings of its parts."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, combinations, islice, pairwise
from typing import NamedTuple

from connector.errors import QueryError
from connector.index.query.tree import Row, Term, Word
from connector.language.analysis import ALIAS
from connector.language.folding import fold, with_digraphs
from connector.language.scripts import is_unspaced
from connector.language.words import PAUSE, Piece, chunked, cut, parts, spaced_groups

MAX_WILDCARDS = 10
MOST_ROWS = 40

# While a text is cut into words, two letters of Latin inscriptions stand in for the wildcards.
_ANY, _ONE = "\ua7fb", "\ua7fc"
_AS_WILDCARDS = str.maketrans(_ANY + _ONE, "*?")
# A question mark is a wildcard before a letter or a digit, and at the end of a code or of a word that has another.
_QUESTION_MARKS = re.compile(r"\?+(?=[\w*])|(?<=[0-9])\?{2,}")
_LAST_MARKS = re.compile(rf"([{_ANY}{_ONE}]\w*+)(?<!{_ANY})(\?+)")
_URL = re.compile(r"\?\w+=")
_DIGRAPH = re.compile("ae|oe|(?<![qae])ue|aa")
_CODE = re.compile("(?=.*[0-9])(?=.*[A-Z]|(?:[^0-9]*[0-9]){6})[A-Z0-9]+(?: [A-Z0-9]+){1,8}")
_TWO_NUMBERS = re.compile(r"\d\s+\d")
_IBAN = re.compile("[a-z]{2}[0-9]{2}[a-z0-9]{11,30}")
_SHORTEST_CODE = 5  # characters; a shorter one is too often a word and a number, as in "a 4% rise"


class _Spelling(NamedTuple):
    """Other words for those from `first` up to `end`. They count only in a text that has the alias, if one is given."""

    kind: str
    first: int
    end: int
    words: tuple[str, ...]
    alias: str = ""


def read_term(text: str, *, quoted: bool = False, placed: bool = False) -> Term | None:
    """The term, or `None` if the text has no word. A `placed` one is compared by position, which aliases lack."""
    marked = _with_wildcards(text)
    pieces, joined = _pieces(marked)
    while pieces and _is_blank(pieces[-1].text):
        pieces.pop()
    while pieces and _is_blank(pieces[0].text):
        pieces.pop(0)
    if not pieces:
        return None
    words = [piece.text for piece in pieces]
    spellings = [*_of_runs(marked, pieces, joined), *_of_words(words, alone=len(words) == 1 and not placed)]
    readings = list(dict.fromkeys(islice(_readings(words, spellings), MOST_ROWS)))
    rows = [_row(reading, aliases, stemmed=not quoted) for reading, aliases in readings]
    if not placed:
        rows += [row for reading, _ in readings if len(reading) == 1 for row in _alias_rows(reading[0], quoted)]
        if len(words) > 1 and any(word.isalpha() and not is_unspaced(word[0]) for word in words):
            rows.append(_row(words, (), stemmed=False))  # a word typed without its accents may have another stem
    if numbers := _after_numbers(marked, pieces):
        rows = [_with_points(row, numbers) for row in rows]
    crosses_pages = len(words) > 1 and (quoted or any(is_unspaced(word[0]) for word in words))
    return Term(text, tuple(dict.fromkeys(rows)), quoted, crosses_pages)


def after_number(term: Term, before: str) -> Term:
    """A word outside quotes also finds the `7` of `4.7`, if the word that was typed `before` it is the `4`."""
    if not _TWO_NUMBERS.fullmatch(f"{before[-1]} {term.text[0]}") or not (previous := read_term(before)):
        return term
    number, (first, *others) = previous.rows[0].words[-1], term.rows[0].words
    if first.kind != "stem" or number.kind != "stem":
        return term
    row = Row((number.or_after_a_point, first._replace(text=f".{first.text}"), *others))
    return replace(term, rows=(*term.rows, row))


def _after_numbers(text: str, pieces: Sequence[Piece]) -> set[str]:
    """The numbers that follow another with only white space between. `1-5` never stands for `1.5`."""
    return {
        fold(other.text)
        for one, other in pairwise(pieces)
        if _TWO_NUMBERS.fullmatch(text, one.end - 1, other.start + 1)
    }


def _with_points(row: Row, numbers: set[str]) -> Row:
    """`"4 7 2"` also finds `4.7.2`."""
    following = (
        word.or_after_a_point if fold(word.text) in numbers and before.text[-1].isdigit() else word
        for before, word in pairwise(row.words)
    )
    return row._replace(words=(row.words[0], *following))


def read_fuzzy(text: str, edits: int | None) -> Term | None:
    """`None` unless the text is one plain word. A longer word is allowed more typos, and two is the most."""
    term = read_term(text, quoted=True)
    if not term or len(term.rows[0].words) > 1 or (word := term.rows[0].words[0]).is_open:
        return None
    most = 0 if len(word.text) < 3 else 1 if len(word.text) < 6 else 2
    if not (edits := most if edits is None else min(edits, 2, len(word.text) - 1)):
        return term
    return Term(f"{text}~{edits}", (Row((Word("fuzzy", word.text, edits),)),))


def _with_wildcards(text: str) -> str:
    text = re.sub(r"\*+", _ANY, text)
    if "?" not in text or _URL.search(text):
        return text
    text = _QUESTION_MARKS.sub(lambda marks: _ONE * len(marks[0]), text)
    return _LAST_MARKS.sub(lambda found: found[1] + _ONE * len(found[2]), text)


def _is_blank(word: str) -> bool:
    return word == PAUSE or not word.strip(_ANY + _ONE)


def _pieces(text: str, *, grouping: bool = True) -> tuple[list[Piece], list[Piece]]:
    words: list[Piece] = []
    aliases = list(spaced_groups(text))
    for chunk in re.finditer(r"\S+", chunked(text)):
        for found, new in zip((words, aliases), cut(chunk[0], grouping=grouping), strict=True):
            found += [Piece(chunk.start() + start, chunk.start() + end, word) for start, end, word in new]
    return words, aliases


def _of_runs(text: str, pieces: Sequence[Piece], joined: Iterable[Piece]) -> Iterator[_Spelling]:
    """The spellings that depend on what was typed between the words."""
    for start, end, alias in joined:
        inside = [at for at, piece in enumerate(pieces) if start <= piece.start and piece.end <= end]
        if len(inside) > 1:
            yield _Spelling("joined", inside[0], inside[-1] + 1, (alias,))
    if _CODE.fullmatch(text):
        yield _Spelling("joined", 0, len(pieces), ("".join(piece.text for piece in pieces),))
    for at, piece in enumerate(pieces):
        if piece.text == PAUSE:
            yield _Spelling("no pause", at, at + 1, ())
        elif piece.text[0].isdigit() and len(split := _pieces(text[piece.start : piece.end], grouping=False)[0]) > 1:
            yield _Spelling("decimal", at, at + 1, tuple(each.text for each in split))
    for at, (one, other) in enumerate(pairwise(pieces)):
        if one.end < other.start and is_unspaced(one.text[0]) and is_unspaced(other.text[0]):
            yield _Spelling("pause", at, at + 1, (one.text, PAUSE))


def _of_words(words: Sequence[str], *, alone: bool) -> Iterator[_Spelling]:
    """A word that stands alone is simply looked for as an alias too, and needs no spelling that depends on one."""
    for at, word in enumerate(words):
        folded = fold(word)
        if (long := with_digraphs(word)) != folded:
            yield _Spelling("digraphs", at, at + 1, (long,))
        if _ANY in word or _ONE in word:
            continue
        if folded.isalnum() and 1 < len(split := tuple(parts(folded))) <= 6:
            if len(folded) >= _SHORTEST_CODE:
                yield _Spelling("parts", at, at + 1, split)
            elif not alone:
                yield _Spelling("parts", at, at + 1, split, ALIAS + folded)
        if not alone:
            yield from (_Spelling("alias", at, at + 1, each, ALIAS + folded) for each in _alias_sources(folded))


def _alias_sources(word: str) -> Iterator[tuple[str, ...]]:
    """The words that a text may have where it has this alias."""
    if _IBAN.fullmatch(word):
        yield tuple(re.findall(".{1,4}", word))
    elif word.isdigit() and len(word) > 3:
        yield tuple(group[::-1] for group in reversed(re.findall(".{1,3}", word[::-1])))
    second_letters = [found.end() - 1 for found in _DIGRAPH.finditer(word)][:3]
    for count in range(len(second_letters), 0, -1):
        for dropped in combinations(second_letters, count):
            yield ("".join(letter for at, letter in enumerate(word) if at not in dropped),)


def _readings(words: Sequence[str], spellings: list[_Spelling]) -> Iterator[tuple[tuple[str, ...], tuple[str, ...]]]:
    """The likeliest first: as typed, with one kind of spelling throughout, and then with ever more of any kind."""
    spellings.sort(key=lambda each: (each.first, -each.end))
    kinds = ([each for each in spellings if each.kind == kind] for kind in dict.fromkeys(s.kind for s in spellings))
    mixed = (chosen for count in range(1, 5) for chosen in combinations(spellings, count))
    for chosen in chain([()], kinds, mixed):
        reading: list[str] = []
        aliases, done = [], 0
        for each in chosen:
            if each.first >= done:
                reading += [*words[done : each.first], *each.words]
                aliases += [each.alias] if each.alias else []
                done = each.end
        yield (*reading, *words[done:]), tuple(aliases)


def _row(words: Sequence[str], aliases: tuple[str, ...], *, stemmed: bool) -> Row:
    patterns = [_ANY in word or _ONE in word for word in words]
    if stemmed and not any(patterns):
        return Row(tuple(Word("stem", word) for word in words), aliases)
    found = (
        _pattern(word) if open_ else Word("exact", fold(word)) for word, open_ in zip(words, patterns, strict=True)
    )
    return Row(tuple(found), aliases)


def _pattern(word: str) -> Word:
    pattern = "*" if _is_blank(word) else fold(word).translate(_AS_WILDCARDS)
    if "*" in pattern and (count := pattern.count("*") + pattern.count("?")) > MAX_WILDCARDS:
        raise QueryError(f"{pattern} has {count} wildcards, and the limit is {MAX_WILDCARDS}", "shorten it")
    return Word("pattern", pattern)


def _alias_rows(word: str, quoted: bool) -> list[Row]:
    is_pattern = _ANY in word or _ONE in word
    if is_pattern and (word[0] == _ANY or not (_DIGRAPH.search(word) or re.search("[0-9]", word))):
        return []  # it finds aliases as it is, or could find only those of words that it finds anyway
    return [] if is_unspaced(word[0]) else [_row([ALIAS + fold(word)], (), stemmed=not quoted)]
