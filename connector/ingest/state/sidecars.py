"""What the ledger knows of a source's sidecars. Each is a note, whose key begins with the path that it tags."""

import json
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes

from connector.ingest.state.ledger import Ledger

_CHUNK = 1000


class Sidecar(NamedTuple):
    """`subject` is the file or folder that it tags. `fingerprint` is "" if it has to be read again."""

    subject: bytes
    path: bytes
    fingerprint: str
    tags: list[tuple[str, str]]
    error: str | None


class SidecarNotes:
    def __init__(self, ledger: Ledger, source: str) -> None:
        self._ledger = ledger
        self._source = source

    def get(self, subject: bytes, path: bytes) -> Sidecar | None:
        return next((each for each in self._of(subject) if each.path == path), None)

    def put(self, sidecar: Sidecar) -> None:
        self._ledger.set_note(self._source, _key(sidecar), sidecar[2:])

    def drop(self, sidecar: Sidecar) -> None:
        self._ledger.db.query("DELETE FROM notes WHERE source = ? AND key = ?", self._source, _key(sidecar))

    def tags_for(self, path: bytes) -> list[list[tuple[str, str]]]:
        """Those of each sidecar that applies to a file, from the top folder's to the file's own."""
        return [sidecar.tags for subject in lineage(path) for sidecar in self._of(subject)]

    def under(self, path: bytes, subject: bytes | None) -> Iterator[Sidecar]:
        """Those that a listing of this path would show. If the path is a sidecar's, it has a `subject`."""
        if subject is not None:
            yield from filter(None, [self.get(subject, path)])
        elif not path:
            yield from self._starting("sidecar ")
        else:
            yield from (each for each in self._of(path) if each.path.startswith(path + b"/"))
            yield from self._starting(f"sidecar {quote(path)}/")

    def _of(self, subject: bytes) -> Iterator[Sidecar]:
        return self._starting(f"sidecar {quote(subject)} ")

    def _starting(self, prefix: str) -> Iterator[Sidecar]:
        sql = f"SELECT key, value FROM notes WHERE source = ? AND key > ? AND key < ? ORDER BY key LIMIT {_CHUNK}"
        after = prefix
        while chunk := self._ledger.db.query(sql, self._source, after, f"{prefix}\x7f"):
            for after, value in chunk:
                (_, subject, path), (fingerprint, tags, error) = after.split(" "), json.loads(value)
                pairs = [(key, value) for key, value in tags]
                yield Sidecar(unquote_to_bytes(subject), unquote_to_bytes(path), fingerprint, pairs, error)


def lineage(path: bytes) -> list[bytes]:
    """The top of the source, each folder on the way, and the path itself."""
    return [b"", *(path[:at] for at, byte in enumerate(path) if byte == ord("/")), path]


def _key(sidecar: Sidecar) -> str:
    return f"sidecar {quote(sidecar.subject)} {quote(sidecar.path)}"
