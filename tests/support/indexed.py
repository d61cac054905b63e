"""Page documents for tests of an index."""

import hashlib

from connector.documents import NO_PAGE, Content, FileInfo, PageDocument, ParseOutcome, Placement
from connector.index.base import PageSpan
from connector.index.results import Search
from connector.model import Page


def make_file(path, *pages, source="docs", modified="2026-03-01T09:30:00Z", media_type="application/pdf", **fields):
    """The documents of a file. A page is its text, or a dictionary of `content` and `page` fields."""
    checksum = hashlib.sha256((fields.pop("data", None) or repr((source, path, pages))).encode()).hexdigest()
    info = FileInfo(fields.pop("size", 1000), media_type, checksum)
    parse = ParseOutcome(**fields.pop("parse", {"status": "ok", "strategy": "classic", "parsers": ["pymupdf"]}))
    content = Content(info, len(pages), fields.pop("meta", {}), parse)
    real, tags = f"/srv/{source}/{path}", tuple(fields.pop("tags", ()))
    placement = Placement(
        source, path.encode(), real, f"file://{real}", modified, tags=tags, indexed="2026-04-01T00:00:00Z", **fields
    )
    described = [dict(page) if isinstance(page, dict) else {"content": page} for page in pages]
    made = [Page(number, page.pop("content", ""), **page) for number, page in enumerate(described, 1)]
    return [PageDocument(page, content, placement) for page in made or [NO_PAGE]]


def span(documents, numbers=range(100)):
    return PageSpan(documents[0].placement.file_id, numbers)


def in_export_order(*files):
    return [page.as_json() for file in sorted(files, key=lambda file: file[0].placement.file_id) for page in file]


def place(hit):
    """A hit as `name:page`."""
    return f"{hit.document['file']['filename']}:{hit.document['page']['number']}"


def ranked(index, query, **options):
    """The places of a search's hits, in the order shown."""
    results = index.search(Search(query, **{"limit": 100, "pages_per_file": 100, **options}))
    return [place(hit) for file in results.files for hit in file.hits]


def found(index, query, **options):
    """The places of all hits, in alphabetical order."""
    return sorted(map(place, index.search_all(Search(query, **options))))
