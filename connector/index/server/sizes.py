"""Keeping a query within the number of clauses that a server takes.

Lucene counts the clauses of a whole query, however they are nested, and allows 1,024 unless it is set up for more.
The filter of an aggregation or of a score function is a query of its own.
"""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from math import prod

from connector.index.server.connection import Json
from connector.index.server.reading import Reader

MOST_CLAUSES = 960
"""The rest is for what is added to a query later, such as the reader's permissions."""

PROBES_AT_ONCE = 200


def size(query: object) -> int:
    """A phrase is one clause, or one for each word if any has several tokens. An interval has one for each token."""
    match query:
        case list():
            return sum(map(size, query))
        case {"match_phrase": dict(fields)}:
            return sum(len(each["query"].split()) if "," in each["query"] else 1 for each in fields.values())
        case {"match": {"query": str()}} | {"all_of": _} | {"any_of": _}:
            return _spelled_out(query)[1]
        case dict():
            return max(1, size(list(query.values())))
    return 0


def _spelled_out(rule: object) -> tuple[int, int]:
    """How many alternatives an interval has, and their tokens. Lucene rewrites `a (b | c d)` as `a b | a c d`."""
    match rule:
        case {"match": {"query": tokens}}:
            return 1, len(tokens.replace(",", " ").split())
        case {"any_of": {"intervals": rules}}:
            counts, tokens = zip(*map(_spelled_out, rules), strict=True)
            return sum(counts), sum(tokens)
        case {"all_of": {"intervals": rules} as options}:
            parts = list(map(_spelled_out, [*rules, *options.get("filter", {}).values()]))
            total = prod(count for count, _ in parts)
            return total, sum(tokens * total // count for count, tokens in parts)
    return 1, 1


def fitting(queries: Iterable[object], most: int) -> int:
    """How many of the first ones have at most so many clauses together."""
    return sum(total <= most for total in accumulate(map(size, queries)))


def drop_idle(reader: Reader, lists: Sequence[list[Json]]) -> None:
    """Remove the clauses that no page matches. In a long query, those are most of its spellings and zones."""
    probe = {"size": 1, "_source": False, "track_total_hits": False}
    bodies = [{"query": {"bool": {"filter": [each]}}, **probe} for clauses in lists for each in clauses]
    batches = (bodies[at : at + PROBES_AT_ONCE] for at in range(0, len(bodies), PROBES_AT_ONCE))
    useful = (bool(answer["hits"]["hits"]) for batch in batches for answer in reader.search_each(batch))
    for clauses in lists:
        clauses[:] = [each for each in clauses if next(useful)]
