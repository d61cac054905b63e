"""One embedded index of a million pages: its size, the time to write it, and the time of searches and questions.

The corpus is repeated, as distinct files. So every word is on at least as many pages as there are copies, and the
vocabulary is that of the corpus. The index is measured when it has a tenth of the pages, and again when it has all.
The searches are those of the `search` benchmark. A question is a seeded draw of ten words in a row from the running
text, short words included, with a question mark. Each is asked once, and times are by the wall clock.
"""

import random
import re
import statistics
import time
from collections.abc import Iterator, Sequence

from benchmarks.indexes import exported
from benchmarks.measuring import Figure
from benchmarks.search_speed import KINDS, QUERIES_OF_A_KIND, draw, repeated
from benchmarks.speed import Bench
from connector.api.assembly import index_of
from connector.config import Settings
from connector.index.base import Index
from connector.index.results import Search
from connector.model import Document

QUESTIONS = 40
_TEN_WORDS = re.compile(r"\b[a-z]+(?: [a-z]+){9}\b")


def million_pages(bench: Bench) -> Iterator[Figure]:
    """An embedded index of a million pages: size, time to write, and percentiles of searches and questions."""
    documents = exported(bench.corpus)
    requests = {"searches": _searches(documents), "questions": _questions(documents)}
    total = bench.sized(1_000_000)
    files = repeated(documents, total)
    pages, seconds = 0, 0.0
    settings = Settings(data=str(bench.data))
    for goal in (total // 10, total):
        start = time.perf_counter()
        with index_of(settings) as index:
            index.prepare()
            while pages < goal:
                index.restore([file := next(files)])
                pages += len(file)
            index.refresh()  # as at the end of every pass
        seconds += time.perf_counter() - start
        size = sum(path.stat().st_size for path in bench.data.rglob("*") if path.is_file())
        yield Figure(f"{pages:,} pages: MB on disk", size / 1e6, f"{size / pages:.0f} bytes a page")
        yield Figure("  seconds to write them, once parsed", seconds, f"{pages / seconds:.0f} pages a second")
        with index_of(settings) as index:
            for kind, some in requests.items():
                yield from _percentiles(index, kind, some)


def _searches(documents: list[Document]) -> list[Search]:
    return [
        Search(form.format(text))
        for words, form in KINDS.values()
        for text in draw(documents, words, QUERIES_OF_A_KIND)
    ]


def _questions(documents: list[Document]) -> list[Search]:
    runs = [found for document in documents for found in _TEN_WORDS.findall(document.get("content", ""))]
    return [Search(f"{run}?", match="best") for run in random.Random(1).sample(runs, min(QUESTIONS, len(runs)))]


def _percentiles(index: Index, kind: str, requests: Sequence[Search]) -> Iterator[Figure]:
    index.search(Search("imports and stemmers", match=requests[0].match))  # these load once in a process
    times = []
    for request in requests:
        start = time.perf_counter()
        index.search(request)
        times.append((time.perf_counter() - start) * 1000)
    cuts = statistics.quantiles(times, n=100, method="inclusive")
    yield Figure(f"  {kind}: 50th percentile, in ms", cuts[49], f"of {len(times)}")
    yield Figure(f"  {kind}: 95th percentile, in ms", cuts[94], f"the slowest took {max(times):.0f} ms")
