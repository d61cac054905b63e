"""The `Index` on a server: an alias, and behind it one index that carries Pagedex's stamp."""

import logging
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import groupby, islice
from typing import NamedTuple

from connector.documents import PageDocument, Placement, split_path
from connector.errors import IndexMissingError, StoreError
from connector.index.base import Index, PageSpan, Stamp, StoredFile
from connector.index.migration import migrate
from connector.index.results import Hit, Results, Search
from connector.index.server import customizations, mapping, pipeline_check, search
from connector.index.server.access import RestrictedReader
from connector.index.server.bulk import Bulk, delete_action, document_id, index_action, update_action
from connector.index.server.connection import Connection, Json, RejectedError
from connector.index.server.reading import Reader
from connector.index.server.vectors import ServerVectors
from connector.index.settings import ServerSettings
from connector.index.stored import FORMAT, check_format, missing_index, new_stamp, stale_stems_note
from connector.language.analysis import fingerprint
from connector.model import Document

_IDS_AT_ONCE = 500
_SIMULATED = 5
_STALE_STEMS = stale_stems_note("pagedex index --rebuild")
_log = logging.getLogger(__name__)


class _Target(NamedTuple):
    """The index behind the alias."""

    name: str
    stamp: Stamp
    language: str
    format: int
    analysis: str


class ServerIndex(Index):
    """Any number of processes may read and write it."""

    def __init__(self, settings: ServerSettings, alias: str | None = None) -> None:
        self._settings = settings
        self._alias = alias or settings.index
        self._connection = Connection(settings)
        self.vectors = ServerVectors(self._connection)
        self._reader = Reader(self._connection, self._alias)
        self._bulk = Bulk(self._connection, self._alias, settings.pipeline)
        self._prepared: _Target | None = None

    def describe(self) -> str:
        return self._settings.destination

    def stamp(self) -> Stamp | None:
        target = self._find()
        return target.stamp if target else None

    def outdated(self) -> bool:
        target = self._find()
        return target is not None and target.format < FORMAT

    def prepare(self) -> Stamp:
        target = self._find() or self._create(new_stamp(), self._settings)
        if target.format < FORMAT:
            migrate(self, self.export(), sum(self.sources().values()))
            target = self._target()
        if target.language != self._settings.language and target != self._prepared:  # a daemon prepares every pass
            _log.warning(
                "the index keeps stemming %s, not %s, until pagedex index --rebuild",
                *(target.language, self._settings.language),
            )
        if target.analysis != fingerprint() and target != self._prepared:
            _log.warning(_STALE_STEMS)
        self._prepared = target
        vars(self).pop("_has_pipeline", None)  # the owner may have set one since the last pass
        return target.stamp

    def write(self, files: Sequence[Sequence[PageDocument]]) -> dict[str, str]:
        self._target()
        return self._bulk.run(
            index_action({**document.as_json(), "search": {**fields, "digest": mapping.digest(document)}})
            for documents in filter(None, files)
            for document, fields in zip(documents, mapping.search_fields(documents), strict=True)
        )

    def check_pipeline(self, files: Iterable[Placement]) -> None:
        if self._has_pipeline:
            has_pages = partial(self._reader.finds, {"match_all": {}})
            pipeline_check.check(self._connection, self._target().name, list(islice(files, _SIMULATED)), has_pages)

    def restore(self, files: Sequence[Sequence[Document]]) -> dict[str, str]:
        actions = (
            index_action({**document, "search": fields})
            for stored in filter(None, files)
            for document, fields in zip(
                stored, mapping.search_fields([*map(PageDocument.from_json, stored)]), strict=True
            )
        )
        with customizations.final_pipeline_off(self._connection, self._target().name):
            return Bulk(self._connection, self._alias, "_none").run(actions)

    def place(self, files: Sequence[tuple[Placement, range]]) -> set[str]:
        """An update passes no ingest pipeline, which may read the placement. So with one, pages are written again."""
        self._target()
        if not self._has_pipeline:
            scripts = ((new.file_id, numbers, mapping.place_script(new)) for new, numbers in files)
            return set(
                self._bulk.run(update_action(file, n, script) for file, numbers, script in scripts for n in numbers)
            )
        missing, placed = set(), []
        for new, numbers in files:
            if len(pages := self._unchanged(PageSpan(new.file_id, numbers))) == len(numbers):
                placed.append([page._replace(placement=new) for page in pages])
            else:
                missing.add(new.file_id)
            if sum(map(len, placed)) >= _IDS_AT_ONCE:
                missing, placed = missing.union(self.write(placed)), []
        return missing.union(self.write(placed))

    def delete(self, spans: Sequence[PageSpan]) -> None:
        self._target()
        refused = self._bulk.run(delete_action(span.file_id, number) for span in spans for number in span.numbers)
        if refused:
            raise StoreError(next(iter(refused.values())))

    def read(self, span: PageSpan) -> list[PageDocument]:
        return list(map(PageDocument.from_json, self._stored(span)))

    def placements(self, spans: Sequence[PageSpan]) -> dict[str, Placement]:
        ids = [document_id(span.file_id, span.numbers[0]) for span in spans]
        stored = self._connection.retry(lambda: self._get(ids)) if ids else []
        return {each["file"]["id"]: Placement.from_json(each) for each in stored}

    def reusable(self, span: PageSpan) -> list[PageDocument]:
        return self._unchanged(span) if self._has_pipeline else self.read(span)

    def _unchanged(self, span: PageSpan) -> list[PageDocument]:
        pages = ((PageDocument.from_json(each), each["search"].get("digest")) for each in self._stored(span))
        return [page for page, digest in pages if digest == mapping.digest(page)]

    @cached_property
    def _has_pipeline(self) -> bool:
        return bool(self._settings.pipeline or customizations.pipelines(self._connection, self._alias))

    def _stored(self, span: PageSpan) -> Iterator[Json]:
        ids = (document_id(span.file_id, number) for number in span.numbers)
        while batch := list(islice(ids, _IDS_AT_ONCE)):
            yield from self._connection.retry(lambda: self._get(batch))

    def _get(self, ids: list[str]) -> list[Json]:
        found = self._connection.send("POST", f"/{self._alias}/_mget", {"ids": ids})["docs"]
        if error := next((each["error"] for each in found if "error" in each), None):
            raise self._connection.fault(404 if error.get("type") == "index_not_found_exception" else 503, error)
        stored = [each["_source"] for each in found if each["found"]]
        if stored and "relative" not in stored[0]["path"]:
            self._target()  # refuses format 1
        return stored

    def refresh(self) -> None:
        """A user who may only read cannot ask for it. The server also does it by itself, within a second."""
        self._target(oldest_format=1)
        self._connection.request("POST", f"/{self._alias}/_refresh", tolerate={403})

    def sources(self) -> dict[str, int]:
        self.refresh()
        buckets = self._reader.buckets({"match_all": {}}, ["source"], {})
        return {bucket["key"]["source"]: bucket["doc_count"] for bucket in buckets}

    def files(self, source: str) -> Iterator[StoredFile]:
        self.refresh()
        fields = ["file.id", "path.relative", "path.virtual", "file.checksum"]
        buckets = self._reader.buckets(_of_source(source), fields, {"numbers": {"stats": {"field": "page.number"}}})
        for file_id, group in groupby(buckets, lambda bucket: bucket["key"]["file.id"]):
            yield self._stored_file(file_id, list(group))

    def _stored_file(self, file_id: str, versions: list[Json]) -> StoredFile:
        """An interrupted run leaves pages of two versions."""
        key, numbers = versions[0]["key"], [int(each["numbers"][end]) for each in versions for end in ("min", "max")]
        if key["path.relative"] and key["path.virtual"]:
            path, member = split_path(key["path.relative"], key["path.virtual"])
        else:  # too long for a keyword
            placement = self.read(PageSpan(file_id, range(numbers[0], numbers[0] + 1)))[0].placement
            path, member = placement.path, placement.member
        checksum, pages = key["file.checksum"] if len(versions) == 1 else None, sum(v["doc_count"] for v in versions)
        return StoredFile(file_id, path, member, checksum, pages, min(numbers), max(numbers))

    def checksums_among(self, checksums: Collection[str]) -> set[str]:
        self.refresh()
        listed, starts = list(checksums), range(0, len(checksums), _IDS_AT_ONCE)
        queries = ({"terms": {"file.checksum": listed[start : start + _IDS_AT_ONCE]}} for start in starts)
        buckets = (bucket for query in queries for bucket in self._reader.buckets(query, ["file.checksum"], {}))
        return {bucket["key"]["file.checksum"] for bucket in buckets}

    def export(self, source: str | None = None) -> Iterator[Document]:
        self.refresh()
        yield from map(mapping.as_written, self._reader.in_order(_of_source(source)))

    def search(self, request: Search) -> Results:
        is_current = self._target().analysis == fingerprint()
        results = search.best_files(self._reader_for(request), request, self.vectors)
        return results if is_current else replace(results, notes=(*results.notes, _STALE_STEMS))

    def search_all(self, request: Search) -> Iterator[Hit]:
        self._target()
        yield from search.every_page(self._reader_for(request), request, self.vectors)

    def _reader_for(self, request: Search) -> Reader:
        return (
            RestrictedReader(self._connection, self._alias, request.visibility) if request.visibility else self._reader
        )

    def start_rebuild(self, stamp: Stamp | None = None) -> "ServerIndex":
        old = self._find() or self._create(new_stamp(), self._settings)
        staged = ServerIndex(self._settings, f"{self._alias}-rebuild-{old.stamp.identity[:12]}")
        if left := staged._find():
            self._connection.request("DELETE", f"/{left.name}", tolerate={404})
        settings = replace(self._settings, language=old.language) if stamp else self._settings
        staged._create(stamp or new_stamp(old.stamp.identity), settings, like=old.name)
        return staged

    def finish_rebuild(self, staged: Index) -> None:
        assert isinstance(staged, ServerIndex)
        staged.refresh()
        new, old = staged._target(), self._find()
        actions: list[Json] = [
            {"add": {"index": new.name, "alias": self._alias, "is_write_index": True}},
            {"remove": {"index": new.name, "alias": staged._alias}},
        ]
        if old and old != new:
            aliases = customizations.aliases(self._connection, old.name)
            actions[:1] = [{"add": {"index": new.name, "alias": name, **options}} for name, options in aliases.items()]
            actions.append({"remove_index": {"index": old.name}})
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
        check_format(self.describe(), meta["schema"], oldest=1)
        stamp = Stamp(meta["identity"], meta["generation"])
        return _Target(name, stamp, meta["language"], meta["schema"], meta.get("analysis", ""))

    def _mappings(self) -> Json:
        """A swap between the server's resolving the alias and reading the index looks like a missing index, once."""
        for _ in range(2):
            if found := self._connection.send("GET", f"/{self._alias}/_mapping", tolerate={404}):
                break
        return found

    def _target(self, oldest_format: int = FORMAT) -> _Target:
        if not (target := self._find()):
            raise missing_index(self.describe())
        check_format(self.describe(), target.format, oldest_format)
        return target

    def _create(self, stamp: Stamp, settings: ServerSettings, like: str | None = None) -> _Target:
        name, definition = (
            f"{settings.index}-{new_stamp().generation}",
            mapping.definition(settings, stamp, self._alias),
        )
        definition = customizations.with_templates(definition, self._connection, name)
        if like:
            definition = customizations.carried_over(definition, self._connection.request("GET", f"/{like}")[like])
        try:
            self._connection.request("PUT", f"/{name}", definition)
        except RejectedError:
            if not self._find():  # else another process was first, or an earlier try's answer was lost
                raise
        return self._target(oldest_format=1)


def _of_source(source: str | None) -> Json:
    return {"match_all": {}} if source is None else {"term": {"source": source}}
