"""The workers of a cluster: which are there, which are compatible, and which gets the next task."""

import logging
import math
import time
from collections import deque
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from threading import Condition
from typing import Any

from connector.content.clean import one_line
from connector.execution.base import CancelToken
from connector.execution.dask.client import ClusterClient
from connector.execution.dask.compatibility import EnvironmentProbe, compare
from connector.execution.dask.messages import ClusterError, Method, WorkerGoneError
from connector.execution.dask.worker_session import open_session, serve

log = logging.getLogger(__name__)

TASKS_PER_THREAD = 4
"""A task spends longer on its way than a small file takes to parse, so several wait for each thread."""

_FIRST_WORKER_SECONDS = 10
_NEXT_WORKER_SECONDS = 60
_PROBE_SECONDS = 300
_RETRY_SECONDS = 30
_TICK_SECONDS = 0.2
_SAME_INSTALLATION = "install the same versions of Pagedex, its libraries and your parsers as on this machine"


@dataclass(eq=False)
class Worker:
    """One life of a Dask worker. It has a `session` once it is found compatible, and a `refusal` if it is not.

    `unreadable` says until when it is taken not to see a source, and `finished` what it must yet be told to delete.
    """

    client: ClusterClient
    address: str
    threads: int
    lease: Any
    session: str = ""
    refusal: ClusterError | None = None
    recheck_at: float = math.inf
    lacks: dict[str, str] = field(default_factory=dict)
    unreadable: dict[str, float] = field(default_factory=dict)
    finished: deque[int] = field(default_factory=deque)
    load: int = 0
    _deleting: Any = None

    @property
    def is_new(self) -> bool:
        return not (self.session or self.refusal) and self.recheck_at == math.inf

    def take_finished(self) -> tuple[int, ...]:
        taken: list[int] = []
        with suppress(IndexError):
            while True:
                taken.append(self.finished.popleft())
        return tuple(taken)

    def delete_finished(self) -> None:
        """Have it delete what is finished, without waiting for that."""
        if self.finished and (not self._deleting or self._deleting.done()):
            with suppress(WorkerGoneError):
                self._deleting = self.client.submit(self.address, serve, self.session, "forget", self.take_finished())

    def cancel(self, number: int) -> None:
        """Have it end a task, without waiting for that."""
        self.client.notify(self.address, serve, self.session, "cancel", number)

    def call(self, token: CancelToken, method: Method, *arguments: object) -> Any:
        """The session's reply. Only `run` waits for one of the worker's threads."""

        def check() -> None:
            token.check()
            if not self.session:
                raise WorkerGoneError

        if method == "run":
            future = self.client.submit(self.address, serve, self.session, method, *arguments, urgent=token.urgent)
            try:
                reply = self.client.result(future, check)
            finally:
                future.release()
        else:
            reply = self.client.run(self.address, check, serve, self.session, method, *arguments)
        if isinstance(reply, WorkerGoneError):
            raise reply
        return reply


class WorkerRegistry:
    """`refresh` must be called regularly, by one thread."""

    def __init__(self, client: ClusterClient, probe: EnvironmentProbe) -> None:
        self.client = client
        self._probe = probe
        self._ours = probe(lambda _: None)
        self._workers: dict[str, Worker] = {}
        self._changed = Condition()
        self._reports: dict[str, bool] = {}
        self._kinds: set[frozenset[str]] = set()

    @property
    def compatible(self) -> list[Worker]:
        with self._changed:
            return [worker for worker in self._workers.values() if worker.session]

    def await_workers(self) -> None:
        """Wait until the workers that are there have been checked, and raise if none is of use."""
        started = time.monotonic()
        while True:
            self.refresh()
            waited = time.monotonic() - started
            pending = any(worker.is_new for worker in self._workers.values())
            if self.compatible and (not pending or waited > _FIRST_WORKER_SECONDS):
                return
            if waited > _PROBE_SECONDS or (not pending and (self._workers or waited > _FIRST_WORKER_SECONDS)):
                raise self._no_worker(())
            time.sleep(_TICK_SECONDS / 4)

    def refresh(self) -> None:
        present, now = self.client.threads(), time.monotonic()
        for worker in list(self._workers.values()):
            if worker.address not in present or now > worker.recheck_at:
                self.drop(worker)
                with self._changed:
                    del self._workers[worker.address]
            elif worker.is_new and worker.lease.done():
                self._check_compatibility(worker)
        for address in present.keys() - self._workers.keys():
            with suppress(WorkerGoneError):
                threads = max(present[address], 1)
                lease = self.client.submit(address, open_session, self._probe, threads, urgent=True)
                with self._changed:
                    self._workers[address] = Worker(self.client, address, threads, lease)

    def report(self) -> None:
        """Log what has been found since the last time."""
        with self._changed:
            lines = [line for line, is_logged in self._reports.items() if not is_logged]
            self._reports.update(dict.fromkeys(lines, True))
        for line in lines:
            log.warning("%s", line)

    def drop(self, worker: Worker, trouble: str = "") -> None:
        """Give up its session. If the worker is still there it is checked anew, after a pause if it had `trouble`."""
        with self._changed:
            if worker.session:
                worker.recheck_at = time.monotonic() + (_RETRY_SECONDS if trouble else 0)
                if trouble:
                    self._refuse(worker, trouble, "check its memory, and the disk of its --local-directory")
            worker.session = ""
        worker.lease.release()

    @contextmanager
    def reserve(self, parsers: Collection[str], rank: Callable[[Worker], Any], token: CancelToken) -> Iterator[Worker]:
        """The worker of the lowest rank among those that have room and can run the parsers."""
        deadline = time.monotonic() + _NEXT_WORKER_SECONDS
        with self._changed:
            while True:
                token.check()
                self.client.check()
                compatible = self.compatible
                able = [worker for worker in compatible if worker.lacks.keys().isdisjoint(parsers)]
                if free := [each for each in able if token.urgent or each.load < TASKS_PER_THREAD * each.threads]:
                    break
                if able:
                    deadline = time.monotonic() + _NEXT_WORKER_SECONDS
                elif time.monotonic() > deadline or (compatible and not self._was_able(parsers)):
                    raise self._no_worker(parsers)
                self._changed.wait(_TICK_SECONDS)
            worker = min(free, key=rank)
            worker.load += 1
        try:
            yield worker
        finally:
            with self._changed:
                worker.load -= 1
                self._changed.notify()

    def _was_able(self, parsers: Collection[str]) -> bool:
        """A worker that could run them may be restarting."""
        return any(lacks.isdisjoint(parsers) for lacks in self._kinds)

    def _check_compatibility(self, worker: Worker) -> None:
        try:
            session, environment = self.client.result(worker.lease, lambda: None)
        except WorkerGoneError as gone:
            worker.recheck_at = time.monotonic() + _RETRY_SECONDS
            cause = f"it cannot run this Pagedex: {one_line(str(gone.__cause__))[:200]}"
            self._refuse(worker, cause, _SAME_INSTALLATION)
            return
        compatibility = compare(self._ours, environment)
        if compatibility.differences:
            self._refuse(worker, "; ".join(compatibility.differences), _SAME_INSTALLATION)
            return
        with self._changed:
            for name, remedy in compatibility.lacks.items():
                self._note(
                    f"the worker {worker.address} cannot run the {name} parser, and gets no such work ({remedy})"
                )
            for name, remedy in compatibility.unused.items():
                self._note(f"workers can run the {name} parser, but it is unused until this machine can too ({remedy})")
            worker.session, worker.lacks = session, compatibility.lacks
            self._kinds.add(frozenset(compatibility.lacks))
            self._changed.notify_all()

    def _refuse(self, worker: Worker, cause: str, remedy: str) -> None:
        worker.refusal = ClusterError(f"the worker {worker.address} is left out: {cause}", remedy)
        worker.lease.release()
        self._note(str(worker.refusal))

    def _note(self, line: str) -> None:
        with self._changed:
            self._reports.setdefault(line, False)

    def _no_worker(self, parsers: Collection[str]) -> ClusterError:
        cluster = f"the cluster at {self.client.address}"
        for worker in self.compatible:
            for name in worker.lacks.keys() & set(parsers):
                message = f"no worker of {cluster} can run the {name} parser"
                return ClusterError(message, f"on the workers, {worker.lacks[name]}")
        if refusal := next((worker.refusal for worker in self._workers.values() if worker.refusal), None):
            return ClusterError(f"{cluster} has no usable worker; {refusal.message}", refusal.remedy)
        return ClusterError(f"{cluster} has no workers", f"start some: dask worker {self.client.address}")
