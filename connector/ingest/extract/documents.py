"""Page documents: first what a file's bytes say, then where the file is."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from connector.content.clean import clean
from connector.execution.tasks import FileInfo
from connector.ingest.extract.meta import meta, timestamp
from connector.model import Document, Page, display_path, file_id
from connector.sources.base import Entry, Source
from connector.strategies.results.result import Result

MEMBER = "!/"

_LOOKS_LIKE_A_MEMBER = re.compile(rb"\.\w+!/")
_HAS_EXTENSION = re.compile(rb"\.\w+\Z")
_LAST_SECOND = 253_402_300_799  # of the year 9999


def document_file_id(source: str, path: bytes, member: str = "") -> str:
    """The `file.id` of a file or a member. A NUL marks the few paths that could be either: `a.zip!/b`, `mbox!/1`."""
    ambiguous = _LOOKS_LIKE_A_MEMBER.search(path) or (member and not _HAS_EXTENSION.search(path))
    return file_id(source, path + (b"\0" if ambiguous else b"") + member.encode())


def status_of(result: Result) -> str:
    """The `parse.status` that a result comes to."""
    failure = result.failure
    if failure is None:
        return "ok" if result.pages or result.members else "empty"
    if any(page.full_text for page in result.pages) or (result.members and failure.status == "failed"):
        return "partial"
    return failure.status


def unplaced(info: FileInfo, result: Result, strategy: str | None) -> list[Document]:
    """The documents of a file, as far as its bytes and its recipe decide them."""
    status, failure = status_of(result), result.failure
    pages = result.pages if status in {"ok", "partial"} else ()
    shared = {
        "file": _present(content_type=info.media_type, filesize=info.size, checksum=info.checksum),
        **_present(meta=meta(result.metadata, pages) or None),
        "parse": _present(
            status=status,
            strategy=strategy,
            parsers=list(result.parsers) or None,
            error=failure and clean(failure.message),
            remedy=failure and failure.remedy and clean(failure.remedy),
        ),
    }
    if not pages:
        return [{"page": {"number": 0, "count": 0, "kind": "none"}, **shared}]
    count = pages[-1].number
    return [{**_present(content=page.text or None), "page": _page(page, count), **shared} for page in pages]


def _page(page: Page, count: int) -> dict[str, Any]:
    return _present(
        number=page.number,
        count=count,
        label=page.label,
        kind=page.kind,
        basis=page.basis,
        heading=page.heading,
        header=page.header,
        footer=page.footer,
        spellings=page.spellings,
        ocr=page.ocr,
    )


def _present(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


@dataclass(frozen=True)
class Placement:
    """What documents say of a file apart from its bytes. Its members share it."""

    source: str
    path: bytes
    real: str
    url: str
    modified: str
    attributes: dict[str, Any]
    tags: list[str]

    @classmethod
    def of(cls, source: Source, entry: Entry, *, attributes: bool = True) -> "Placement":
        seconds = min(max(entry.modified_ns // 10**9, -(2**33)), _LAST_SECOND)
        return cls(
            source.settings.name,
            entry.path,
            source.real_path(entry.path),
            source.url(entry.path),
            timestamp(datetime.fromtimestamp(seconds, UTC)),
            source.attributes(entry) if attributes else {},
            sorted(f"{key}={value}" for key, value in source.settings.tags.items()),
        )

    @property
    def digest(self) -> str:
        """Differs whenever the documents would."""
        said = (self.real, self.url, self.modified, self.attributes, self.tags)
        return hashlib.blake2b(ascii(said).encode(), digest_size=8).hexdigest()

    def file_id(self, member: str = "") -> str:
        return document_file_id(self.source, self.path, member)

    def place(self, documents: Sequence[Document], member: str = "") -> list[Document]:
        """Finish new documents, or move those of the same bytes here."""
        virtual, known = f"/{display_path(self.path)}{member}", documents[0]["file"]
        name = virtual.rpartition("/")[2]
        stem, _, extension = name.rpartition(".")
        shared = _present(
            file=_present(
                id=self.file_id(member),
                parent_id=self.file_id(member.rpartition(MEMBER)[0]) if member else None,
                filename=name,
                extension=extension.lower() if stem and extension else None,
                content_type=known["content_type"],
                filesize=known["filesize"],
                checksum=known.get("checksum"),
                last_modified=self.modified,
                indexing_date=timestamp(datetime.now(UTC)),
                url=self.url,
            ),
            path={"real": self.real + member, "virtual": virtual},
            source=self.source,
            tags=self.tags or None,
            meta=documents[0].get("meta"),
            attributes=self.attributes or None,
            parse=documents[0]["parse"],
        )
        return [{**_present(content=page.get("content")), "page": page["page"], **shared} for page in documents]
