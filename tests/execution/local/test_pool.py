import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

from connector import PagedexError
from connector.execution.base import Cancelled, CancelToken, WorkerLostError
from connector.execution.local.pool import WorkerPool
from connector.model import Limits
from tests.support.workspace import ROOT


@pytest.fixture
def pool(tmp_path):
    with closing(WorkerPool(tmp_path, 1)) as opened:
        yield opened


def call(pool, task, token=None, **limits):
    return pool.call(task, Limits(**limits), token or CancelToken())


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_worker_is_used_again_after_an_exception(pool):
    first = call(pool, lambda report: os.getpid())
    with pytest.raises(ZeroDivisionError):
        call(pool, lambda report: 1 / 0)
    assert call(pool, lambda report: os.getpid()) == first != os.getpid()


def test_progress_restarts_the_clock(pool):
    def slow(report):
        for step in range(12):
            time.sleep(0.25)
            report(step)
        return "done"

    assert call(pool, slow, parse_seconds=2) == "done"


def test_a_task_that_hangs_is_killed_with_its_children_and_its_progress_is_kept(pool):
    def hang(report):
        report(subprocess.Popen(["sleep", "600"]).pid)
        time.sleep(600)

    with pytest.raises(WorkerLostError, match="timed out") as raised:
        call(pool, hang, parse_seconds=1.5)
    (child,) = raised.value.progress
    until(lambda: has_ended(child))
    assert call(pool, lambda report: "next") == "next"


def test_a_lost_task_keeps_its_own_progress_and_not_that_of_the_task_before(pool):
    call(pool, lambda report: report("earlier"))
    with pytest.raises(WorkerLostError) as raised:
        call(pool, lambda report: (report("own"), os.abort()))
    assert raised.value.progress == ["own"]


def test_a_crash_names_its_cause(pool):
    with pytest.raises(WorkerLostError, match="Aborted"):
        call(pool, lambda report: os.abort())
    with pytest.raises(WorkerLostError, match="exit status 7"):
        call(pool, lambda report: os._exit(7))


def test_a_worker_that_someone_kills_once_costs_nothing(pool, tmp_path):
    marker = tmp_path / "killed"

    def killed_once(report):
        if not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return "done"

    assert call(pool, killed_once) == "done"


def test_a_worker_that_cannot_start_is_no_fault_of_the_task(tmp_path):
    with closing(WorkerPool(tmp_path / "missing", 1)) as pool, pytest.raises(PagedexError, match="cannot be started"):
        call(pool, lambda report: None)


def test_memory_is_limited(pool):
    with pytest.raises(MemoryError):
        call(pool, lambda report: len(bytes(400 << 20)), memory_mb=200)
    assert call(pool, lambda report: len(bytes(400 << 20)), memory_mb=1000) == 400 << 20


def test_what_a_task_prints_reaches_neither_stream(pool, capfd):
    call(pool, lambda report: print("noise", flush=True))
    assert capfd.readouterr() == ("", "")


def test_an_urgent_task_gets_the_reserve_or_the_next_free_worker_and_a_cancelled_one_stops(pool, tmp_path):
    blocker, started = CancelToken(), tmp_path / "started"
    with ThreadPoolExecutor(4) as threads:
        blocked = threads.submit(call, pool, lambda report: (started.touch(), time.sleep(600)), blocker)
        until(started.exists)
        started.unlink()
        in_reserve = CancelToken(urgent=True)
        threads.submit(call, pool, lambda report: (started.touch(), time.sleep(60)), in_reserve)
        until(started.exists)
        ordinary = threads.submit(call, pool, lambda report: time.monotonic())
        time.sleep(0.3)
        urgent = threads.submit(call, pool, lambda report: time.monotonic(), CancelToken(urgent=True))
        time.sleep(1)
        blocker.cancelled.set()
        assert isinstance(blocked.exception(), Cancelled)
        assert urgent.result() < ordinary.result()
        in_reserve.cancelled.set()


def test_a_task_of_work_that_began_earlier_goes_ahead(pool, tmp_path):
    blocker, started, begun = CancelToken(), tmp_path / "started", time.monotonic()
    with ThreadPoolExecutor(3) as threads:
        threads.submit(call, pool, lambda report: (started.touch(), time.sleep(600)), blocker)
        until(started.exists)
        new = threads.submit(call, pool, lambda report: time.monotonic())
        time.sleep(0.3)
        continued = threads.submit(call, pool, lambda report: time.monotonic(), CancelToken(begun=begun))
        time.sleep(1)
        blocker.cancelled.set()
        assert continued.result() < new.result()


COORDINATOR = """
import ctypes, os, subprocess, sys
from pathlib import Path
from connector import PagedexError
from connector.execution.base import CancelToken
from connector.execution.local.pool import WorkerPool
from connector.model import Limits

folder = Path(sys.argv[1])

def stuck_in_c(report):
    (folder / "pids").write_text(f"{os.getpid()} {subprocess.Popen(['sleep', '600']).pid}")
    ctypes.PyDLL(None).sleep(600)

WorkerPool(folder, 1).call(stuck_in_c, Limits(), CancelToken())
"""


def test_workers_and_their_children_die_with_a_killed_coordinator(tmp_path):
    pids = tmp_path / "pids"
    with subprocess.Popen([sys.executable, "-c", COORDINATOR, tmp_path], cwd=ROOT) as coordinator:
        until(lambda: pids.exists() and pids.read_text())
        coordinator.kill()
    until(lambda: all(has_ended(int(pid)) for pid in pids.read_text().split()))
