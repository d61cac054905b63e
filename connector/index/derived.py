"""What an index works out from a file's documents in order to search them. It is the same for both indexes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from connector.documents import PageDocument
from connector.index.query.words import compose, fold

BRIDGE_WORDS = 32
"""How many words of a phrase may stand on each side of a page break."""

_FIRST_WORDS = re.compile(rf"(?:\W*+\w\S*+){{1,{BRIDGE_WORDS}}}")
_UNSEARCHED_META = frozenset({"raw", "location", "language", "created", "date"})


class PageText(NamedTuple):
    """The text by which a page is found.

    `margin` is its header, footer and spellings. `about` is said once: the file's name and metadata on its first page,
    a heading or a sheet's name where it begins. `context` is the path, title and heading, on every page: it raises a
    hit and may supply some of a query's words, but makes no hit by itself. `following` is how the next pages begin.
    """

    body: str
    margin: str
    about: str
    context: str
    following: str = ""


def texts(documents: Sequence[PageDocument]) -> Iterator[PageText]:
    """One for each page of a file. Nothing is folded here, so a page that is already indexed costs little."""
    meta, placement = documents[0].content.meta, documents[0].placement
    name = compose(f"{placement.virtual}\n{meta.get('title', '')}")
    values = [placement.filename, *_strings(value for key, value in meta.items() if key not in _UNSEARCHED_META)]
    values += _strings(meta.get("raw", {}).values())
    following = [""]
    for document in reversed(documents[1:]):  # it reaches over blank and short pages
        start = _FIRST_WORDS.match(f"{document.page.text[:2000]}\n{following[-1]}")
        following.append(start[0][:2000] if start else "")
    previous: list[str] = []
    for page, _, _ in documents:
        headings = list(_strings([page.heading, page.label if page.kind == "sheet" else None]))
        values += [heading for heading in headings if heading not in previous]
        margin = "\n".join(_strings([page.header, page.footer, page.spellings]))
        about = compose("\n".join(dict.fromkeys(values)))
        yield PageText(page.text, margin, about, "\n".join([name, *headings]), following.pop())
        previous, values = headings, []


def _strings(values: Iterable[object]) -> Iterator[str]:
    for value in values:
        if isinstance(value, str):
            yield value
        elif isinstance(value, list):
            yield from _strings(value)


def bridge(folded_body: str, following: str) -> tuple[str, str] | None:
    """The folded words just before and just after the end of a page."""
    tail, head = folded_body.rsplit(None, BRIDGE_WORDS)[-BRIDGE_WORDS:], fold(following).split()[:BRIDGE_WORDS]
    return (" ".join(tail), " ".join(head)) if tail and head else None
