"""What every request passes first, and what every answer carries."""

import logging

from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from connector.errors import AccessError, DirectoryError
from connector.web.access import Access
from connector.web.backend import Backend
from connector.web.callers import CALLER, Caller
from connector.web.faults import challenge, fault
from connector.web.shell import is_followed_link
from connector.web.sign_in import SignIn

log = logging.getLogger(__name__)

_HEALTH = frozenset({"/healthz", "/readyz"})
_UNLESS_GIVEN = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'; sandbox allow-downloads",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """ASGI middleware. It checks the Host header, and lets a request pass only once it knows who made it."""

    def __init__(self, app: ASGIApp, access: Access, backend: Backend) -> None:
        self._app = app
        self._access = access
        self._backend = backend
        self._sign_in: SignIn | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _UNLESS_GIVEN.items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            found = await self._intercept(Request(scope, receive))
        except ClientDisconnect:
            return None
        if isinstance(found, Response):
            return await found(scope, receive, send_with_headers)
        before = CALLER.set(found)
        try:
            return await self._app(scope, receive, send_with_headers)
        finally:
            CALLER.reset(before)

    async def _intercept(self, request: Request) -> Response | Caller:
        path, headers = request.scope["path"], request.headers
        if not self._access.admits_host(headers.get("host", "")):
            return fault(400, "this server does not answer to that host name", "add it to daemon.allowed_hosts")
        if path in _HEALTH:
            return Caller()
        # Another site may link here, but it may not ask from its own page: it could tell hits by the time they take.
        is_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
        if headers.get("sec-fetch-site") in {"cross-site", "same-site"} and not is_link:
            return fault(403, "requests from the pages of other sites are refused")
        try:
            return await self._identify(request)
        except AccessError as error:
            return fault(403, error.message, error.remedy)
        except DirectoryError as error:
            log.warning("%s", error)
            return fault(503, "your groups cannot be looked up at the moment", "try again later")

    async def _identify(self, request: Request) -> Response | Caller:
        path, policy = request.scope["path"], self._backend.retriever.policy
        if not self._sign_in or self._sign_in.settings != policy.readers.settings:  # new settings end all sessions
            self._sign_in = SignIn(self._access, policy.readers)
        sign_in = self._sign_in
        if not sign_in.required:
            return Caller(admin=not policy.has_restrictions)
        is_page = path == "/" or is_followed_link(request)
        if request.method == "POST" and is_page:
            return await sign_in.sign_in(request)
        if request.method == "POST" and path == "/sign-out":
            return sign_in.sign_out(request)
        if caller := await sign_in.caller(request):
            return caller
        if is_page:
            return sign_in.page(request)
        needed = "a sign-in" if sign_in.settings.ldap else "the token"
        return challenge(fault(401, f"this needs {needed}", "sign in, or send the header Authorization: Bearer TOKEN"))
