"""A bound on what requests ask of the workers."""

from collections.abc import Callable
from typing import TypeVar

from anyio import CapacityLimiter, Semaphore, to_thread
from starlette.requests import Request

from connector.errors import BusyError

T = TypeVar("T")

_AT_ONCE = 2
_WAITING = 32


class WorkerQueue:
    """It has threads of its own, so searches never wait behind it."""

    def __init__(self) -> None:
        self._turns = Semaphore(_AT_ONCE)
        self._threads = CapacityLimiter(_AT_ONCE)

    async def run(self, request: Request, work: Callable[[], T], *, needs_worker: bool) -> T:
        if not needs_worker:
            return await to_thread.run_sync(work)
        if self._turns.statistics().tasks_waiting >= _WAITING:
            raise BusyError(f"over {_WAITING} pages are waiting to be drawn", "try again in a moment")
        async with self._turns:
            if await request.is_disconnected():
                raise BusyError("the request was given up while it waited")
            return await to_thread.run_sync(work, limiter=self._threads, abandon_on_cancel=True)
