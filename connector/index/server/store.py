"""The `Index` on a server: an alias, and behind it one index that carries Pagedex's stamp."""

import logging
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from connector.documents import PageDocument, split_path
from connector.errors import IndexMissingError, StoreError
from connector.index.base import Index, PageSpan, Stamp, StoredFile
from connector.index.query.syntax import parse_request
from connector.index.results import Hit, Results, Search
from connector.index.server import mapping, search
from connector.index.server.bulk import Bulk, delete_action, document_id, index_action
from connector.index.server.connection import Connection, Json, RejectedError
from connector.index.server.reading import Reader
from connector.index.settings import ServerSettings
from connector.index.stored import check_format, merge_versions, missing_index, new_stamp
from connector.model import Document

_IDS_AT_ONCE = 500
_log = logging.getLogger(__name__)


class _Target(NamedTuple):
    """The index behind the alias."""

    name: str
    stamp: Stamp
    language: str


class ServerIndex(Index):
    """Any number of processes may read and write it."""

    def __init__(self, settings: ServerSettings, alias: str | None = None) -> None:
        self._settings = settings
        self._alias = alias or settings.index
        self._connection = Connection(settings)
        self._reader = Reader(self._connection, self._alias)
        self._bulk = Bulk(self._connection, self._alias)
        self._prepared: _Target | None = None

    def describe(self) -> str:
        return self._settings.destination

    def stamp(self) -> Stamp | None:
        target = self._find()
        return target.stamp if target else None

    def prepare(self) -> Stamp:
        target = self._find() or self._create(new_stamp())
        if target.language != self._settings.language and target != self._prepared:  # a daemon prepares every pass
            _log.warning(
                "the index keeps stemming %s, not %s, until pagedex index --rebuild",
                *(target.language, self._settings.language),
            )
        self._prepared = target
        return target.stamp

    def write(self, files: Sequence[Sequence[PageDocument]]) -> dict[str, str]:
        self._target()
        documents = (
            each for pages in files if pages for each in mapping.with_search_fields([p.as_json() for p in pages])
        )
        return self._bulk.run(map(index_action, documents))

    def delete(self, spans: Sequence[PageSpan]) -> None:
        self._target()
        refused = self._bulk.run(delete_action(span.file_id, number) for span in spans for number in span.numbers)
        if refused:
            raise StoreError(next(iter(refused.values())))

    def read(self, span: PageSpan) -> list[PageDocument]:
        documents = []
        ids = (document_id(span.file_id, number) for number in span.numbers)
        while batch := list(islice(ids, _IDS_AT_ONCE)):
            documents += self._connection.retry(lambda: self._get(batch))
        return documents

    def _get(self, ids: list[str]) -> list[PageDocument]:
        found = self._connection.send("POST", f"/{self._alias}/_mget", {"ids": ids})["docs"]
        if error := next((each["error"] for each in found if "error" in each), None):
            raise self._connection.fault(404 if error.get("type") == "index_not_found_exception" else 503, error)
        return [PageDocument.from_json(each["_source"]) for each in found if each["found"]]

    def refresh(self) -> None:
        """A user who may only read cannot ask for it. The server also does it by itself, within a second."""
        self._target()
        self._connection.request("POST", f"/{self._alias}/_refresh", tolerate={403})

    def sources(self) -> dict[str, int]:
        self.refresh()
        buckets = self._reader.buckets({"match_all": {}}, ["source"], {})
        return {bucket["key"]["source"]: bucket["doc_count"] for bucket in buckets}

    def files(self, source: str) -> Iterator[StoredFile]:
        self.refresh()
        fields = ["file.id", "path.relative", "path.virtual", "file.checksum"]
        buckets = self._reader.buckets(_of_source(source), fields, {"numbers": {"stats": {"field": "page.number"}}})
        yield from merge_versions(map(self._stored_file, buckets))

    def _stored_file(self, bucket: Json) -> StoredFile:
        key, lowest, highest = bucket["key"], int(bucket["numbers"]["min"]), int(bucket["numbers"]["max"])
        if key["path.relative"] and key["path.virtual"]:
            path, member = split_path(key["path.relative"], key["path.virtual"])
        else:  # too long for a keyword
            placement = self.read(PageSpan(key["file.id"], range(lowest, lowest + 1)))[0].placement
            path, member = placement.path, placement.member
        return StoredFile(key["file.id"], path, member, key["file.checksum"], bucket["doc_count"], lowest, highest)

    def export(self, source: str | None = None) -> Iterator[Document]:
        self.refresh()
        yield from map(mapping.as_written, self._reader.in_order(_of_source(source)))

    def search(self, request: Search) -> Results:
        query = parse_request(request)
        return search.best_files(self._reader, query, request, self._target().language)

    def search_all(self, request: Search) -> Iterator[Hit]:
        query = parse_request(request, paged=False)
        yield from search.every_page(self._reader, query, request, self._target().language)

    def start_rebuild(self) -> "ServerIndex":
        identity = (self._find() or self._create(new_stamp())).stamp.identity
        staged = ServerIndex(self._settings, f"{self._alias}-rebuild-{identity[:12]}")
        if left := staged._find():
            self._connection.request("DELETE", f"/{left.name}", tolerate={404})
        staged._create(new_stamp(identity))
        return staged

    def finish_rebuild(self, staged: Index) -> None:
        assert isinstance(staged, ServerIndex)
        staged.refresh()
        new, old = staged._target(), self._find()
        actions: list[Json] = [
            {"add": {"index": new.name, "alias": self._alias, "is_write_index": True}},
            {"remove": {"index": new.name, "alias": staged._alias}},
            *([{"remove_index": {"index": old.name}}] if old else []),
        ]
        try:
            self._connection.request("POST", "/_aliases", {"actions": actions})
        except (RejectedError, IndexMissingError):
            if self._find() != new:  # else an earlier try did it, and its answer was lost
                raise
        staged.close()

    def close(self) -> None:
        self._connection.close()

    def _find(self) -> _Target | None:
        """Refuses whatever else has the name."""
        found = self._connection.retry(self._mappings)
        if not found:
            return None
        name, described = next(iter(found.items()))
        meta = described.get("mappings", {}).get("_meta", {}).get("pagedex")
        if not isinstance(meta, dict) or "identity" not in meta or len(found) > 1 or name == self._alias:
            raise StoreError(
                f"{self.describe()} is not an index that Pagedex created, so it is left alone",
                "choose another name with --index",
            )
        check_format(self.describe(), meta["schema"], mapping.schema_version())
        return _Target(name, Stamp(meta["identity"], meta["generation"]), meta["language"])

    def _mappings(self) -> Json:
        """A swap between the server's resolving the alias and reading the index looks like a missing index, once."""
        for _ in range(2):
            if found := self._connection.send("GET", f"/{self._alias}/_mapping", tolerate={404}):
                break
        return found

    def _target(self) -> _Target:
        if target := self._find():
            return target
        raise missing_index(self.describe())

    def _create(self, stamp: Stamp) -> _Target:
        name = f"{self._settings.index}-{stamp.generation}"
        try:
            self._connection.request("PUT", f"/{name}", mapping.definition(self._settings, stamp, self._alias))
        except RejectedError:
            if not self._find():  # else another process was first, or an earlier try's answer was lost
                raise
        return self._target()


def _of_source(source: str | None) -> Json:
    return {"match_all": {}} if source is None else {"term": {"source": source}}
