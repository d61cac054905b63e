"""What the five strategies share: a list of parsers that is settled for one type before it runs."""

from abc import abstractmethod
from collections.abc import Sequence
from copy import copy
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, ClassVar, TypeVar

from connector.parsers.base import Input, Parser
from connector.strategies.base import Runner, Strategy
from connector.strategies.decorator import ParserDecorator, listed, undecorated
from connector.strategies.names import all_checked, load, unknown
from connector.strategies.results.result import Result
from connector.strategies.scope import CANDIDATES, Scope

_P = TypeVar("_P", bound=Parser)
_DEFAULT_COMPOSITE = "connector.strategies.routing.composite:installed"
"""Found by name when first needed, as parsers are: it is itself made of the strategies that build on this module."""


class Resolvable(Strategy):
    """A strategy whose parsers depend on the file's type."""

    @abstractmethod
    def resolve(self, scope: Scope) -> Parser | None:
        """What this comes to for the scope's type, with nothing left to look up; `None` if nothing handles it."""

    def run(self, source: Input, runner: Runner) -> Result:
        """Outside a composite, the default one settles it."""
        result: Result = load(_DEFAULT_COMPOSITE)().run(source, runner, self)
        return result


@dataclass(frozen=True)
class Combination(Resolvable):
    """`parsers` are parsers, nested strategies or names. Without any, every parser of the file's type is taken.

    `candidates` adds the parsers of the `type`, its `ancestors` and its `descendants`, in the order given.
    """

    parsers: Sequence[Parser | str] = ()
    _: KW_ONLY
    candidates: Sequence[str] = ()
    settled: tuple[Parser, ...] = field(default=(), init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "parsers", all_checked(self.parsers))
        object.__setattr__(self, "candidates", listed(self.candidates))
        for kind in self.candidates:
            if kind not in CANDIDATES:
                raise unknown("kind of candidates", kind, CANDIDATES)

    def resolve(self, scope: Scope) -> Parser | None:
        if self.settled:
            return self
        given = [parser for entry in self.parsers if (parser := resolve(entry, scope))]
        drawn = scope.candidates(self.candidates or (() if self.parsers else ("type",)))
        others = [found for parser in drawn if parser not in given and (found := _resolve_drawn(parser, scope))]
        parsers = self.arrange(given + others, scope)
        return self.of(parsers) if parsers else None

    def of(self, parsers: Sequence[Parser]) -> "Combination":
        """This strategy, settled on exactly these parsers."""
        declared = [parser.media_types for parser in parsers]
        return altered(
            self,
            settled=tuple(parsers),
            media_types=frozenset().union(*declared) if all(declared) else frozenset(),
            cost=self.cost_of(parsers),
        )

    def run(self, source: Input, runner: Runner) -> Result:
        return self.combine(source, runner) if self.settled else super().run(source, runner)

    def arrange(self, parsers: list[Parser], scope: Scope) -> list[Parser]:
        """Those that take part, in the order in which they run."""
        return parsers

    def cost_of(self, parsers: Sequence[Parser]) -> float:
        return sum(parser.cost for parser in parsers)

    @abstractmethod
    def combine(self, source: Input, runner: Runner) -> Result:
        """Run the settled parsers."""


@dataclass(frozen=True)
class Amendment(Strategy):
    """Runs `parser`, and turns to `helper` only for a result that needs it. It goes by the name of `parser`."""

    parser: Parser
    helper: Parser
    reads_only_scans: ClassVar[bool] = False

    def __post_init__(self) -> None:
        for fact in ("name", "media_types", "cost"):
            object.__setattr__(self, fact, getattr(self.parser, fact))


def resolve(entry: Parser | str, scope: Scope) -> Parser | None:
    """What an entry of a list of parsers comes to for the scope's type."""
    parser = scope.named(entry) if isinstance(entry, str) else entry
    if scope.excludes(parser):
        return None
    if isinstance(parser, Resolvable):
        return parser.resolve(scope)
    if isinstance(parser, ParserDecorator):
        return _resolve_decorator(parser, scope)
    return parser if scope.admits(parser) else None


def _resolve_drawn(parser: Parser, scope: Scope) -> Parser | None:
    """A strategy in the pool runs only those of its parsers that read the type, and never draws itself."""
    if isinstance(parser, Resolvable | ParserDecorator):
        scope = replace(scope, pool=[other for other in scope.pool if other is not parser])
    return resolve(parser, replace(scope, admit="declared") if isinstance(parser, Resolvable) else scope)


def _resolve_decorator(decorator: ParserDecorator, scope: Scope) -> Parser | None:
    if scope.within_reach(decorator.without_types):
        return None
    if decorator.retyped:
        if scope.distance(decorator.media_types) is None:
            return None
        scope = replace(scope, admit="all")
    inner = resolve(decorator.parser, scope)
    if inner is None:
        return None
    media_types = decorator.media_types or inner.media_types
    # A strategy is unwrapped, so that each of its parsers is still an attempt of its own.
    if isinstance(inner, Strategy) and undecorated(decorator) is not decorator:
        return altered(inner, media_types=media_types)
    return altered(decorator, parser=inner, media_types=media_types)


def altered(parser: _P, /, **attributes: Any) -> _P:
    """A copy with other attributes, which need not be arguments of its constructor."""
    twin = copy(parser)
    vars(twin).update(attributes)
    return twin
