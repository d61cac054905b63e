"""The vectors of a server's index. They have an index of their own, which a rebuild leaves alone.

They are stored as bytes and compared by the client, so the server needs no vector search.
"""

from base64 import b64decode, b64encode
from collections.abc import Collection, Iterable, Iterator
from itertools import chain

from connector.errors import IndexMissingError, StoreError
from connector.index.server.bulk import Action, Bulk, json_lines
from connector.index.server.connection import Connection, Json, RejectedError
from connector.index.server.reading import Reader
from connector.index.stored import FORMAT, check_format
from connector.index.vectors import PageVectors, VectorKey, VectorStore

_STAMP = "pagedex_vectors"
_AT_ONCE = 1000
# An owner's template for the pages may match this index too.
_NO_PIPELINES: Json = {"default_pipeline": "_none", "final_pipeline": "_none"}
_MAPPINGS = {
    "dynamic": "strict",
    "_meta": {_STAMP: FORMAT},
    "properties": {"checksum": {"type": "keyword"}, "model": {"type": "keyword"}, "data": {"type": "binary"}},
}


class ServerVectors(VectorStore):
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._alias = f"{connection.settings.index}-vectors"
        self._place = f"{connection.settings.address}/{self._alias}"
        self._reader = Reader(connection, self._alias)

    def exists(self) -> bool:
        """Whatever else has the name does not count. A user without embeddings may not be allowed to look."""
        found = self._connection.request("GET", f"/{self._alias}/_mapping", tolerate={403, 404})
        stamps = [described.get("mappings", {}).get("_meta", {}).get(_STAMP) for described in found.values()]
        for stamp in filter(None, stamps):
            check_format(self._place, stamp)
        return bool(stamps) and all(stamps)

    def get(self, model: str, keys: Collection[VectorKey]) -> dict[VectorKey, bytes]:
        ids, found = list(map(":".join, keys)), {}
        for start in range(0, len(ids), _AT_ONCE):
            body = {"ids": ids[start : start + _AT_ONCE]}
            for stored in self._connection.retry(lambda: self._get(body)):  # noqa: B023
                if stored.get("found") and stored["_source"].get("model") == model:
                    key, _, data = _vectors(stored)
                    found[key] = data
        return found

    def _get(self, body: Json) -> list[Json]:
        stored: list[Json] = self._connection.send("POST", f"/{self._alias}/_mget", body)["docs"]
        if error := next((each["error"] for each in stored if "error" in each), None):
            if error.get("type") == "index_not_found_exception":
                return []
            raise self._connection.fault(503, error)
        return stored

    def put(self, vectors: Iterable[PageVectors]) -> None:
        actions = map(_index_action, vectors)
        if first := next(actions, None):
            if not self.exists():
                self._create()
            self._run(chain([first], actions))

    def delete(self, checksums: Collection[str]) -> None:
        listed = list(checksums)
        if listed and self._refreshed():
            for start in range(0, len(listed), _AT_ONCE):
                query = {"terms": {"checksum": listed[start : start + _AT_ONCE]}}
                hits = self._reader.scroll({"query": query, "_source": False, "sort": ["_doc"]})
                self._run(Action(hit["_id"], json_lines({"delete": {"_id": hit["_id"]}})) for hit in hits)

    def checksums(self) -> Iterator[str]:
        if self._refreshed():
            for bucket in self._reader.buckets({"match_all": {}}, ["checksum"], {}):
                yield bucket["key"]["checksum"]

    def export(self) -> Iterator[PageVectors]:
        if self._refreshed():
            yield from map(_vectors, self._reader.scroll({"query": {"match_all": {}}, "sort": ["_doc"]}))

    def _run(self, actions: Iterable[Action]) -> None:
        if refused := Bulk(self._connection, self._alias, pipeline=None).run(actions):
            raise StoreError(f"cannot change the vectors at {self._place}: {next(iter(refused.values()))}")

    def _refreshed(self) -> bool:
        """Whether there are any vectors. Searches then see them all."""
        try:
            return self.exists() and bool(self._connection.request("POST", f"/{self._alias}/_refresh"))
        except IndexMissingError:
            return False

    def _create(self) -> None:
        settings = self._connection.settings
        sizes = {"number_of_shards": settings.shards, "number_of_replicas": settings.replicas}
        definition = {
            "aliases": {self._alias: {"is_write_index": True}},
            "settings": _NO_PIPELINES | {name: size for name, size in sizes.items() if size is not None},
            "mappings": _MAPPINGS,
        }
        if self._connection.request("GET", f"/{self._alias}/_mapping", tolerate={404}) and not self.exists():
            raise StoreError(
                f"{self._place} is not an index that Pagedex created for vectors, so it is left alone",
                "choose another name with --index",
            )
        try:
            self._connection.request("PUT", f"/{self._alias}-{FORMAT}", definition)
        except RejectedError:
            if not self.exists():  # else another process was first, or an earlier try's answer was lost
                raise


def _index_action(vectors: PageVectors) -> Action:
    name = ":".join(vectors.key)
    document = {"checksum": vectors.key.checksum, "model": vectors.model, "data": b64encode(vectors.data).decode()}
    return Action(name, json_lines({"index": {"_id": name}}, document))


def _vectors(stored: Json) -> PageVectors:
    source = stored["_source"]
    return PageVectors(VectorKey(*stored["_id"].rsplit(":", 1)), source["model"], b64decode(source["data"]))
