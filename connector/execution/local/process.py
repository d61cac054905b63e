"""The inside of a worker process."""

import fcntl
import gc
import os
import pickle
import resource
import signal
import struct
import sys
from typing import IO, Any

from connector.errors import PagedexError
from connector.model import MB

_LENGTH = struct.Struct("!Q")
_OBJECTS_PER_COLLECTION = 20_000  # at Python's 700, looking for cycles takes 4% of reading a PDF
_RETIRE_AFTER_GROWTH = 400 * MB if sys.platform == "darwin" else 400 * 1024  # the unit of ru_maxrss differs


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(_LENGTH.pack(len(message)))
    pipe.write(message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes:
    """The next message. Raises `EOFError` if the writer went away before it was whole."""
    header = pipe.read(_LENGTH.size)
    if len(header) == _LENGTH.size:
        (length,) = _LENGTH.unpack(header)
        if len(message := pipe.read(length)) == length:
            return message
    raise EOFError


def receive_value(pipe: IO[bytes]) -> Any:
    """The next message, unpickled as it arrives, so that a large one is not in memory twice."""
    pipe.read(_LENGTH.size)
    try:
        return pickle.load(pipe)
    except pickle.UnpicklingError as error:  # it is cut short
        raise EOFError from error


def serve(requests: int, replies: int, journal: int, lifeline: int) -> None:
    """Run tasks until the coordinator goes away. Each reply is (succeeded, value or exception, should be replaced).

    Progress goes to the journal, a file that the coordinator watches for growth and reads if this process is lost.
    """
    for descriptor in (requests, replies, journal, lifeline):
        os.set_inheritable(descriptor, False)
    fcntl.fcntl(journal, fcntl.F_SETFL, os.O_APPEND)  # it is emptied before each task
    _die_with_coordinator(lifeline)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    start_size, memory_limit = _peak_size(), 0
    with open(requests, "rb") as inbox, open(replies, "wb") as outbox, open(journal, "ab") as notes:

        def report(progress: Any) -> None:
            send(notes, pickle.dumps(progress))

        send(outbox, pickle.dumps(None))
        while True:
            try:
                wanted, task = pickle.loads(receive(inbox))
            except EOFError:
                return
            if wanted != memory_limit:
                _limit_memory(memory_limit := wanted)
            try:
                succeeded, value = True, pickle.loads(task)(report)
            except Exception as error:
                succeeded, value = False, _portable(error)
            send(outbox, pickle.dumps((succeeded, value, _peak_size() - start_size > _RETIRE_AFTER_GROWTH)))
            del value


def _die_with_coordinator(lifeline: int) -> None:
    """Have the kernel end this process group when the pipe's other end closes, even if Python is stuck in C code."""
    if sys.platform == "linux":
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
    else:
        signal.signal(signal.SIGIO, lambda *_: os.killpg(0, signal.SIGKILL))
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpgrp())
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)


def _limit_memory(megabytes: int) -> None:
    """Limit data rather than address space, which LibreOffice and Java reserve by the gigabyte without using it."""
    hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
    soft = megabytes * MB if hard == resource.RLIM_INFINITY else min(megabytes * MB, hard)
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (soft, hard))


def _peak_size() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def _portable(error: Exception) -> Exception:
    """A library's own exceptions may not survive pickling, and would make the coordinator import the library."""
    if isinstance(error, PagedexError) or type(error).__module__ == "builtins":
        return error
    return RuntimeError(f"{type(error).__name__}: {error}")
