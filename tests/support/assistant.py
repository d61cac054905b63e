"""The official MCP client, for tests that are not asynchronous."""

from contextlib import asynccontextmanager, contextmanager

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.support.workspace import COMMAND, environment


class Assistant:
    def __init__(self, portal, client):
        self._portal = portal
        self._client = client

    def tools(self):
        return self._portal.call(self._client.list_tools).tools

    def call(self, tool, **arguments):
        return self._portal.call(self._client.call_tool, tool, arguments)

    def ask(self, tool, **arguments):
        answer = self.call(tool, **arguments)
        assert not answer.is_error, answer.content
        return answer.structured_content or answer.content

    def error(self, tool, **arguments):
        answer = self.call(tool, **arguments)
        assert answer.is_error
        return answer.content[0].text


@contextmanager
def connected(server, **options):
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server, **options)) as client:
        yield Assistant(portal, client)


def command(*arguments):
    return StdioServerParameters(
        command=COMMAND[0], args=[*COMMAND[1:], "mcp", *map(str, arguments)], env=environment()
    )


@asynccontextmanager
async def over_http(url, headers=None, app=None):
    """With an `app`, it is called in this process."""
    transport = httpx2.ASGITransport(app) if app else None
    async with (
        httpx2.AsyncClient(headers=headers, transport=transport, trust_env=False, timeout=90) as http,
        streamable_http_client(url, http_client=http) as streams,
    ):
        yield streams
