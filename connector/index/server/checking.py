"""Wildcards in phrases and near searches. A server refuses one that stands for over a hundred words or so.

It then narrows the pages to those with all the words, and the tokens of each are read here.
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


def may_be_too_wide(leaf: Text) -> bool:
    if isinstance(leaf, Near):
        return _has_many_spellings(leaf) or any(w.is_open for t in leaf.terms for row in t.rows for w in row.words)
    return any(word.is_open for row in leaf.rows if len(row.words) > 1 for word in row.words)


def _has_many_spellings(leaf: Text) -> bool:
    return isinstance(leaf, Near) and prod(map(len, alias_choices(leaf))) > _MOST_ALIAS_CHOICES


def checked(reader: Reader, clauses: Clauses, leaf: Text, filters: Sequence[Json]) -> dict[str, list[Json]] | None:
    """For each zone, a query that lists the matching pages; or `None` if they are many and the server can find them."""
    zones = [*ZONES, BRIDGE] if leaf.crosses_pages else ZONES
    candidates = narrowed(any_of(clauses.with_all_words(leaf, zone) for zone in zones), *filters)
    count = reader.search({"query": candidates, "size": 0, "track_total_hits": True})["hits"]["total"]["value"]
    if count > _FEW_PAGES and not _has_many_spellings(leaf) and _server_accepts(reader, clauses, leaf, zones):
        return None
    if count > MAX_CHECKED_PAGES:
        text = " ".join(term.text for term in leaf.terms) if isinstance(leaf, Near) else leaf.text
        raise QueryError(
            f"{text} has a wildcard for very many words, and over {MAX_CHECKED_PAGES:,} pages would have to be read",
            "give more of the word's letters, or add a filter",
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


def _server_accepts(reader: Reader, clauses: Clauses, leaf: Text, zones: Sequence[str]) -> bool:
    query = any_of(each for zone in zones for each in clauses.of(leaf, zone))
    try:
        reader.search({"query": query, "size": 0, "track_total_hits": True})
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
