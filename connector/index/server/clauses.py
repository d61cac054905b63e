"""A term or a near search in the servers' query language, for one zone of a page."""

from collections.abc import Iterable, Sequence
from itertools import product

from connector.index.page_text import BRIDGE_WORDS
from connector.index.query.tree import Near, Row, Term, Text, Word
from connector.index.server.connection import Json

PAGE_BREAK = "|"
"""The word that stands for the break in a bridge. No token is like it."""

BRIDGE = "bridge"
_BREAK = Word("exact", PAGE_BREAK)
_MOST_NARROWING_TERMS = 12
_MOST_NARROWING_WORDS = 96


def field(stream: str, zone: str) -> str:
    return "search.bridge" if (stream, zone) == ("words", BRIDGE) else f"search.{stream}.{zone}"


def any_of(queries: Iterable[Json]) -> Json:
    listed = list(queries)
    if len(listed) < 2:
        return listed[0] if listed else {"match_none": {}}
    return {"bool": {"should": listed, "minimum_should_match": 1}}


def narrowed(query: Json, *filters: Json) -> Json:
    return {"bool": {"must": [query], "filter": list(filters)}} if filters else query


class Clauses:
    """For an index with pages in these languages. The fields' search analyzer puts `a,b` at one position."""

    def __init__(self, languages: Sequence[str]) -> None:
        self.languages = languages

    def of(self, leaf: Text, zone: str, weight: float = 1) -> list[Json]:
        """The queries of which a page must match one."""
        if zone == BRIDGE:
            return self._over_the_break(leaf)
        if isinstance(leaf, Near):
            return self._near(leaf, zone, weight)
        found: list[Json] = []
        stacked: dict[str, list[Word]] = {}
        for row in leaf.rows:
            if len(row.words) == 1 and not row.aliases and not row.words[0].is_open:
                stacked.setdefault(row.stream, []).append(row.words[0])
            else:
                found.append(narrowed(self.of_row(row, zone, weight), *_has_aliases(row.aliases, zone)))
        for stream, words in stacked.items():
            found.append(
                {"match": {field(stream, zone): {"query": ",".join(map(self._stack, words)), "boost": weight}}}
            )
        return found

    def of_row(self, row: Row, zone: str, weight: float = 1) -> Json:
        name, first = field(row.stream, zone), row.words[0]
        if not any(word.is_open for word in row.words):
            return {"match_phrase": {name: {"query": self.text(row.words), "boost": weight}}}
        if len(row.words) > 1:
            return {"intervals": {name: _boosted(self._intervals(row, zone), weight)}}
        if first.kind == "fuzzy":
            options = {"value": first.text, "fuzziness": first.edits, "rewrite": "constant_score", "boost": weight}
            return {"fuzzy": {name: options}}
        return {
            "prefix" if first.prefix else "wildcard": {name: {"value": first.prefix or first.text, "boost": weight}}
        }

    def text(self, words: Iterable[Word]) -> str:
        return " ".join(map(self._stack, words))

    def with_all_words(self, leaf: Text, zone: str) -> Json:
        """Pages that may match. Of a long leaf, only so many words are asked for that all zones fit in a query."""

        def of_rows(rows: Iterable[Row]) -> Json:
            return {"bool": {"filter": [self.of_row(row, zone) for row in rows]}}

        terms = [leaf] if isinstance(leaf, Term) else leaf.terms[:_MOST_NARROWING_TERMS]
        most = _MOST_NARROWING_WORDS // len(terms)
        return {"bool": {"filter": [any_of(map(of_rows, _needed_rows(term, most, zone))) for term in terms]}}

    def _stack(self, word: Word) -> str:
        return ",".join(word.tokens(self.languages))

    def _intervals(self, row: Row, zone: str) -> Json:
        in_field = {"use_field": field(row.stream, zone)}
        rules: list[Json] = []
        for word in row.words:
            if word.kind == "fuzzy":
                rules.append({"fuzzy": {"term": word.text, "fuzziness": word.edits, **in_field}})
            elif word.prefix:
                rules.append({"prefix": {"prefix": word.prefix, **in_field}})
            elif word.is_open:
                rules.append({"wildcard": {"pattern": word.text, **in_field}})
            else:
                rules.append({"match": {"query": self._stack(word), **in_field}})
        return rules[0] if len(rules) == 1 else _in_order(rules, 0)

    def _near(self, near: Near, zone: str, weight: float) -> list[Json]:
        """One for each choice of the aliases that some spellings need."""
        found = []
        for chosen in product(*alias_choices(near)):
            if zone == BRIDGE and any(chosen):
                continue
            rules = [
                _one_of([self._intervals(row, zone) for row in term.rows if row.aliases == aliases])
                for term, aliases in zip(near.terms, chosen, strict=True)
            ]
            rule = _boosted(_near_rule(near, rules, over_the_break=zone == BRIDGE), weight)
            needed = [alias for aliases in chosen for alias in aliases]
            found.append(narrowed({"intervals": {field("words", zone): rule}}, *_has_aliases(needed, zone)))
        return found

    def _over_the_break(self, leaf: Text) -> list[Json]:
        if isinstance(leaf, Near):
            return self._near(leaf, BRIDGE, 1)
        return [
            self.of_row(Row((*row.words[:at], _BREAK, *row.words[at:])), BRIDGE)
            for row in leaf.rows
            if leaf.crosses_pages and not row.aliases
            for at in range(max(1, len(row.words) - BRIDGE_WORDS), min(len(row.words), BRIDGE_WORDS + 1))
        ]


def _needed_rows(term: Term, most: int, zone: str) -> list[list[Row]]:
    """Lists of rows, of which a text that has the term has all of one. They have about so many words together."""
    if zone != BRIDGE and sum(len(row.words) for row in term.rows) <= most:
        return [row.runs for row in term.rows]
    choices = [[word for word in dict.fromkeys(row.words) if word.text != "*"] for row in term.rows]
    if sum(map(len, choices)) > most:
        shared: dict[tuple[str, Word | None], list[Word]] = {}
        for row, words in zip(term.rows, choices, strict=True):
            key = row.stream, words[0] if len(words) == 1 else None
            shared[key] = [word for word in shared.get(key, words) if word in words]
        longest = (sorted(words, key=lambda word: -len(word.text)) for words in shared.values())
        choices = [words[: max(1, most // len(shared))] for words in longest]
    return [[Row((word,)) for word in words] for words in choices]


def alias_choices(near: Near) -> list[list[tuple[str, ...]]]:
    return [list(dict.fromkeys(row.aliases for row in term.rows)) for term in near.terms]


def _has_aliases(aliases: Iterable[str], zone: str) -> list[Json]:
    return [{"term": {field("words", zone): alias}} for alias in aliases]


def _near_rule(near: Near, rules: list[Json], *, over_the_break: bool) -> Json:
    """Two terms are asked for in each order, because without an order they could share a word."""
    page_break = [{"match": {"query": PAGE_BREAK}}] if over_the_break else []
    if len(rules) == 2:
        orders = [rules] if near.ordered else [rules, rules[::-1]]
        return _one_of([_in_order([first, *page_break, second], near.distance) for first, second in orders])
    rule = {"intervals": rules, "ordered": False, "max_gaps": near.distance + len(page_break)}
    return {"all_of": {**rule, "filter": {"containing": page_break[0]}} if page_break else rule}


def _in_order(rules: list[Json], gaps: int) -> Json:
    return {"all_of": {"intervals": rules, "ordered": True, "max_gaps": gaps}}


def _one_of(rules: list[Json]) -> Json:
    return rules[0] if len(rules) == 1 else {"any_of": {"intervals": rules}}


def _boosted(rule: Json, weight: float) -> Json:
    return {**rule, "boost": weight}
