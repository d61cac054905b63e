"""The inside of a Dask worker: one session for each coordinator, with its own parser processes and temporary files."""

import os
import pickle
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Lock, Thread
from typing import Any
from uuid import uuid4

from connector.errors import PagedexError
from connector.execution.base import Cancelled, CancelToken, WorkerLostError
from connector.execution.dask.compatibility import EnvironmentProbe
from connector.execution.dask.messages import (
    CHUNK_BYTES,
    INLINE_BYTES,
    InputFile,
    LocalFile,
    Method,
    MissingFiles,
    RemoteFile,
    TaskReply,
    TaskRequest,
    WorkerGoneError,
)
from connector.execution.dask.serialization import PackedTask, Payload
from connector.execution.local.pool import WorkerPool
from connector.model import Limits
from connector.sources.base import Source
from connector.sources.opening import open_source
from connector.sources.settings import SourceSettings

_TICK_SECONDS = 0.2
_LEASE_SECONDS = 5

_sessions: dict[str, "_Session"] = {}


def open_session(probe: EnvironmentProbe, threads: int) -> bytes:
    """The name of a new session, and its environment. The session lasts while the coordinator holds this task's future.

    The scheduler drops the futures of a client that has gone, so even a killed coordinator leaves nothing behind.
    """
    from distributed import get_worker

    worker = get_worker()
    session = _Session(Path(worker.local_directory), threads)
    try:
        return pickle.dumps((session.name, session.pool.call(probe, Limits(), CancelToken())))
    finally:
        lease = worker.get_current_task()
        Thread(target=_watch, args=[session, worker, lease], name="pagedex-session", daemon=True).start()


def _watch(session: "_Session", worker: Any, lease: str) -> None:
    """A worker keeps a task's result in `data` for as long as a client wants it."""
    deadline = time.monotonic() + _LEASE_SECONDS
    while lease not in worker.data and time.monotonic() < deadline:
        time.sleep(_TICK_SECONDS / 10)
    while lease in worker.data and worker.status.name not in {"closing", "closed", "failed"}:
        time.sleep(_TICK_SECONDS)
    session.close()


def serve(name: str, method: Method, *arguments: Any) -> bytes:
    """A session's reply, or a `WorkerGoneError` in its place. Nothing is raised, as Dask would log it."""
    try:
        return pickle.dumps(getattr(_sessions[name], method)(*arguments))
    except (Exception, Cancelled) as error:
        if name in _sessions and isinstance(error, Exception):
            return pickle.dumps(WorkerGoneError(getattr(error, "strerror", None) or type(error).__name__))
        return pickle.dumps(WorkerGoneError())


class _Session:
    def __init__(self, scratch: Path, threads: int) -> None:
        self.name = uuid4().hex
        self._folder = Path(tempfile.mkdtemp(prefix="pagedex-", dir=scratch))
        self.pool = WorkerPool(self._folder, threads)
        self._lock = Lock()
        self._tokens: dict[int, CancelToken] = {}
        self._sources: list[Source] = []
        self._fetching: dict[int, Lock] = {}
        self._outputs: dict[int, Iterator[bytes]] = {}
        _sessions[self.name] = self

    def run(self, request: TaskRequest) -> TaskReply | MissingFiles:
        self.forget(request.finished)
        token = self._tokens.setdefault(request.number, CancelToken())
        folder = self._path(request.number)
        found = [self._find(each) if each else folder / str(at) for at, each in enumerate(request.places)]
        if missing := tuple(each.number for each, path in zip(request.places, found, strict=True) if each and not path):
            return MissingFiles(missing)
        places = [path for path in found if path]
        if None in request.places:
            folder.mkdir()
        payloads, error = self._call(PackedTask(request.task, places), request.limits, token)
        addresses = sorted({address for payload in payloads for address in payload.addresses})
        written = {(at, name): places[at] / name for at, name in addresses if name and not request.places[at]}
        outputs = [(*address, path.stat().st_size) for address, path in written.items()]
        stream = _chunks(written.values())
        if sum(size for *_, size in outputs) > INLINE_BYTES:
            self._outputs[request.number] = stream
            return TaskReply(payloads, error, outputs, b"")
        reply = TaskReply(payloads, error, outputs, b"".join(stream))
        self.forget([request.number])
        return reply

    def receive(self, number: int, offset: int, chunk: bytes, last: bool) -> None:
        """A piece of a file. Tasks see the file once it is whole."""
        partial = self._path(number).with_suffix(".part")
        with partial.open("ab" if offset else "wb") as out:
            out.write(chunk)
        if last:
            partial.rename(self._path(number))

    def send(self, number: int) -> bytes:
        """The next piece of the files that a task wrote."""
        return next(self._outputs[number])

    def cancel(self, number: int) -> None:
        """Dask lets a task that has begun run on, although its future is released."""
        self._tokens.setdefault(number, CancelToken()).cancelled.set()

    def forget(self, numbers: Sequence[int]) -> None:
        for number in numbers:
            if token := self._tokens.pop(number, None):
                token.cancelled.set()
            self._outputs.pop(number, None)
            self._fetching.pop(number, None)
            if (path := self._path(number)).is_dir():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink(missing_ok=True)
                path.with_suffix(".part").unlink(missing_ok=True)

    def _path(self, number: int) -> Path:
        return self._folder / str(number)

    def _call(self, task: PackedTask, limits: Limits, token: CancelToken) -> tuple[list[Payload], Exception | None]:
        try:
            return [self.pool.call(task, limits, token)], None
        except WorkerLostError as lost:
            return lost.progress, WorkerLostError(lost.message, lost.remedy, [], lost.limits)
        except Exception as error:
            return [], error

    def _find(self, given: InputFile) -> Path | None:
        copy, origin = self._path(given.number), given.origin
        if isinstance(origin, LocalFile) and origin.is_here():
            return origin.path
        with self._fetching.setdefault(given.number, Lock()):
            if copy.exists():
                return copy
            if given.content is not None:
                copy.write_bytes(given.content)
            elif isinstance(origin, RemoteFile):
                with suppress(PagedexError):
                    self._download(origin, copy)
            return copy if copy.exists() else None

    def _download(self, remote: RemoteFile, to: Path) -> None:
        """The same address may lead to another store from here, so the file must be the one that was listed."""
        source, entry = self._source(remote.settings), remote.entry
        with source.fetch(entry, self._folder) as fetched:
            if source.stat(entry.path).fingerprint == entry.fingerprint:
                os.rename(fetched, to)

    def _source(self, settings: SourceSettings) -> Source:
        with self._lock:
            if not (source := next((each for each in self._sources if each.settings == settings), None)):
                self._sources.append(source := open_source(settings))
            return source

    def close(self) -> None:
        del _sessions[self.name]
        with ExitStack() as closing:
            closing.callback(shutil.rmtree, self._folder, ignore_errors=True)
            for source in self._sources:
                closing.callback(source.close)
            self.pool.close()


def _chunks(paths: Iterable[Path]) -> Iterator[bytes]:
    """The files one after another, in pieces that are full but for the last."""
    piece = bytearray()
    for path in paths:
        with path.open("rb") as stream:
            while more := stream.read(min(CHUNK_BYTES - len(piece), INLINE_BYTES)):
                piece += more
                if len(piece) == CHUNK_BYTES:
                    yield bytes(piece)
                    piece.clear()
    yield bytes(piece)
