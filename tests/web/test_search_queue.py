"""Searches end when their client leaves or their time is over, and only so many run and wait."""

import asyncio
import threading

import pytest
from starlette.requests import Request

from connector.errors import BusyError
from connector.index import cancellation
from connector.web.search_queue import SearchQueue


class Client:
    """Its search runs until it is interrupted."""

    def __init__(self, queue):
        self.left, self.started, self.interrupted = asyncio.Event(), threading.Event(), threading.Event()
        self.request = Request({"type": "http"}, self._receive)
        self.answer = asyncio.ensure_future(queue.run(self.request, self._search))

    async def _receive(self):
        await self.left.wait()
        return {"type": "http.disconnect"}

    def _search(self):
        with cancellation.interrupted_by(self.interrupted.set):
            self.started.set()
            self.interrupted.wait(60)


def test_searches_whose_clients_left_make_way_for_the_next():
    async def scene():
        queue = SearchQueue(at_once=1, waiting=1, seconds=60)
        running, waiting, refused = (Client(queue) for _ in range(3))
        with pytest.raises(BusyError, match="2 searches are running or waiting"):
            await refused.answer
        await asyncio.to_thread(running.started.wait)
        for client in (waiting, running):
            client.left.set()
            await asyncio.gather(client.answer, return_exceptions=True)
        assert await queue.run(refused.request, lambda: "found") == "found"
        assert (running.interrupted.is_set(), waiting.started.is_set()) == (True, False)

    asyncio.run(scene())


def test_a_search_is_refused_when_its_time_is_over():
    async def scene():
        client = Client(SearchQueue(at_once=1, waiting=0, seconds=0.5))
        with pytest.raises(BusyError, match=r"limit is 0\.5 seconds"):
            await client.answer
        assert client.interrupted.wait(60)

    asyncio.run(scene())
