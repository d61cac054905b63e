"""What permissions cost: a search as a reader beside the same search without one, and a pass without changes.

Each file has ten pages and rules of its own. Half have Windows descriptors, which the lists `allow` and `deny` settle,
and half lie in POSIX folders that ask for one group and have files that ask for another, which they do not.
"""

import json
import random
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from benchmarks.indexes import exported, scratch_index, scratch_settings
from benchmarks.measuring import Figure, medians, pagedex, ratio, run
from benchmarks.search_speed import KINDS, draw
from benchmarks.speed import Bench
from connector.access.posix import READ, SEARCH, posix_rules
from connector.access.principals import EVERYONE, POSIX_ACCOUNT
from connector.access.readers import Reader
from connector.access.rules import Rules
from connector.access.windows import OPEN_TO_READ, Ace, Descriptor, windows_rules
from connector.api.retrieval import Retriever
from connector.config import Settings
from connector.documents import PageDocument
from connector.index.base import Index
from connector.index.results import Search
from connector.model import Document
from connector.sources.settings import SourceSettings

TARGET = 1.5
PAGES_OF_A_FILE = 10
CHARACTERS_OF_A_PAGE = 300
QUERIES_OF_A_KIND = 10
GROUPS = 100
DOMAIN = "S-1-5-21-1004336348-1177238915-682003330"


def rules_of(number: int) -> Rules:
    chance = random.Random(number)
    owner, (folder, file, denied) = 10_000 + number, chance.sample(range(GROUPS), 3)
    if number % 2:
        return posix_rules(1000, folder, 0o750, b"", SEARCH) & posix_rules(owner, file, 0o640, b"", READ)
    entries = [Ace(True, OPEN_TO_READ, f"{DOMAIN}-{each}") for each in (owner, 512, file)]
    entries = [Ace(False, OPEN_TO_READ, f"{DOMAIN}-{GROUPS + denied}"), *entries]
    return windows_rules(Descriptor(None, tuple(entries)), OPEN_TO_READ, lambda sid: None)


def reader_in(groups: int) -> Reader:
    held = [each for group in range(groups) for each in (f"gid:{group}", f"sid:{DOMAIN}-{group}")]
    return Reader("reader", frozenset({EVERYONE, POSIX_ACCOUNT, f"account:{DOMAIN}", *held}))


def shortened(documents: list[Document]) -> list[Document]:
    """Short pages make the search itself cheap, which is the hard case for the ratio."""
    return [each | {"content": each.get("content", "")[:CHARACTERS_OF_A_PAGE]} for each in documents]


def fill(index: Index, documents: list[Document], files: int) -> None:
    pages = [PageDocument.from_json(document) for document in documents]
    batch = []
    for number in range(files):
        _, content, placement = pages[0]
        content = replace(content, info=content.info._replace(checksum=f"{number:064}"), page_count=PAGES_OF_A_FILE)
        name = f"{number}.pdf"
        placement = replace(placement, source="docs", path=name.encode(), real=f"/{name}", access=rules_of(number))
        texts = (pages[(number * PAGES_OF_A_FILE + at) % len(pages)].page for at in range(PAGES_OF_A_FILE))
        batch.append([PageDocument(replace(page, number=at), content, placement) for at, page in enumerate(texts, 1)])
        if len(batch) == 200 or number == files - 1:
            index.write(batch)
            batch = []
    index.refresh()


def compare(name: str, whole: Retriever, documents: list[Document], clock: Callable[[], float]) -> Iterator[Figure]:
    """Each search is made three times, turn by turn with and without the reader."""

    def milliseconds(reader: Reader | None, query: str) -> float:
        start = clock()
        whole.for_reader(reader).search(Search(query))
        return (clock() - start) * 1000

    queries = [
        form.format(each) for words, form in KINDS.values() for each in draw(documents, words, QUERIES_OF_A_KIND)
    ]
    for groups in (10, 50, 95):
        reader = reader_in(groups)
        turns = [[[milliseconds(each, query) for each in (reader, None)] for _ in range(3)] for query in queries]
        pairs = [[statistics.median(times) for times in zip(*turn, strict=True)] for turn in turns]
        ours, theirs = map(statistics.median, zip(*pairs, strict=True))
        label = f"readers: {name}, in {groups} of {GROUPS} groups, to no reader"
        yield Figure(label, ours / theirs, f"{ours:.1f} ms / {theirs:.1f} ms", TARGET)


def readers(bench: Bench) -> Iterator[Figure]:
    """The median search as a reader, of 100,000 pages with 10,000 sets of rules, beside the same without a reader."""
    documents = shortened(exported(bench.corpus))
    source = SourceSettings(name="docs", url=str(bench.folder), permissions=True)
    # A server's work is not in this process's CPU time.
    for name, url, clock in [("embedded", None, time.process_time), ("server", bench.url, time.perf_counter)]:
        if url or name == "embedded":
            settings = Settings(sources=(source,), elasticsearch=scratch_settings(url), data=str(bench.data))
            with scratch_index(url, settings.elasticsearch) as index:
                fill(index, documents, bench.sized(10_000))
                yield from compare(name, Retriever(settings, index), documents, clock)


def permissions(bench: Bench) -> Iterator[Figure]:
    """A pass without changes over 100,000 files with `permissions: true`, beside the same without."""
    docs = bench.small_files(100_000, length=5)
    commands = {}
    for name in ("with", "without"):
        source = {"url": str(docs), "permissions": name == "with"}
        config = bench.folder / f"{name}.yaml"
        config.write_text(json.dumps({"sources": [source], "data": str(bench.folder / name)}))
        commands[name] = partial(pagedex, "index", "-c", config)
        run(commands[name]())
    costs = medians(bench.repeats, **commands)
    yield ratio(
        "permissions: CPU of a pass without changes, to one without", costs["with"].cpu, costs["without"].cpu, TARGET
    )
