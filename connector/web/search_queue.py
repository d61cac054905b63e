"""A bound on how many searches run and wait, and on how long they take."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any, TypeVar

from starlette.requests import Request

from connector.errors import BusyError
from connector.index.cancellation import Cancellation

T = TypeVar("T")


class SearchQueue:
    """A search is cancelled when its client leaves, when its `seconds` are over, and when the server stops."""

    def __init__(self, *, at_once: int, waiting: int, seconds: float) -> None:
        self._threads = ThreadPoolExecutor(at_once, "pagedex-search")
        self._most = at_once + waiting
        self._seconds = seconds
        self._admitted = 0

    async def run(self, request: Request, work: Callable[[], T]) -> T:
        if self._admitted >= self._most:
            raise BusyError(f"{self._most} searches are running or waiting", "try again in a moment")
        cancellation = Cancellation()
        job = self._threads.submit(copy_context().run, cancellation.run, work)  # the context says who asks
        result, left = asyncio.wrap_future(job), asyncio.ensure_future(_disconnection(request))
        self._admitted += 1
        try:
            either: list[asyncio.Future[Any]] = [result, left]
            await asyncio.wait(either, timeout=self._seconds, return_when=asyncio.FIRST_COMPLETED)
            if result.done():
                return result.result()
            if not job.running():
                raise BusyError("the search did not get its turn in time", "try again in a moment")
            raise BusyError(
                f"the search was stopped, as the limit is {self._seconds:g} seconds",
                "use fewer wildcards or add a filter; pagedex search has no such limit",
            )
        except asyncio.CancelledError:  # uvicorn would log a traceback, and answer 500
            raise BusyError("the server is stopping", "try again in a moment") from None
        finally:
            self._admitted -= 1
            left.cancel()
            if result.cancel():
                cancellation.cancel()


async def _disconnection(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
