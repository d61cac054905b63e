"""Facets from the counts of an index. Each has a filter that gives exactly the files that it counts."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from connector.index.labels import LONGEST_FACET_VALUE, folders
from connector.index.query.filters import exact_filter, folder_named, is_plain
from connector.index.query.tree import Query
from connector.index.results import Facet
from connector.language.folding import fold_name

FACET_VALUES = 20

Counts = Mapping[str, int]
"""How many matching files have each value, with identical copies as one."""


class Facets(NamedTuple):
    values: dict[str, tuple[Facet, ...]]
    cut: tuple[str, ...]


def folder_level(query: Query, any_folder: Callable[[], str]) -> int:
    """How deep the folder is that the query narrows to. `any_folder` gives that of a file that matches."""
    named = list(filter(None, map(folder_named, query.filters)))
    levels = folders(fold_name(any_folder())) if named else []
    return max((_level(name, levels) for name in named), default=0)


def _level(name: str, levels: list[str]) -> int:
    """The name has the path from the top of the source, perhaps after that of the source, or else only its end."""
    whole = [level for level, folder in enumerate(levels, 1) if name.endswith(folder)]
    return max(whole) if whole else next((level for level, folder in enumerate(levels, 1) if folder.endswith(name)), 0)


def make_facets(counts: Mapping[str, Counts], wider: Mapping[str, Counts], incomplete: Iterable[str] = ()) -> Facets:
    """`counts["tag"]` becomes a facet for each key.

    `wider` has the counts of the labels of a facet's name: where they agree, the filter that people type will do.
    """
    values: dict[str, tuple[Facet, ...]] = {}
    cut, incomplete = [], set(incomplete)
    for name, counted in counts.items():
        found = [each for each in counted.items() if 0 < len(each[0]) <= LONGEST_FACET_VALUE]
        found = sorted(found, reverse=True) if name == "year" else sorted(found, key=lambda each: (-each[1], each[0]))
        groups: dict[str, list[Facet]] = {} if name == "tag" else {name: []}
        for value, files in found:
            key, has_key, shown = value.partition("=") if name == "tag" else ("", "", "")
            group = groups.setdefault(f"tag:{key}" if has_key else name, [])
            if len(group) <= FACET_VALUES:
                plain = is_plain(value) and wider.get(name, {}).get(fold_name(value)) == files
                group.append(Facet(shown if has_key else value, files, _filter(name, value, plain)))
        for title, group in sorted(groups.items()):
            values[title] = tuple(group[:FACET_VALUES])
            cut += [title] * (len(group) > FACET_VALUES or name in incomplete)
    return Facets(values, tuple(cut))


def _filter(name: str, value: str, plain: bool) -> str:
    if name == "year":
        return f"after:{value}" + (f" before:{int(value) + 1:04}" if value < "9999" else "")
    if name == "language" and len(value) in {2, 3} and value.isascii() and value.isalpha() and value.islower():
        return f"lang:{value}"
    return f"{name}:{value}" if plain else exact_filter(name, value)
