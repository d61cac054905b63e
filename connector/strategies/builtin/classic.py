"""The strategies that pick one parser before any has run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from connector.parsers.base import Input, Parser
from connector.strategies.base import Runner, unavailability
from connector.strategies.combination import Combination, altered
from connector.strategies.decorator import ParserDecorator
from connector.strategies.results.outcome import joint_failure, ran, report
from connector.strategies.results.result import Result
from connector.strategies.scope import Scope, classic_order


@dataclass(frozen=True)
class Classic(Combination):
    """The first parser that handles the type: third-party parsers before built-in ones, then by class name.

    A parser of a nearer type comes first, and one that is not available is passed over.
    """

    name = "classic"
    _id = "connector.strategies.classic:Classic"

    def arrange(self, parsers: list[Parser], scope: Scope) -> list[Parser]:
        ordered = self._order(parsers, scope)
        usable = next((at for at, parser in enumerate(ordered[:-1]) if not unavailability(parser)), len(ordered))
        return ordered[: usable + 1]

    def cost_of(self, parsers: Sequence[Parser]) -> float:
        return parsers[-1].cost

    def combine(self, source: Input, runner: Runner) -> Result:
        attempts = []
        for parser in self.settled:
            attempts.append(result := runner.run(parser, source))
            if ran(result):
                return report(self.name, result, attempts, [result])
        return report(self.name, replace(result, failure=joint_failure(attempts)), attempts, [])

    def _order(self, parsers: list[Parser], scope: Scope) -> list[Parser]:
        """Those of the nearest type. With `candidates`, the others are wanted too, and follow."""
        distances = [(scope.distance(parser.media_types or ["*"]), parser) for parser in parsers]
        nearest = min((distance for distance, _ in distances if distance is not None), default=-1)
        others = [parser for distance, parser in distances if distance != nearest and self.candidates]
        return classic_order(parser for distance, parser in distances if distance == nearest) + others


@dataclass(frozen=True)
class Fastest(Classic):
    """The capable parser with the lowest `cost`, even if it finds less: no OCR and no rendering."""

    name = "fastest"
    _id = "connector.strategies.classic:Fastest"

    def _order(self, parsers: list[Parser], scope: Scope) -> list[Parser]:
        return sorted(map(without_rendering, super()._order(parsers, scope)), key=lambda parser: parser.cost)


def without_rendering(parser: Parser) -> Parser:
    if isinstance(parser, ParserDecorator):
        return altered(parser, parser=without_rendering(parser.parser))
    return parser.without_rendering()
