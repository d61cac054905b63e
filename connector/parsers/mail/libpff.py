"""The items of a PST or OST file, through the C interface of libpff.

The `libpff-python` wheel carries the library. Its Python module cannot open a message that is attached to another, so
the functions are called directly.
"""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from ctypes import CDLL, byref, c_int, c_size_t, c_ssize_t, c_uint32, c_void_p, create_string_buffer
from pathlib import Path
from typing import Any, NamedTuple

import pypff

from connector.parsers.members import DamageError

_READ_ONLY = 1
_ATTACHED_DATA = 0x3701

_library = CDLL(pypff.__file__)
_library.libpff_attachment_data_read_buffer.restype = c_ssize_t


class Property(NamedTuple):
    number: int
    kind: int
    value: bytes


def _call(function: str, *arguments: Any) -> int:
    """Each function takes a place for an error last, and returns -1 for one and 0 for what is absent."""
    if (result := int(getattr(_library, f"libpff_{function}")(*arguments, None))) < 0:
        raise DamageError("damaged", "restore it, or repair it with Outlook's ScanPST")
    return result


def _number(function: str, handle: c_void_p, kind: Any = c_int) -> int:
    value = kind()
    _call(function, handle, byref(value))
    return int(value.value)


@contextmanager
def _held(kind: str, function: str, *arguments: Any) -> Iterator[c_void_p]:
    """The object that a function hands out, until it is freed. It is null if there is none."""
    handle = c_void_p()
    _call(function, *arguments, byref(handle))
    try:
        yield handle
    finally:
        _call(f"{kind}_free", byref(handle))


class Node:
    """A folder, message or attachment, or a table of recipients. One that is absent has nothing."""

    def __init__(self, handle: c_void_p) -> None:
        self._handle = handle

    @contextmanager
    def _open(self, function: str, *arguments: int) -> Iterator["Node"]:
        with _held("item", function, self._handle, *arguments) as handle:
            yield Node(handle)

    @property
    def identifier(self) -> int:
        return _number("item_get_identifier", self._handle, c_uint32)

    @property
    def child_count(self) -> int:
        return _number("item_get_number_of_sub_items", self._handle)

    def child(self, index: int) -> AbstractContextManager["Node"]:
        return self._open("item_get_sub_item", index)

    def rows(self) -> list[list[Property]]:
        """One row of properties, or one for each line of a table. An attachment's data is left out."""
        rows = []
        for index in range(_number("item_get_number_of_record_sets", self._handle) if self._handle else 0):
            with _held("record_set", "item_get_record_set_by_index", self._handle, index) as row:
                rows.append(list(_properties(row)))
        return rows

    def properties(self) -> list[Property]:
        return next(iter(self.rows()), [])

    def recipients(self) -> list[list[Property]]:
        with self._open("message_get_recipients") as table:
            return table.rows()

    @property
    def attachment_count(self) -> int:
        return _number("message_get_number_of_attachments", self._handle)

    def attachment(self, index: int) -> AbstractContextManager["Node"]:
        return self._open("message_get_attachment", index)

    def attached_data(self) -> bytes:
        size = _number("attachment_get_data_size", self._handle, c_size_t)
        buffer = create_string_buffer(size)
        count = _call("attachment_data_read_buffer", self._handle, buffer, c_size_t(size)) if size else 0
        return buffer.raw[:count]

    def attached_message(self) -> AbstractContextManager["Node"]:
        return self._open("attachment_get_item")


@contextmanager
def open_store(path: Path) -> Iterator[tuple[Node, list[Property]]]:
    """The root folder, and the properties that hold the file's table of named properties."""
    with _held("file", "file_initialize") as file:
        _call("file_open", file, os.fsencode(path), _READ_ONLY)
        with _held("item", "file_get_name_to_id_map", file) as table:
            names = Node(table).properties()
        with _held("item", "file_get_root_folder", file) as root:
            yield Node(root), names


def _properties(row: c_void_p) -> Iterator[Property]:
    for index in range(_number("record_set_get_number_of_entries", row)):
        with _held("record_entry", "record_set_get_entry_by_index", row, index) as entry:
            number = _number("record_entry_get_entry_type", entry, c_uint32)
            if number != _ATTACHED_DATA and (size := _number("record_entry_get_data_size", entry, c_size_t)):
                _call("record_entry_get_data", entry, buffer := create_string_buffer(size), c_size_t(size))
                yield Property(number, _number("record_entry_get_value_type", entry, c_uint32), buffer.raw)
