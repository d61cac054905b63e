"""What the benchmarks of completeness share: the pages of a folder, and the share of some words that they have."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.inputs import vocabulary
from connector import Pagedex

Page = dict[str, Any]


def indexed_pages(folder: Path, *, ocr: bool) -> dict[str, list[Page]]:
    """Each file's page documents in a fresh index, with those of its members, by its path within the folder."""
    pages = defaultdict(list)
    with TemporaryDirectory() as data, Pagedex(data=data) as pagedex:
        pagedex.index(str(folder), text_only=not ocr)
        for page in pagedex.export():
            pages[page["path"]["relative"]].append(page)
    return dict(pages)


def printed(page: Page) -> list[str]:
    return [page["page"].get("header", ""), page.get("content", ""), page["page"].get("footer", "")]


def recall(wanted: set[str], texts: Iterable[str]) -> tuple[float, list[str]]:
    """The share of the wanted words that the texts have, and the others."""
    missing = wanted.difference(*map(vocabulary, texts))
    return 1 - len(missing) / len(wanted), sorted(missing)
