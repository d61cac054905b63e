"""Counting the values of facets among the files in the temporary table `found`."""

import json
import sqlite3
from collections import defaultdict

from connector.index.facets import Facets, folder_level, make_facets
from connector.index.query.tree import Query

_NAMES = ("type", "source", "author", "year", "folder", "language", "tag")
_FOUND = "found CROSS JOIN files ON files.id = found.id"
_ANY_FOLDER = f"SELECT json_extract(placement, '$.path.folder') FROM {_FOUND} ORDER BY found.path LIMIT 1"
# Most files are like many others in all of these, so one pass is several times faster than one for each facet.
_GROUPS = f"""
SELECT facets, source_name, substr(coalesce(sent, modified), 1, 4), tags, type, source, group_concat(found.copy)
FROM {_FOUND} GROUP BY 1, 2, 3, 4, 5
"""


def count(db: sqlite3.Connection, query: Query) -> Facets:
    level = folder_level(query, lambda: "".join(folder for (folder,) in db.execute(_ANY_FOLDER)))
    copies: dict[str, dict[str, set[str]]] = {name: defaultdict(set) for name in _NAMES}
    of_labels: dict[str, dict[str, set[str]]] = {name: defaultdict(set) for name in ("type", "source")}
    for stored, source, year, tags, *labels, joined in db.execute(_GROUPS):
        keys, values = joined.split(","), json.loads(stored)
        values.update(source=[source], year=[year], tag=json.loads(tags), folder=values["folder"][level : level + 1])
        for name, some in values.items():
            for value in some:
                copies[name][value].update(keys)
        for of_label, lines in zip(of_labels.values(), labels, strict=True):
            for label in lines.split("\n")[1:-1]:
                of_label[label].update(keys)
    return make_facets(_sizes(copies), _sizes(of_labels))


def _sizes(copies: dict[str, dict[str, set[str]]]) -> dict[str, dict[str, int]]:
    return {name: {value: len(keys) for value, keys in each.items()} for name, each in copies.items()}
