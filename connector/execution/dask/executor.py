"""The executor that runs each task on a worker of a Dask cluster.

It names the worker itself, since only it knows which are compatible and which have the file. Dask carries the task
there and shares that worker's threads among coordinators.
"""

import itertools
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from threading import Event, Lock, Thread
from typing import Any

from connector.errors import SourceError
from connector.execution.base import Cancelled, CancelToken, Executor, T, Task, WorkerLostError
from connector.execution.dask.client import ClusterClient, scheduler_address
from connector.execution.dask.compatibility import EnvironmentProbe
from connector.execution.dask.file_transfer import FileTransfer, download_outputs
from connector.execution.dask.messages import (
    ClusterError,
    LocalFile,
    MissingFiles,
    RemoteFile,
    TaskReply,
    TaskRequest,
    WorkerGoneError,
)
from connector.execution.dask.serialization import PathAddress, pack, unpack
from connector.execution.dask.worker_registry import TASKS_PER_THREAD, Worker, WorkerRegistry
from connector.model import Limits
from connector.sources.base import Entry, Source
from connector.strategies.routing.composite import CompositeParser

_REFRESH_SECONDS = 0.5
_MOST_AT_ONCE = 512
_TRIES = 5
_SCRATCH = "the coordinator's temporary files"


class ClusterExecutor(Executor):
    """Tasks may read files that were staged or lie under `scratch`, and write to folders under `scratch`.

    Raises `ClusterError` if the scheduler cannot be reached or has no usable worker. After the scheduler is lost, the
    tasks under way fail in the same way, and the next one connects again.
    """

    def __init__(self, address: str, composite: CompositeParser, scratch: Path) -> None:
        self._address = scheduler_address(address)
        self._probe = EnvironmentProbe.of(composite)
        self._scratch = scratch
        self._numbers = itertools.count()
        self._staged: dict[Path, list[FileTransfer]] = {}
        self._spooled: dict[LocalFile, FileTransfer] = {}
        self._lock = Lock()
        self._connecting = Lock()
        self._closed = Event()
        self._registry = self._connect()
        self._failure: tuple[float, ClusterError] | None = None

    def call(self, task: Task[T], limits: Limits, token: CancelToken) -> T:
        paths: dict[Path, FileTransfer | None] = {}
        payload, registry = pack(task, partial(self._address_of, paths)), self._connected_registry()
        files = [transfer for transfer in paths.values() if transfer]
        for pause in range(_TRIES):
            token.cancelled.wait(pause)
            with registry.reserve(payload.parsers, partial(_rank, files), token) as worker:
                try:
                    value: T = self._run(worker, payload.data, paths, limits, token)
                    return value
                except WorkerGoneError as gone:
                    registry.drop(worker, str(gone))
        registry.client.threads()  # raises if it is the scheduler that has gone
        raise SourceError(f"workers were lost {_TRIES} times in a row while they had it", "see their logs and disks")

    @contextmanager
    def stage(self, source: Source, entry: Entry, scratch: Path) -> Iterator[Path]:
        """A remote file gets a path at which there is nothing: only tasks can read it."""
        number, name = next(self._numbers), source.settings.name
        with ExitStack() as stack:
            if source.local_root():
                path = stack.enter_context(source.fetch(entry, scratch))
                transfer = FileTransfer(number, name, LocalFile.at(path), lambda: nullcontext(path))
            else:
                path = scratch / f"remote-{number}"
                transfer = FileTransfer(
                    number, name, RemoteFile(source.settings, entry), partial(source.fetch, entry, scratch)
                )
            stack.callback(transfer.close)
            with self._lock:
                self._staged.setdefault(path, []).append(transfer)
            try:
                yield path
            finally:
                with self._lock:
                    self._staged[path].remove(transfer)
                    if not self._staged[path]:
                        del self._staged[path]

    def close(self) -> None:
        self._closed.set()
        self._registry.client.close()

    def _connect(self) -> WorkerRegistry:
        client = ClusterClient(self._address)
        try:
            registry = WorkerRegistry(client, self._probe)
            registry.await_workers()
        except BaseException:
            client.close()
            raise
        self._resize(registry)
        Thread(target=self._watch, args=[registry], name="pagedex-cluster", daemon=True).start()
        return registry

    def _connected_registry(self) -> WorkerRegistry:
        """Threads that waited for one try at connecting share its failure."""
        asked = time.monotonic()
        with self._connecting:
            if self._closed.is_set():
                raise Cancelled
            with suppress(ClusterError):
                self._registry.client.check()
                return self._registry
            if self._failure and self._failure[0] > asked:
                raise self._failure[1]
            try:
                lost, self._registry = self._registry, self._connect()
            except ClusterError as error:
                self._failure = time.monotonic(), error
                raise
            lost.client.close()
            return self._registry

    def _watch(self, registry: WorkerRegistry) -> None:
        with suppress(ClusterError, Cancelled):
            while not self._closed.wait(_REFRESH_SECONDS):
                registry.refresh()
                self._resize(registry)
                self._delete_finished(registry)

    def _resize(self, registry: WorkerRegistry) -> None:
        """A pass visits twice `size` files at a time, which fills the workers' queues."""
        registry.report()
        room = TASKS_PER_THREAD * sum(worker.threads for worker in registry.compatible)
        self.size = max(min(room, _MOST_AT_ONCE) // 2, 1)

    def _delete_finished(self, registry: WorkerRegistry) -> None:
        """A copy of a temporary file lasts as long as the file. A busy worker hears of its end with the next task."""
        with self._lock:
            ended = [self._spooled.pop(file) for file in list(self._spooled) if not file.is_here()]
        for transfer in ended:
            transfer.close()
        for worker in registry.compatible:
            if not worker.load:
                worker.delete_finished()

    def _address_of(self, paths: dict[Path, FileTransfer | None], path: Path) -> PathAddress | None:
        """Adds the path to a task's `paths`: with its transfer if it is a file, and with `None` if it is a folder."""
        with self._lock:
            if staged := self._staged.get(path):
                paths[path] = staged[-1]
            elif not path.is_relative_to(self._scratch):
                return None
            elif path.is_file():
                if (file := LocalFile.at(path)) not in self._spooled:
                    self._spooled[file] = FileTransfer(next(self._numbers), _SCRATCH, file, lambda: nullcontext(path))
                paths[path] = self._spooled[file]
            else:
                paths[path] = None
        return list(paths).index(path), ""

    def _run(
        self, worker: Worker, task: bytes, paths: dict[Path, FileTransfer | None], limits: Limits, token: CancelToken
    ) -> Any:
        number, places = next(self._numbers), list(paths)

        def path_of(place: int, name: str) -> Path:
            return places[place] / f"{number}-{name.replace('/', '-')}" if name else places[place]

        with ExitStack() as stack:
            stack.callback(worker.finished.append, number)
            for transfer in filter(None, paths.values()):
                transfer.tasks.add(number)
                stack.callback(transfer.tasks.discard, number)
            reply = _submit(worker, number, task, list(paths.values()), limits, token)
            download_outputs(worker, number, reply, path_of, token)
        values = [unpack(payload.data, path_of) for payload in reply.payloads]
        if isinstance(reply.error, WorkerLostError):
            raise WorkerLostError(reply.error.message, reply.error.remedy, values, reply.error.limits)
        if reply.error:
            raise reply.error
        return values[0]


def _submit(
    worker: Worker, number: int, task: bytes, places: list[FileTransfer | None], limits: Limits, token: CancelToken
) -> TaskReply:
    """A worker says which files it cannot read itself, and then has them."""
    for _ in range(2):
        inputs = tuple(transfer.input_for(worker) if transfer else None for transfer in places)
        request = TaskRequest(number, task, inputs, limits, worker.take_finished())
        try:
            reply: TaskReply | MissingFiles = worker.call(token, "run", request)
        except Cancelled:
            worker.cancel(number)
            worker.finished.extend(request.finished)
            raise
        if isinstance(reply, TaskReply):
            return reply
        for transfer in places:
            if transfer and transfer.number in reply.numbers:
                transfer.send(worker, token)
    raise WorkerGoneError("a file that it was sent has vanished")


def _rank(files: list[FileTransfer], worker: Worker) -> tuple[int, bool, float]:
    """A file's tasks stay with one worker while they come one by one. Those that come at once spread out."""
    is_new = not all(transfer.is_with(worker) for transfer in files)
    waits = worker.load // worker.threads if any(transfer.tasks for transfer in files) else 0
    return waits, is_new, worker.load / worker.threads
