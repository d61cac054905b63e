"""How often a question finds its page, beside plain BM25 and plain vector search, and what that costs.

The folder holds sets of questions. A set is a folder NAME of files, and beside it NAME.json with a list of
{"question", "file", "pages", "file_is_known"}. Where the file is known, the search is kept to it.
"""

import argparse
import json
import re
import sqlite3
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks import question_speed
from benchmarks.indexes import scratch_index
from benchmarks.measuring import Figure
from connector import Pagedex
from connector.api.assembly import index_of
from connector.config import Settings
from connector.documents import PageDocument
from connector.embeddings.base import Model
from connector.embeddings.opening import open_model
from connector.embeddings.settings import EmbeddingSettings
from connector.embeddings.vectors import cosines
from connector.index.base import Index
from connector.index.results import Search
from connector.index.stored import whole_files
from connector.index.vectors import VectorKey

FIRST = 5
TARGETS = {"reports": (0.76, 0.79), "filings": (0.38, 0.48)}  # by words, and with embeddings
LARGEST_GAP = 0.03

Place = tuple[str, int]


class Question(NamedTuple):
    question: str
    file: str
    pages: list[int]
    file_is_known: bool

    def may_be_on(self, page: PageDocument) -> bool:
        return not self.file_is_known or page.placement.filename == self.file


def place(page: PageDocument) -> Place:
    return page.placement.filename, page.page.number


def by_pagedex(index: Index, model: Model | None, asked: Question) -> list[Place]:
    query = f'path:"/{asked.file}" {asked.question}' if asked.file_is_known else asked.question
    results = index.search(Search(query, limit=FIRST, pages_per_file=FIRST, match="best", model=model))
    hits = sorted((hit for file in results.files for hit in file.hits), key=lambda hit: -hit.score)
    return [(hit.document["file"]["filename"], hit.document["page"]["number"]) for hit in hits]


def by_bm25(bare: sqlite3.Connection, pages: Sequence[PageDocument], asked: Question) -> list[Place]:
    """Any of the words, stemmed, in FTS5's own order."""
    any_word = " OR ".join(f'"{word}"' for word in re.findall(r"[^\W_]+", asked.question))
    rows = bare.execute("SELECT rowid FROM bare WHERE bare MATCH ? ORDER BY rank", (any_word,))
    return [place(pages[row]) for (row,) in rows if asked.may_be_on(pages[row])]


def by_vectors(model: Model, pages: Sequence[tuple[PageDocument, bytes]], asked: Question) -> list[Place]:
    """Every page, by the cosine of its closest piece."""
    question = model.embed_question(asked.question)
    scored = [(-max(cosines(question, data)), place(page)) for page, data in pages if asked.may_be_on(page)]
    return [found for _, found in sorted(scored)]


def figure(
    name: str, questions: Sequence[Question], search: Callable[[Question], list[Place]], target: float | None = None
) -> Figure:
    right = [[file == each.file and page in each.pages for file, page in search(each)[:FIRST]] for each in questions]
    found, first = sum(map(any, right)), sum(any(each[:1]) for each in right)
    return Figure(name, found / len(right), f"{found} of {len(right)}; {first} first", target, at_least=True)


def accuracy(name: str, questions: Sequence[Question], index: Index, model: Model, url: str | None) -> Iterator[Figure]:
    pages = [PageDocument.from_json(document) for document in index.export()]
    with closing(sqlite3.connect(":memory:")) as bare:
        bare.execute("CREATE VIRTUAL TABLE bare USING fts5(content, tokenize='porter unicode61')")
        bare.executemany(
            "INSERT INTO bare (rowid, content) VALUES (?, ?)", enumerate(each.page.full_text for each in pages)
        )
        yield figure(f"{name}: plain BM25", questions, partial(by_bm25, bare, pages))
    keys = [VectorKey.of(each.content.info.checksum or "", each.page) for each in pages]
    stored = index.vectors.get(model.identity(), keys)
    embedded = [(page, stored[key]) for page, key in zip(pages, keys, strict=True) if key in stored]
    yield figure(f"{name}: plain vector search", questions, partial(by_vectors, model, embedded))

    def ours(searched: Index, where: str) -> list[Figure]:
        targets = TARGETS.get(name, (None, None))
        return [
            figure(f"{name}: {way}, {where}", questions, partial(by_pagedex, searched, used), target)
            for way, used, target in zip(("by words", "with embeddings"), (None, model), targets, strict=True)
        ]

    yield from (on_disk := ours(index, "embedded"))
    if url:
        with scratch_index(url) as server:
            for files in whole_files(index.export()):
                server.restore(files)
            server.vectors.put(index.vectors.export())
            server.refresh()
            yield from (on_server := ours(server, "server"))
        gap = max(abs(one.value - other.value) for one, other in zip(on_disk, on_server, strict=True))
        yield Figure(f"{name}: server and embedded differ by", gap, "the larger of the two gaps", LARGEST_GAP)


def measure(options: argparse.Namespace, data: Path) -> Iterator[Figure]:
    embeddings = EmbeddingSettings(model=options.model).anchored(Path.cwd())
    model = open_model(embeddings)
    asked, settings = [], []
    for file in sorted(options.folder.glob("*.json")):
        questions = [Question(*map(row.get, Question._fields)) for row in json.loads(file.read_bytes())]
        asked += [each.question for each in questions]
        settings.append(Settings(data=str(data / file.stem), embeddings=embeddings))
        with Pagedex(settings[-1]) as pagedex:
            pagedex.index(file.with_suffix(""))
        if "accuracy" in options.only:
            with index_of(settings[-1]) as index:
                yield from accuracy(file.stem, questions, index, model, options.url)
    if not settings:
        sys.exit(f"there is no NAME.json in {options.folder}")
    if "search" in options.only:
        yield from question_speed.search(settings, asked, model, int(100_000 * options.scale))
    if "embedding" in options.only:
        yield question_speed.embedding(settings[0], int(1000 * options.scale))


def main() -> int:
    parts = ["accuracy", "search", "embedding"]
    parser = argparse.ArgumentParser("python -m benchmarks.questions", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--url", help="a server without authentication, on which indexes are made and deleted")
    parser.add_argument("--model", default="Xenova/all-MiniLM-L6-v2", help="a name on the hub, or a folder")
    parser.add_argument("--data", type=Path, help="keep the indexes here, so that the next run embeds nothing")
    parser.add_argument("--scale", type=float, default=1, help="shrink the inputs of the timings, for a quick look")
    options = parser.parse_args()
    met = True
    with TemporaryDirectory(prefix="pagedex-benchmark-") as folder:
        for each in measure(options, options.data or Path(folder)):
            print(each, flush=True)
            met &= each.met
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
