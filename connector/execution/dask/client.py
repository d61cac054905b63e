"""The connection to a Dask scheduler. No error of Dask's gets past it."""

import asyncio
import io
import itertools
import logging
import pickle
import re
import sys
import time
import warnings
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any
from uuid import uuid4

from connector.content.clean import one_line
from connector.errors import ConfigError
from connector.execution.base import Cancelled
from connector.execution.dask.messages import ClusterError, WorkerGoneError

_ADDRESS = re.compile(r"(?:(tcp|tls)://)?(\[[0-9a-f:.]+\]|[\w.-]+)(?::(\d{1,5}))?/?", re.IGNORECASE)
_DEFAULT_PORT = 8786
_CONNECT_SECONDS = 5
_SILENT_SECONDS = 60
_CLOSE_SECONDS = 2
_TICK_SECONDS = 0.2


def scheduler_address(typed: str) -> str:
    found = _ADDRESS.fullmatch(typed.strip())
    if not found or not 0 < int(found[3] or _DEFAULT_PORT) < 1 << 16:
        raise ConfigError("the cluster's address cannot be read", "write tcp://HOST:8786 or tls://HOST:8786")
    return f"{(found[1] or 'tcp').lower()}://{found[2]}:{found[3] or _DEFAULT_PORT}"


class _Call:
    """Unpickling it makes the call."""

    def __init__(self, function: Callable[..., bytes], arguments: tuple[object, ...]) -> None:
        self._call = function, arguments

    def __reduce__(self) -> tuple[Callable[..., bytes], tuple[object, ...]]:
        return self._call


def _opaque(function: Callable[..., bytes], *arguments: object) -> tuple[Callable[..., Any], io.BytesIO]:
    """A call that shows no argument in Dask's logs and dashboard, and that a scheduler without Pagedex can pass on."""
    return pickle.load, io.BytesIO(pickle.dumps(_Call(function, arguments)))


async def _test_connection(address: str) -> None:
    """A client waits for ever at a port that accepts it and stays silent, as the dashboard's does."""
    from distributed.comm.core import connect
    from distributed.security import Security

    connecting = connect(address, _CONNECT_SECONDS, **Security().get_connection_args("client"))
    await (await asyncio.wait_for(connecting, _CONNECT_SECONDS + 1)).close()


def _connect(address: str) -> Any:
    is_ours = "distributed" not in sys.modules
    try:
        from distributed import Client
    except ImportError:
        raise ConfigError("--cluster needs the package distributed", "pip install 'pagedex[cluster]'") from None
    if is_ours:  # importing it adds a handler that prints tracebacks for what is reported here in one line
        logging.getLogger("distributed").handlers = [logging.NullHandler()]
    try:
        with ThreadPoolExecutor(1) as thread:  # this one may have an event loop already
            thread.submit(asyncio.run, _test_connection(address)).result()
        with warnings.catch_warnings(action="ignore"):
            return Client(address, timeout=_SILENT_SECONDS, set_as_default=False, name="pagedex")
    except Exception as error:
        cause = error if isinstance(error, TimeoutError) else error.__cause__ or error
        said = "no answer" if isinstance(cause, TimeoutError) else one_line(str(cause)).rpartition(">: ")[2][:200]
        remedy = "check the address, and that `dask scheduler` runs there"
        if address.startswith("tls:"):
            remedy += " with certificates that match those under distributed.comm.tls in Dask's configuration"
        raise ClusterError(f"the scheduler at {address} cannot be reached: {said}", remedy) from None


class ClusterClient:
    """Once it is broken, it stays so. Waiting methods call `check` several times a second, which may raise."""

    def __init__(self, address: str) -> None:
        self.address = address
        self._client = _connect(address)
        self._keys = map(f"pagedex-{uuid4().hex}-{{}}".format, itertools.count())
        self._closed = False
        self._silent = False

    def check(self) -> None:
        if self._closed:
            raise Cancelled
        self._silent = self._silent or self._client.status != "running"
        if self._silent:
            remedy = "start it and run again: what is indexed stays, and the rest follows"
            raise ClusterError(f"the scheduler at {self.address} has stopped answering", remedy)

    def threads(self) -> dict[str, int]:
        """How many threads each worker has, by its address."""
        deadline = time.monotonic() + _SILENT_SECONDS

        def give_up() -> None:
            self._silent = self._silent or time.monotonic() > deadline

        while True:
            with suppress(WorkerGoneError):
                return dict(self._await(self._client.nthreads, give_up))
            give_up()
            time.sleep(_TICK_SECONDS)

    def submit(self, worker: str, function: Callable[..., bytes], *arguments: object, urgent: bool = False) -> Any:
        """Queue a call for one of the worker's threads. Releasing the future that this returns cancels it."""
        self.check()
        try:
            call = _opaque(function, *arguments)
            return self._client.submit(*call, key=next(self._keys), workers=[worker], priority=int(urgent), pure=False)
        except Exception:
            self.check()
            raise WorkerGoneError from None

    def result(self, future: Any, check: Callable[[], None]) -> Any:
        """The unpickled reply. If the call raised, that is the cause of a `WorkerGoneError`."""
        reply = self._await(lambda: future, check)
        try:
            return pickle.loads(reply)
        except (AttributeError, ImportError, TypeError) as error:  # another release of Pagedex wrote it
            raise WorkerGoneError from error

    def run(self, worker: str, check: Callable[[], None], function: Callable[..., bytes], *arguments: object) -> Any:
        """The reply to a short call, which does not wait for one of the worker's threads."""
        call = _opaque(function, *arguments)
        return pickle.loads(self._await(lambda: self._client.run(*call, workers=[worker]), check)[worker])

    def notify(self, worker: str, function: Callable[..., bytes], *arguments: object) -> None:
        """A short call whose outcome nobody waits for."""

        async def call() -> None:
            with suppress(Exception):
                await self._client.run(*_opaque(function, *arguments), workers=[worker])

        if not self._closed:
            with suppress(RuntimeError):  # the loop has closed
                asyncio.run_coroutine_threadsafe(call(), self._client.loop.asyncio_loop)

    def close(self) -> None:
        self._closed = True
        with suppress(Exception):
            self._client.close(timeout=_CLOSE_SECONDS)

    def _await(self, start: Callable[[], Awaitable[Any]], check: Callable[[], None]) -> Any:
        """On its own event loop, the client's methods are coroutines, which can be given up at any time."""

        async def outcome() -> Any:
            return await start()

        self.check()
        running = asyncio.run_coroutine_threadsafe(outcome(), self._client.loop.asyncio_loop)
        try:
            while not wait([running], _TICK_SECONDS).done and not running.cancelled():
                check()
                self.check()
        except BaseException:
            with suppress(RuntimeError):  # the loop has closed
                running.cancel()
            raise
        try:
            value = running.result()
        except Exception as error:
            self.check()
            raise WorkerGoneError from error
        if isinstance(value, BaseException):  # a cancelled future's
            raise WorkerGoneError
        return value
