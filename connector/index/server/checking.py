"""Phrases and near searches that a server would refuse: for their size, or for a wildcard of over a hundred words.

It then only narrows the pages to those with all the words, and the tokens of each are read here.
"""

from collections.abc import Sequence
from math import prod

from connector.errors import QueryError, StoreError
from connector.index import cancellation, ranking
from connector.index.page_text import ZONES
from connector.index.query import positions
from connector.index.query.positions import Streams
from connector.index.query.tree import Near, Text
from connector.index.server.clauses import BRIDGE, PAGE_BREAK, Clauses, alias_choices, any_of, field, narrowed
from connector.index.server.connection import Json
from connector.index.server.reading import Reader

MAX_CHECKED_PAGES = 20_000

_FEW_PAGES = 500  # reading these is quicker than risking a refusal
_MOST_ALIAS_CHOICES = 16
_SCORES = {**ranking.OWN_WEIGHTS, "context": ranking.CONTEXT_WEIGHT, BRIDGE: 1}


def is_better_read(
    reader: Reader, clauses: Clauses, leaf: Text, queries: Sequence[Json], filters: Sequence[Json]
) -> bool:
    """Whether the server may refuse these queries for the leaf, and either does or has few pages to read."""
    if not _has_wide_words(leaf):
        return False
    return _count(reader, _candidates(clauses, leaf, filters)) <= _FEW_PAGES or not _server_accepts(reader, queries)


def has_many_spellings(leaf: Text) -> bool:
    """A near search needs a query for each choice of them."""
    return isinstance(leaf, Near) and prod(map(len, alias_choices(leaf))) > _MOST_ALIAS_CHOICES


def _has_wide_words(leaf: Text) -> bool:
    if isinstance(leaf, Near):
        return any(word.is_open for term in leaf.terms for row in term.rows for word in row.words)
    return any(word.is_open for row in leaf.rows if len(row.words) > 1 for word in row.words)


def _zones(leaf: Text) -> Sequence[str]:
    return [*ZONES, BRIDGE] if leaf.crosses_pages else ZONES


def _candidates(clauses: Clauses, leaf: Text, filters: Sequence[Json]) -> Json:
    return narrowed(any_of(clauses.with_all_words(leaf, zone) for zone in _zones(leaf)), *filters)


def _count(reader: Reader, query: Json) -> int:
    return int(reader.search({"query": query, "size": 0, "track_total_hits": True})["hits"]["total"]["value"])


def checked(reader: Reader, clauses: Clauses, leaf: Text, filters: Sequence[Json]) -> dict[str, list[Json]]:
    """For each zone, a query that lists the matching pages."""
    zones, candidates = _zones(leaf), _candidates(clauses, leaf, filters)
    if (count := _count(reader, candidates)) > MAX_CHECKED_PAGES:
        text = " ".join(term.text for term in leaf.terms) if isinstance(leaf, Near) else leaf.text
        cause = "a wildcard for very many words" if _has_wide_words(leaf) else "very many spellings"
        raise QueryError(
            f"{text} has {cause}, and over {MAX_CHECKED_PAGES:,} pages would have to be read",
            "give more letters or words, or add a filter",
        )
    ids: dict[str, list[str]] = {zone: [] for zone in _SCORES}
    fields = ["search.language", *(field(stream, zone) for stream in ("words", "stems") for zone in zones)]
    for hit in reader.scroll({"query": candidates, "sort": ["_doc"], "_source": fields}) if count else ():
        cancellation.check()
        for zone in zones:
            if _matches(leaf, hit["_source"]["search"], zone):
                ids[zone].append(hit["_id"])
    return {
        zone: [{"ids": {"values": found, "boost": _SCORES[zone] * ranking.CHECKED_SCORE}}] if found else []
        for zone, found in ids.items()
    }


def _server_accepts(reader: Reader, queries: Sequence[Json]) -> bool:
    try:
        _count(reader, any_of(queries))
    except StoreError:  # any other fault comes again with the next request
        return False
    return True


def _matches(leaf: Text, search: Json, zone: str) -> bool:
    words = search.get(BRIDGE, "") if zone == BRIDGE else search.get("words", {}).get(zone, "")
    stems = search.get("stems", {}).get(zone, "")
    if zone != BRIDGE:
        return positions.occurs(leaf, Streams.of(words, stems, search["language"]))
    cut = len(words.partition(PAGE_BREAK)[0].split())
    joined = Streams.of(words.replace(PAGE_BREAK, ""), stems.replace(PAGE_BREAK, ""), search["language"])
    return positions.crosses(leaf, joined, cut)
