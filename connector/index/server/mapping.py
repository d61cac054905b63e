"""What a new index is made with, and the `search` object that each stored document carries."""

import json
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from zlib import crc32

from connector.documents import PageDocument, Placement, page_as_json
from connector.index import labels
from connector.index.base import Stamp
from connector.index.page_text import texts, tokenized
from connector.index.server.connection import Json
from connector.index.server.text_fields import text_fields
from connector.index.settings import ServerSettings
from connector.language.analysis import fingerprint
from connector.model import Document

COPY_PAGE = "search.copy_page"
_CODEC = "best_compression"  # a page is stored as text, words and stems, which together compress very well
LONGEST_KEYWORD = 8191  # characters: Lucene allows 32,766 bytes

_PLACE = """
ctx._source.keySet().removeAll(params.old);
ctx._source.putAll(params.fields);
ctx._source.file.putAll(params.file);
if (ctx._source.search.sent == null) { ctx._source.search.putAll(params.dates); }
ctx._source.search.labels.putAll(params.labels);
"""


def load(name: str) -> Json:
    """A file of `mappings/`, which is inside this package when installed, and beside it in a checkout."""
    package = Path(__file__).parents[1]
    folder = package / "mappings" if (package / "mappings").is_dir() else package.parents[1] / "mappings"
    loaded: Json = json.loads((folder / f"{name}.json").read_bytes())
    return loaded


def definition(settings: ServerSettings, stamp: Stamp, alias: str) -> Json:
    """The body that creates an index. An alias can have one write index only, which settles a race to create it."""
    mappings, analysis = load("pages"), load("analysis")
    mappings["_meta"]["pagedex"] |= {
        "identity": stamp.identity,
        "generation": stamp.generation,
        "language": settings.language,
        "analysis": fingerprint(),
    }
    if settings.language == "none":
        analysis["analyzer"]["stemmed"]["filter"].remove("stem")
    elif settings.language != "english":
        analysis["filter"]["stem"] = {"type": "snowball", "language": settings.language.title()}
    sizes = {"number_of_shards": settings.shards, "number_of_replicas": settings.replicas}
    return {
        "aliases": {alias: {"is_write_index": True}},
        "settings": {
            "analysis": analysis,
            "codec": _CODEC,
            **{name: size for name, size in sizes.items() if size is not None},
        },
        "mappings": mappings,
    }


def search_fields(documents: Sequence[PageDocument]) -> Iterator[Json]:
    """The `search` object of each page of a file."""
    first, sent = documents[0], labels.sent(documents[0].content)
    copy, raw = labels.copy_key(first), first.content.meta.get("raw", {})
    facets = labels.facet_values(first)
    shared = {
        "raw": [f"{key}={value}" for key, values in raw.items() for value in values],
        "copy": copy,
        "sent": sent,
        "sender": labels.correspondents(first.content, "from"),
        "recipient": labels.correspondents(first.content, "to", "cc", "bcc"),
        **_dates(sent or first.placement.modified),
        "sort_name": labels.sort_name(first.placement),
        "type_name": "".join(facets["type"]),
        "facets": facets,
        "labels": _keywords(
            {"property": labels.property_labels(first.content)}
            | labels.content_labels(first)
            | labels.placement_labels(first.placement)
        ),
    }
    pages = list(texts(documents))
    for document, text, tokens in zip(documents, pages, tokenized(pages), strict=True):
        fields = {**text_fields(text, *tokens), "copy_page": copy_page(copy, document.page.number), **shared}
        yield {name: value for name, value in fields.items() if value}


def copy_page(copy: str, number: int) -> str:
    """What a page shares with the same page of identical copies."""
    return f"{copy[:32]}:{number}"


def digest(document: PageDocument) -> int:
    """Of all but the placement. It is stored, and later tells whether an ingest pipeline changed the page."""
    page, content, _ = document
    fields = json.dumps([page_as_json(page, content.page_count), content.as_json], sort_keys=True)
    return crc32(page.text.encode(), crc32(fields.encode()))


def place_script(placement: Placement) -> Json:
    """Replaces a stored page's placement. A partial document would be merged, and keep what is no longer there."""
    fields = dict(placement.as_json)
    params = {
        "old": _placement_fields(),
        "file": fields.pop("file"),
        "fields": fields,
        "dates": _dates(placement.modified),
        "labels": _keywords(labels.placement_labels(placement)),
    }
    return {"source": _PLACE, "params": params}


@cache
def _placement_fields() -> list[str]:
    return sorted(load("pages")["properties"].keys() - {"content", "page", "file", "meta", "parse", "search"})


def _dates(date: str) -> Json:
    return {"date": date, "year": date[:4]}


def _keywords(values_of: dict[str, list[str]]) -> Json:
    return {name: [value[:LONGEST_KEYWORD] for value in values] for name, values in values_of.items()}


def as_written(stored: Json) -> Document:
    """The document of a hit, without the `search` object."""
    return {key: value for key, value in stored["_source"].items() if key != "search"}
