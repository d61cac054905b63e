"""Reading an embedded index of format 1.

Each write of a file made a new row of `files`. `shared` has the fields that its pages had alike, with null for the
others, and a page's row id is its file's shifted by 20 bits, plus its number.
"""

import json
import sqlite3
from collections.abc import Iterator
from heapq import merge
from itertools import groupby

from connector.model import Document


def count(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT count(*) FROM words_docsize").fetchone()[0])


def export(db: sqlite3.Connection, source: str | None, *, only_latest: bool = False) -> Iterator[Document]:
    """An interrupted run left the surplus pages of a file's earlier version, which `only_latest` leaves out."""
    listing = "SELECT file_id, id FROM files WHERE :source IS NULL OR source_name = :source ORDER BY file_id, id"
    for _, rows in groupby(db.execute(listing, {"source": source}), lambda row: row[0]):
        versions = [_pages(db, file) for _, file in rows]
        yield from merge(*versions[-1 if only_latest else 0 :], key=lambda document: document["page"]["number"])


def _pages(db: sqlite3.Connection, file: int) -> Iterator[Document]:
    shared = json.loads(db.execute("SELECT fields FROM shared WHERE id = ?", (file,)).fetchone()[0])
    pages = "SELECT fields, content FROM pages WHERE id >= :file << 20 AND id < (:file + 1) << 20"
    for fields, content in db.execute(pages, {"file": file}):
        merged = {**shared, **json.loads(fields), "content": content}
        yield {key: value for key, value in merged.items() if value is not None}
