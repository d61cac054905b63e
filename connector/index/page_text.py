"""The text by which a page is found, and its tokens. It is the same for both indexes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from connector.documents import Meta, PageDocument
from connector.language.analysis import Tokens, analyze
from connector.language.detection import page_language
from connector.language.folding import compose
from connector.language.words import PAUSE_MARK, split_name

BRIDGE_WORDS = 32
"""How many words of a phrase may stand on each side of a page break."""

ZONES = ("body", "margin", "about", "properties", "context")
"""The parts of a `PageText` that are searched."""

EXCLUDING_ZONES = ZONES[:3]
"""Where an excluded word rules a page out. A signed contract may still have "draft" in its title property."""

FILE_NAME = "file name"

_FIRST_WORDS = re.compile(rf"(?:[^\w§¶]*+[\w§¶]\S*+){{1,{BRIDGE_WORDS}}}")
_MAIL_HEADERS = frozenset({"subject", "from", "to", "cc", "bcc", "reply-to", "sender", "location", "keywords"})
# What programs write into a file for their own use. The filter `property:` finds these.
_HIDDEN = re.compile(
    "template|producer|generator|creator|application|app-?(?:name|version)|software|program|tool|build|banner|viewer"
    "|parse[dr]|last.?(?:author|modified|saved)|company|version|revision|security|content.?(?:type|length)|encod|charset"
    "|progid|originator|viewport|robots|language|date|created|modified|printed|msip_|^(?:image|pagedex|schema|tiff):"
)


class PageText(NamedTuple):
    """`margin` is a page's header, footer and spellings.

    `about` and `properties` are said once, in lines of a label, a tab and a value. `about` has the file's name on its
    first page, and a heading or a sheet's name where it begins. `properties` has the file's metadata on its first page.

    `context` is the path, title, heading and column names: it raises a hit and may supply some of a query's words, but
    makes no hit by itself. `language` is what the page is stemmed in, and `following` is how the next pages begin.
    """

    body: str
    margin: str
    about: str
    properties: str
    context: str
    language: str
    following: str = ""


def texts(documents: Sequence[PageDocument]) -> Iterator[PageText]:
    """One for each page of a file. No tokens are made here, so a page that is already indexed costs little."""
    meta, placement = documents[0].content.meta, documents[0].placement
    name = compose("\n".join([*_with_split(placement.virtual), *_strings([meta.get("title")])]))
    about, properties = [(FILE_NAME, placement.filename)], list(_shown_properties(meta))
    previous: list[tuple[str, str]] = []
    for (page, _, _), following in zip(documents, followings([each.page.text for each in documents]), strict=True):
        named = {"heading": page.heading, "sheet": page.label if page.kind == "sheet" else None}
        headings = [(label, text) for label, text in named.items() if text]
        about += [heading for heading in headings if heading not in previous]
        yield PageText(
            body=page.text,
            margin="\n".join(_strings([page.header, page.footer, page.spellings])),
            about=_lines(about),
            properties=_lines(properties),
            context="\n".join([name, *(text for _, text in headings), *_strings([page.columns])]),
            language=page_language(page.text, meta.get("language")),
            following=following,
        )
        previous, about, properties = headings, [], []


def followings(bodies: Sequence[str]) -> list[str]:
    """For each page, how the next ones begin. It reaches over blank and short pages."""
    found = [""]
    for body in reversed(bodies[1:]):
        start = _FIRST_WORDS.match(f"{body[:2000]}\n{found[-1]}")
        found.append(start[0][:2000] if start else "")
    return found[::-1]


def _with_split(name: str) -> list[str]:
    return list(dict.fromkeys([name, split_name(name), split_name(name, keep_codes=True)]))


def _shown_properties(meta: Meta) -> Iterator[tuple[str, str]]:
    for key in ("title", "author", "keywords"):
        yield from ((key, value) for value in _strings([meta.get(key)]))
    for key, values in meta.get("raw", {}).items():
        family, _, name = key.lower().rpartition(":")
        if name in _MAIL_HEADERS if family == "mail" else not _HIDDEN.search(key.lower()):
            yield from ((key.rpartition(":")[2] or key, value) for value in _strings(values))


def _strings(values: Iterable[object]) -> Iterator[str]:
    for value in values:
        if isinstance(value, str):
            yield value
        elif isinstance(value, list):
            yield from _strings(value)


def _lines(labelled: Iterable[tuple[str, str]]) -> str:
    """A value is said once, under its first label."""
    labels: dict[str, str] = {}
    for label, value in labelled:
        labels.setdefault(compose(" ".join(value.split())), " ".join(label.split()))
    return "\n".join(f"{label}\t{value}" for value, label in labels.items())


def labelled(lines: str) -> list[tuple[str, str]]:
    """The (label, value) pairs of `about` or `properties`."""
    return [(label, value) for label, _, value in (line.partition("\t") for line in lines.split("\n") if line)]


def values(lines: str) -> list[str]:
    """The values that are searched. A file's name is there also in its parts."""
    return [
        each for label, value in labelled(lines) for each in (_with_split(value) if label == FILE_NAME else [value])
    ]


def tokens(text: PageText) -> list[Tokens]:
    """Those of each of the `ZONES`. No phrase runs from one value into the next."""
    about, properties = (lines and f" {PAUSE_MARK} ".join(values(lines)) for lines in (text.about, text.properties))
    return [analyze(each, text.language) for each in (text.body, text.margin, about, properties, text.context)]


class Bridge(NamedTuple):
    """The last words of a page and the first of what follows, as (tail, head)."""

    words: tuple[str, str]
    stems: tuple[str, str]


def tokenized(pages: Iterable[PageText]) -> Iterator[tuple[list[Tokens], Bridge | None]]:
    """Each page's tokens and its bridge, whose head mostly comes from the tokens of the next page."""
    analyzed = chain(((text, tokens(text)) for text in pages), [None])
    for this, later in pairwise(analyzed):
        assert this
        text, zones = this
        if text.following and later and later[0].language == text.language and later[0].body.startswith(text.following):
            head = later[1][0]
        else:
            head = analyze(text.following, text.language)
        words = _last(zones[0].words), _first(head.words)
        yield zones, Bridge(words, (_last(zones[0].stems), _first(head.stems))) if all(words) else None


def _first(words: str) -> str:
    return " ".join(words.split(None, BRIDGE_WORDS)[:BRIDGE_WORDS])


def _last(words: str) -> str:
    return " ".join(words.rsplit(None, BRIDGE_WORDS)[-BRIDGE_WORDS:])
