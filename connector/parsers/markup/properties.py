"""The names that web pages, e-books and Dublin Core give to a document's properties."""

import re

from connector.content.metadata import Metadata

_KEYS = {
    "authors": "author",
    "dc.creator": "author",
    "tags": "keywords",
    "dc.subject": "keywords",
    "dc.title": "title",
    "generator": "creator_tool",
    "lang": "language",
    "content-language": "language",
    "dc.language": "language",
    "dc.created": "created",
    "dc.date.created": "created",
    "article:published_time": "created",
    "dc.date": "date",
    "changed": "date",
    "last-modified": "date",
    "dc.modified": "date",
    "article:modified_time": "date",
    "geo.position": "location",
    "icbm": "location",
}
_DUBLIN_CORE = re.compile(r"^dc(?:terms)?[.:]")


def add_property(metadata: Metadata, name: str, value: str) -> None:
    """Add a value under the typed key that its name stands for, or else under that name."""
    name = name.strip().lower()
    key = _KEYS.get(_DUBLIN_CORE.sub("dc.", name), name)
    value = " ".join(value.split())
    if key == "keywords":
        for keyword in re.split("[,;]", value):
            metadata.add(key, keyword)
    elif key == "location":
        metadata.add(key, value.replace(";", ",").replace(" ", ""))
    elif key:
        metadata.add(key, value)
