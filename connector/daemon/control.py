"""The socket in the destination's folder through which `index`, `remove` and `status` reach a running daemon.

A client sends one line of JSON. The daemon answers with lines of `progress`, then one with a `result` or an `error`.
The folder's mode keeps other users out.
"""

import json
import logging
import os
import socket
import socketserver
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from dataclasses import fields
from pathlib import Path
from threading import Thread
from typing import Any, TypeAlias

from connector.errors import ConfigError, PagedexError
from connector.execution.base import Cancelled, CancelToken
from connector.ingest.sync.report import Problem, Report

PROTOCOL = 1

Handler: TypeAlias = Callable[[dict[str, Any], CancelToken, Report], Any]

_SOCKET = "daemon.sock"
_MAX_REQUEST_BYTES = 4 << 20
_PROGRESS_SECONDS = 0.2
_SILENCE_SECONDS = 30

log = logging.getLogger(__name__)


class NoDaemonError(Exception):
    """No daemon is running for this destination."""


def ask(folder: Path, request: dict[str, Any], report: Report | None = None) -> Any:
    """Have the daemon carry out a request, mirroring its progress in `report`. Hanging up cancels the request."""
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(_SILENCE_SECONDS)
        try:
            with _address(folder) as address:
                connection.connect(address)
        except OSError:
            raise NoDaemonError from None
        with suppress(OSError, ValueError), connection.makefile("rb") as lines:
            connection.sendall(json.dumps({"protocol": PROTOCOL, **request}).encode() + b"\n")
            for answer in map(json.loads, lines):
                if report:
                    progress = answer["progress"]
                    vars(report).update(progress, problems=[Problem(*each) for each in progress["problems"]])
                if "error" in answer:
                    raise (ConfigError if answer["exit_code"] == 2 else PagedexError)(*answer["error"])
                if "result" in answer:
                    return answer["result"]
    raise PagedexError("the daemon stopped answering", "see its log, then run again")


@contextmanager
def serving(folder: Path, handle: Handler) -> Iterator[None]:
    """The caller holds the destination's lock, so a socket that is there was left by a killed daemon."""

    class Connection(socketserver.StreamRequestHandler):
        timeout = _SILENCE_SECONDS

        def handle(self) -> None:
            token = CancelToken()
            try:
                with suppress(OSError, ValueError):
                    for answer in _answers(handle, json.loads(self.rfile.readline(_MAX_REQUEST_BYTES)), token):
                        self.wfile.write(json.dumps(answer).encode() + b"\n")
            finally:
                token.cancelled.set()

    (folder / _SOCKET).unlink(missing_ok=True)
    with _address(folder) as address:
        server = socketserver.ThreadingUnixStreamServer(address, Connection)
    server.daemon_threads = True
    Thread(target=server.serve_forever, args=(0.1,), name="pagedex-control", daemon=True).start()
    try:
        yield
    finally:
        (folder / _SOCKET).unlink(missing_ok=True)
        server.shutdown()
        server.server_close()


def _answers(handle: Handler, request: dict[str, Any], token: CancelToken) -> Iterator[dict[str, Any]]:
    report = Report()
    last: Future[dict[str, Any]] = Future()
    Thread(target=lambda: last.set_result(_outcome(handle, request, token, report)), daemon=True).start()
    while not wait([last], _PROGRESS_SECONDS).done:
        yield {"progress": _snapshot(report)}
    yield {"progress": _snapshot(report), **last.result()}


def _outcome(handle: Handler, request: dict[str, Any], token: CancelToken, report: Report) -> dict[str, Any]:
    try:
        if request.get("protocol") != PROTOCOL:
            raise PagedexError("the running daemon is of another version of Pagedex", "restart it")
        return {"result": handle(request, token, report)}
    except PagedexError as error:
        return {"error": error.args, "exit_code": error.exit_code}
    except Cancelled:
        return {"error": ("the daemon was stopped or reloaded meanwhile", "run again"), "exit_code": 1}
    except Exception as error:
        log.exception("a request failed")
        return {"error": (f"the daemon failed: {type(error).__name__}", "see its log"), "exit_code": 1}


def _snapshot(report: Report) -> dict[str, Any]:
    values = {each.name: getattr(report, each.name) for each in fields(report) if each.compare}
    return {**values, "failures": dict(report.failures), "problems": list(report.problems)}


@contextmanager
def _address(folder: Path) -> Iterator[str]:
    """A socket's path may have about 100 bytes, so on Linux it goes through the open folder."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield f"/proc/self/fd/{descriptor}/{_SOCKET}" if sys.platform == "linux" else str(folder / _SOCKET)
    finally:
        os.close(descriptor)
