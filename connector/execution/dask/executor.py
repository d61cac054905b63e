"""The executor that runs each task on a worker of a Dask cluster.

It names the worker itself, since only it knows which are trusted and which have the file. Dask carries the task there
and shares that worker's threads among coordinators.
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
from connector.execution.dask.client import Link, scheduler_address
from connector.execution.dask.compatibility import Survey
from connector.execution.dask.file_transfer import Cargo, bring_back
from connector.execution.dask.messages import Answer, ClusterError, Missing, Mounted, Order, Stored, WorkerGoneError
from connector.execution.dask.serialization import Address, pack, unpack
from connector.execution.dask.worker_registry import TASKS_PER_THREAD, Crew, Worker
from connector.model import Limits
from connector.sources.base import Entry, Source
from connector.strategies.routing.composite import CompositeParser

_MUSTER_SECONDS = 0.5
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
        self._survey = Survey.of(composite)
        self._scratch = scratch
        self._numbers = itertools.count()
        self._staged: dict[Path, list[Cargo]] = {}
        self._spooled: dict[Mounted, Cargo] = {}
        self._lock = Lock()
        self._connecting = Lock()
        self._closed = Event()
        self._crew = self._connect()
        self._failure: tuple[float, ClusterError] | None = None

    def call(self, task: Task[T], limits: Limits, token: CancelToken) -> T:
        paths: dict[Path, Cargo | None] = {}
        parcel, crew = pack(task, partial(self._address_of, paths)), self._present_crew()
        files = [cargo for cargo in paths.values() if cargo]
        for pause in range(_TRIES):
            token.cancelled.wait(pause)
            with crew.engage(parcel.parsers, partial(_rank, files), token) as worker:
                try:
                    value: T = self._run(worker, parcel.data, paths, limits, token)
                    return value
                except WorkerGoneError as gone:
                    crew.dismiss(worker, str(gone))
        crew.link.threads()  # raises if it is the scheduler that has gone
        raise SourceError(f"workers were lost {_TRIES} times in a row while they had it", "see their logs and disks")

    @contextmanager
    def stage(self, source: Source, entry: Entry, scratch: Path) -> Iterator[Path]:
        """A remote file gets a path at which there is nothing: only tasks can read it."""
        number, name = next(self._numbers), source.settings.name
        with ExitStack() as stack:
            if source.local_root():
                path = stack.enter_context(source.fetch(entry, scratch))
                cargo = Cargo(number, name, Mounted.at(path), lambda: nullcontext(path))
            else:
                path = scratch / f"remote-{number}"
                cargo = Cargo(number, name, Stored(source.settings, entry), partial(source.fetch, entry, scratch))
            stack.callback(cargo.close)
            with self._lock:
                self._staged.setdefault(path, []).append(cargo)
            try:
                yield path
            finally:
                with self._lock:
                    self._staged[path].remove(cargo)
                    if not self._staged[path]:
                        del self._staged[path]

    def close(self) -> None:
        self._closed.set()
        self._crew.link.close()

    def _connect(self) -> Crew:
        link = Link(self._address)
        try:
            crew = Crew(link, self._survey)
            crew.gather()
        except BaseException:
            link.close()
            raise
        self._take_stock(crew)
        Thread(target=self._watch, args=[crew], name="pagedex-cluster", daemon=True).start()
        return crew

    def _present_crew(self) -> Crew:
        """Threads that waited for one try at connecting share its failure."""
        asked = time.monotonic()
        with self._connecting:
            if self._closed.is_set():
                raise Cancelled
            with suppress(ClusterError):
                self._crew.link.check()
                return self._crew
            if self._failure and self._failure[0] > asked:
                raise self._failure[1]
            try:
                lost, self._crew = self._crew, self._connect()
            except ClusterError as error:
                self._failure = time.monotonic(), error
                raise
            lost.link.close()
            return self._crew

    def _watch(self, crew: Crew) -> None:
        with suppress(ClusterError, Cancelled):
            while not self._closed.wait(_MUSTER_SECONDS):
                crew.muster()
                self._take_stock(crew)
                self._tidy(crew)

    def _take_stock(self, crew: Crew) -> None:
        """A pass visits twice `size` files at a time, which fills the workers' queues."""
        crew.report()
        room = TASKS_PER_THREAD * sum(worker.threads for worker in crew.trusted)
        self.size = max(min(room, _MOST_AT_ONCE) // 2, 1)

    def _tidy(self, crew: Crew) -> None:
        """A copy of a temporary file lasts as long as the file. A busy worker hears of its end with the next task."""
        with self._lock:
            ended = [self._spooled.pop(file) for file in list(self._spooled) if not file.is_here()]
        for cargo in ended:
            cargo.close()
        for worker in crew.trusted:
            if not worker.load:
                worker.tidy()

    def _address_of(self, paths: dict[Path, Cargo | None], path: Path) -> Address | None:
        """Adds the path to a task's `paths`: with its cargo if it is a file, and with `None` if it is a folder."""
        with self._lock:
            if staged := self._staged.get(path):
                paths[path] = staged[-1]
            elif not path.is_relative_to(self._scratch):
                return None
            elif path.is_file():
                if (file := Mounted.at(path)) not in self._spooled:
                    self._spooled[file] = Cargo(next(self._numbers), _SCRATCH, file, lambda: nullcontext(path))
                paths[path] = self._spooled[file]
            else:
                paths[path] = None
        return list(paths).index(path), ""

    def _run(
        self, worker: Worker, task: bytes, paths: dict[Path, Cargo | None], limits: Limits, token: CancelToken
    ) -> Any:
        number, places = next(self._numbers), list(paths)

        def path_of(place: int, name: str) -> Path:
            return places[place] / f"{number}-{name.replace('/', '-')}" if name else places[place]

        with ExitStack() as stack:
            stack.callback(worker.finished.append, number)
            for cargo in filter(None, paths.values()):
                cargo.tasks.add(number)
                stack.callback(cargo.tasks.discard, number)
            answer = _deliver(worker, number, task, list(paths.values()), limits, token)
            bring_back(worker, number, answer, path_of, token)
        values = [unpack(parcel.data, path_of) for parcel in answer.parcels]
        if isinstance(answer.error, WorkerLostError):
            raise WorkerLostError(answer.error.message, answer.error.remedy, values, answer.error.limits)
        if answer.error:
            raise answer.error
        return values[0]


def _deliver(
    worker: Worker, number: int, task: bytes, places: list[Cargo | None], limits: Limits, token: CancelToken
) -> Answer:
    """A worker says which files it cannot read itself, and then has them."""
    for _ in range(2):
        wanted = tuple(cargo.wanted_by(worker) if cargo else None for cargo in places)
        order = Order(number, task, wanted, limits, worker.take_finished())
        try:
            reply: Answer | Missing = worker.ask(token, "run", order)
        except Cancelled:
            worker.finished.extend(order.finished)
            raise
        if isinstance(reply, Answer):
            return reply
        for cargo in places:
            if cargo and cargo.number in reply.numbers:
                cargo.send(worker, token)
    raise WorkerGoneError("a file that it was sent has vanished")


def _rank(files: list[Cargo], worker: Worker) -> tuple[int, bool, float]:
    """A file's tasks stay with one worker while they come one by one. Those that come at once spread out."""
    is_new = not all(cargo.is_with(worker) for cargo in files)
    waits = worker.load // worker.threads if any(cargo.tasks for cargo in files) else 0
    return waits, is_new, worker.load / worker.threads
