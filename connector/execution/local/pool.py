"""A pool of worker processes on this machine.

The time limit counts from a task's last progress, a worker's own children must end with it, and what a lost task had
finished is kept. General pools such as Pebble offer none of the three.
"""

import fcntl
import json
import logging
import os
import pickle
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from bisect import insort
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Lock
from typing import Any, NamedTuple

import cloudpickle

from connector.deadline import Deadline
from connector.errors import PagedexError
from connector.execution.base import Cancelled, CancelToken, Executor, T, Task, WorkerLostError
from connector.execution.local.process import receive, receive_value, send
from connector.model import MB, Limits
from connector.parsers.external.programs import SENT_FROM_OUTSIDE

log = logging.getLogger(__name__)

_BOOT = (
    "import json, sys; sys.path[:] = json.loads(sys.argv[1]);"
    "from connector.execution.local.process import serve; serve(*map(int, sys.argv[2:]))"
)
_START_SECONDS = 120
_TICK_SECONDS = 0.2
_AHEAD_SECONDS = 10  # no task is passed once it has waited so long


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class _Worker:
    """One process, which leads a process group and has a temporary folder of its own."""

    def __init__(self, scratch: Path) -> None:
        self._folder = tempfile.mkdtemp(prefix="worker-", dir=scratch)
        self._journal = tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115
        (inbox, requests), (replies, outbox), (lifeline, held) = os.pipe(), os.pipe(), os.pipe()
        if sys.platform == "linux":  # at the usual 64 KB, a long reply keeps waiting for the busy coordinator
            with suppress(PermissionError):  # the user's pipes together are at their limit
                fcntl.fcntl(replies, fcntl.F_SETPIPE_SZ, MB)
        self._requests, self._replies, self._held = open(requests, "wb"), open(replies, "rb"), open(held, "wb")  # noqa: SIM115
        descriptors = (inbox, outbox, self._journal.fileno(), lifeline)
        noise = sys.__stderr__ if log.isEnabledFor(logging.DEBUG) else subprocess.DEVNULL
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _BOOT, json.dumps(list(map(str, sys.path))), *map(str, descriptors)],
                pass_fds=descriptors,
                stdin=subprocess.DEVNULL,
                stdout=noise,
                stderr=noise,
                env={**os.environ, "TMPDIR": self._folder, "OMP_THREAD_LIMIT": "1", "OPENBLAS_NUM_THREADS": "1"},
                start_new_session=True,
            )
        finally:
            for descriptor in (inbox, outbox, lifeline):
                os.close(descriptor)
        self._poller = select.poll()
        self._poller.register(replies, select.POLLIN)
        self._ready = False
        self.spent = False
        self.ended_from_outside = False

    @property
    def exit_status(self) -> int | None:
        return self._process.poll()

    def run(self, task: bytes, limits: Limits, token: CancelToken) -> Any:
        self.spent = True
        if not self._ready:
            self._await_start(token)
        try:
            os.ftruncate(self._journal.fileno(), 0)
            send(self._requests, pickle.dumps((limits.memory_mb, task)))
            succeeded, value, self.spent = self._reply(limits.parse_seconds, token)
        except TimeoutError:
            message = f"timed out: no page was finished for {limits.parse_seconds:g} s"
            raise self._lost(message, "raise limits.parse_seconds", "parse_seconds") from None
        except (EOFError, BrokenPipeError):
            remedy = "check that the file opens in its own program; if it is large, raise limits.memory_mb"
            raise self._lost(f"the parser crashed: {self._cause_of_death()}", remedy, "memory_mb") from None
        if not succeeded:
            raise value
        return value

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)

    def dispose(self) -> None:
        self.kill()
        self._process.wait()
        for stream in (self._requests, self._replies, self._held, self._journal):
            with suppress(OSError):
                stream.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _await_start(self, token: CancelToken) -> None:
        try:
            self._reply(_START_SECONDS, token)
        except (EOFError, TimeoutError):
            cause = self._cause_of_death()
            if self.ended_from_outside:
                raise self._lost(f"the worker was stopped: {cause}", "check the machine's free memory") from None
            raise PagedexError(f"a worker process did not start: {cause}", "run again with --verbose") from None
        self._ready = True

    def _reply(self, seconds: float, token: CancelToken) -> Any:
        written, deadline = 0, Deadline(seconds)
        while not self._poller.poll(_TICK_SECONDS * 1000):
            token.check()
            if self.exit_status is not None:  # a child of the worker still holds the pipe
                raise EOFError
            if (size := os.fstat(self._journal.fileno()).st_size) != written:
                written, deadline = size, Deadline(seconds)
            elif deadline.has_passed():
                raise TimeoutError
        return receive_value(self._replies)

    def _cause_of_death(self) -> str:
        try:
            status = self._process.wait(5)
        except subprocess.TimeoutExpired:
            return "it stopped answering"
        self.ended_from_outside = -status in SENT_FROM_OUTSIDE
        return f"exit status {status}" if status >= 0 else signal.strsignal(-status) or f"signal {-status}"

    def _lost(self, message: str, remedy: str, *limits: str) -> WorkerLostError:
        progress = []
        with suppress(EOFError), open(os.dup(self._journal.fileno()), "rb") as journal:
            self.kill()
            journal.seek(0)
            while True:
                progress.append(pickle.loads(receive(journal)))
        return WorkerLostError(message, remedy, progress, limits)


class _Slot:
    """The right to use one worker, which is started when it is first needed."""

    worker: _Worker | None = None

    def vacate(self) -> None:
        worker, self.worker = self.worker, None
        if worker:
            worker.dispose()


class _Waiter(NamedTuple):
    since: float
    slot: SimpleQueue[_Slot]


class WorkerPool(Executor):
    """Keeps its workers' temporary files under `scratch`. Urgent tasks that find all busy get one more worker."""

    is_local = True

    def __init__(self, scratch: Path, size: int | None = None) -> None:
        self.size = size or cores()
        self._scratch = scratch
        self._slots = [_Slot() for _ in range(self.size + 1)]
        self._reserve = self._slots[0]
        self._free = list(self._slots)  # the reserve stays first, so it is the last to be taken
        self._urgent: list[_Waiter] = []
        self._waiting: list[_Waiter] = []
        self._lock = Lock()
        self._closed = False

    def call(self, task: Task[T], limits: Limits, token: CancelToken) -> T:
        message = cloudpickle.dumps(task)
        slot = self._acquire(token)
        try:
            value: T = self._run(slot, message, limits, token, may_repeat=True)
            return value
        finally:
            if slot.worker and (slot.worker.spent or self._closed):
                slot.vacate()
            self._release(slot)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for slot in self._slots:
                if slot in self._free:
                    slot.vacate()
                elif worker := slot.worker:
                    worker.kill()

    def _run(self, slot: _Slot, message: bytes, limits: Limits, token: CancelToken, *, may_repeat: bool) -> Any:
        token.check()
        if self._closed:
            raise Cancelled
        if slot.worker and slot.worker.exit_status is not None:
            slot.vacate()
        try:
            worker = slot.worker = slot.worker or _Worker(self._scratch)
        except OSError as error:  # which must not pass for a fault of the file
            remedy = "check the machine's free memory and disk space, and its limits on processes and open files"
            raise PagedexError(f"a worker process cannot be started: {error.strerror}", remedy) from error
        try:
            return worker.run(message, limits, token)
        except WorkerLostError:
            if self._closed:
                raise Cancelled from None
            # An operator or the kernel ended the worker, which says nothing about the file unless it happens again.
            if not (may_repeat and worker.ended_from_outside):
                raise
        slot.vacate()
        return self._run(slot, message, limits, token, may_repeat=False)

    def _acquire(self, token: CancelToken) -> _Slot:
        line = self._urgent if token.urgent else self._waiting
        with self._lock:
            if self._free and (token.urgent or self._free[-1] is not self._reserve):
                return self._free.pop()
            now = time.monotonic()
            waiter = _Waiter(max(token.begun or now, now - _AHEAD_SECONDS), SimpleQueue())
            insort(line, waiter, key=lambda each: each.since)
        try:
            while True:
                with suppress(Empty):
                    return waiter.slot.get(timeout=_TICK_SECONDS)
                token.check()
        except BaseException:
            with self._lock:
                if waiter in line:
                    line.remove(waiter)
            with suppress(Empty):
                self._release(waiter.slot.get_nowait())
            raise

    def _release(self, slot: _Slot) -> None:
        with self._lock:
            if line := self._urgent or (slot is not self._reserve and self._waiting):
                line.pop(0).slot.put(slot)
            else:
                self._free.insert(0 if slot is self._reserve else len(self._free), slot)
