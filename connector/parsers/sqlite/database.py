"""Reading a SQLite database without touching it or its folder."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from connector.content.clean import one_line
from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.errors import ParseError

_REMEDY = "restore the database, or rebuild it with sqlite3's .recover"


def write_tables(path: Path, out: XhtmlWriter, metadata: Metadata) -> None:
    """A damaged table gives the rows before the damage, and does not cost the other tables."""
    failures = []
    try:
        with _connect(path) as database:
            for table in _tables(database):
                metadata.add("sqlite:table", table)
                if failure := _write_table(database, table, out):
                    failures.append(f"{table} ({failure})")
    except sqlite3.Error as error:
        raise ParseError(f"the database cannot be read: {error}", _REMEDY) from error
    if failures:
        raise ParseError(f"not every table can be read: {', '.join(failures)}", _REMEDY)


@contextmanager
def _connect(path: Path) -> Iterator[sqlite3.Connection]:
    """Even a read-only connection creates `-wal` and `-shm` files. An immutable one does not, but ignores the log."""
    with ExitStack() as stack:
        address, log = f"{path.absolute().as_uri()}?mode=ro&immutable=1", path.with_name(f"{path.name}-wal")
        if log.is_file() and not log.is_symlink() and log.stat().st_size:
            copy = Path(stack.enter_context(TemporaryDirectory())) / "copy"
            shutil.copyfile(path, copy)
            shutil.copyfile(log, f"{copy}-wal")
            address = copy.as_uri()
        database = stack.enter_context(closing(sqlite3.connect(address, uri=True)))
        database.text_factory = lambda data: data.decode(errors="replace")
        database.execute("PRAGMA trusted_schema = OFF")
        yield database


def _tables(database: sqlite3.Connection) -> list[str]:
    """Views repeat what tables hold, and shadow tables are the inside of a virtual one."""
    names = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY rowid")]
    shadows = {row[1] for row in database.execute("PRAGMA table_list") if row[2] == "shadow"}
    return [name for name in names if name not in shadows and not name.startswith("sqlite_")]


def _write_table(database: sqlite3.Connection, table: str, out: XhtmlWriter) -> str | None:
    with out.sections(label=table) as flow:
        flow.heading(table)
        try:
            rows = database.execute('SELECT * FROM "{}"'.format(table.replace('"', '""')))
            flow.table(chain([[column[0] for column in rows.description]], (list(map(_cell, row)) for row in rows)))
        except sqlite3.DatabaseError as error:
            if not str(error).startswith("no such module"):  # its rows are in tables of their own
                return str(error)
    return None


def _cell(value: str | float | bytes | None) -> str:
    """A blob is shown if it is text."""
    if isinstance(value, bytes):
        text = "" if b"\0" in value else value.decode(errors="replace")
        value = text if "\ufffd" not in text and one_line(text) == " ".join(text.split()) else None
    return "" if value is None else one_line(str(value))
