"""The time of a search over 100,000 pages, beside a bare FTS5 query with snippets.

The corpus is repeated, as distinct files, until it has enough pages. Queries are drawn (seeded) from its running text.
Pagedex returns 10 files with up to 3 pages each, and totals; the bare query returns its 10 best pages.
"""

import random
import re
import sqlite3
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial

from benchmarks.indexes import by_file, exported
from benchmarks.measuring import Figure
from benchmarks.speed import Bench, search_command
from connector.api.assembly import index_of
from connector.config import Settings
from connector.index.base import Index
from connector.index.results import Search
from connector.model import Document, file_id

TARGET = 2
QUERIES_OF_A_KIND = 40
BARE_QUERY = "SELECT rowid, snippet(bare, 0, '[', ']', '…', 32) FROM bare WHERE bare MATCH ? ORDER BY rank LIMIT 10"
KINDS = {"one word": (1, "{}"), "two words": (2, "{}"), "four words": (4, "{}"), "phrase": (3, '"{}"')}
WIDE_TARGET = 20
WIDE_KINDS: dict[str, Callable[[str], str]] = {
    "leading wildcard": lambda word: f"*{word[2:]}",
    "fuzzy word": lambda word: f"{word[:3]}q{word[4:]}~",
    "suggestion": lambda word: f"{word[:3]}q{word[4:]}",
}


def repeated(documents: list[Document], pages: int) -> Iterator[list[Document]]:
    """Files of `pages` pages in all."""
    for copy in range(-(-pages // len(documents))):
        for file in by_file(documents[: pages - copy * len(documents)]):
            name = file_id(str(copy), file[0]["file"]["id"].encode())
            path = {key: f"/{copy}{value}" for key, value in file[0]["path"].items()}
            path["relative"] = f"{copy}/{file[0]['path']['relative']}"
            changed = {"file": {**file[0]["file"], "id": name, "checksum": name}, "path": path}
            yield [document | changed for document in file]


def fill(index: Index, bare: sqlite3.Connection, files: Iterator[list[Document]]) -> None:
    bare.execute("CREATE VIRTUAL TABLE bare USING fts5(content, tokenize='porter unicode61')")
    for file in files:
        index.restore([file])
        bare.executemany("INSERT INTO bare VALUES (?)", [(document.get("content", ""),) for document in file])
    bare.commit()
    index.refresh()  # as at the end of every pass


def draw(documents: list[Document], words: int, count: int) -> list[str]:
    """Runs of words of four letters or more, which leaves out most of those that nobody searches for."""
    run = re.compile(r"\b" + " ".join(["[a-z]{4,}"] * words) + r"\b")
    runs = [found for document in documents for found in run.findall(document.get("content", ""))]
    return random.Random(words).sample(runs, min(count, len(runs)))


def milliseconds(action: Callable[[], object]) -> float:
    """The median CPU time of three runs."""
    times = []
    for _ in range(3):
        start = time.process_time()
        action()
        times.append(time.process_time() - start)
    return statistics.median(times) * 1000


def compare(index: Index, bare: sqlite3.Connection, documents: list[Document]) -> Iterator[Figure]:
    def bare_search(query: str) -> object:
        return bare.execute(BARE_QUERY, (query,)).fetchall()

    def figure(kind: str, pairs: list[tuple[float, float]], target: float | None = None) -> Figure:
        ours, theirs = map(statistics.median, zip(*pairs, strict=True))
        return Figure(f"search: {kind}, to bare FTS5", ours / theirs, f"{ours:.1f} ms / {theirs:.1f} ms", target)

    every = []
    for kind, (words, form) in KINDS.items():
        pairs = [
            (milliseconds(partial(index.search, Search(query))), milliseconds(partial(bare_search, query)))
            for query in map(form.format, draw(documents, words, QUERIES_OF_A_KIND))
        ]
        every += pairs
        yield figure(kind, pairs)
    yield figure("all queries", every, TARGET)
    usual = statistics.median(theirs for _, theirs in every)
    words = [word for word in draw(documents, 1, 10 * QUERIES_OF_A_KIND) if len(word) > 6][:QUERIES_OF_A_KIND]
    for kind, typed in WIDE_KINDS.items():
        times = [milliseconds(partial(index.search, Search(typed(word)))) for word in words]
        yield figure(kind, [(ours, usual) for ours in times], WIDE_TARGET)


def search(bench: Bench) -> Iterator[Figure]:
    """The median search of 100,000 pages in the embedded index, beside a bare FTS5 query with snippets."""
    documents = exported(bench.corpus)
    with (
        closing(sqlite3.connect(bench.folder / "bare.sqlite")) as bare,
        index_of(Settings(data=str(bench.data))) as index,
    ):
        index.prepare()
        fill(index, bare, repeated(documents, bench.sized(100_000)))
        yield from compare(index, bare, documents)
    yield from search_command(bench, "100,000 pages")
