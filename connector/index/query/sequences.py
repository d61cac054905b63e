"""The words of a query in the order in which they were typed.

A page that has them in a row is raised. And a long row that no page has is looked for again with less regard to
punctuation, as whoever quotes a passage from memory may start in the middle of `9.6.2` or leave the signs off `C++`.
"""

import re
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from connector.errors import QueryError
from connector.index.query.readings import read_term
from connector.index.query.tree import And, Node, Query, Row, Term, Together, Typed, Word, all_of, any_of, leaves
from connector.language.folding import fold_name

PASSAGE_WORDS = 5
"""So many typed words name a passage. Fewer are never read loosely: `"5 mg"` must never find `0.5 mg`."""

_MOST_SIGNED_ROWS = 8
_TYPED_WORD = re.compile(r"[^\W_]\S*")
_STARTS_WITH_DIGIT = re.compile("[0-9]").match
_CUT_BEFORE = re.compile(r"[.,…(\[ ]*[0-9]").match
_CUT_AFTER = re.compile("[0-9][.,… ]*$").search
_WITH_A_MINUS = re.compile(r"\b([a-z]+)[-−–](?!\w)")
_SHORT_NAME = re.compile("[a-z]{1,2}").fullmatch
_GROUP = re.compile("[0-9]{3}").fullmatch
_FIRST_GROUP = re.compile("[1-9][0-9]{0,2}").fullmatch


def required(typed: Sequence[Typed], root: Node) -> tuple[Typed, ...]:
    """Those that every hit must have, and that have neither a wildcard nor typos nor a distance."""
    conditions = set(_parts(root))
    return tuple(
        each for each in typed if conditions.issuperset(_parts(each.node)) and all(map(_is_plain, leaves(each.node)))
    )


def _parts(node: Node) -> tuple[Node, ...]:
    return node.parts if isinstance(node, And) else (node,)


def _is_plain(leaf: Node) -> bool:
    return isinstance(leaf, Term) and not any(word.is_open for word in leaf.rows[0].words)


def together(typed: Sequence[Typed]) -> Together | None:
    """A word or a phrase alone has nothing to stand together with, unless it can be read in two ways."""
    if not typed or (len(typed) == 1 and " " not in typed[0].text) or not (term := read_term(_text(typed))):
        return None
    rows = tuple(row for row in term.rows if row.stream == "stems" and len(row.words) > 1 and not row.aliases)
    if not rows or (len(typed) == 1 and typed[0].quoted and rows[0] == rows[0].strict):
        return None
    exact = passage.rows if len(typed) > 1 and (passage := _passage(typed)) else ()
    return Together(rows[0], rows, tuple(row for row in exact if not row.aliases))


def _passage(typed: Sequence[Typed]) -> Term | None:
    text = _text(typed)
    return read_term(text, quoted=True) if len(_TYPED_WORD.findall(text)) >= PASSAGE_WORDS else None


def _text(typed: Sequence[Typed]) -> str:
    return " ".join(each.text for each in typed)


def loosened(query: Query, occurs: Callable[[Term], bool]) -> Query:
    """The query with a note, and with another reading of each long phrase that only occurs in that reading.

    All the words outside quotes count as one phrase. `occurs` must look only at pages that the person may see.
    """
    phrases = [[each] for each in query.typed if each.quoted] + [[each for each in query.typed if not each.quoted]]
    for typed in phrases:
        if not (term := _passage(typed)):
            continue
        readings = list(_loose_readings(term))
        with suppress(QueryError):  # a reading that was not asked for is no reason to refuse the query
            if readings and not occurs(term) and (found := next(filter(occurs, readings), None)):
                query = _with_reading(query, typed, found)
    return query


def _loose_readings(term: Term) -> Iterator[Term]:
    """The second has wildcards, and so costs more: `10,000` is one token, in which a phrase may start or end.

    Whoever typed a sign has not left one out there: `$500` is no part of `$1,500`, and `A-` is not `A+`.
    """
    text = fold_name(term.text).strip()
    is_cut_before, is_cut_after = bool(_CUT_BEFORE(text)), bool(_CUT_AFTER(text))
    signed = set(_WITH_A_MINUS.findall(text))
    rows = [row._replace(words=_with_variants(row.words, signed)) for row in term.rows if not row.is_alias]
    if is_cut_before:
        rows = [row._replace(words=(row.words[0].or_after_a_point, *row.words[1:])) for row in rows]
    if not set(loose := [*rows, *islice(_with_a_sign(rows[0], signed), _MOST_SIGNED_ROWS)]).issubset(term.rows):
        yield replace(term, rows=tuple(loose))
    words, grouped = rows[0].words, []
    if is_cut_before and _GROUP(words[0].text):
        grouped.append(rows[0]._replace(words=(Word("pattern", f"*{words[0].text}"), *words[1:])))
    if is_cut_after and _FIRST_GROUP(words[-1].text):
        grouped.append(rows[0]._replace(words=(*words[:-1], Word("pattern", f"{words[-1].text}???"))))
    if grouped:
        yield replace(term, rows=tuple(grouped))


def _with_variants(words: Sequence[Word], signed: Container[str]) -> tuple[Word, ...]:
    return tuple(
        word._replace(variants=(f"{word.text}++", f"{word.text}#"))
        if _SHORT_NAME(word.text) and word.text not in signed
        else word
        for word in words
    )


def _with_a_sign(row: Row, signed: Container[str]) -> Iterator[Row]:
    """The signs that are tokens of their own, as in `§ 12`, `A+` and `Notepad++`."""
    words = row.words
    for at in range(1, len(words)):
        before = words[at - 1].text
        signs = ["§", "¶"] if _STARTS_WITH_DIGIT(words[at].text) else []
        if before.isascii() and before.isalpha() and before not in signed:
            signs.append("+" if len(before) == 1 else "++")
        if signs:
            yield row._replace(words=(*words[:at], Word("exact", signs[0], variants=(*signs[1:],)), *words[at:]))


def _with_reading(query: Query, typed: Sequence[Typed], reading: Term) -> Query:
    strict = all_of(each.node for each in typed)
    root = all_of([any_of([strict, reading]), *(each for each in query.conditions if each not in _parts(strict))])
    note = (
        f'No page has "{reading.text}" as it was typed. Check the hits: a number may be only a part of a longer one, '
        "as 5 is of 0.5, and a word may have a sign, as C has in C++."
    )
    if typed[0].quoted:
        return replace(query, root=root, notes=(*query.notes, note))
    exact = tuple(Row(words) for row in reading.rows if (words := tuple(w for w in row.words if not w.is_open)))
    stems = tuple(Row(tuple(word._replace(kind="stem") for word in row.words)) for row in exact)
    return Query(root, (*query.notes, note), query.typed, Together(stems[0], stems, exact))
