"""Stable descriptions of a settled strategy, by which the ledger knows when a file must be parsed again."""

import dataclasses
import hashlib
import inspect
import re
from collections.abc import Iterator, Mapping, Set
from functools import partial
from typing import Any

from connector.parsers.base import Parser
from connector.strategies.base import Strategy
from connector.strategies.combination import Amendment, Combination
from connector.strategies.decorator import ParserDecorator, undecorated
from connector.strategies.ids import declared_id, reference, short_id
from connector.strategies.names import is_built_in

_SECRET = re.compile("password|passphrase|secret|token|key|credential|auth", re.IGNORECASE)
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_STRUCTURE = frozenset({"parsers", "candidates", "parser", "helper"})
_ROUTING = frozenset({"media_types", "without_types"})


def identity(parser: Parser) -> str:
    """The name of a built-in parser, and `module:Class` for any other."""
    parser = undecorated(parser)
    if isinstance(parser, ParserDecorator):
        return f"{reference(type(parser))}({shape(parser.parser)})"
    return parser.name if is_built_in(parser) else reference(type(parser))


def leaves(parser: Parser) -> list[Parser]:
    """The parsers that may be run as attempts, in order."""
    if (children := _children(parser)) is None:
        return [parser]
    return list({id(leaf): leaf for child in children for leaf in leaves(child)}.values())


def shape(parser: Parser, *, scans: bool = False) -> str:
    """The tree of strategies with their settings, and its parsers without their options or versions.

    OCR for the scans inside a document counts only for a file that has `scans`, as it changes nothing in any other.
    """
    if not scans and isinstance(parser, Amendment) and parser.reads_only_scans:
        return shape(parser.parser)
    if (children := _children(parser)) is None:
        # The parsers inside a strategy of the user's own cannot be listed, so all of its settings count.
        return f"{identity(parser)}[{options(parser)}]" if isinstance(parser, Strategy) else identity(parser)
    name = short_id(type(parser)).lower() if declared_id(type(parser)) else reference(type(parser))
    settings = [f"{key}={value}" for key, value in _changed(parser) if key not in _STRUCTURE]
    return f"{name}({', '.join([*(shape(child, scans=scans) for child in children), *settings])})"


def options(parser: Parser) -> str:
    """The options that differ from their defaults, so that a release may add one. Secrets are hashed."""
    if (children := _children(parser)) is not None:
        return "; ".join(filter(None, map(options, children)))
    changed = dict(_changed(parser))
    if not isinstance(parser, ParserDecorator):
        return ", ".join(f"{key}={value}" for key, value in changed.items())
    own = [f"{key}={value}" for key, value in changed.items() if key not in _STRUCTURE | _ROUTING]
    return ", ".join(filter(None, [*own, options(parser.parser)]))


def _children(parser: Parser) -> tuple[Parser, ...] | None:
    if isinstance(parser, Combination) and parser.settled:
        return parser.settled
    return (parser.parser, parser.helper) if isinstance(parser, Amendment) else None


def _changed(thing: object) -> Iterator[tuple[str, str]]:
    """The constructor's arguments that do not have their default, by name.

    They are kept in like-named attributes, unless `_in_recipe` holds another value to record.
    """
    fields = {field.name: field for field in dataclasses.fields(thing)} if dataclasses.is_dataclass(thing) else {}
    for name, parameter in sorted(inspect.signature(type(thing)).parameters.items()):
        field, default = fields.get(name), parameter.default
        if field and field.default_factory is not dataclasses.MISSING:
            default = field.default_factory()
        value = getattr(thing, name, getattr(thing, f"_{name}", default))
        text = _text(getattr(thing, "_in_recipe", {}).get(name, value))
        if text != _text(default):
            secret = (field and not field.repr) or _SECRET.search(name) or re.search(r"://[^/]*@", text)
            yield name, f"sha256:{hashlib.sha256(text.encode()).hexdigest()[:16]}" if secret else text


def _text(value: Any) -> str:
    """The same in every process, unlike the `repr` of a set or of most objects."""
    if isinstance(value, Parser):
        return f"{shape(value)}[{options(value)}]"
    if isinstance(value, Mapping):
        return "{" + ", ".join(sorted(f"{_text(key)}: {_text(item)}" for key, item in value.items())) + "}"
    if isinstance(value, Set | list | tuple):
        return "[" + ", ".join(sorted(map(_text, value)) if isinstance(value, Set) else map(_text, value)) + "]"
    if isinstance(value, partial):
        return _text([value.func, value.args, value.keywords])
    if inspect.isclass(value) or inspect.isfunction(value) or inspect.ismethod(value):
        return reference(value)
    if isinstance(value, float) and value.is_integer():
        return repr(int(value))
    if dataclasses.is_dataclass(value):
        return f"{reference(type(value))}({', '.join(f'{key}={text}' for key, text in _changed(value))})"
    return _ADDRESS.sub("", repr(value))
