"""Documents as rows, and back."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, count
from typing import Any, NamedTuple

from connector.documents import Content, PageDocument, Placement, document_json, page_as_json, page_from_json
from connector.index import labels
from connector.index.base import PageSpan
from connector.index.embedded import fulltext
from connector.index.embedded.database import PAGE_BITS
from connector.index.page_text import PageText, texts
from connector.model import MAX_PAGE_NUMBER, Document, Page

# A transaction takes about a second at most, so that a large file keeps no other writer waiting.
DELETED_AT_ONCE = 500  # pages
PLACED_AT_ONCE = 5000  # files
_WRITTEN_AT_ONCE = 2_000_000  # characters
_ROWS_AT_ONCE = 50

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


class Part(NamedTuple):
    """Some pages of a file, as (digest, fields, text) by number. They replace all that it has within `numbers`."""

    first: PageDocument
    numbers: range
    pages: dict[int, tuple[bytes, str, PageText]]


class FileJson(NamedTuple):
    """What a file's pages share, as it is stored."""

    page_count: int
    content: str
    placement: str

    def document(self, fields: str, body: str) -> Document:
        """That of one page. It shares no value with another, so whoever gets it may change it."""
        page = json.loads(fields) | {"count": self.page_count}
        return document_json(body, page, json.loads(self.content), json.loads(self.placement))


def pages_of(file: str) -> str:
    """An SQL range: the ids of the pages of the file whose row id is the expression `file`."""
    return f"BETWEEN {file} << {PAGE_BITS} AND ({file} << {PAGE_BITS}) + {MAX_PAGE_NUMBER}"


def batches(files: Iterable[Sequence[PageDocument]]) -> Iterator[list[Part]]:
    """What to write in each transaction. Only a file that fills half of one by itself is divided."""
    from hashlib import sha1

    batch: list[Part] = []
    total = 0
    for documents in files:
        part, size = Part(documents[0], range(MAX_PAGE_NUMBER + 1), {}), 0
        for (page, _, _), text in zip(documents, texts(documents), strict=True):
            if 2 * size >= _WRITTEN_AT_ONCE:
                yield [*batch, part._replace(numbers=range(part.numbers.start, page.number))]
                batch, total, part, size = [], 0, Part(part.first, range(page.number, MAX_PAGE_NUMBER + 1), {}), 0
            fields = _encode(page_as_json(page, 0))
            whole = "\0".join((fields, *text)).encode()
            part.pages[page.number] = (sha1(whole, usedforsecurity=False).digest()[:8], fields, text)
            size += len(whole)
        batch.append(part)
        if (total := total + size) >= _WRITTEN_AT_ONCE:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def write(db: sqlite3.Connection, batch: Sequence[Part]) -> bool:
    """Index the pages that differ from the stored ones. Returns false if more surplus pages are left to delete."""
    known = _file_rows(db, [part.first.placement.file_id for part in batch])
    (last,) = db.execute("SELECT coalesce(max(id), 0) FROM files").fetchone()
    unused = count(last + 1)
    parts = {known.get(part.first.placement.file_id) or next(unused): part for part in batch}
    stored: dict[int, bytes] = {}
    for file in known.values():
        ids = _ids(file, parts[file].numbers)
        stored.update(db.execute("SELECT id, digest FROM pages WHERE id BETWEEN ? AND ?", ids))
    pages = {file << PAGE_BITS | number: row for file, part in parts.items() for number, row in part.pages.items()}
    surplus = sorted(stored.keys() - pages.keys())
    changed = sorted((page, *row) for page, row in pages.items() if stored.get(page) != row[0])
    done = len(surplus) <= DELETED_AT_ONCE
    for table in ("files", "contents"):
        db.executemany(f"DELETE FROM {table} WHERE id = ?", zip(known.values()))
    _put_files(db, parts, done=done)
    fulltext.delete(db, sorted([*surplus[:DELETED_AT_ONCE], *(page for page, *_ in changed if page in stored)]))
    _insert(db, "pages", [(*row, *text[: len(fulltext.STORED)]) for *row, text in changed])
    fulltext.insert(db, ((page, text) for page, _, _, text in changed))
    return done


def _put_files(db: sqlite3.Connection, parts: Mapping[int, Part], *, done: bool) -> None:
    """A file gets its checksum once its last part is `done`."""
    files, contents = [], []
    for file, (document, numbers, _) in parts.items():
        _, content, placement = document
        columns = {
            "id": file,
            "file_id": placement.file_id,
            "checksum": content.info.checksum if done and MAX_PAGE_NUMBER in numbers else None,
            "copy": labels.copy_key(document),
            "sent": labels.sent(content),
            "sort_name": labels.sort_name(placement),
            "facets": _encode(labels.facet_values(document)),
            **_on_lines(labels.content_labels(document)),
            **_placement_columns(placement),
        }
        files.append(columns)
        contents.append((file, content.page_count, _encode(content.as_json)))
    _insert(db, f"files ({', '.join(files[0])})", [columns.values() for columns in files])
    _insert(db, "contents", contents)


def _insert(db: sqlite3.Connection, table: str, rows: Sequence[Collection[Any]]) -> None:
    """Many rows to a statement, as `executemany` would wait for Python's global lock after each.

    For a statement that could fail by itself, SQLite would copy each page that it changes to a temporary file.
    """
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        some = rows[start : start + _ROWS_AT_ONCE]
        places = ", ".join([f"({', '.join('?' * len(some[0]))})"] * len(some))
        db.execute(f"INSERT OR ROLLBACK INTO {table} VALUES {places}", list(chain.from_iterable(some)))


def place(db: sqlite3.Connection, placement: Placement, numbers: range) -> bool:
    """Returns false, and changes nothing, unless the file has all these pages."""
    if len(page_ids(db, PageSpan(placement.file_id, numbers))) != len(numbers):
        return False
    columns = _placement_columns(placement)
    db.execute(
        f"UPDATE files SET {' = ?, '.join(columns)} = ? WHERE file_id = ?", (*columns.values(), placement.file_id)
    )
    return True


def _placement_columns(placement: Placement) -> dict[str, Any]:
    return {
        "source_name": placement.source,
        "access": placement.access.text if placement.access else None,
        "relative": placement.path,
        "member": placement.member,
        "path": placement.real + placement.member,
        "modified": placement.modified,
        "placement": _encode(placement.as_json),
        "tags": _encode(placement.tags),
        **_on_lines(labels.placement_labels(placement)),
    }


def _on_lines(values_of: dict[str, list[str]]) -> dict[str, str]:
    return {name: "\n".join(["", *values, ""]) for name, values in values_of.items()}


def delete(db: sqlite3.Connection, pages: Sequence[int]) -> None:
    fulltext.delete(db, pages)
    files = [{"file": file} for file in {page >> PAGE_BITS for page in pages}]
    emptied = f"id = :file AND NOT EXISTS (SELECT 1 FROM pages WHERE pages.id {pages_of(':file')})"
    for table in ("files", "contents"):
        db.executemany(f"DELETE FROM {table} WHERE {emptied}", files)


def page_ids(db: sqlite3.Connection, span: PageSpan) -> list[int]:
    ids = _ids(_file_row(db, span.file_id), span.numbers)
    return [page for (page,) in db.execute(f"SELECT id FROM {fulltext.PAGE_IDS} WHERE id BETWEEN ? AND ?", ids)]


def read(db: sqlite3.Connection, span: PageSpan) -> Iterator[PageDocument]:
    if file := _file_row(db, span.file_id):
        shared = read_file(db, file)
        for row in db.execute("SELECT fields, body FROM pages WHERE id BETWEEN ? AND ?", _ids(file, span.numbers)):
            yield PageDocument(page_of(*row), *shared)


def read_file(db: sqlite3.Connection, file: int) -> tuple[Content, Placement]:
    pages, content, placement = read_file_json(db, file)
    counted = json.loads(content) | {"page": {"count": pages}}
    return Content.from_json(counted), Placement.from_json(json.loads(placement))


def read_file_json(db: sqlite3.Connection, file: int) -> FileJson:
    stored = "SELECT page_count, fields, placement FROM files JOIN contents USING (id) WHERE id = ?"
    return FileJson(*db.execute(stored, (file,)).fetchone())


def export(db: sqlite3.Connection, file: int) -> Iterator[Document]:
    stored = read_file_json(db, file)
    for fields, body in db.execute(f"SELECT fields, body FROM pages WHERE id {pages_of(':file')}", {"file": file}):
        yield stored.document(fields, body)


def page_of(fields: str, body: str) -> Page:
    return page_from_json(json.loads(fields), body)


def _file_row(db: sqlite3.Connection, file_id: str) -> int | None:
    return next((row for (row,) in db.execute("SELECT id FROM files WHERE file_id = ?", (file_id,)).fetchall()), None)


def _file_rows(db: sqlite3.Connection, file_ids: list[str]) -> dict[str, int]:
    sql = "SELECT file_id, id FROM files WHERE file_id IN (SELECT value FROM json_each(?))"
    return dict(db.execute(sql, (_encode(file_ids),)))


def _ids(file: int | None, numbers: range) -> tuple[int, int]:
    """The first and the last row id. Row ids of files begin at 1."""
    base = (file or 0) << PAGE_BITS
    return base + numbers.start, base + min(numbers.stop - 1, MAX_PAGE_NUMBER)
