"""SQLite databases: a table is a section."""

from dataclasses import dataclass

from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.parsers.base import Input, Parser


@dataclass(frozen=True)
class SqliteParser(Parser):
    name = "sqlite"
    version = 2
    media_types = frozenset({"application/x-sqlite3"})
    cost = 3

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        from connector.parsers.sqlite.database import write_tables

        write_tables(source.path, out, metadata)
