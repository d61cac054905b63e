"""Documents as rows, and back.

What all the pages of a file have in common is stored once. Each write of a file makes a new row of `files`, which
lives as long as any of its pages.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from heapq import merge
from typing import Any

from connector.documents import split_path
from connector.index import derived
from connector.index.base import PageSpan
from connector.index.embedded.database import PAGE_BITS
from connector.index.query.words import fold
from connector.model import MAX_PAGE_NUMBER, Document

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode
_TEXT_TABLES = ("words", "exact")


def pages_of(file: str) -> str:
    """An SQL range: the ids of the pages of the file whose row id is the expression `file`."""
    return f"BETWEEN {file} << {PAGE_BITS} AND ({file} << {PAGE_BITS}) + {MAX_PAGE_NUMBER}"


def insert(db: sqlite3.Connection, files: Iterable[Sequence[Document]]) -> None:
    """FTS5 writes out its buffer whenever a row id is not above the last, so ids only rise."""
    last = db.execute("SELECT coalesce(max(id), 0) FROM files").fetchone()[0]
    file_rows, shared_rows, page_rows, text_rows, bridge_rows = [], [], [], [], []
    for row, documents in enumerate(files, last + 1):
        shared = _shared(documents)
        file_rows.append(_file_row(row, documents[0]))
        shared_rows.append((row, _encode(shared)))
        bodies = [fold(document.get("content", "")) for document in documents]
        for document, body, around, bridge in zip(
            documents, bodies, derived.surroundings(documents), derived.bridges(bodies), strict=True
        ):
            page = row << PAGE_BITS | document["page"]["number"]
            own = {key: value for key, value in document.items() if key != "content" and shared.get(key) is None}
            page_rows.append((page, _encode(own), *around, document.get("content")))
            text_rows.append((page, body, *map(fold, around)))
            if bridge:
                bridge_rows.append((page, f"{bridge.tail} {bridge.head}", len(bridge.tail)))
    db.executemany(f"INSERT INTO files VALUES ({', '.join('?' * 18)})", file_rows)
    db.executemany("INSERT INTO shared VALUES (?, ?)", shared_rows)
    db.executemany("INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?)", page_rows)
    for table in _TEXT_TABLES:
        db.executemany(f"INSERT INTO {table} (rowid, body, margin, about, context) VALUES (?, ?, ?, ?, ?)", text_rows)
    db.executemany("INSERT INTO bridges (rowid, text, cut) VALUES (?, ?, ?)", bridge_rows)


def _shared(documents: Sequence[Document]) -> Document:
    """The fields that every page has alike. The others are `None`, which keeps their place in the order."""
    first, *others = documents
    return {
        key: value if key != "content" and all(other.get(key) == value for other in others) else None
        for key, value in first.items()
    }


def _file_row(row: int, document: Document) -> tuple[Any, ...]:
    file, path, authors = document["file"], document["path"], derived.authors(document)
    return (
        *(row, derived.copy_key(document), path["real"], file.get("last_modified")),
        *(derived.type_name(document), document["source"], _encode(authors) if authors else None),
        *(file["id"], *split_path(path["relative"], path["virtual"]), file.get("checksum")),
        *("\n".join(["", *values, ""]) for values in derived.labels(document)),
    )


def delete(db: sqlite3.Connection, spans: Iterable[PageSpan]) -> None:
    """A contentless FTS5 table forgets a row only when it is told the row's text again."""
    ranges = sorted(found for span in spans for found in _id_ranges(db, span))
    for bounds in ranges:
        stored = "SELECT id, coalesce(content, ''), margin, about, context FROM pages WHERE id BETWEEN ? AND ?"
        for page, *texts in db.execute(stored, bounds):
            values = (page, *map(fold, texts))
            for table in _TEXT_TABLES:
                columns = f"{table}, rowid, body, margin, about, context"
                db.execute(f"INSERT INTO {table} ({columns}) VALUES ('delete', ?, ?, ?, ?, ?)", values)
        db.execute("DELETE FROM pages WHERE id BETWEEN ? AND ?", bounds)
    db.executemany("DELETE FROM bridges WHERE rowid BETWEEN ? AND ?", ranges)
    emptied = f"id = :file AND NOT EXISTS (SELECT 1 FROM pages WHERE pages.id {pages_of(':file')})"
    for table in ("files", "shared"):
        db.executemany(f"DELETE FROM {table} WHERE {emptied}", ({"file": first >> PAGE_BITS} for first, _ in ranges))


def _id_ranges(db: sqlite3.Connection, span: PageSpan) -> list[tuple[int, int]]:
    if not span.numbers or span.numbers[0] > MAX_PAGE_NUMBER:
        return []
    first, last = span.numbers[0], min(span.numbers[-1], MAX_PAGE_NUMBER)
    versions = db.execute("SELECT id FROM files WHERE file_id = ?", (span.file_id,))
    return [(row << PAGE_BITS | first, row << PAGE_BITS | last) for (row,) in versions]


def read(db: sqlite3.Connection, span: PageSpan) -> Iterator[Document]:
    """The documents in order. They share their file's nested objects."""
    versions = [_read_range(db, first, last) for first, last in _id_ranges(db, span)]
    return merge(*versions, key=lambda document: document["page"]["number"])


def _read_range(db: sqlite3.Connection, first: int, last: int) -> Iterator[Document]:
    shared = shared_fields(db, first >> PAGE_BITS)
    for fields, content in db.execute("SELECT fields, content FROM pages WHERE id BETWEEN ? AND ?", (first, last)):
        yield assemble(shared, fields, content)


def shared_fields(db: sqlite3.Connection, file: int) -> Document:
    fields: Document = json.loads(db.execute("SELECT fields FROM shared WHERE id = ?", (file,)).fetchone()[0])
    return fields


def assemble(shared: Document, fields: str, content: str | None) -> Document:
    merged = {**shared, **json.loads(fields), "content": content}
    return {key: value for key, value in merged.items() if value is not None}
