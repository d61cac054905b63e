"""A real Dask scheduler and real worker processes, all on loopback."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from functools import cache

import psutil

from tests.support.daemon import until
from tests.support.stores import free_port
from tests.support.workspace import ROOT

_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
_HIDE = ["unshare", "--map-root-user", "--mount", "sh", "-c", 'mount -t tmpfs none "$0" && exec "$@"']
_SEE_NOTHING = "from connector.execution.dask.messages import LocalFile; LocalFile.is_here = lambda self: False"


@cache
def _has_namespaces():
    with suppress(OSError):
        return subprocess.run([*_HIDE, ROOT / "docs", "true"], capture_output=True).returncode == 0
    return False


class Node:
    """A scheduler or a worker, with a folder and a log of its own."""

    def __init__(self, folder, argv, port, env, scheme):
        self.folder = folder
        self.address = f"{scheme}://127.0.0.1:{port}"
        folder.mkdir(parents=True)
        quiet = {"DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False", "AWS_EC2_METADATA_DISABLED": "true"}
        env = {**os.environ, "PYTHONPATH": str(ROOT), "DASK_TEMPORARY_DIRECTORY": str(folder), **quiet, **env}
        with (folder / "log").open("wb") as log:
            self.process = subprocess.Popen(argv, stdout=log, stderr=log, env=env, cwd=folder, start_new_session=True)

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def wait_for(self, line):
        until(lambda: line in self.log or self.process.poll() is not None)
        assert line in self.log, self.log
        return self

    def sessions(self):
        return list(self.folder.glob("*/worker-*/pagedex-*"))

    def copies(self):
        """What the worker holds of files and members."""
        return [path for session in self.sessions() for path in session.glob("[0-9]*")]

    def parsers(self):
        return psutil.Process(self.process.pid).children()

    def kill(self):
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


class Cluster:
    def __init__(self, folder, env=(), scheme="tcp"):
        self._folder = folder
        self._env = dict(env)
        self._scheme = scheme
        self._port = free_port()
        self._nodes = []
        self.start_scheduler()
        self.address = self.scheduler.address

    def start_scheduler(self):
        argv = [sys.executable, "-m", "distributed.cli.dask_scheduler", "--port", str(self._port), *_LOOPBACK]
        self.scheduler = self._start(argv, self._port, {}).wait_for("Scheduler at")

    def add_worker(self, threads=1, hidden=None, env=()):
        """The worker finds an empty folder at `hidden`. Where mount namespaces are forbidden, it is told so."""
        port = free_port()
        argv = [sys.executable, "-m", "distributed.cli.dask_worker", self.address, "--no-nanny", *_LOOPBACK]
        argv += ["--nthreads", str(threads), "--worker-port", str(port), "--memory-limit", "0"]
        if hidden:
            argv = [*_HIDE, hidden, *argv] if _has_namespaces() else [*argv, "--preload", _SEE_NOTHING]
        return self._start(argv, port, dict(env)).wait_for("Registered to")

    def logs(self):
        return "".join(node.log for node in self._nodes)

    def close(self):
        for node in self._nodes:
            node.kill()

    def _start(self, argv, port, env):
        folder = self._folder / f"node-{len(self._nodes)}"
        self._nodes.append(Node(folder, [*argv, "--protocol", self._scheme], port, self._env | env, self._scheme))
        return self._nodes[-1]
