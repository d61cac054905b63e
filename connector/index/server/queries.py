"""A parsed query in the servers' query language."""

from collections.abc import Iterable, Sequence

from connector.index import ranking
from connector.index.derived import BRIDGE_WORDS
from connector.index.query.syntax import Clause, Condition, Not, Query, Term
from connector.index.server.connection import Json
from connector.index.server.filtering import filter_query
from connector.index.server.mapping import PAGE_BREAK

_OWN = {"content": 1.0, "search.margin": ranking.MARGIN_WEIGHT, "search.about": ranking.ABOUT_WEIGHT}
_CONTEXT = "search.context"
_BRIDGE = "search.bridge"
_PREFIX_EXPANSIONS = 500
_LONGEST_PREFIX = 240  # characters: Lucene 9 refuses one of 1,000 bytes
_IDS_IN_A_CLAUSE = 65_536


def any_of(queries: Iterable[Json]) -> Json:
    listed = list(queries)
    if len(listed) < 2:
        return listed[0] if listed else {"match_none": {}}
    return {"bool": {"should": listed, "minimum_should_match": 1}}


def narrowed(query: Json, *filters: Json) -> Json:
    return {"bool": {"must": [query], "filter": list(filters)}}


def pages(query: Query) -> Json:
    """The pages that match by themselves."""
    if not query.clauses:
        return {"match_none": {}}
    filters = [holds(clause) for clause in query.unscored]
    if not query.scored:
        return narrowed({"match_all": {}}, *filters)
    required = [any_of(map(_anywhere, clause)) for clause in dict.fromkeys(query.scored)]
    return _ranked(query, required, [term for clause in query.scored for term in clause], filters)


def pages_in(query: Query, files: Json) -> Json:
    """The pages of these files that have any of the query's terms."""
    if not query.scored:
        return narrowed({"match_all": {}}, files)
    return _ranked(query, [any_of(map(_anywhere, query.terms))], query.terms, [files])


def among(file_ids: Sequence[str]) -> Json:
    starts = range(0, len(file_ids), _IDS_IN_A_CLAUSE)
    return any_of({"terms": {"file.id": file_ids[start : start + _IDS_IN_A_CLAUSE]}} for start in starts)


def _ranked(query: Query, required: list[Json], terms: Sequence[Term], filters: list[Json]) -> Json:
    matching = {"bool": {"must": required, "filter": [any_of(map(_on_page, dict.fromkeys(terms))), *filters]}}
    if not (row := query.together):
        return matching
    near = {"match": {"query": row.text, "max_gaps": ranking.NEAR_DISTANCE, "ordered": False}}
    raises: dict[float, list[Json]] = {
        ranking.NEAR_FACTOR: [{"intervals": {field: near}} for field in ("content", _CONTEXT)],
        ranking.ROW_FACTOR: [{"match_phrase": {field: row.text}} for field in ("content", _CONTEXT)],
    }
    functions = [{"filter": any_of(tests), "weight": factor} for factor, tests in raises.items()]
    return {"function_score": {"query": matching, "functions": functions, "score_mode": "multiply"}}


def holds(clause: Clause) -> Json:
    return any_of(map(_test, clause))


def _test(condition: Condition) -> Json:
    match condition:
        case Term():
            return _anywhere(condition)
        case Not():
            return {"bool": {"must_not": [_test(condition.condition)]}}
        case _:
            return filter_query(condition)


def _anywhere(term: Term) -> Json:
    return any_of([*_in_fields(term, {**_OWN, _CONTEXT: ranking.CONTEXT_WEIGHT}), *_over_the_break(term)])


def _on_page(term: Term) -> Json:
    return any_of([*_in_fields(term, _OWN), *_over_the_break(term)])


def _in_fields(term: Term, weights: dict[str, float]) -> list[Json]:
    suffix = "" if term.kind == "stem" else ".exact"
    return [_in_field(term, field + suffix, weight) for field, weight in weights.items()]


def _in_field(term: Term, field: str, weight: float) -> Json:
    if term.kind == "near":
        return {"intervals": {field: {**_near(term.parts, term.distance), "boost": weight}}}
    if term.kind != "prefix":
        return {"match_phrase": {field: {"query": term.text, "boost": weight}}}
    if len(term.words) == 1:
        return {"prefix": {field: {"value": term.words[0][:_LONGEST_PREFIX], "boost": weight}}}
    return {"match_phrase_prefix": {field: {"query": term.text, "max_expansions": _PREFIX_EXPANSIONS, "boost": weight}}}


def _near(parts: list[tuple[str, ...]], distance: int) -> Json:
    rows = [{"match": {"query": " ".join(words), "ordered": True, "max_gaps": 0}} for words in parts]
    return {"all_of": {"intervals": rows, "ordered": False, "max_gaps": distance}}


def _over_the_break(term: Term) -> list[Json]:
    """The term with the break inside it. It scores little, so that a page with the whole of it comes first."""
    words = term.words
    if not term.crosses_pages or len(words) > 2 * BRIDGE_WORDS:
        return []
    if term.kind == "near":
        rule = _near(term.parts, term.distance + 1)
        rule["all_of"]["filter"] = {"containing": {"match": {"query": PAGE_BREAK}}}
        crossing = {"intervals": {_BRIDGE: rule}}
    else:
        splits = (" ".join([*words[:at], PAGE_BREAK, *words[at:]]) for at in range(1, len(words)))
        crossing = any_of({"match_phrase": {_BRIDGE: text}} for text in splits)
    return [{"constant_score": {"filter": crossing, "boost": ranking.BRIDGE_SCORE}}]
