"""Trying the ingest pipelines on simulated pages, so that a fault shows before a whole run is parsed."""

from collections.abc import Callable, Iterator, Sequence

from connector.documents import Content, FileInfo, Meta, PageDocument, ParseOutcome, Placement
from connector.errors import StoreError
from connector.index.server import customizations, mapping
from connector.index.server.bulk import document_id
from connector.index.server.connection import Connection, Json, RejectedError
from connector.model import Page

_PAGE = Page(1, "This page is only simulated.", label="1", heading="Title", header="Header", footer="Footer")
_DATE = "2020-01-01T00:00:00Z"
_META = Meta(title="Title", author=["Author"], keywords=["keyword"], language="en", created=_DATE, date=_DATE)
_CONTENT = Content(FileInfo(1, "application/pdf", "0" * 64), 1, _META, ParseOutcome("ok", "classic", ["pymupdf"]))


def check(connection: Connection, name: str, files: Sequence[Placement], has_pages: Callable[[], bool]) -> None:
    """Raises `StoreError` if the page of every one of these files would be refused.

    A processor may fail on just these files, or on made-up text. So that counts only while the index has no pages.
    """
    own = customizations.pipelines(connection, name)
    pipelines = (connection.settings.pipeline or own.get("default_pipeline"), own.get("final_pipeline"))
    documents = list(map(_simulated, files))
    for pipeline in (each for each in pipelines if each and each != "_none"):
        if not documents or (results := _simulate(connection, pipeline, documents)) is None:
            return
        errors = [each["error"] for each in results if each and "error" in each]
        if len(errors) == len(documents) and not has_pages():
            cause = connection.fault(400, errors[0]).message
            remedy = "correct it; a processor that only some pages suit needs an `if` or `ignore_failure`"
            raise StoreError(f"the ingest pipeline {pipeline} fails on a simulated page: {cause}", remedy)
        passed = (each["doc"] for each in results if each and each.get("doc"))
        documents = [{key: each[key] for key in ("_id", "_source")} for each in passed]
    mappings = connection.request("GET", f"/{name}/_mapping")[name]["mappings"]
    unknown = [list(_unmapped(each["_source"], mappings, "true")) for each in documents]
    if unknown and all(unknown):
        raise StoreError(
            f"the ingest pipeline sets {', '.join(unknown[0])}, which the strict mapping would refuse",
            f"add it with PUT /{connection.settings.index}/_mapping, as docs/elasticsearch.md shows",
        )


def _simulated(placement: Placement) -> Json:
    document = PageDocument(_PAGE, _CONTENT, placement)
    source = {**document.as_json(), "search": next(mapping.search_fields([document]))}
    return {"_id": document_id(placement.file_id, 1), "_source": source}


def _simulate(connection: Connection, pipeline: str, documents: list[Json]) -> list[Json | None] | None:
    """`None` if this user may not simulate. A page that the pipeline drops has no result."""
    body = {"docs": [{"_index": connection.settings.index, **each} for each in documents]}
    try:
        return connection.request("POST", f"/_ingest/pipeline/{pipeline}/_simulate", body, tolerate={403}).get("docs")
    except RejectedError as error:
        raise StoreError(error.message, "create the ingest pipeline, or correct elasticsearch.pipeline") from error


def _unmapped(value: object, field: Json, dynamic: str, path: str = "") -> Iterator[str]:
    """The names that a strict object does not know. A dot in a name stands for an inner object."""
    if field.get("type", "object") not in {"object", "nested"} or field.get("enabled") is False:
        return
    dynamic, known = str(field.get("dynamic", dynamic)), field.get("properties", {})
    for each in value if isinstance(value, list) else [value]:
        for key, inner in each.items() if isinstance(each, dict) else ():
            name, _, rest = key.partition(".")
            if name in known:
                yield from _unmapped({rest: inner} if rest else inner, known[name], dynamic, f"{path}{name}.")
            elif dynamic == "strict" and key not in known:
                yield path + key
