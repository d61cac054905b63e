"""Finding parsers and functions by the names that users give them."""

import inspect
from collections.abc import Iterable
from importlib import import_module
from typing import Any, cast

from connector.errors import ConfigError
from connector.parsers import registry
from connector.parsers.base import Parser
from connector.strategies.ids import reference


def parser_classes() -> dict[str, type[Parser]]:
    """Every installed parser by name. A package's parser may take over the name of a built-in one."""
    return registry.built_in() | registry.third_party()


def is_built_in(parser: Parser) -> bool:
    return registry.built_in().get(parser.name) is type(parser)


def normal(name: str) -> str:
    """A strategy's or preset's name, whatever its letter case and separator."""
    return name.strip().lower().replace("_", "-")


def unknown(what: str, name: object, valid: Iterable[str]) -> ConfigError:
    """The error for a wrong name, with the nearest valid one or else all of them."""
    from connector.validation import nearest

    return ConfigError(f"unknown {what} {name!r}", nearest(str(name), set(valid)))


def load(name: str) -> Any:
    """The object that `module:name` refers to."""
    module, _, path = name.partition(":")
    try:
        found: Any = import_module(module.strip())
    except Exception as error:
        raise ConfigError(
            f"{name} cannot be imported: {type(error).__name__}: {error}",
            "install its package beside Pagedex, or put its folder on PYTHONPATH",
        ) from error
    for part in path.strip().split("."):
        if not hasattr(found, part):
            raise unknown(f"name in {module}:", part, (known for known in dir(found) if not known.startswith("_")))
        found = getattr(found, part)
    return found


def parser_class(name: str, also: Iterable[str] = ()) -> type[Parser]:
    """The class for a parser's name or a `module:Class`. `also` holds other valid names, for the error."""
    classes = parser_classes()
    if found := classes.get(name) or classes.get(name.strip().lower()):
        return found
    if ":" not in name:
        if "." in name:
            raise ConfigError(f"unknown parser {name!r}", f"a class is written {':'.join(name.rsplit('.', 1))}")
        raise unknown("parser", name, [*sorted(classes), *also])
    cls = next((cls for cls in classes.values() if reference(cls) == name), None) or load(name)
    if not (inspect.isclass(cls) and issubclass(cls, Parser)):
        raise ConfigError(f"{name} is not a parser", "make it a subclass of connector.Parser")
    return cls


def with_defaults(cls: type[Parser]) -> Parser:
    """A parser that is given no options."""
    try:
        parser = cls()
    except Exception as error:
        raise ConfigError(f"{cls.name or reference(cls)} cannot be set up: {error}", "check its options") from error
    return as_parser(parser)


def as_parser(entry: object) -> Parser:
    """The parser itself, or the installed one of this name."""
    found = checked(entry)
    return with_defaults(parser_class(found)) if isinstance(found, str) else found


def checked(entry: object) -> Parser | str:
    """A parser or a name, as it was given in code."""
    if isinstance(entry, Parser) and isinstance(declared := cast(object, entry.media_types), str):
        raise ConfigError(f"the media_types of {reference(type(entry))} are not a set", f"write {{{declared!r}}}")
    if isinstance(entry, Parser | str):
        return entry
    remedy = f"write {entry.__name__}()" if isinstance(entry, type) else "give a connector.Parser or a parser's name"
    raise ConfigError(f"{entry!r} is not a parser", remedy)


def all_checked(entries: Iterable[Parser | str] | Parser) -> tuple[Parser | str, ...]:
    """One parser or name stands for a list of it."""
    return tuple(map(checked, [entries] if isinstance(entries, str | Parser | type) else entries))
