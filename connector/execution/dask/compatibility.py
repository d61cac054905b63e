"""Whether a worker would write the same pages as the coordinator."""

import pickle
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from importlib import metadata
from typing import Any, NamedTuple

import cloudpickle

from connector.errors import ConfigError
from connector.parsers.base import Parser
from connector.strategies.base import Strategy, parser_name
from connector.strategies.decorator import undecorated
from connector.strategies.ids import reference
from connector.strategies.routing.composite import CompositeParser
from connector.strategies.routing.rules import Rule
from connector.strategies.scope import OCR

_PACKAGES = (
    *("pagedex", "chardet", "compressed-rtf", "lxml", "markdown-it-py", "msoffcrypto-tool", "olefile"),
    *("pi-heif", "pillow", "pymupdf", "pypdfium2", "pytesseract", "python-docx", "python-magic", "pyzipper"),
    *("libarchive-c", "libpff-python", "pyxlsb", "rarfile", "utm", "xlrd"),
)
_ABSENT = "missing"


class Environment(NamedTuple):
    """What a machine parses with. `remedies` has each parser's name, and how to get it if it cannot run there."""

    versions: dict[str, str]
    remedies: list[tuple[str, str | None]]


class Compatibility(NamedTuple):
    """A worker with `differences` gets no work, and one that `lacks` a program gets none that needs it.

    `unused` are the parsers that it could run, but which the coordinator never asks for. Both map names to remedies.
    """

    differences: list[str]
    lacks: dict[str, str]
    unused: dict[str, str]


@dataclass(frozen=True)
class EnvironmentProbe:
    """The task that describes a machine. Parsers are pickled one by one, to tell which cannot be loaded."""

    parsers: tuple[tuple[str, str, bytes], ...] = field(repr=False)

    @classmethod
    def of(cls, composite: CompositeParser) -> "EnvironmentProbe":
        found = {id(parser): parser for parser in _parsers_in([composite.parsers, composite.rules], composite)}
        used = (parser for parser in found.values() if composite.ocr != "never" or parser.name != OCR)
        return cls(tuple((parser_name(each), _label(each), _pickled(each)) for each in used))

    def __call__(self, report: Callable[[Any], None]) -> Environment:
        versions = {"Python": "{}.{}".format(*sys.version_info)} | {name: _version(name) for name in _PACKAGES}
        remedies: list[tuple[str, str | None]] = []
        for name, label, pickled in self.parsers:
            try:
                parser: Parser = pickle.loads(pickled)
            except Exception:
                versions[label] = _ABSENT
                remedies.append((name, "install it"))
            else:
                versions[label] = f"version {type(undecorated(parser)).version}"
                remedies.append((name, parser.unavailable()))
        return Environment(versions, remedies)


def compare(ours: Environment, theirs: Environment) -> Compatibility:
    differences = [
        f"{name} is {found} there and {version} here"
        for name, version in ours.versions.items()
        if (found := theirs.versions.get(name, _ABSENT)) != version
    ]
    pairs = [(name, here, there) for (name, here), (_, there) in zip(ours.remedies, theirs.remedies, strict=True)]
    return Compatibility(
        differences,
        {name: there for name, here, there in pairs if there and not here},
        {name: here for name, here, there in pairs if here and not there},
    )


def _parsers_in(thing: object, composite: CompositeParser) -> Iterator[Parser]:
    if isinstance(thing, Rule):
        yield from _parsers_in(
            composite.named(thing.parser) if isinstance(thing.parser, str) else thing.parser, composite
        )
    elif isinstance(thing, Strategy):
        yield from _parsers_in(list(vars(thing).values()), composite)
    elif isinstance(thing, Parser):
        yield thing
    elif isinstance(thing, list | tuple):
        for each in thing:
            yield from _parsers_in(each, composite)


def _label(parser: Parser) -> str:
    cls = type(undecorated(parser))
    return f"the parser {cls.name if cls.__module__.startswith('connector.') and cls.name else reference(cls)}"


def _pickled(parser: Parser) -> bytes:
    try:
        return bytes(cloudpickle.dumps(parser))
    except (pickle.PicklingError, TypeError) as error:
        message = f"{_label(parser)} cannot be sent to workers: {error}"
        raise ConfigError(message, "keep only its options in its attributes") from None


def _version(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return _ABSENT
