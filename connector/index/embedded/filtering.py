"""Filters as SQL conditions on a row of `files`. `bind` makes a parameter of a value, and gives its name."""

import json
import sqlite3
from collections.abc import Callable
from fnmatch import fnmatchcase

from connector.documents import Content
from connector.index.embedded import access
from connector.index.labels import property_labels
from connector.index.query.filters import Dated, Exact, Filter, tag_key_filter
from connector.index.results import Search

Bind = Callable[[object], str]

_FACET_VALUES = {
    "type": "json_each(facets, '$.type')",
    "source": "json_each(json_array(source_name))",
    "author": "json_each(facets, '$.author')",
    "folder": "json_each(facets, '$.folder')",
    "language": "json_each(facets, '$.language')",
    "tag": "json_each(tags)",
}


class Parameters(dict[str, object]):
    def bind(self, value: object) -> str:
        self[name := f"p{len(self)}"] = value
        return f":{name}"


def restriction(request: Search, bind: Bind) -> list[str]:
    """What a file must meet to be searched at all, whatever the query. Every search goes through this, and `access`."""
    return [f"file_id = {bind(request.file_id)}"] if request.file_id else []


def filter_sql(condition: Filter, bind: Bind) -> str:
    if isinstance(condition, Dated):
        return f"coalesce(sent, modified) {'>=' if condition.after else '<'} {bind(condition.moment)}"
    if isinstance(condition, Exact):
        return f"EXISTS (SELECT 1 FROM {_FACET_VALUES[condition.facet]} WHERE value = {bind(condition.value)})"
    return " OR ".join(_like(label, pattern, bind) for label, pattern in condition.patterns) or "0"


def _like(label: str, pattern: str, bind: Bind) -> str:
    """A label's column has each value on a line of its own, and a `*` between two texts could reach across lines."""
    glob = pattern.replace("[", "[[]").replace("?", "[?]")
    if label == "property":
        return f"has_property((SELECT fields FROM contents WHERE contents.id = files.id), {bind(glob)})"
    lines = bind(f"*\n{glob}\n*")
    return f"{label} GLOB {lines}" + (f" AND has_line({label}, {bind(glob)})" if "*" in glob.strip("*") else "")


def has_tag_key(db: sqlite3.Connection, request: Search, key: str) -> bool:
    values = Parameters()
    allowed = [*restriction(request, values.bind), *access.conditions(db, request.visibility)]
    conditions = " AND ".join([f"({filter_sql(tag_key_filter(key), values.bind)})", *allowed])
    return bool(db.execute(f"SELECT 1 FROM files WHERE {conditions} LIMIT 1", values).fetchall())


def add_functions(db: sqlite3.Connection) -> None:
    db.create_function("has_line", 2, lambda text, glob: any(fnmatchcase(line, glob) for line in text.split("\n")))
    db.create_function("has_property", 2, _has_property)


def _has_property(fields: str, glob: str) -> bool:
    content = Content.from_json(json.loads(fields) | {"page": {"count": 0}})
    return any(fnmatchcase(label, glob) for label in property_labels(content))
