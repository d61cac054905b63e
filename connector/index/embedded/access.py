"""Keeping a search to the files that its reader may see."""

import sqlite3

from connector.access.visibility import Visibility
from connector.index.embedded.database import PAGE_BITS

_HIDE = f"""
DELETE FROM hits WHERE id >> {PAGE_BITS} IN (
    SELECT id FROM files WHERE id IN (SELECT id >> {PAGE_BITS} FROM hits) AND NOT shows(source_name, access)
)
"""


def hide(db: sqlite3.Connection, visibility: Visibility | None) -> None:
    """Take hidden files' pages out of `hits`, before anything counts or groups them. Each file is asked about once."""
    if visibility and (visibility.restricted or db.execute("SELECT 1 FROM files WHERE access NOT NULL").fetchone()):
        db.create_function("shows", 2, visibility.shows)
        db.execute(_HIDE)
