"""A running `pagedex run`, in a mount namespace of its own so that disks can come and go under it."""

import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, build_opener

import psutil

from benchmarks.measuring import Command, pagedex

_PATIENCE_SECONDS = 600


@dataclass(frozen=True)
class Daemon:
    process: psutil.Process
    url: str

    def get(self, route: str) -> Any:
        with build_opener(ProxyHandler({})).open(self.url + route, timeout=60) as answer:
            return json.load(answer)

    def activity(self) -> Any:
        return self.get("api/status")["daemon"]

    def is_idle(self) -> bool:
        status = self.get("api/status")
        waiting = status["daemon"]["backlog"] or status["pending"] or status["held"] or status["stages"]
        return bool(status["last_run"] and status["daemon"]["state"] == "idle" and not waiting)

    @property
    def namespace(self) -> Command:
        """Runs a command that sees the daemon's disks."""
        return ["nsenter", "--target", str(self.process.pid), "--user", "--mount", "--preserve-credentials"]

    def kill_helper_programs(self) -> int:
        helpers = [each for each in self.descendants() if each.info["name"] in {"tesseract", "soffice.bin"}]
        for helper in helpers:
            with suppress(psutil.NoSuchProcess):
                helper.kill()
        return len(helpers)

    def descendants(self) -> list[psutil.Process]:
        own = {each.pid for each in self.process.children(recursive=True)}
        return [each for each in psutil.process_iter(["name"]) if each.pid in own]


@contextmanager
def running_daemon(docs: Path, data: Path, *flags: str | Path) -> Iterator[Daemon]:
    """With the default settings, once it is ready."""
    log = data.with_suffix(".log")
    command = ["unshare", "--map-root-user", "--mount", *pagedex("run", docs, "--data", data, *flags)]
    command += ["--listen", "127.0.0.1:0", "--log-format", "json"]
    with log.open("w") as stream, psutil.Popen(command, stderr=stream) as process:
        try:
            wait_until(lambda: '"url"' in log.read_text() or process.poll() is not None)
            lines = map(json.loads, log.read_text().splitlines())
            daemon = Daemon(process, next(line["url"] for line in lines if "url" in line))
            wait_until(lambda: not daemon.activity()["error"])
            yield daemon
        finally:
            process.terminate()
    errors = [line for line in log.read_text().splitlines() if '"level": "error"' in line]
    if process.returncode or errors:
        sys.exit("\n".join([f"the daemon ended with {process.returncode}", *errors]))


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.05)
