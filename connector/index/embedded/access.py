"""Keeping a search to the files that its reader may see."""

import sqlite3

from connector.access.visibility import Visibility
from connector.model import MAX_PAGE_NUMBER

_PAGE_BITS = MAX_PAGE_NUMBER.bit_length()

_HIDE = f"""
DELETE FROM hits WHERE id >> {_PAGE_BITS} IN (
    SELECT id FROM files WHERE id IN (SELECT id >> {_PAGE_BITS} FROM hits) AND NOT shows(source_name, access)
)
"""


def hide(db: sqlite3.Connection, visibility: Visibility | None) -> None:
    """Take hidden files' pages out of `hits`, before anything counts or groups them. Each file is asked about once."""
    if conditions(db, visibility):
        db.execute(_HIDE)


def conditions(db: sqlite3.Connection, visibility: Visibility | None) -> list[str]:
    """What a row of `files` must meet to be seen."""
    if visibility and (visibility.restricted or db.execute("SELECT 1 FROM files WHERE access NOT NULL").fetchone()):
        db.create_function("shows", 2, visibility.shows)
        return ["shows(source_name, access)"]
    return []
