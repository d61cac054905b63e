"""From the `parsing:` section to a composite parser."""

import dataclasses
import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any, get_args

from connector.errors import ConfigError
from connector.media.known import BINARY
from connector.media.tree import MediaTypes
from connector.parsers.base import Parser
from connector.parsers.office.word import Method
from connector.strategies import names
from connector.strategies.builtin.presets import NAMED, STRATEGY_CLASSES
from connector.strategies.combination import Combination
from connector.strategies.decorator import ParserDecorator
from connector.strategies.ids import reference
from connector.strategies.routing.composite import CompositeParser
from connector.strategies.routing.rules import Rule, check_media_types
from connector.strategies.settings import PRESETS, ParsingSettings

_CONDITIONS = ("mime", "mime_exclude", "path", "parser_exclude")
_NESTED_CONDITIONS = ("mime", "mime_exclude")
_STRATEGY_KEYS = ("strategy", "parsers", "candidates", "metadata_policy", "criterion", "scorer", "per_page")
_PARSER_KEYS = ("parser", "options")

log = logging.getLogger(__name__)


def build(settings: ParsingSettings) -> CompositeParser:
    """Raises `ConfigError` with the place of a wrong setting."""
    if names.normal(settings.preset) not in PRESETS:
        raise _placed("parsing.preset", names.unknown("preset", settings.preset, PRESETS))
    with _at("parsing.types"):
        types = MediaTypes(settings.types)
    builder = _Builder(settings)
    rules = [builder.rule(rule, f"parsing.rules[{at}]") for at, rule in enumerate(settings.rules)]
    for at, rule in enumerate(rules):
        _warn_of_misspelt_types(rule, types, f"parsing.rules[{at}]")
    parsers: list[Parser | str] = [*builder.configured(), "default"]
    return CompositeParser(parsers, rules=rules, preset=settings.preset, types=types, ocr=settings.ocr_settings.mode)


def get_parser(name: str, /, **options: Any) -> Parser:
    """The installed parser of this name, with these options. Raises `ConfigError` if either is wrong."""
    from connector.validation import validate

    return validate(names.parser_class(name), options, name)


class _Builder:
    def __init__(self, settings: ParsingSettings) -> None:
        self._defaults: dict[type[Parser], dict[str, Any]] = {}
        self._places: dict[type[Parser], str] = {}
        for name, options in settings.options.items():
            self._add_defaults(name, options, f"parsing.options.{name}")
        if settings.ocr_settings.languages:
            self._add_defaults("ocr", {"languages": settings.ocr_settings.languages}, "parsing.ocr")
        if settings.docx_pages:
            if settings.docx_pages not in get_args(Method):
                raise _placed("parsing.docx_pages", names.unknown("method", settings.docx_pages, get_args(Method)))
            self._add_defaults("docx", {"pages": settings.docx_pages}, "parsing.docx_pages")

    def configured(self) -> list[Parser]:
        """The installed parsers that have options."""
        installed = set(names.parser_classes().values())
        return [self._set_up(cls, {}, self._places[cls]) for cls in self._defaults if cls in installed]

    def rule(self, data: Any, place: str) -> Rule:
        if not isinstance(data, Mapping):
            raise ConfigError(f"{place}: a rule is a mapping", "write it as {parser: text, mime: [text/plain]}")
        parser = self._entry(data, place, _CONDITIONS)
        conditions = {key: _condition(data, key, place) for key in _CONDITIONS}
        with _at(f"{place}.path"):
            return Rule(parser, **conditions)

    def _add_defaults(self, name: str, options: Any, place: str) -> None:
        with _at(place):
            cls = names.parser_class(name)
        self._defaults.setdefault(cls, {}).update(_options(options, place))
        self._places.setdefault(cls, place)

    def _nested(self, data: Any, place: str) -> Parser:
        if not isinstance(data, Mapping):
            return self._parser(data, {}, place, place)
        if len(data) == 1 and isinstance(options := next(iter(data.values())), Mapping) and "parser" not in data:
            return self._parser(next(iter(data)), options, place, f"{place}.{next(iter(data))}")
        parser = self._entry(data, place, _NESTED_CONDITIONS)
        only, without = (_condition(data, key, place) for key in _NESTED_CONDITIONS)
        return ParserDecorator(parser, only or None, without_types=without) if only or without else parser

    def _entry(self, data: Mapping[Any, Any], place: str, conditions: Sequence[str]) -> Parser:
        for key in data:
            if key not in (valid := (*_PARSER_KEYS, *_STRATEGY_KEYS, *conditions)):
                error = names.unknown("key", key, valid)
                if "parser" in data and key in _option_names(data["parser"]):
                    error = ConfigError(error.message, f"a parser's options go under options: {{{key}: ...}}")
                raise _placed(f"{place}.{key}", error)
        if "parser" in data:
            _refuse(data, _STRATEGY_KEYS, place, "with parser", "use either parser, or strategy with parsers")
            if isinstance(data["parser"], Mapping) and "options" not in data:
                return self._nested(data["parser"], f"{place}.parser")
            return self._parser(data["parser"], data.get("options"), f"{place}.parser", f"{place}.options")
        if "strategy" not in data and "parsers" not in data:
            raise ConfigError(f"{place}: it says nothing of how to parse", "add parser or strategy")
        _refuse(data, ["options"], place, "with strategy", "give options to an entry of parsers")
        return self._strategy(data, place)

    def _strategy(self, data: Mapping[str, Any], place: str) -> Parser:
        name = names.normal(str(data.get("strategy", "classic")))
        if name not in NAMED:
            raise _placed(f"{place}.strategy", names.unknown("strategy", data["strategy"], STRATEGY_CLASSES))
        if name not in STRATEGY_CLASSES:
            _refuse(data, _STRATEGY_KEYS[1:], place, "with a preset", f"use one of: {', '.join(STRATEGY_CLASSES)}")
            return NAMED[name]
        cls = STRATEGY_CLASSES[name]
        own = [field.name for field in dataclasses.fields(cls) if field.init]
        _refuse(data, [key for key in _STRATEGY_KEYS[1:] if key not in own], place, f"with {name}", "remove it")
        strategy: Combination = cls(self._parsers(data["parsers"], f"{place}.parsers") if "parsers" in data else ())
        for key in own:
            if key in data and key != "parsers":
                value = _strings(data[key], f"{place}.{key}") if key == "candidates" else data[key]
                with _at(f"{place}.{key}"):
                    if key == "per_page" and not isinstance(value, bool):
                        raise ConfigError(f"{value!r} is not true or false")
                    changes: dict[str, Any] = {key: value}
                    strategy = dataclasses.replace(strategy, **changes)
        return strategy

    def _parsers(self, data: Any, place: str) -> list[Parser]:
        if not data:
            raise ConfigError(f"{place}: the list is empty", "leave it out to use every capable parser")
        entries = data if isinstance(data, list | tuple) else [data]
        return [self._nested(entry, f"{place}[{at}]") for at, entry in enumerate(entries)]

    def _parser(self, name: Any, options: Any, place: str, options_place: str) -> Parser:
        if not isinstance(name, str):
            raise ConfigError(f"{place}: this is not a parser's name", "for several, use strategy with parsers")
        if preset := NAMED.get(names.normal(name)):
            if options:
                raise ConfigError(f"{options_place}: {name} has no options", "set them in parsing.options")
            return preset
        with _at(place):
            cls = names.parser_class(name, also=PRESETS)
        own = _options(options, options_place)
        return self._set_up(cls, own, options_place if own else self._places.get(cls, place))

    def _set_up(self, cls: type[Parser], own: Mapping[str, Any], place: str) -> Parser:
        if options := {**self._defaults.get(cls, {}), **own}:
            from connector.validation import validate

            return validate(cls, options, place)
        with _at(place):
            return names.with_defaults(cls)


def _warn_of_misspelt_types(rule: Rule, types: MediaTypes, place: str) -> None:
    """Not an error, as libmagic detects more types than the tree names."""
    for name in (*rule.mime, *rule.mime_exclude):
        if "*" not in name and name.partition(";")[0] not in types:
            for near in get_close_matches(name.lower(), types.descendants(BINARY), n=1, cutoff=0.9):
                log.warning("%s: %s is not a known type (did you mean %s?)", place, name, near)


def _option_names(name: Any) -> list[str]:
    cls = names.parser_classes().get(str(name))
    return [field.name for field in dataclasses.fields(cls)] if dataclasses.is_dataclass(cls) else []


def _options(data: Any, place: str) -> Mapping[str, Any]:
    if data is not None and not isinstance(data, Mapping):
        raise ConfigError(f"{place}: options are a mapping", "write them as {name: value}")
    return data or {}


def _condition(data: Mapping[str, Any], key: str, place: str) -> list[str]:
    place = f"{place}.{key}"
    values = _strings(data.get(key), place)
    if key in data and not values and key in {"mime", "path"}:
        raise ConfigError(f"{place}: the list is empty", "leave it out to match every file")
    for at, value in enumerate(values):
        with _at(f"{place}[{at}]"):
            if key == "parser_exclude":
                cls = names.parser_class(value)
                values[at] = reference(cls) if ":" in value else cls.name or value
            elif key != "path":
                check_media_types([value])
    return values


def _strings(data: Any, place: str) -> list[str]:
    values = [] if data is None else list(data) if isinstance(data, list | tuple) else [data]
    for at, value in enumerate(values):
        if not isinstance(value, str):
            raise ConfigError(f"{place}[{at}]: {value!r} is not text", "put it in quotes")
    return values


def _refuse(data: Mapping[str, Any], keys: Sequence[str], place: str, where: str, remedy: str) -> None:
    for key in keys:
        if key in data:
            raise ConfigError(f"{place}.{key}: {key} has no meaning {where}", remedy)


def _placed(place: str, error: ConfigError) -> ConfigError:
    return ConfigError(f"{place}: {error.message}", error.remedy)


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except ConfigError as error:
        raise _placed(place, error) from error
    except ValueError as error:
        raise ConfigError(f"{place}: {error}") from error
