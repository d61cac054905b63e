"""Reading what a person typed. There are no syntax errors: what is not an operator is text."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

from connector.errors import QueryError
from connector.index.query.filters import NAMES, Filter, read_filter
from connector.index.query.words import compose, fold
from connector.index.results import Search
from connector.language.scripts import is_unspaced

MAX_CHARACTERS = 2000
MAX_TERMS = 64
MAX_WORDS = 300
MAX_DISTANCE = 10_000
MAX_RESULTS = 10_000

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")
_QUOTES = '"“”„«»'
_PART = re.compile(
    rf"""(?P<minus>-(?=[^\s-]))?(?:
        (?P<name>(?i:{"|".join(NAMES)})):(?:
            "(?P<straight>(?:[^"]|"")*)"? | [{_QUOTES}](?P<curly>[^{_QUOTES}]*)[{_QUOTES}]? | (?P<value>\S+)
        )
        | [{_QUOTES}](?P<phrase>[^{_QUOTES}]*)(?:[{_QUOTES}](?:~(?P<distance>[0-9]+))?)?
        | (?P<word>[^\s{_QUOTES}]+)
    )""",
    re.VERBOSE,
)


class Term(NamedTuple):
    """Text to find. `words` are its folded words, which stand in a row unless the kind is `near`.

    `stem` allows other forms of the words, and `prefix` any ending of the last. With `near`, the parts of `text`
    stand in any order, with at most `distance` other words among them.
    """

    kind: Literal["stem", "exact", "prefix", "near"]
    text: str
    words: tuple[str, ...]
    distance: int = 0

    @property
    def parts(self) -> list[tuple[str, ...]]:
        """The runs of words that must each stand in a row."""
        if self.kind != "near":
            return [self.words]
        return list(dict.fromkeys(words for part in self.text.split() if (words := tuple(fold(part).split()))))

    @property
    def crosses_pages(self) -> bool:
        return self.kind in {"exact", "near"} and len(self.words) > 1


class Not(NamedTuple):
    condition: Term | Filter


Condition: TypeAlias = Term | Filter | Not
Clause: TypeAlias = tuple[Condition, ...]


class Query(NamedTuple):
    """Every clause must hold, and a clause holds if any of its conditions does. No clauses, no hits."""

    clauses: tuple[Clause, ...]

    @property
    def terms(self) -> list[Term]:
        """The text that is looked for."""
        return list(dict.fromkeys(each for clause in self.clauses for each in clause if isinstance(each, Term)))

    @property
    def filters(self) -> list[Filter]:
        """The filters that every hit meets."""
        return [clause[0] for clause in self.clauses if len(clause) == 1 and isinstance(clause[0], Filter)]

    @property
    def scored(self) -> list[tuple[Term, ...]]:
        """The clauses of nothing but text to find. They decide the order of the hits."""
        texts = (tuple(each for each in clause if isinstance(each, Term)) for clause in self.clauses)
        return [terms for terms, clause in zip(texts, self.clauses, strict=True) if terms == clause]

    @property
    def unscored(self) -> list[Clause]:
        return [clause for clause in self.clauses if not all(isinstance(each, Term) for each in clause)]

    @property
    def together(self) -> Term | None:
        """The required terms as one row of words, if there are several: a page that has them so is raised."""
        terms = [clause[0] for clause in self.scored if len(clause) == 1 and clause[0].kind in {"stem", "exact"}]
        if len(terms) < 2:
            return None
        return Term("stem", " ".join(term.text for term in terms), tuple(word for term in terms for word in term.words))


def parse_request(request: Search, *, paged: bool = True) -> Query:
    if paged and min(request.limit, request.offset, request.pages_per_file - 1) < 0:
        raise QueryError("the limit and the offset cannot be negative, and a file shows at least one page")
    if paged and request.offset + request.limit > MAX_RESULTS:
        raise QueryError(f"paging ends after {MAX_RESULTS:,} files", "narrow the query, or use --all")
    return parse_query(request.query)


def parse_query(text: str) -> Query:
    _limit(len(text), MAX_CHARACTERS, "characters")
    parts = list(_parts(compose(_UNPRINTABLE.sub(" ", text))))
    clauses: list[list[Condition]] = []
    operator = None
    for at, (typed, condition) in enumerate(parts):
        if typed in {"OR", "AND"} and clauses and not operator and at + 1 < len(parts):
            operator = typed
            continue
        if operator == "OR":
            clauses[-1].append(condition)
        else:
            clauses.append([condition])
        operator = None
    _limit(sum(map(len, clauses)), MAX_TERMS, "terms outside quotes")
    return Query(tuple(map(tuple, clauses)))


def _limit(count: int, most: int, what: str) -> None:
    if count > most:
        raise QueryError(f"the query has {count:,} {what}, and the limit is {most:,}", "shorten it")


def _parts(text: str) -> Iterator[tuple[str, Condition]]:
    words = 0
    for part in _PART.finditer(text):
        if condition := _condition(part):
            words += len(condition.words) if isinstance(condition, Term) else 0
            yield part[0], Not(condition) if part["minus"] else condition
    _limit(words, MAX_WORDS, "words")


def _condition(part: re.Match[str]) -> Term | Filter | None:
    if part["name"]:
        value = (part["value"] or part["curly"] or (part["straight"] or "").replace('""', '"')).strip()
        if not value:
            return None
        return read_filter(part["name"].lower(), value) or _term(f"{part['name']} {value}", quoted=False)
    if part["phrase"] is None:
        return _term(part["word"], quoted=False)
    term = _term(part["phrase"], quoted=True)
    if term and part["distance"] and int(part["distance"]):
        near = Term("near", term.text, term.words, min(int(part["distance"]), MAX_DISTANCE))
        return near if len(near.parts) > 1 else term
    return term


def _term(text: str, *, quoted: bool) -> Term | None:
    words = tuple(fold(text).split())
    if not words:
        return None
    if not quoted and text.rstrip(").,;").endswith("*") and not is_unspaced(words[-1][0]):
        return Term("prefix", text, words)
    return Term("exact" if quoted or any(is_unspaced(word[0]) for word in words) else "stem", text, words)
