"""What filters, facets and the order of files go by. It is the same for both indexes.

A label is folded, and a filter's patterns are matched with it. A facet's values are as they were written.
"""

import re
from collections.abc import Iterator, Mapping

from connector.documents import Content, PageDocument, Placement
from connector.language.folding import both_spellings, fold_name
from connector.language.words import spaced_words
from connector.model import Document

LONGEST_FACET_VALUE = 600  # characters: its filter has to fit into a query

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
_MAIL = frozenset({"message/rfc822", "message/x-emlx", "application/vnd.ms-outlook"})
_ADDRESS = re.compile(r"(?<![\w.+'=%-])[\w.+'=%-]++@[\w-]++(?:\.[\w-]++)*")


def content_labels(document: PageDocument) -> dict[str, list[str]]:
    """Those that a new placement leaves alone."""
    _, content, placement = document
    extension, media_type = fold_name(placement.extension or ""), _media_type(content)
    types = [extension, media_type, *media_type.split("/"), *_OTHER_NAMES.get(extension, ())]
    return {
        "type": [name for name in dict.fromkeys([*types, *(["mail", "email"] * (media_type in _MAIL))]) if name],
        "name": [fold_name(name) for name in both_spellings(placement.filename)],
        "author": [
            spaced_words(each) for author in meta_values(content.meta, "author") for each in both_spellings(author)
        ],
        "title": [spaced_words(each) for title in meta_values(content.meta, "title") for each in both_spellings(title)],
        "language": meta_values(content.meta, "language"),
        "sender": list(_people(content, "from")),
        "recipient": list(_people(content, "to", "cc", "bcc")),
    }


def placement_labels(placement: Placement) -> dict[str, list[str]]:
    """A tag is there whole, and as `key`, `key=` and `value`. `real` also has the path as the web page shows it."""
    tags = [fold_name(tag) for tag in placement.tags]
    parts = (part for key, _, value in (tag.partition("=") for tag in tags) for part in (key, f"{key}=", value))
    return {
        "source": [fold_name(placement.source)],
        "tag": list(dict.fromkeys([*tags, *parts])),
        "virtual": [fold_name(placement.virtual)],
        "real": [fold_name(placement.real + placement.member), fold_name(placement.source + placement.virtual)],
    }


def property_labels(content: Content) -> list[str]:
    """The properties that have no filter of their own, as `key=value`."""
    properties = {**content.meta.get("raw", {}), "creator_tool": meta_values(content.meta, "creator_tool")}
    return [fold_name(f"{key}={value}") for key, values in properties.items() for value in values]


def facet_values(document: PageDocument) -> dict[str, list[str]]:
    """Those that a new placement leaves alone. `folder` has each level, from the top."""
    _, content, placement = document
    values = {
        "type": [placement.extension or _media_type(content)],
        "author": meta_values(content.meta, "author"),
        "language": meta_values(content.meta, "language"),
        "folder": folders(placement.folder[: LONGEST_FACET_VALUE + 1]),
    }
    return {name: [each for each in some if 0 < len(each) <= LONGEST_FACET_VALUE] for name, some in values.items()}


def folders(folder: str) -> list[str]:
    """`/a` and `/a/b` for `/a/b`."""
    return [folder[: level.end()] for level in re.finditer("/[^/]+", folder)]


def sent(content: Content) -> str | None:
    """A mail is dated by this, and any other file by when it was modified."""
    return content.meta.get("created") if _media_type(content) in _MAIL else None


def date_of(document: Document) -> str:
    """What the order of files, the year facet and the date filters go by."""
    return sent(Content.from_json(document)) or str(document["file"]["last_modified"])


def correspondents(content: Content, *headers: str) -> list[str]:
    """The addresses in a mail's headers, in lower case. Outlook keeps only the names of colleagues."""
    raw = content.meta.get("raw", {})
    parts = (part for header in headers for value in raw.get(f"mail:{header}", ()) for part in value.split(";"))
    found = (each for part in parts for each in _ADDRESS.findall(part.lower()) or [part])
    return [each for each in dict.fromkeys(each.strip(" '\"") for each in found) if each]


def sort_name(placement: Placement) -> str:
    """It puts `2` before `10`."""
    return re.sub("[0-9]+", lambda number: number[0].zfill(12), fold_name(placement.filename))[:500]


def copy_key(document: PageDocument) -> str:
    """What identical copies share. Empty files are not copies of each other."""
    size, _, checksum = document.content.info
    return checksum if checksum and size else document.placement.file_id


def meta_values(meta: Mapping[str, object], key: str) -> list[str]:
    """An ingest pipeline may have put one value in the place of a list, or the other way round."""
    found = meta.get(key)
    return [each for each in dict.fromkeys(found if isinstance(found, list) else [found]) if isinstance(each, str)]


def _media_type(content: Content) -> str:
    return content.info.media_type.partition(";")[0].lower()


def _people(content: Content, *headers: str) -> Iterator[str]:
    """The words of each of a mail's headers, and each address between angle brackets."""
    raw = content.meta.get("raw", {})
    for value in dict.fromkeys(value for header in headers for value in raw.get(f"mail:{header}", ())):
        yield from map(spaced_words, both_spellings(value))
        yield from ("<" + fold_name(address.strip("'")) + ">" for address in _ADDRESS.findall(value))
