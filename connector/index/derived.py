"""What an index works out from a file's documents in order to search them. It is the same for both indexes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from connector.documents import PageDocument, Placement
from connector.index.query.words import compose, fold, fold_name, spaced_words

BRIDGE_WORDS = 32
"""How many words of a phrase may stand on each side of a page break."""

_FAMILIES = {
    "word": "doc docx docm dot dotx odt rtf",
    "excel spreadsheet": "xls xlsx xlsm xlsb ods csv tsv",
    "powerpoint slides presentation": "ppt pptx pptm pps ppsx odp",
    "mail email": "eml msg mbox",
    "jpg jpeg": "jpg jpeg",
    "tif tiff": "tif tiff",
    "htm html": "htm html",
}
_OTHER_NAMES = {extension: names.split() for names, extensions in _FAMILIES.items() for extension in extensions.split()}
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


def content_labels(document: PageDocument) -> dict[str, list[str]]:
    """The folded values that filters are matched with, of those that a new placement leaves alone."""
    extension, media_type = fold_name(document.placement.extension or ""), _media_type(document)
    types = [extension, media_type, *media_type.split("/"), *_OTHER_NAMES.get(extension, ())]
    return {
        "type": [name for name in dict.fromkeys(types) if name],
        "author": [spaced_words(author) for author in authors(document)],
        "title": [spaced_words(title) for title in _strings([document.content.meta.get("title")])],
    }


def placement_labels(placement: Placement) -> dict[str, list[str]]:
    tags = [fold_name(tag) for tag in placement.tags]
    return {
        "source": [fold_name(placement.source)],
        "tag": [*tags, *(part for tag in tags for part in tag.split("=", 1))],
        "virtual": [fold_name(placement.virtual)],
        "real": [fold_name(placement.real + placement.member)],
    }


def authors(document: PageDocument) -> list[str]:
    return list(dict.fromkeys(_strings([document.content.meta.get("author")])))


def _media_type(document: PageDocument) -> str:
    return document.content.info.media_type.partition(";")[0].lower()


def type_name(document: PageDocument) -> str:
    """The file's value in the facet of types."""
    return document.placement.extension or _media_type(document)


def copy_key(document: PageDocument) -> str:
    """What identical copies share. Empty files are not copies of each other."""
    size, _, checksum = document.content.info
    return checksum if checksum and size else document.placement.file_id
