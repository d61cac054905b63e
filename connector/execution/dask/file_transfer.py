"""Getting a file to the workers that read it, and the files that they write back to the coordinator."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from threading import BoundedSemaphore, Lock

from connector.execution.base import CancelToken
from connector.execution.dask.messages import CHUNK_BYTES, INLINE_BYTES, InputFile, LocalFile, RemoteFile, TaskReply
from connector.execution.dask.worker_registry import Worker

log = logging.getLogger(__name__)

_UNREADABLE_SECONDS = 300

_in_transit = BoundedSemaphore(8)
"""How many chunks are on their way, and so in the memory of the coordinator and the scheduler."""


class FileTransfer:
    """A file that tasks read. `fetch` gives its bytes on this machine, and is called only if a worker needs them."""

    def __init__(
        self,
        number: int,
        source: str,
        origin: LocalFile | RemoteFile,
        fetch: Callable[[], AbstractContextManager[Path]],
    ) -> None:
        self.number = number
        self.origin = origin
        self._source = source
        self._fetch = fetch
        self._size = origin.size if isinstance(origin, LocalFile) else origin.entry.size
        self._lock = Lock()
        self._fetched = ExitStack()
        self._path: Path | None = None
        self._readers: dict[Worker, Lock] = {}
        self._sent: set[Worker] = set()
        self.tasks: set[int] = set()

    def is_with(self, worker: Worker) -> bool:
        return worker in self._readers

    def input_for(self, worker: Worker) -> InputFile:
        """A worker that could not read this source lately gets a small file along with its first task."""
        is_known = worker in self._readers
        self._readers.setdefault(worker, Lock())
        if worker in self._sent:
            return InputFile(self.number, None)
        if worker.unreadable.get(self._source, 0) < time.monotonic():
            return InputFile(self.number, self.origin)
        local = self.origin if isinstance(self.origin, LocalFile) else None
        if is_known or self._size > INLINE_BYTES:
            return InputFile(self.number, local)
        with self._here().open("rb") as stream:
            return InputFile(self.number, local, stream.read(self._size))

    def send(self, worker: Worker, token: CancelToken) -> None:
        """Once, however many tasks wait for it. No more than the listed size is sent, however the file grows."""
        with self._readers[worker]:
            if worker in self._sent:
                return
            with self._here().open("rb") as stream:
                for offset in range(0, self._size or 1, CHUNK_BYTES):
                    with _in_transit:
                        left = self._size - offset
                        chunk = stream.read(min(left, CHUNK_BYTES))
                        worker.call(token, "receive", self.number, offset, chunk, left <= CHUNK_BYTES)
            self._sent.add(worker)
        if worker.unreadable.get(self._source, 0) < time.monotonic():
            worker.unreadable[self._source] = time.monotonic() + _UNREADABLE_SECONDS
            log.debug("the worker %s cannot read %s itself, and is sent the bytes", worker.address, self._source)

    def close(self) -> None:
        for worker in list(self._readers):
            worker.finished.append(self.number)
        self._fetched.close()

    def _here(self) -> Path:
        with self._lock:
            self._path = self._path or self._fetched.enter_context(self._fetch())
            return self._path


def download_outputs(
    worker: Worker, number: int, reply: TaskReply, path_of: Callable[[int, str], Path], token: CancelToken
) -> None:
    """Write a task's files on this machine, where they outlive the worker."""

    def pieces() -> Iterator[memoryview]:
        yield memoryview(reply.head)
        while True:
            with _in_transit:
                piece = worker.call(token, "send", number)
            yield memoryview(piece)

    stream, piece = pieces(), memoryview(b"")
    for place, name, left in reply.outputs:
        path = path_of(place, name)
        path.parent.mkdir(exist_ok=True)
        with path.open("wb") as out:
            while left:
                piece = piece or next(stream)
                written = out.write(piece[:left])
                piece, left = piece[written:], left - written
