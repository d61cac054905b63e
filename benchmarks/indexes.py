"""Documents of a corpus, and indexes to put them in."""

import json
import tempfile
import urllib.request
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from connector import Pagedex
from connector.documents import PageDocument
from connector.index.base import Index
from connector.index.opening import open_index
from connector.index.server.bulk import index_action
from connector.index.server.mapping import search_fields
from connector.index.settings import ServerSettings
from connector.model import Document


def exported(corpus: Path) -> list[Document]:
    with tempfile.TemporaryDirectory() as data, Pagedex(data=data) as pagedex:
        pagedex.index(corpus)
        return list(pagedex.export())


def by_file(documents: list[Document]) -> list[list[Document]]:
    files: dict[str, list[Document]] = {}
    for document in documents:
        files.setdefault(document["file"]["id"], []).append(document)
    return list(files.values())


def scratch_settings(url: str | None) -> ServerSettings:
    return ServerSettings(url=url, index=f"pagedex-benchmark-{uuid.uuid4().hex[:12]}")


@contextmanager
def scratch_index(url: str | None, settings: ServerSettings | None = None) -> Iterator[Index]:
    """A new, empty index that is deleted afterwards: on the server, or embedded if there is no URL."""
    settings = settings or scratch_settings(url)
    with tempfile.TemporaryDirectory() as folder, open_index(settings, Path(folder)) as index:
        index.prepare()
        try:
            yield index
        finally:
            if url:
                with urllib.request.urlopen(f"{settings.destination}-*/_alias") as answer:
                    names = json.load(answer)
                for name in names:
                    request = urllib.request.Request(f"{settings.address}/{name}", method="DELETE")
                    urllib.request.urlopen(request).close()


def bulk_bodies(lines: str, folder: Path) -> Path:
    """The documents in these JSON lines as the bodies of bulk requests, as Pagedex would send them."""
    folder.mkdir()
    bodies = [bytearray()]
    for pages in by_file([json.loads(line) for line in lines.split("\n") if line]):
        for document, fields in zip(pages, search_fields([*map(PageDocument.from_json, pages)]), strict=True):
            if len(bodies[-1]) > ServerSettings().bulk_bytes:
                bodies.append(bytearray())
            bodies[-1] += index_action({**document, "search": fields}).lines
    for number, body in enumerate(bodies):
        (folder / f"{number:06}").write_bytes(body)
    return folder
