"""The MCP server over HTTP."""

from contextvars import ContextVar
from functools import cached_property
from typing import TYPE_CHECKING

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from connector.errors import ConfigError
from connector.mcp import require_sdk
from connector.web.backend import Backend
from connector.web.download import link_to
from connector.web.faults import fault

if TYPE_CHECKING:
    from mcp.server.mcpserver import MCPServer

_REQUEST_BYTES = 256 * 1024
_BASE_URL: ContextVar[str] = ContextVar("base_url")


class Endpoint:
    """It keeps no sessions. Each request is served by tasks of its own, which therefore know who is asking."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            server = await run_in_threadpool(lambda: self._server)
        except ConfigError as error:
            return await fault(501, error.message, error.remedy)(scope, receive, send)
        from mcp.server.transport_security import TransportSecuritySettings

        request = Request(scope)
        is_https = request.headers.get("x-forwarded-proto", "").startswith("https")
        _BASE_URL.set(str(request.base_url.replace(scheme="https") if is_https else request.base_url))
        server.streamable_http_app(
            stateless_http=True,
            json_response=True,
            json_cancel_on_disconnect=True,
            max_request_body_size=_REQUEST_BYTES,
            transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),  # `Guard` does that
        )
        manager = server.session_manager
        async with manager.run():
            return await manager.handle_request(scope, receive, send)

    @cached_property
    def _server(self) -> "MCPServer":
        """Importing the SDK takes a second, which a daemon that no assistant asks does not spend."""
        require_sdk()
        from connector.mcp.server import create_server
        from connector.mcp.tools import Tools

        return create_server(lambda: Tools(self._backend.retriever, lambda page: _BASE_URL.get() + link_to(page)))
