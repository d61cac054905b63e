"""Reading a file that keeps changing, such as a log."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from connector.errors import TransientParseError
from connector.model import MB
from connector.sources.base import Entry, Source


def changed_meanwhile() -> TransientParseError:
    return TransientParseError("it changed while it was being read", "run again")


@contextmanager
def snapshot(source: Source, entry: Entry, scratch: Path) -> Iterator[Path]:
    """A copy of the bytes that the file had when it was listed. They are read twice, so they are of one version."""
    with TemporaryDirectory(dir=scratch) as folder:
        copy, first, second = Path(folder, "snapshot"), hashlib.sha256(), hashlib.sha256()
        with copy.open("wb") as out:
            for chunk in _chunks(source, entry, scratch):
                out.write(chunk)
                first.update(chunk)
        for chunk in _chunks(source, entry, scratch):
            second.update(chunk)
        if first.digest() != second.digest() or copy.stat().st_size != entry.size:
            raise changed_meanwhile()
        yield copy


def _chunks(source: Source, entry: Entry, scratch: Path) -> Iterator[bytes]:
    with source.fetch(entry, scratch) as path, path.open("rb") as stream:
        while chunk := stream.read(min(entry.size - stream.tell(), MB)):
            yield chunk
