"""How often a search puts the right page first."""

import random
import re
import sys
from collections.abc import Iterator

from benchmarks.indexes import by_file, exported, scratch_index
from benchmarks.measuring import Figure
from benchmarks.speed import Bench
from connector.index.base import Index
from connector.index.results import Search
from connector.model import Document

WORDS = 6
FORMS = ('"{}"', "{}")


def place(document: Document) -> tuple[str, int]:
    return document["path"]["virtual"], document["page"]["number"]


def draw(documents: list[Document], count: int, seed: int) -> dict[str, tuple[str, int]]:
    """Phrases with their pages. A word here is a run of letters and digits, and owes nothing to the index's rules."""
    pages = [re.findall(r"[^\W_]+", document.get("content", "").lower()) for document in documents]
    texts = [f" {' '.join(words)} " for words in pages]
    long_enough = [at for at, words in enumerate(pages) if len(words) >= WORDS]
    chance = random.Random(seed)
    phrases: dict[str, tuple[str, int]] = {}
    for _ in range(count * 20 if long_enough else 0):
        at = chance.choice(long_enough)
        start = chance.randrange(len(pages[at]) - WORDS + 1)
        phrase = " ".join(pages[at][start : start + WORDS])
        spaced = f" {phrase} "
        if not any(spaced in text for other, text in enumerate(texts) if other != at):
            phrases[phrase] = place(documents[at])
        if len(phrases) == count:
            return phrases
    sys.exit(f"found only {len(phrases)} unique phrases")


def first(index: Index, query: str) -> tuple[str, int] | None:
    files = index.search(Search(query, limit=1, pages_per_file=1)).files
    return place(files[0].hits[0].document) if files else None


def ranking(bench: Bench) -> Iterator[Figure]:
    """1,000 seeded six-word phrases that are on one page only, with and without quotes."""
    documents = exported(bench.corpus)
    phrases = draw(documents, bench.sized(1000), seed=1)
    for url in dict.fromkeys([None, bench.url]):
        with scratch_index(url) as index:
            index.restore(by_file(documents))
            index.refresh()
            for form in FORMS:
                right = sum(first(index, form.format(phrase)) == page for phrase, page in phrases.items())
                name = f"right page first: {form.format('six words')}, {'server' if url else 'embedded'}"
                yield Figure(name, right / len(phrases), f"{right} of {len(phrases)}", 1, at_least=True)
