"""The parser that sends each file to the right strategy."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

from connector.errors import ConfigError
from connector.media.known import BINARY
from connector.media.settings import TypeSettings
from connector.media.tree import MediaTypes
from connector.parsers.base import Input, Parser
from connector.parsers.empty import EmptyParser
from connector.strategies import names
from connector.strategies.base import Runner, Strategy, parser_name
from connector.strategies.builtin.classic import Classic, Fastest
from connector.strategies.builtin.ocr import WithOcr, WithScanOcr
from connector.strategies.builtin.presets import NAMED
from connector.strategies.combination import Amendment, Combination, Resolvable, altered, resolve
from connector.strategies.decorator import ParserDecorator, undecorated
from connector.strategies.ids import ORIGINAL_PARSERS
from connector.strategies.recipe import leaves
from connector.strategies.results.result import Failure, Result, Step
from connector.strategies.routing.rules import Rule
from connector.strategies.scope import OCR, Scope
from connector.strategies.settings import PRESETS, ocr_mode

_CACHED_CHOICES = 4096

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Choice:
    """A strategy settled for one type, or `None` if nothing handles it, and the rule that said so."""

    parser: Parser | None
    reason: str

    @cached_property
    def leaves(self) -> list[Parser]:
        """The parsers that may be run as attempts, in order."""
        return leaves(self.parser) if self.parser else []

    @cached_property
    def strategy(self) -> str | None:
        """The name for `parse.strategy`."""
        parser = self.parser
        while isinstance(parser, Amendment):
            parser = parser.parser
        return parser_name(parser) if parser else None

    @property
    def reads_nothing(self) -> bool:
        """The file's bytes are not needed, as it has no parser but `empty`."""
        return all(isinstance(undecorated(leaf), EmptyParser) for leaf in self.leaves)


class CompositeParser(Resolvable):
    """Chooses by the `rules`, and for the other files by the `preset`.

    `parsers` are those that presets and strategies draw from: by default, or with `"default"` among them, all the
    installed ones. `types` adds media types. `ocr` is `auto`, `always` or `never`.
    """

    name = "composite"
    _id = "connector.strategies.composite:CompositeParser"

    def __init__(
        self,
        parsers: Iterable[Parser | str] | None = None,
        *,
        rules: Iterable[Rule] = (),
        preset: str = "default",
        types: MediaTypes | Sequence[TypeSettings] = (),
        ocr: str | bool = "auto",
    ) -> None:
        if names.normal(preset) not in PRESETS:
            raise names.unknown("preset", preset, PRESETS)
        try:
            self.ocr = ocr_mode(ocr)
        except ValueError as error:
            raise ConfigError(str(error)) from error
        self.preset = names.normal(preset)
        self.types = types if isinstance(types, MediaTypes) else MediaTypes(types)
        entries = names.all_checked("default" if parsers is None else parsers)
        given = [_with_types(names.as_parser(entry)) for entry in entries if entry != "default"]
        others = _installed_beside(given) if "default" in entries else []
        self.parsers = (*given, *others)
        self._in_recipe = {"parsers": given + _as_in_format_1(others)}
        self.rules = tuple(rules)
        for rule in self.rules:
            if not isinstance(rule, Rule):
                raise ConfigError(f"{rule!r} is not a rule", 'write it as Rule("text", mime=["text/plain"])')
            if isinstance(rule.parser, str):
                self.named(rule.parser)
            for name in rule.parser_exclude:
                if not any(parser_name(parser) == name for parser in self.parsers):
                    names.parser_class(name)
        self._choices: dict[tuple[str, tuple[int, ...], str | int | None], tuple[Choice, object]] = {}

    def named(self, name: str) -> Parser:
        """The preset, strategy or parser of this name."""
        found = NAMED.get(names.normal(name)) or next((one for one in self.parsers if one.name == name), None)
        return found or names.with_defaults(names.parser_class(name, also=NAMED))

    def choose(self, media_type: str, location: str, strategy: str | Parser | None = None) -> Choice:
        """For the file of this type at this path in its source. `strategy` beats every rule but one for `empty`."""
        if isinstance(strategy, CompositeParser):
            return strategy.choose(media_type, location)
        matched = tuple(at for at, rule in enumerate(self.rules) if not rule.path or rule.matches_path(location))
        key = (media_type, matched, id(strategy) if isinstance(strategy, Parser) else strategy)
        if (cached := self._choices.get(key)) is None:
            if len(self._choices) >= _CACHED_CHOICES:
                self._choices.clear()
            # The strategy is kept, so that no other object can take its id.
            cached = self._choices[key] = self._choose(media_type, matched, strategy), strategy
        return cached[0]

    def run(self, source: Input, runner: Runner, strategy: str | Parser | None = None) -> Result:
        if source.media_type in {"", BINARY}:
            from connector.media.detect import detect

            source = replace(source, media_type=detect(source.path, source.name, self.types))
        if parser := self.choose(source.media_type, source.location, strategy).parser:
            return runner.run(parser, source)
        failure = Failure(f"no parser reads {source.media_type}", "add a rule for it to parsing.rules", "unsupported")
        return Result(failure=failure, step=Step(self.name, f"unsupported: {failure.message}"))

    def resolve(self, scope: Scope) -> Parser | None:
        return self if any(rule.path for rule in self.rules) else self.choose(scope.media_type, "").parser

    def _choose(self, media_type: str, matched: Sequence[int], strategy: str | Parser | None) -> Choice:
        scope = Scope(self.types.canonical(media_type), self.types, self.parsers, self.named)
        if taken := min(self._takers(scope, matched), key=lambda taker: taker[0], default=None):
            (*_, at), parser = taken
            scope = replace(scope, excluded_parsers=frozenset(self.rules[at].parser_exclude))
            choice = Choice(parser, f"rules[{at}]: {self.rules[at].conditions()}")
        else:
            scope, reason = self._left_to_preset(scope, matched)
            choice = Choice(resolve(self.preset, scope), reason)
        if strategy is not None and not (choice.parser and choice.reads_nothing):
            choice = self._overridden(choice, strategy, scope)
        return replace(choice, parser=self._complete(choice.parser, scope)) if choice.parser else choice

    def _takers(self, scope: Scope, matched: Sequence[int]) -> Iterator[tuple[tuple[int, int, int], Parser]]:
        """The rules that would take the file, each with its rank: path, type or neither; nearness; list order."""
        for at in matched:
            rule = self.rules[at]
            if applied := rule.apply(scope):
                yield (0 if rule.path else 1 if rule.mime else 2, applied[0], at), applied[1]

    def _left_to_preset(self, scope: Scope, matched: Sequence[int]) -> tuple[Scope, str]:
        """What a rule has excluded must not come back through the preset."""
        reason = f"preset {self.preset}"
        parsers: set[str] = set()
        types: set[str] = set()
        for at in matched:
            rule = self.rules[at]
            entry = self.named(rule.parser) if isinstance(rule.parser, str) else rule.parser
            lost = rule.mime_exclude if entry == NAMED[self.preset] else ()
            if rule.is_for(scope) and (lost or rule.parser_exclude):
                parsers.update(rule.parser_exclude)
                types.update(lost)
                reason += f", less what rules[{at}] excludes"
        return replace(scope, excluded_parsers=frozenset(parsers), excluded_types=frozenset(types)), reason

    def _overridden(self, choice: Choice, strategy: str | Parser, scope: Scope) -> Choice:
        entry = self.named(strategy) if isinstance(strategy, str) else strategy
        parser = resolve(entry, scope)
        if parser is None and choice.parser and isinstance(strategy, str):
            # Only a rule gives this type any parsers, so the strategy is applied to those.
            pool = [ParserDecorator(leaf, [scope.media_type]) for leaf in leaves(choice.parser)]
            parser = resolve(entry, replace(scope, pool=pool))
        return Choice(parser, f"asked for: {strategy if isinstance(strategy, str) else parser_name(strategy)}")

    def _complete(self, parser: Parser, scope: Scope) -> Parser:
        """Always a strategy, and with OCR where the mode asks for it."""
        if not isinstance(parser, Strategy):
            parser = Classic().of([parser])
        if self.ocr == "never" or isinstance(parser, Fastest | WithOcr) or Choice(parser, "").reads_nothing:
            return parser
        ocr = next((one for one in (*leaves(parser), *self.parsers) if one.name == OCR), None)
        if ocr is None or scope.excludes(ocr):
            return parser
        if scope.distance(ocr.media_types) is None:
            return WithScanOcr(parser, ocr) if any(one.marks_scans for one in leaves(parser)) else parser
        return WithOcr(parser, ocr, self.ocr)


@cache
def installed() -> CompositeParser:
    """The composite of all installed parsers, with their default options."""
    return CompositeParser()


def _installed_beside(given: Sequence[Parser]) -> list[Parser]:
    """A parser that is given takes the place of the installed one of its class."""
    taken = {type(parser) for parser in given}
    return list(_set_up(cls for cls in names.parser_classes().values() if cls not in taken))


def _as_in_format_1(parsers: Sequence[Parser]) -> list[Parser]:
    """Neither a new built-in parser nor the order in which they are found may change a recipe."""
    original = [parser for name in ORIGINAL_PARSERS for parser in parsers if parser.name == name]
    return original + [one for one in parsers if one.name not in ORIGINAL_PARSERS and not names.is_built_in(one)]


def _with_types(parser: Parser) -> Parser:
    """A strategy is on offer for the types of its parsers."""
    if parser.media_types or not isinstance(parser, Resolvable):
        return parser
    if not (types := _types_read_by(parser)):
        raise ConfigError(f"{parser_name(parser)} lists no parser that declares a type", "put it in a Rule")
    return altered(parser, media_types=types)


def _types_read_by(parser: Parser) -> frozenset[str]:
    if parser.media_types or not isinstance(parser, Combination | CompositeParser):
        return frozenset(parser.media_types)
    listed = (entry for entry in parser.parsers if not (isinstance(entry, str) and names.normal(entry) in NAMED))
    return frozenset().union(*(_types_read_by(names.as_parser(entry)) for entry in listed))


def _set_up(classes: Iterable[type[Parser]]) -> Iterator[Parser]:
    """A parser that cannot do without options takes part only once it has them."""
    for cls in classes:
        try:
            yield names.with_defaults(cls)
        except ConfigError as error:
            if cls.media_types:
                log.warning("%s", error)
