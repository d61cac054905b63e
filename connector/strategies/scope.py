"""Which parsers may read a type, and in what order."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from connector.media.known import ZIP
from connector.media.tree import MediaTypes, is_packed_document
from connector.parsers.base import Parser
from connector.strategies.decorator import undecorated
from connector.strategies.ids import reference, short_id
from connector.strategies.names import is_built_in

OCR = "ocr"
CANDIDATES = ("type", "ancestors", "descendants")

_COMPANIONS = frozenset({"pdfium", "exif", "geo", "libreoffice", OCR})
"""Built-in parsers that back up or add to the main parser of a type."""


def classic_order(parsers: Iterable[Parser]) -> list[Parser]:
    """Third-party parsers, then the main built-in ones, then their companions; each group by class name."""

    def rank(parser: Parser) -> tuple[int, str]:
        plain = undecorated(parser)
        group = 0 if not is_built_in(plain) else 2 if plain.name in _COMPANIONS else 1
        return group, short_id(type(plain))

    return sorted(parsers, key=rank)


@dataclass(frozen=True)
class Scope:
    """A file's type and the parsers on offer for it.

    `admit` says which of the parsers that a strategy lists are run: `all` of them, those of a type `related` to the
    file's, or those that have `declared` its type or an ancestor.
    """

    media_type: str
    types: MediaTypes
    pool: Sequence[Parser]
    named: Callable[[str], Parser]
    admit: Literal["all", "related", "declared"] = "all"
    excluded_parsers: frozenset[str] = frozenset()
    excluded_types: frozenset[str] = frozenset()

    @cached_property
    def lineage(self) -> list[str]:
        return self.types.lineage(self.media_type)

    @cached_property
    def levels(self) -> dict[int, list[Parser]]:
        """The pool's parsers for the type and for each ancestor that has any, by distance, the nearest first.

        OCR is never among them: it is run on the pages that need it. A packed document without a parser has none, as
        its parts are not files that anyone looks for.
        """
        levels: dict[int, list[Parser]] = {}
        for parser in self._offered:
            if (distance := self.distance(parser.media_types, self.excluded_types)) is not None:
                levels.setdefault(distance, []).append(parser)
        if is_packed_document(self.lineage) and min(levels, default=0) >= self.lineage.index(ZIP):
            return {}
        return dict(sorted(levels.items()))

    @property
    def reach(self) -> int:
        """The distance to the nearest type that has a parser. Rules for types beyond it do not apply."""
        return next(iter(self.levels), len(self.lineage))

    def distance(self, patterns: Iterable[str], skipped: Iterable[str] = ()) -> int | None:
        """How many steps up from the file's type the nearest of these is. `image/*` matches the type itself."""
        wanted, unwanted = self._canonical(patterns), self._canonical(skipped)
        return next(
            (
                steps
                for steps in range(len(self.lineage))
                if self._matches(steps, wanted) and not self._matches(steps, unwanted)
            ),
            None,
        )

    def within_reach(self, patterns: Iterable[str]) -> bool:
        distance = self.distance(patterns)
        return distance is not None and distance <= self.reach

    def excludes(self, parser: Parser) -> bool:
        return not self.excluded_parsers.isdisjoint({parser.name, reference(type(undecorated(parser)))})

    def admits(self, parser: Parser) -> bool:
        """Whether a listed parser is run. One that declares no type takes any."""
        if self.admit == "all" or not parser.media_types or self.distance(parser.media_types) is not None:
            return True
        family = "text/plain" if "text/plain" in self.lineage else self.media_type
        return self.admit == "related" and any(self.types.is_a(known, family) for known in parser.media_types)

    def candidates(self, kinds: Sequence[str] = ("type",)) -> list[Parser]:
        """The pool's parsers for each of `CANDIDATES` that is asked for, in that order and each once."""
        nearest, *farther = [*self.levels.values()] or [[]]
        groups = {"type": nearest, "ancestors": [parser for level in farther for parser in level]}
        if "descendants" in kinds:
            groups["descendants"] = self._descendants()
        return list({id(parser): parser for kind in kinds for parser in groups[kind]}.values())

    @cached_property
    def _offered(self) -> list[Parser]:
        return classic_order(parser for parser in self.pool if parser.name != OCR and not self.excludes(parser))

    def _descendants(self) -> list[Parser]:
        root = self.lineage[self.reach] if self.levels else self.media_type

        def depth(parser: Parser) -> int:
            lineages = (self.types.lineage(known) for known in parser.media_types)
            return min((lineage.index(root) for lineage in lineages if root in lineage), default=0)

        return sorted(filter(depth, self._offered), key=depth)

    def _canonical(self, patterns: Iterable[str]) -> set[str]:
        return {pattern.lower() if "*" in pattern else self.types.canonical(pattern) for pattern in patterns}

    def _matches(self, steps: int, patterns: set[str]) -> bool:
        wildcards = {"*", "*/*", self.media_type.partition("/")[0] + "/*"}
        return self.lineage[steps] in patterns or (steps == 0 and not wildcards.isdisjoint(patterns))
