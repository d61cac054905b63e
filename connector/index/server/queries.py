"""A parsed query in the servers' query language."""

from collections.abc import Container, Iterable, Sequence
from typing import TypeAlias

from connector.errors import QueryError
from connector.index import ranking
from connector.index.page_text import EXCLUDING_ZONES
from connector.index.query.tree import ALWAYS, NEVER, And, Node, Not, Or, Query, Row, Text, all_of, alternatives, leaves
from connector.index.server import checking, sizes
from connector.index.server.clauses import BRIDGE, Clauses, any_of, field, narrowed
from connector.index.server.connection import Json
from connector.index.server.filtering import filter_query
from connector.index.server.reading import Reader

MAX_FILES_IN_SCOPE = 1_000_000

_IDS_IN_A_CLAUSE = 65_536
_MOST_CLAUSES = sizes.MOST_CLAUSES // 2
_RAISING_ZONES = ("body", "context")
_WEIGHTS = {**ranking.OWN_WEIGHTS, "context": ranking.CONTEXT_WEIGHT, BRIDGE: ranking.BRIDGE_SCORE}
_ON_PAGE = (*ranking.OWN_WEIGHTS, BRIDGE)

_Zones: TypeAlias = dict[str, list[Json]]
"""For each zone, the queries of which a page must match one."""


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
        self._within = [*self._filters, *allowed]
        self._found = {leaf: self._resolve(leaf) for leaf in _texts(query.root)}
        if self._room() < 0:
            self._shrink()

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

    def _resolve(self, leaf: Text) -> _Zones:
        if checking.has_many_spellings(leaf):
            return self._read(leaf)
        zones = {zone: self.clauses.of(leaf, zone, weight) for zone, weight in _WEIGHTS.items()}
        clauses = [each for listed in zones.values() for each in listed]
        is_too_large = len(clauses) > sizes.PROBES_AT_ONCE or max(map(sizes.size, clauses)) > _MOST_CLAUSES
        if is_too_large or checking.is_better_read(self._reader, self.clauses, leaf, clauses, self._within):
            return self._read(leaf)
        return _with_low_bridge(zones)

    def _read(self, leaf: Text) -> _Zones:
        return _with_low_bridge(checking.checked(self._reader, self.clauses, leaf, self._within))

    def _shrink(self) -> None:
        """First the clauses go that no page matches. Then the largest terms become lists of their pages."""
        sizes.drop_idle(self._reader, [clauses for zones in self._found.values() for clauses in zones.values()])
        for leaf in sorted(self._found, key=self._size, reverse=True):
            if self._room() < 0 and self._size(leaf) > len(_WEIGHTS):
                self._found[leaf] = self._read(leaf)
        if self._room() < 0:
            raise QueryError("the query has too many terms for a server, once they are spelled out", "shorten it")

    def _size(self, leaf: Text) -> int:
        return sizes.size(list(self._found[leaf].values()))

    def _room(self) -> int:
        """The terms are sent twice: for what must hold, and for what must be on the page itself."""
        query = self._query
        sent = [self._holds(query.root), self._in(query.terms, _ON_PAGE), self._holds(query.without_terms)]
        return sizes.MOST_CLAUSES - sizes.size(sent)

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
        if not (together := self._query.together):
            return matching
        functions = [{"filter": self._near(together.near), "weight": ranking.NEAR_FACTOR}]
        for rows, factor in ranking.rows_to_raise(together):
            phrases = [self.clauses.of_row(row, zone) for row in rows for zone in _RAISING_ZONES]
            in_a_row = any_of(phrases[: sizes.fitting(phrases, sizes.MOST_CLAUSES)])
            functions.append({"filter": in_a_row, "weight": factor})
        return {"function_score": {"query": matching, "functions": functions, "score_mode": "multiply"}}

    def _near(self, row: Row) -> Json:
        """Of a paragraph in an index of many languages, only the first words fit."""
        words = list(dict.fromkeys(row.words))
        rules = ({"match": {"query": self.clauses.text([word])}} for word in words)
        text = self.clauses.text(words[: sizes.fitting(rules, sizes.MOST_CLAUSES // len(_RAISING_ZONES))])
        near = {"query": text, "max_gaps": ranking.near_distance(row), "ordered": False}
        return any_of({"intervals": {field("stems", zone): {"match": near}}} for zone in _RAISING_ZONES)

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


def _with_low_bridge(zones: _Zones) -> _Zones:
    """A page with the whole of a phrase comes before one where it is split."""
    return zones | {BRIDGE: [{"constant_score": {"filter": each, "boost": _WEIGHTS[BRIDGE]}} for each in zones[BRIDGE]]}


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
