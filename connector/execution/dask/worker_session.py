"""The inside of a Dask worker: one post for each coordinator, with its own parser processes and temporary files."""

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
from connector.execution.dask.compatibility import Survey
from connector.execution.dask.messages import (
    CHUNK_BYTES,
    INLINE_BYTES,
    Answer,
    Missing,
    Mounted,
    Order,
    Stored,
    Verb,
    Wanted,
    WorkerGoneError,
)
from connector.execution.dask.serialization import Parcel, Relocated
from connector.execution.local.pool import WorkerPool
from connector.model import Limits
from connector.sources.base import Source
from connector.sources.opening import open_source
from connector.sources.settings import SourceSettings

_TICK_SECONDS = 0.2

_posts: dict[str, "_Post"] = {}


def open_post(survey: Survey) -> bytes:
    """The name of a new post, and its equipment. The post lasts while the coordinator holds this task's future.

    The scheduler drops the futures of a client that has gone, so even a killed coordinator leaves nothing behind.
    """
    from distributed import get_worker

    post = _Post(get_worker())
    return pickle.dumps((post.name, post.pool.call(survey, Limits(), CancelToken())))


def serve(name: str, verb: Verb, *arguments: Any) -> bytes:
    """A post's reply, or a `WorkerGoneError` in its place. Nothing is raised, as Dask would log it."""
    try:
        return pickle.dumps(getattr(_posts[name], verb)(*arguments))
    except (Exception, Cancelled) as error:
        if name in _posts and isinstance(error, Exception):
            return pickle.dumps(WorkerGoneError(getattr(error, "strerror", None) or type(error).__name__))
        return pickle.dumps(WorkerGoneError())


class _Post:
    def __init__(self, worker: Any) -> None:
        self.name = uuid4().hex
        self._worker = worker
        self._folder = Path(tempfile.mkdtemp(prefix="pagedex-", dir=worker.local_directory))
        self.pool = WorkerPool(self._folder, worker.state.nthreads)
        self._lock = Lock()
        self._running: dict[str, CancelToken] = {}
        self._sources: list[Source] = []
        self._fetching: dict[int, Lock] = {}
        self._outputs: dict[int, Iterator[bytes]] = {}
        _posts[self.name] = self
        Thread(target=self._watch, args=[worker.get_current_task()], name="pagedex-post", daemon=True).start()

    def run(self, order: Order) -> Answer | Missing:
        self.forget(order.finished)
        folder = self._path(order.number)
        found = [self._find(each) if each else folder / str(at) for at, each in enumerate(order.places)]
        if missing := tuple(each.number for each, path in zip(order.places, found, strict=True) if each and not path):
            return Missing(missing)
        places = [path for path in found if path]
        if None in order.places:
            folder.mkdir()
        parcels, error = self._call(Relocated(order.task, places), order.limits)
        addresses = sorted({address for parcel in parcels for address in parcel.addresses})
        written = {(at, name): places[at] / name for at, name in addresses if name and not order.places[at]}
        outputs = [(*address, path.stat().st_size) for address, path in written.items()]
        stream = _chunks(written.values())
        if sum(size for *_, size in outputs) > INLINE_BYTES:
            self._outputs[order.number] = stream
            return Answer(parcels, error, outputs, b"")
        answer = Answer(parcels, error, outputs, b"".join(stream))
        self.forget([order.number])
        return answer

    def receive(self, number: int, offset: int, chunk: bytes, last: bool) -> None:
        """A piece of a file. Tasks see the file once it is whole."""
        partial = self._path(number).with_suffix(".part")
        with partial.open("ab" if offset else "wb") as out:
            out.write(chunk)
        if last:
            partial.rename(self._path(number))

    def send(self, number: int) -> bytes:
        """The next piece of the files that an order wrote."""
        return next(self._outputs[number])

    def forget(self, numbers: Sequence[int]) -> None:
        for number in numbers:
            self._outputs.pop(number, None)
            self._fetching.pop(number, None)
            if (path := self._path(number)).is_dir():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink(missing_ok=True)
                path.with_suffix(".part").unlink(missing_ok=True)

    def _path(self, number: int) -> Path:
        return self._folder / str(number)

    def _call(self, task: Relocated, limits: Limits) -> tuple[list[Parcel], Exception | None]:
        key = self._worker.get_current_task()
        token = self._running[key] = CancelToken()
        try:
            return [self.pool.call(task, limits, token)], None
        except WorkerLostError as lost:
            return lost.progress, WorkerLostError(lost.message, lost.remedy, [], lost.limits)
        except Exception as error:
            return [], error
        finally:
            del self._running[key]

    def _find(self, wanted: Wanted) -> Path | None:
        copy, origin = self._path(wanted.number), wanted.origin
        if isinstance(origin, Mounted) and origin.is_here():
            return origin.path
        with self._fetching.setdefault(wanted.number, Lock()):
            if copy.exists():
                return copy
            if wanted.content is not None:
                copy.write_bytes(wanted.content)
            elif isinstance(origin, Stored):
                with suppress(PagedexError):
                    self._download(origin, copy)
            return copy if copy.exists() else None

    def _download(self, stored: Stored, to: Path) -> None:
        """The same address may lead to another store from here, so the file must be the one that was listed."""
        source, entry = self._source(stored.settings), stored.entry
        with source.fetch(entry, self._folder) as fetched:
            if source.stat(entry.path).fingerprint == entry.fingerprint:
                os.rename(fetched, to)

    def _source(self, settings: SourceSettings) -> Source:
        with self._lock:
            if not (source := next((each for each in self._sources if each.settings == settings), None)):
                self._sources.append(source := open_source(settings))
            return source

    def _is_wanted(self, key: str) -> bool:
        task = self._worker.state.tasks.get(key)
        return task is not None and task.state not in {"cancelled", "released", "forgotten", "error"}

    def _watch(self, lease: str) -> None:
        """Dask lets a cancelled task run on, and only notes that it is no longer wanted."""
        while self._is_wanted(lease) and self._worker.status.name not in {"closing", "closed", "failed"}:
            for key, token in self._running.copy().items():
                if not self._is_wanted(key):
                    token.cancelled.set()
            time.sleep(_TICK_SECONDS)
        del _posts[self.name]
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
