"""A parsed query in the servers' query language."""

from collections.abc import Container, Iterable, Sequence

from connector.errors import QueryError
from connector.index import ranking
from connector.index.page_text import EXCLUDING_ZONES
from connector.index.query.tree import ALWAYS, NEVER, And, Node, Not, Or, Query, Row, Text, all_of, alternatives, leaves
from connector.index.server import checking
from connector.index.server.clauses import BRIDGE, Clauses, any_of, field, narrowed
from connector.index.server.connection import Json
from connector.index.server.filtering import filter_query
from connector.index.server.reading import Reader

MAX_FILES_IN_SCOPE = 1_000_000

_IDS_IN_A_CLAUSE = 65_536
_MOST_CLAUSES = 400  # each is sent twice, and a server takes 1,024
_PROBES_AT_ONCE = 200
_WEIGHTS = {**ranking.OWN_WEIGHTS, "context": ranking.CONTEXT_WEIGHT, BRIDGE: ranking.BRIDGE_SCORE}
_ON_PAGE = (*ranking.OWN_WEIGHTS, BRIDGE)


def among(file_ids: Sequence[str]) -> Json:
    starts = range(0, len(file_ids), _IDS_IN_A_CLAUSE)
    return any_of({"terms": {"file.id": file_ids[start : start + _IDS_IN_A_CLAUSE]}} for start in starts)


def languages_of(reader: Reader) -> list[str]:
    """What the index's pages are stemmed in."""
    found = reader.for_statistics().search(
        {"size": 0, "aggs": {"all": {"terms": {"field": "search.language", "size": 100}}}}
    )
    return sorted(bucket["key"] for bucket in found["aggregations"]["all"]["buckets"]) or ["en"]


class Matcher:
    """Builds the server's queries for one parsed query, among the pages that meet the filters in `allowed`."""

    def __init__(self, reader: Reader, query: Query, allowed: Sequence[Json], languages: Sequence[str] = ()) -> None:
        self._reader, self._query, self._allowed = reader, query, allowed
        self.clauses = Clauses(languages or languages_of(reader))
        self._filters = [self._holds(each) for each in query.conditions if not _has_text(each)]
        self._found = {leaf: self._resolve(leaf) for leaf in _texts(query.root)}
        if _size([list(zones.values()) for zones in self._found.values()]) > _MOST_CLAUSES:
            self._drop_idle_clauses()

    def pages(self, scope: str, *within: Json) -> Json:
        """The matching pages. With the scope of a file, only those of files that also meet `within` are needed."""
        query = self._query
        if query.root == NEVER:
            return {"match_none": {}}
        if scope == "file":
            return self._of_files([*self._filters, *self._allowed, *within])
        if not query.terms:
            return narrowed({"match_all": {}}, self._holds(query.root), *self._allowed)
        on_page = self._in(query.terms, _ON_PAGE)
        if query.without_terms != NEVER:
            on_page = any_of([on_page, self._holds(query.without_terms)])
        return self._raised(narrowed(self._holds(query.root), on_page, *self._allowed))

    def anywhere(self) -> Json:
        """The pages that have any of the terms, if only in their context."""
        return narrowed(self._in(self._query.terms, _WEIGHTS), *self._allowed)

    def _resolve(self, leaf: Text) -> dict[str, list[Json]]:
        """For each zone, the queries of which a page must match one."""
        found = None
        if checking.may_be_too_wide(leaf):
            found = checking.checked(self._reader, self.clauses, leaf, [*self._filters, *self._allowed])
        found = found or {zone: self.clauses.of(leaf, zone, weight) for zone, weight in _WEIGHTS.items()}
        # A page with the whole of a phrase comes before one where it is split.
        found[BRIDGE] = [{"constant_score": {"filter": each, "boost": _WEIGHTS[BRIDGE]}} for each in found[BRIDGE]]
        return found

    def _drop_idle_clauses(self) -> None:
        """Most of a long query's clauses are for spellings and zones in which no page has their words."""
        lists = [clauses for zones in self._found.values() for clauses in zones.values()]
        probe = {"size": 1, "_source": False, "track_total_hits": False}
        bodies = [{"query": {"bool": {"filter": [each]}}, **probe} for clauses in lists for each in clauses]
        batches = (bodies[at : at + _PROBES_AT_ONCE] for at in range(0, len(bodies), _PROBES_AT_ONCE))
        useful = (bool(answer["hits"]["hits"]) for batch in batches for answer in self._reader.search_each(batch))
        for clauses in lists:
            clauses[:] = [each for each in clauses if next(useful)]

    def _in(self, texts: Iterable[Text], zones: Iterable[str]) -> Json:
        return any_of(each for leaf in texts for zone in zones for each in self._found[leaf][zone])

    def _holds(self, node: Node) -> Json:
        if isinstance(node, And):
            return {"bool": {"must": [self._holds(part) for part in node.parts]}}
        if isinstance(node, Or):
            return any_of(map(self._holds, node.parts))
        if isinstance(node, Not):
            return {"bool": {"must_not": [self._excluded(node)]}}
        return self._in([node], _WEIGHTS) if isinstance(node, Text) else {"bool": {"filter": [filter_query(node)]}}

    def _excluded(self, node: Not) -> Json:
        leaf = node.leaf
        return self._in([leaf], (*EXCLUDING_ZONES, BRIDGE)) if isinstance(leaf, Text) else filter_query(leaf)

    def _raised(self, matching: Json) -> Json:
        if not (row := self._query.together):
            return matching
        functions = [
            {"filter": any_of(self._together(row, zone, within) for zone in ("body", "context")), "weight": factor}
            for within, factor in ((ranking.near_distance(row), ranking.NEAR_FACTOR), (None, ranking.ROW_FACTOR))
        ]
        return {"function_score": {"query": matching, "functions": functions, "score_mode": "multiply"}}

    def _together(self, row: Row, zone: str, within: int | None) -> Json:
        if within is None:
            return self.clauses.of_row(row, zone)
        near = {"query": self.clauses.text(dict.fromkeys(row.words)), "max_gaps": within, "ordered": False}
        return {"intervals": {field("stems", zone): {"match": near}}}

    def _of_files(self, filters: list[Json]) -> Json:
        """A server cannot join pages, so the files are first listed."""
        query = self._query
        textual = all_of(filter(_has_text, query.conditions))
        if textual == ALWAYS:
            return narrowed({"match_all": {}}, *filters)
        with_terms = [self._in(query.terms, _ON_PAGE)]
        if not alternatives(textual):
            some_pages, all_pages = self._files(textual, filters)
            filters = [*self._allowed, among(some_pages + all_pages)]
            with_terms += [{"bool": {"filter": [among(all_pages)]}}] if all_pages else []
        scored = {"must": [any_of(with_terms)], "should": [self._in(query.terms, ["context"])], "filter": filters}
        return self._raised({"bool": scored}) if query.terms else narrowed({"match_all": {}}, *filters)

    def _files(self, textual: Node, filters: list[Json]) -> tuple[list[str], list[str]]:
        """The files that meet the conditions thanks to some of the terms, and those that meet them without any."""
        tested = list(dict.fromkeys(leaves(textual)))
        tests = [self._excluded(leaf) if isinstance(leaf, Not) else self._holds(leaf) for leaf in tested]
        needs_a_term = self._query.without_terms == NEVER
        candidates = narrowed(any_of(tests) if needs_a_term else {"match_all": {}}, *filters)
        found: tuple[list[str], list[str]] = [], []
        for bucket in self._reader.buckets(candidates, ["file.id"], {"has": {"filters": {"filters": tests}}}):
            counts = zip(tested, bucket["has"]["buckets"], strict=True)
            met = {leaf for leaf, count in counts if bool(count["doc_count"]) != isinstance(leaf, Not)}
            if _is_met(textual, met):
                found[_is_met(textual, {leaf for leaf in met if not isinstance(leaf, Text)})].append(
                    bucket["key"]["file.id"]
                )
            if len(found[0]) + len(found[1]) > MAX_FILES_IN_SCOPE:
                raise QueryError(f"over {MAX_FILES_IN_SCOPE:,} files hold these words", "add a word or a filter")
        return found


def _is_met(node: Node, met: Container[Node]) -> bool:
    if isinstance(node, And | Or):
        return (all if isinstance(node, And) else any)(_is_met(part, met) for part in node.parts)
    return node in met


def _texts(node: Node) -> list[Text]:
    """Those that are looked for, and those that are excluded."""
    found = (leaf.leaf if isinstance(leaf, Not) else leaf for leaf in leaves(node))
    return list(dict.fromkeys(leaf for leaf in found if isinstance(leaf, Text)))


def _has_text(node: Node) -> bool:
    return bool(_texts(node))


def _size(query: object) -> int:
    """About how many clauses the server counts: one for a phrase, and one for each token of an interval."""
    if isinstance(query, list):
        return sum(map(_size, query))
    if not isinstance(query, dict):
        return 0
    if "use_field" in query and "query" in query:
        return str(query["query"]).count(",") + 1
    return max(1, _size(list(query.values())))
