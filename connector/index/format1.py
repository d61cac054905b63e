"""Page documents as format 1 stored them: with a path for display, and without the exact one."""

import re
from collections.abc import Iterator
from itertools import chain, islice, product
from urllib.parse import quote

from connector.documents import MEMBER, document_file_id
from connector.model import Document, display_path

_SPELLED_BYTE = re.compile(rb"(\\x[89a-f][0-9a-f])")
_MOST_READINGS = 4096


def upgraded(document: Document) -> Document:
    path = _exact_path(document)
    added = {"folder": f"/{display_path(path.rpartition(b'/')[0])}", "relative": quote(path)}
    return {**document, "path": document["path"] | added}


def _exact_path(document: Document) -> bytes:
    """The reading of the displayed path that gives the stored id."""
    virtual, file = document["path"]["virtual"].removeprefix("/"), document["file"]
    cuts = [found.start() for found in re.finditer(MEMBER, virtual)] if "parent_id" in file else [len(virtual)]
    places = ((path, virtual[cut:]) for cut in cuts for path in _readings(virtual[:cut].encode()))
    paths = (path for path, member in places if document_file_id(document["source"], path, member) == file["id"])
    return next(paths, virtual.encode())


def _readings(spelled: bytes) -> Iterator[bytes]:
    """`\\xe9` in a displayed path stands for one byte, or for itself."""
    parts = _SPELLED_BYTE.split(spelled)
    choices = [(bytes([int(part[2:], 16)]), part) if at % 2 else (part,) for at, part in enumerate(parts)]
    return chain([spelled], map(b"".join, islice(product(*choices), _MOST_READINGS)))
