"""The FTS5 tables, which find a page's row id by its words."""

import json
import logging
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import groupby, islice
from zlib import crc32

from connector.index import page_text
from connector.index.page_text import ZONES, PageText
from connector.language.analysis import Tokens, fingerprint
from connector.model import MAX_PAGE_NUMBER

STORED = PageText._fields[:-1]
"""The columns of `pages` from which a page's tokens can be made again."""

PAGE_IDS = "indexed"
"""It has the same `id` column as `pages`, in a hundredth of the bytes, and the checksum of each page's tokens."""

_STREAMS = ("words", "stems")
_COLUMNS = ", ".join(ZONES)
_PLACES = ", ".join("?" * (len(ZONES) + 1))
_TOKENIZER = """tokenize="ascii tokenchars '+#.~:'\""""
# Tokens are made before they go in, so the plainest tokenizer does. Reading FTS5's own list of words reads the whole
# index, so wildcards and typos look in `vocabulary`. It has the words with a letter, and until a merge the deleted.
_TABLES = f"""
CREATE TABLE {PAGE_IDS} (id INTEGER PRIMARY KEY, checksum INTEGER NOT NULL);
CREATE VIRTUAL TABLE words USING fts5({_COLUMNS}, content='', {_TOKENIZER});
CREATE VIRTUAL TABLE stems USING fts5({_COLUMNS}, content='', {_TOKENIZER});
CREATE VIRTUAL TABLE bridges USING fts5(words, stems, cut UNINDEXED, language UNINDEXED, {_TOKENIZER}, columnsize=0);
CREATE VIRTUAL TABLE words_counts USING fts5vocab(words, row);
CREATE VIRTUAL TABLE stems_counts USING fts5vocab(stems, row);
CREATE TABLE vocabulary (word TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE languages (language TEXT PRIMARY KEY, pages INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE analysis (fingerprint TEXT NOT NULL)
"""
_COUNT_PAGES = "INSERT INTO languages VALUES (?, ?) ON CONFLICT (language) DO UPDATE SET pages = pages + excluded.pages"
_PAGES_AT_ONCE = 2000
_OPTIONS = {"hashsize": 16 << 20, "automerge": 8}
_MERGE_STEP = 2000  # blocks of 4 KB in one transaction, so that other writers get their turn
_log = logging.getLogger(__name__)


def create(db: sqlite3.Connection) -> None:
    for statement in _TABLES.split(";"):
        db.execute(statement)
    for table in (*_STREAMS, "bridges"):
        db.executemany(f"INSERT INTO {table} ({table}, rank) VALUES (?, ?)", _OPTIONS.items())
    db.execute("INSERT INTO analysis VALUES (?)", (fingerprint(),))


def insert(db: sqlite3.Connection, pages: Iterable[tuple[int, PageText]]) -> None:
    """FTS5 writes out its buffer whenever a row id is not above the last, so give them in rising order."""
    remaining = iter(pages)
    while some := dict(islice(remaining, _PAGES_AT_ONCE)):
        _insert(db, some)


def _insert(db: sqlite3.Connection, pages: dict[int, PageText]) -> None:
    """Each step is done for all pages before the next, which keeps its data in the processor's caches."""
    tokens = dict(zip(pages, page_text.tokenized(pages.values()), strict=True))
    columns = {page: _columns(zones) for page, (zones, _) in tokens.items()}
    _add_words(db, [zone for zones, _ in tokens.values() for zone in zones])
    db.executemany(f"INSERT INTO {PAGE_IDS} VALUES (?, ?)", [(page, _checksum(both)) for page, both in columns.items()])
    for stream, table in enumerate(_STREAMS):
        rows = [(page, *both[stream]) for page, both in columns.items()]
        db.executemany(f"INSERT INTO {table} (rowid, {_COLUMNS}) VALUES ({_PLACES})", rows)
    bridges = [
        (page, " ".join(bridge.words), " ".join(bridge.stems), bridge.words[0].count(" ") + 1, pages[page].language)
        for page, (_, bridge) in tokens.items()
        if bridge
    ]
    db.executemany("INSERT INTO bridges (rowid, words, stems, cut, language) VALUES (?, ?, ?, ?, ?)", bridges)
    db.executemany(_COUNT_PAGES, Counter([text.language for text in pages.values()]).items())


def _add_words(db: sqlite3.Connection, zones: Sequence[Tokens]) -> None:
    chunks = {zone.aliases for zone in zones}.union(*[zone.chunks for zone in zones])
    words = sorted([word for word in set(" ".join(chunks).split()) if word.strip("0123456789.~")])
    db.execute(
        "INSERT OR IGNORE INTO vocabulary SELECT value FROM json_each(?)", (json.dumps(words, ensure_ascii=False),)
    )


def delete(db: sqlite3.Connection, pages: Iterable[int]) -> None:
    """Delete them here and from `pages`. A contentless table forgets a row only when told the same tokens again.

    Another version of Python or of a stemmer may make other tokens. The checksum shows that, before any harm is done.
    """
    for page in pages:
        if not (text := stored_text(db, page)):
            continue
        columns = _columns(page_text.tokens(text))
        if (_checksum(columns),) != db.execute(f"SELECT checksum FROM {PAGE_IDS} WHERE id = ?", (page,)).fetchone():
            reindex(db)
        for table, tokens in zip(_STREAMS, columns, strict=True):
            db.execute(
                f"INSERT INTO {table} ({table}, rowid, {_COLUMNS}) VALUES ('delete', {_PLACES})", (page, *tokens)
            )
        for table in ("pages", PAGE_IDS, "bridges"):
            db.execute(f"DELETE FROM {table} WHERE rowid = ?", (page,))
        db.execute(_COUNT_PAGES, (text.language, -1))


def is_current(db: sqlite3.Connection) -> bool:
    """Whether a query's words get the tokens that the pages' words got."""
    return bool(db.execute("SELECT fingerprint = ? FROM analysis", (fingerprint(),)).fetchone()[0])


def reindex(db: sqlite3.Connection) -> None:
    """Make the tokens of all pages again."""
    _log.warning("words are read differently since an update, so the stored pages are being indexed again")
    for table in (PAGE_IDS, "bridges", "vocabulary", "languages"):
        db.execute(f"DELETE FROM {table}")
    for table in _STREAMS:
        db.execute(f"INSERT INTO {table} ({table}) VALUES ('delete-all')")
    insert(db, _all_texts(db))
    db.execute("UPDATE analysis SET fingerprint = ?", (fingerprint(),))


def merge(transaction: Callable[[], AbstractContextManager[sqlite3.Connection]]) -> None:
    """A negative step starts a merge of all segments, and one that changes under two rows has found no work."""
    for table in (*_STREAMS, "bridges"):
        step, changes = -_MERGE_STEP, 2
        while changes >= 2:
            with transaction() as db:
                before = db.total_changes
                db.execute(f"INSERT INTO {table} ({table}, rank) VALUES ('merge', ?)", (step,))
                step, changes = _MERGE_STEP, db.total_changes - before
    with transaction() as db:
        first_page = """SELECT 1 FROM words WHERE words MATCH '"' || vocabulary.word || '"'"""
        db.execute(f"DELETE FROM vocabulary WHERE NOT EXISTS ({first_page})")


def stored_text(db: sqlite3.Connection, page: int) -> PageText | None:
    row = db.execute(f"SELECT {', '.join(STORED)} FROM pages WHERE id = ?", (page,)).fetchone()
    return PageText(*row) if row else None


def _all_texts(db: sqlite3.Connection) -> Iterator[tuple[int, PageText]]:
    rows = db.execute(f"SELECT id, {', '.join(STORED)} FROM pages ORDER BY id")
    for _, group in groupby(rows, lambda row: row[0] & ~MAX_PAGE_NUMBER):
        file = [(page, PageText(*texts)) for page, *texts in group]
        for (page, text), following in zip(file, page_text.followings([text.body for _, text in file]), strict=True):
            yield page, text._replace(following=following)


def _columns(zones: Sequence[Tokens]) -> tuple[list[str], list[str]]:
    return [zone.all_words for zone in zones], [zone.all_stems for zone in zones]


def _checksum(columns: Iterable[list[str]]) -> int:
    return crc32("\n".join(map("\n".join, columns)).encode())
