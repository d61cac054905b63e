"""Pickling values so that the paths in them lead to the same files on another machine.

A path travels as the number of a place, which is a file or a folder, and a name within that place.
"""

import io
import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import cloudpickle

from connector.errors import PagedexError
from connector.parsers.base import Parser

PathAddress: TypeAlias = tuple[int, str]


class Payload(NamedTuple):
    """`addresses` are the paths in the value, and `parsers` the names of the parsers in it."""

    data: bytes
    addresses: frozenset[PathAddress]
    parsers: frozenset[str]


def pack(value: object, address_of: Callable[[Path], PathAddress | None]) -> Payload:
    """A path without an address, such as one in a parser's options, stays as it is."""
    stream = io.BytesIO()
    packer = _Packer(stream, address_of)
    packer.dump(value)
    return Payload(stream.getvalue(), frozenset(packer.addresses), frozenset(packer.parsers))


def unpack(data: bytes, path_of: Callable[[int, str], Path]) -> Any:
    return _Unpacker(data, path_of).load()


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, stream: io.BytesIO, address_of: Callable[[Path], PathAddress | None]) -> None:
        super().__init__(stream)
        self._address_of = address_of
        self.addresses: set[PathAddress] = set()
        self.parsers: set[str] = set()

    def reducer_override(self, thing: object) -> Any:
        if isinstance(thing, Path) and (address := self._address_of(thing)):
            self.addresses.add(address)
            return _Unpacker, address
        if isinstance(thing, Parser):
            self.parsers.add(thing.name or type(thing).__name__)
        return super().reducer_override(thing)


class _Unpacker(pickle.Unpickler):
    """In a payload, this class's own name stands for the function that turns an address into a path."""

    def __init__(self, data: bytes, path_of: Callable[[int, str], Path]) -> None:
        super().__init__(io.BytesIO(data))
        self._path_of = path_of

    def find_class(self, module: str, name: str) -> Any:
        return self._path_of if (module, name) == (__name__, "_Unpacker") else super().find_class(module, name)


@dataclass(frozen=True)
class PackedTask:
    """A packed task with its places on this machine. It is unpacked in the parser's process, not in Dask's."""

    task: bytes = field(repr=False)
    places: Sequence[Path]

    def __call__(self, report: Callable[[Any], None]) -> Payload:
        try:
            task = unpack(self.task, lambda place, name: self.places[place] / name)
        except (ImportError, AttributeError) as error:
            raise PagedexError(f"a worker cannot load a parser: {error}", "install it on every worker") from None
        return pack(task(lambda progress: report(pack(progress, self._address_of))), self._address_of)

    def _address_of(self, path: Path) -> PathAddress | None:
        for number, place in enumerate(self.places):
            if path.is_relative_to(place):
                return number, "/".join(path.relative_to(place).parts)
        return None
