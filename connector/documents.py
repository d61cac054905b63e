"""The page document: a page, what its file's bytes say, and where that file stands."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, NamedTuple, TypedDict
from urllib.parse import quote, unquote_to_bytes

from connector.access.rules import Rules
from connector.model import Document, Page, display_path, file_id

MEMBER = "!/"
"""Stands between a file's path and the name of an attachment or archive member."""

NO_PAGE = Page(0, kind="none")
"""The one page of a file that has none, by which it is found by name."""

_PAGE_FIELDS = (
    *("label", "kind", "basis", "heading", "header", "footer", "spellings", "ocr"),
    *("structure", "columns", "previous_heading", "sheet", "part"),
)
_LOOKS_LIKE_A_MEMBER = re.compile(rb"\.\w+!/")
_HAS_EXTENSION = re.compile(rb"\.\w+\Z")


class FileInfo(NamedTuple):
    """What a file is. One past the size limit is not read, and so has no checksum."""

    size: int
    media_type: str
    checksum: str | None


class Meta(TypedDict, total=False):
    """A file's properties. `raw` holds those without a field of their own."""

    title: str
    author: list[str]
    keywords: list[str]
    language: str
    created: str
    date: str
    creator_tool: str
    location: dict[str, float]
    raw: dict[str, list[str]]


class ParseOutcome(NamedTuple):
    """How parsing a file went. `pending` names the later stages that are still to improve its pages."""

    status: str
    strategy: str | None = None
    parsers: list[str] | None = None
    error: str | None = None
    remedy: str | None = None
    pending: list[str] | None = None


@dataclass(frozen=True)
class Content:
    """What a file's bytes say, apart from its pages. It depends only on the checksum and the recipe."""

    info: FileInfo
    page_count: int
    meta: Meta
    parse: ParseOutcome

    @cached_property
    def as_json(self) -> Document:
        size, media_type, checksum = self.info
        file = _present(content_type=media_type, filesize=size, checksum=checksum)
        return _present(file=file, meta=self.meta or None, parse=_present(**self.parse._asdict()))

    @classmethod
    def from_json(cls, document: Document) -> "Content":
        file, parse = document["file"], document["parse"]
        return cls(
            FileInfo(file["filesize"], file["content_type"], file.get("checksum")),
            document["page"]["count"],
            document.get("meta", {}),
            ParseOutcome(*map(parse.get, ParseOutcome._fields)),
        )


@dataclass(frozen=True)
class Placement:
    """Where a file stands. A change to it parses nothing.

    `path` is the exact path in the source, and `member` is "" or a path inside that file, such as `!/a.zip!/b.pdf`.
    `real` is the full path of the file in the source, and `indexed` is when its pages were written.
    `access` says who may read it, if its source is restricted.
    """

    source: str
    path: bytes
    real: str
    url: str
    modified: str
    attributes: Mapping[str, Any] = field(default_factory=dict)
    tags: tuple[str, ...] = ()
    member: str = ""
    indexed: str = field(default_factory=lambda: timestamp(datetime.now(UTC)), compare=False)
    access: Rules | None = None

    def of_member(self, member: str) -> "Placement":
        return replace(self, member=member) if member != self.member else self

    @cached_property
    def file_id(self) -> str:
        return document_file_id(self.source, self.path, self.member)

    @property
    def parent_id(self) -> str | None:
        return document_file_id(self.source, self.path, self.member.rpartition(MEMBER)[0]) if self.member else None

    @cached_property
    def virtual(self) -> str:
        return f"/{display_path(self.path)}{self.member}"

    @property
    def folder(self) -> str:
        """The folder in the source. A member's is that of its outermost file."""
        return f"/{display_path(self.path.rpartition(b'/')[0])}"

    @cached_property
    def filename(self) -> str:
        return self.virtual.rpartition("/")[2]

    @property
    def extension(self) -> str | None:
        stem, _, extension = self.filename.rpartition(".")
        return extension.lower() if stem and extension else None

    @cached_property
    def as_json(self) -> Document:
        return _present(
            file=_present(
                id=self.file_id,
                parent_id=self.parent_id,
                filename=self.filename,
                extension=self.extension,
                last_modified=self.modified,
                indexing_date=self.indexed,
                url=self.url,
            ),
            path={
                "real": self.real + self.member,
                "virtual": self.virtual,
                "folder": self.folder,
                "relative": quote(self.path),
            },
            source=self.source,
            tags=list(self.tags) or None,
            attributes=self.attributes or None,
            access=self.access.as_json if self.access else None,
        )

    @classmethod
    def from_json(cls, document: Document) -> "Placement":
        file, paths = document["file"], document["path"]
        path, member = split_path(paths["relative"], paths["virtual"])
        return cls(
            document["source"],
            path,
            paths["real"].removesuffix(member),
            file["url"],
            file["last_modified"],
            document.get("attributes", {}),
            (tags,) if isinstance(tags := document.get("tags", ()), str) else tuple(tags),  # as a pipeline may set it
            member,
            file["indexing_date"],
            Rules.from_json(document["access"]) if "access" in document else None,
        )


class PageDocument(NamedTuple):
    """What an index holds for one page. The pages of a file share one `content` and one `placement`."""

    page: Page
    content: Content
    placement: Placement

    @property
    def citation(self) -> str:
        """Such as `annual.pdf, page 12 (printed as xii)`."""
        page, name = self.page, self.placement.filename
        if not page.number:
            return name
        if page.kind == "sheet" and page.heading:
            return f"{name}, sheet {page.heading}" + (f", part {page.part}" if page.part else "")
        printed = f" (printed as {page.label})" if page.label and page.label != str(page.number) else ""
        return f"{name}, {'about ' * (page.basis == 'estimated')}{page.kind} {page.number}{printed}"

    def as_json(self) -> Document:
        page = page_as_json(self.page, self.content.page_count)
        return document_json(self.page.text, page, self.content.as_json, self.placement.as_json)

    @classmethod
    def from_json(cls, document: Document) -> "PageDocument":
        """Fields that are not Pagedex's own, such as those of an ingest pipeline, are left out."""
        page = page_from_json(document["page"], document.get("content", ""))
        return cls(page, Content.from_json(document), Placement.from_json(document))


def document_json(text: str, page: Document, content: Document, placement: Document) -> Document:
    """A `PageDocument` as JSON, from the JSON of its parts."""
    return {
        **({"content": text} if text else {}),
        "page": page,
        **placement,
        **content,
        "file": placement["file"] | content["file"],
    }


def page_as_json(page: Page, count: int) -> dict[str, Any]:
    fields = {name: getattr(page, name) for name in (_PAGE_FIELDS if page.number else ("kind",))}
    return _present(number=page.number, count=count, **fields)


def page_from_json(fields: Mapping[str, Any], text: str) -> Page:
    return Page(fields["number"], text, **{name: fields[name] for name in _PAGE_FIELDS if name in fields})


def split_path(relative: str, virtual: str) -> tuple[bytes, str]:
    """The path in the source and the member, from a document's `path.relative` and `path.virtual`."""
    path = unquote_to_bytes(relative)
    return path, virtual[len(display_path(path)) + 1 :]


def document_file_id(source: str, path: bytes, member: str = "") -> str:
    """The `file.id` of a file or a member. A NUL marks the few paths that could be either: `a.zip!/b`, `mbox!/1`."""
    ambiguous = _LOOKS_LIKE_A_MEMBER.search(path) or (member and not _HAS_EXTENSION.search(path))
    return file_id(source, path + (b"\0" if ambiguous else b"") + member.encode())


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def _present(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
