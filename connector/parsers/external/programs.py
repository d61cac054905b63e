"""Running another program, without a shell and within limits."""

import os
import selectors
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from connector.deadline import Deadline
from connector.errors import ParseError, TooLargeError, TransientParseError
from connector.model import MB

_STDERR_BYTES = 4096
_POLL_SECONDS = 0.2
SENT_FROM_OUTSIDE = frozenset({signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP})
"""The signals of an operator or the kernel. A program that a file makes crash dies of others."""


@dataclass(frozen=True)
class ProgramResult:
    """How a program ended. A negative `status` is a signal's number; `stderr` is the end of what it wrote there."""

    status: int
    stdout: bytes
    stderr: str


def run_program(
    argv: Sequence[str | Path],
    *,
    seconds: float,
    max_output: int = MB,
    stdin: Path | None = None,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    check: bool = True,
) -> ProgramResult:
    """Run it to its end. `env` replaces the environment. With `check`, any status but 0 is a `ParseError`.

    Past `seconds` or `max_output` bytes, it is killed with the processes that it started. It stays in the caller's
    process group, so it also dies with a worker.
    """
    name, pipe = Path(argv[0]).name, subprocess.PIPE
    with open(stdin or os.devnull, "rb") as feed:
        try:
            process = subprocess.Popen(argv, stdin=feed, stdout=pipe, stderr=pipe, cwd=cwd, env=env)
        except OSError as error:
            raise TransientParseError(f"{name} cannot be started: {error.strerror}", "check its installation") from None
    with process:
        try:
            finished = _collect(process, name, Deadline(seconds), max_output)
        except subprocess.TimeoutExpired:
            raise ParseError(f"{name} did not finish in {seconds:.3g} seconds", limits=["parse_seconds"]) from None
        finally:
            if process.poll() is None:
                _kill_tree(process.pid)
    if check and finished.status:
        raise_if_killed(name, finished.status)
        raise ParseError(describe_failure(name, finished), f"check that {name} can read the file")
    return finished


def killed_error(name: str, status: int) -> TransientParseError | None:
    """If it was ended from outside. A shell or launcher reports that of its child as 128 and the signal's number."""
    if (number := -status if status < 0 else status - 128) not in SENT_FROM_OUTSIDE:
        return None
    remedy = "run again; if nobody ended it, check the machine's free memory"
    return TransientParseError(f"{name} was killed by signal {number}", remedy)


def raise_if_killed(name: str, status: int) -> None:
    if error := killed_error(name, status):
        raise error


def describe_failure(name: str, finished: ProgramResult) -> str:
    """How the program ended, and its last words."""
    status = finished.status
    how = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
    said = " ".join(finished.stderr.split())[-300:]
    return f"{name} {how}: {said}" if said else f"{name} {how}"


def _collect(process: "subprocess.Popen[bytes]", name: str, deadline: Deadline, max_output: int) -> ProgramResult:
    assert process.stdout
    assert process.stderr
    stdout, stderr = bytearray(), bytearray()
    with selectors.DefaultSelector() as pipes:
        pipes.register(process.stdout, selectors.EVENT_READ, stdout)
        pipes.register(process.stderr, selectors.EVENT_READ, stderr)
        while pipes.get_map() or process.poll() is None:
            if deadline.has_passed():
                raise subprocess.TimeoutExpired(name, 0)
            if not pipes.get_map():
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_POLL_SECONDS)
            ended = process.poll() is not None
            ready = pipes.select(0 if ended else _POLL_SECONDS)
            if ended and not ready:  # a process that it left behind holds the pipes open
                break
            for key, _ in ready:
                if chunk := os.read(key.fd, 1 << 16):
                    key.data.extend(chunk)
                else:
                    pipes.unregister(key.fileobj)
            del stderr[:-_STDERR_BYTES]
            if len(stdout) > max_output:
                raise TooLargeError(f"{name} wrote over {max_output:,} bytes", limits=["max_characters"])
    return ProgramResult(process.wait(), bytes(stdout), stderr.decode(errors="replace"))


def _kill_tree(pid: int) -> None:
    """A stopped process starts no more children. Only Linux lists them; elsewhere just the process itself dies."""
    with suppress(ProcessLookupError, PermissionError):
        os.kill(pid, signal.SIGSTOP)
        with suppress(OSError):
            for listing in Path(f"/proc/{pid}/task").glob("*/children"):
                for child in listing.read_text().split():
                    _kill_tree(int(child))
        os.kill(pid, signal.SIGKILL)
