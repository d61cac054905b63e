"""The presets: a strategy for every type, under one name."""

from dataclasses import dataclass, replace

from connector.content import quality
from connector.media.known import XML
from connector.parsers.base import Input, Parser
from connector.strategies.base import Runner
from connector.strategies.builtin.best import Best
from connector.strategies.builtin.classic import Classic, Fastest
from connector.strategies.builtin.fallback import Fallback
from connector.strategies.builtin.supplement import Supplement
from connector.strategies.combination import Amendment, Combination, Resolvable, resolve
from connector.strategies.results.outcome import amend, step_of, text_of
from connector.strategies.results.result import Result
from connector.strategies.scope import Scope

STRATEGY_CLASSES: dict[str, type[Combination]] = {
    cls.name: cls for cls in (Classic, Supplement, Fallback, Best, Fastest)
}


@dataclass(frozen=True)
class Salvage(Amendment):
    """If `parser` fails and the lenient `helper` finds more text, that text is kept. The file is still partial."""

    _id = "connector.strategies.presets:Salvage"

    def run(self, source: Input, runner: Runner) -> Result:
        first = runner.run(self.parser, source)
        if not first.failure or first.failure.status != "failed" or first.failure.transient:
            return first
        second = runner.run(self.helper, source)
        if second.failure or quality.score(text_of(second.pages)) <= quality.score(text_of(first.pages)):
            return amend(first, first, second, used=False)
        step = step_of(first)
        first = replace(first, step=replace(step, steps=tuple(replace(one, chosen=False) for one in step.steps)))
        return amend(first, replace(second, failure=first.failure), second, used=True)


@dataclass(frozen=True)
class Default(Resolvable):
    """Classic, except for the types whose built-in parsers are made to work together."""

    name = "default"
    _id = "connector.strategies.presets:Default"

    def resolve(self, scope: Scope) -> Parser | None:
        parsers = scope.candidates()
        if not parsers:
            return None
        nearest, names = scope.lineage[scope.reach], {parser.name for parser in parsers}
        if nearest == "application/pdf":
            return Fallback().resolve(scope)
        if nearest.startswith("image/") and len(parsers) > 1:
            return Supplement().resolve(scope)
        if "libreoffice" in names:
            # LibreOffice finds real pages, where the built-in parsers of the same formats find only text.
            built_in = {"libreoffice": 1, "doc": 2, "odt": 2, "rtf": 2}
            return Fallback(sorted(parsers, key=lambda parser: built_in.get(parser.name, 0))).resolve(scope)
        classic = Classic().resolve(scope)
        html = next((parser for parser in scope.pool if parser.name == "html"), None)
        if classic and html and "xml" in names and (lenient := resolve(html, replace(scope, admit="all"))):
            return Salvage(classic, lenient)
        return classic


@dataclass(frozen=True)
class TryEach(Resolvable):
    """Every parser of the type, then those of its ancestors. Broken XML is tried as HTML before it is taken raw."""

    name = "try-each"
    _id = "connector.strategies.presets:TryEach"

    def resolve(self, scope: Scope) -> Parser | None:
        is_xml = bool(scope.levels) and scope.lineage[scope.reach] == XML
        return Fallback(candidates=("type", *(["descendants"] if is_xml else []), "ancestors")).resolve(scope)


NAMED: dict[str, Parser] = {
    "default": Default(),
    "maximum-metadata": Supplement(metadata_policy="keep_all"),
    "try-each": TryEach(),
    **{name: cls() for name, cls in STRATEGY_CLASSES.items()},
}
"""The presets, and each strategy over every capable parser."""
