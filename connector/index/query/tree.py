"""What a query says: a tree of conditions, in which `Not` stands only directly above a leaf."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Literal, NamedTuple, TypeAlias

from connector.index.query.filters import Filter
from connector.language.analysis import ALIAS, stem_tokens


class Word(NamedTuple):
    """One token to find: any form of a spelled word, a folded word, a pattern with `*` and `?`, or a near spelling.

    `variants` are other tokens that will do in its place.
    """

    kind: Literal["stem", "exact", "pattern", "fuzzy"]
    text: str
    edits: int = 0
    variants: tuple[str, ...] = ()

    def tokens(self, languages: Iterable[str]) -> tuple[str, ...]:
        """What stands for a stem or an exact word in an index that has pages in these languages."""
        return (stem_tokens(self.text, languages) if self.kind == "stem" else (self.text,)) + self.variants

    @property
    def or_after_a_point(self) -> "Word":
        """A number that also stands for the token of what follows a decimal point or comma."""
        return self._replace(variants=(f".{self.text}",))

    @property
    def is_open(self) -> bool:
        """Whether only the index can tell which tokens it stands for."""
        return self.kind in {"pattern", "fuzzy"}

    @property
    def prefix(self) -> str | None:
        """The start of a pattern whose only wildcard is a `*` at its end."""
        start = self.text.removesuffix("*")
        return start if self.kind == "pattern" and start and "*" not in start and "?" not in start else None


class Row(NamedTuple):
    """Words that stand in a row, in a text that also has these aliases. Either all the words are stems or none is."""

    words: tuple[Word, ...]
    aliases: tuple[str, ...] = ()

    @property
    def stream(self) -> Literal["stems", "words"]:
        return "stems" if self.words[0].kind == "stem" else "words"

    @property
    def is_alias(self) -> bool:
        return self.words[0].text.startswith(ALIAS)

    @property
    def runs(self) -> list["Row"]:
        """Its parts: each open word but a lone `*`, and the words between those."""
        found: list[Row] = []
        for is_open, words in groupby(self.words, lambda word: word.is_open):
            run = tuple(words)
            found += [Row((word,)) for word in run if word.text != "*"] if is_open else [Row(run)]
        return found

    @property
    def strict(self) -> "Row":
        """The row without the variants of its words."""
        return self._replace(words=tuple(word._replace(variants=()) for word in self.words))


@dataclass(frozen=True)
class Term:
    """Text to find, which any of its rows satisfies. The first row is the text as it was typed."""

    text: str
    rows: tuple[Row, ...]
    quoted: bool = False
    crosses_pages: bool = False


@dataclass(frozen=True)
class Near:
    """Terms with at most `distance` other words among them. Two never share a word, and may have to be in order."""

    terms: tuple[Term, ...]
    distance: int
    ordered: bool = False
    crosses_pages = True


Text: TypeAlias = Term | Near


@dataclass(frozen=True)
class Not:
    leaf: Text | Filter


@dataclass(frozen=True)
class And:
    """Without parts it always holds."""

    parts: tuple["Node", ...]


@dataclass(frozen=True)
class Or:
    """Without parts it never holds."""

    parts: tuple["Node", ...]


Node: TypeAlias = And | Or | Not | Text | Filter
ALWAYS, NEVER = And(()), Or(())


def all_of(nodes: Iterable[Node]) -> Node:
    parts = _flattened(And, nodes)
    return NEVER if NEVER in parts else parts[0] if len(parts) == 1 else And(parts)


def any_of(nodes: Iterable[Node]) -> Node:
    parts = _flattened(Or, nodes)
    return ALWAYS if ALWAYS in parts else parts[0] if len(parts) == 1 else Or(parts)


def _flattened(kind: type[And] | type[Or], nodes: Iterable[Node]) -> tuple[Node, ...]:
    return tuple(dict.fromkeys(part for node in nodes for part in (node.parts if isinstance(node, kind) else [node])))


def negated(node: Node) -> Node:
    if isinstance(node, And | Or):
        return (any_of if isinstance(node, And) else all_of)(map(negated, node.parts))
    return node.leaf if isinstance(node, Not) else Not(node)


def leaves(node: Node) -> Iterator[Not | Text | Filter]:
    if isinstance(node, And | Or):
        for part in node.parts:
            yield from leaves(part)
    else:
        yield node


def replaced(node: Node, replace: Callable[[Not | Text | Filter], Node]) -> Node:
    """The tree with each of its leaves replaced."""
    if isinstance(node, And | Or):
        return (all_of if isinstance(node, And) else any_of)(replaced(part, replace) for part in node.parts)
    return replace(node)


def depth(node: Node) -> int:
    return 1 + max(map(depth, node.parts), default=0) if isinstance(node, And | Or) else 0


class Typed(NamedTuple):
    """A phrase, a word, or a few words that belong together, and how they were read."""

    text: str
    quoted: bool
    node: Node


class Together(NamedTuple):
    """A page is raised if it has the stems of `near` close together, and again if it has any of the `rows` of stems.

    `verbatim` has the rows of exact words, if they are enough to name a passage.
    """

    near: Row
    rows: tuple[Row, ...]
    verbatim: tuple[Row, ...] = ()


@dataclass(frozen=True)
class Query:
    """`notes` say how the query was read, where that may not be what was meant. `typed` is its required text, in order.

    A page is a hit if the tree holds and the page itself has one of `terms`, or if `without_terms` holds. So a page's
    context, such as its folder, may supply some of the words, but makes no hit alone.
    """

    root: Node
    notes: tuple[str, ...] = ()
    typed: tuple[Typed, ...] = ()
    together: Together | None = None

    @cached_property
    def terms(self) -> list[Text]:
        """The text that is looked for, and that decides the order of the hits."""
        return list(dict.fromkeys(leaf for leaf in leaves(self.root) if isinstance(leaf, Text)))

    @cached_property
    def without_terms(self) -> Node:
        """What a page must meet if it has none of the terms."""
        return replaced(self.root, lambda leaf: NEVER if isinstance(leaf, Text) else leaf)

    @property
    def conditions(self) -> tuple[Node, ...]:
        """The parts that must all hold."""
        return self.root.parts if isinstance(self.root, And) else (self.root,)

    @property
    def filters(self) -> list[Filter]:
        """The filters that every hit meets."""
        return [each for each in self.conditions if isinstance(each, Filter)]


def alternatives(node: Node) -> tuple[Text, ...]:
    """The texts of a node that only asks for any one of them, and else nothing."""
    parts = node.parts if isinstance(node, Or) else (node,)
    texts = tuple(part for part in parts if isinstance(part, Text))
    return texts if len(texts) == len(parts) else ()
