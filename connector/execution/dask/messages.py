"""The messages between the coordinator and its session on a worker."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from connector.errors import PagedexError
from connector.execution.dask.serialization import Payload
from connector.model import MB, Limits
from connector.sources.base import Entry
from connector.sources.settings import SourceSettings

CHUNK_BYTES = 4 * MB
INLINE_BYTES = MB // 4


class ClusterError(PagedexError):
    """The cluster cannot do the work. It ends the run, and says nothing about any file."""


class WorkerGoneError(Exception):
    """A worker has left, was restarted or, if there is a message, cannot go on. Its work is done elsewhere."""


class LocalFile(NamedTuple):
    """A file on the coordinator. A copy can have its size and date, but not also its inode and change time."""

    path: Path
    size: int
    stamp: tuple[int, int, int]

    @classmethod
    def at(cls, path: Path) -> "LocalFile":
        found = path.stat()
        return cls(path, found.st_size, (found.st_ino, found.st_mtime_ns, found.st_ctime_ns))

    def is_here(self) -> bool:
        try:
            return self.at(self.path) == self and os.access(self.path, os.R_OK)
        except OSError:
            return False


class RemoteFile(NamedTuple):
    """A file in a remote store."""

    settings: SourceSettings
    entry: Entry


@dataclass(frozen=True)
class InputFile:
    """A file that a task reads: from the worker's copy under this number, else from `content`, else from `origin`."""

    number: int
    origin: LocalFile | RemoteFile | None
    content: bytes | None = field(default=None, repr=False)


@dataclass(frozen=True)
class TaskRequest:
    """A packed task. Each of `places` is a file that it reads, or `None` for a folder that it may write to.

    `finished` numbers the copies and outputs that are no longer needed.
    """

    number: int
    task: bytes = field(repr=False)
    places: tuple[InputFile | None, ...]
    limits: Limits
    finished: tuple[int, ...]


class MissingFiles(NamedTuple):
    """The reply of a worker that must first be sent the files of these numbers."""

    numbers: tuple[int, ...]


@dataclass(frozen=True)
class TaskReply:
    """What came of a task. `payloads` holds its value or, with a `WorkerLostError`, its progress.

    `outputs` lists the files that the payloads refer to, by place, name and size. Their bytes follow each other in one
    stream, which begins with `head`.
    """

    payloads: list[Payload]
    error: Exception | None
    outputs: list[tuple[int, str, int]]
    head: bytes = field(repr=False)


Method = Literal["run", "receive", "send", "cancel", "forget"]
