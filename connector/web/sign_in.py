"""Telling who made a request: by the token, a proxy's headers or a session. Signing browsers in and out."""

import logging
from urllib.parse import parse_qs, quote

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from connector.access.readers import Reader, Readers
from connector.access.sessions import GUESS_SECONDS, Passwords, Sessions
from connector.errors import AccessError, DirectoryError, ThrottledError
from connector.web import shell
from connector.web.access import SESSION_SECONDS, Access, is_loopback_host
from connector.web.callers import Caller
from connector.web.faults import challenge, fault

log = logging.getLogger(__name__)

_FORM_BYTES = 8192
_TOKEN_HOLDER = ""  # the name in the session of someone who signed in with the token
_NEEDS_HTTPS = "Passwords are accepted only over HTTPS. Open this page at its https:// address."


class SignIn:
    """Once readers have names, every session is kept on the server. Until then a cookie is signed with the token."""

    def __init__(self, access: Access, readers: Readers) -> None:
        self.settings = settings = readers.settings
        self.required = bool(access.token or settings.ldap)
        self._access = access
        self._readers = readers
        self._passwords = Passwords(readers)
        self._sessions = Sessions(settings.session_seconds) if settings.ldap or settings.user_header else None
        self._cookie = f"pagedex-{access.port}"  # browsers share a host's cookies among its ports

    async def caller(self, request: Request) -> Caller | None:
        """`None` if the request must sign in first. Raises `AccessError` or `DirectoryError`."""
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and self._access.admits_token(token.encode("latin-1")):
            return await self._with_token(request)
        cookie = request.cookies.get(self._cookie, "")
        if not self._sessions:
            signed = self._access.token and self._access.admits_session(cookie)
            return Caller(admin=True, has_session=True) if signed else None
        name = self._sessions.name(cookie)
        if name is None:
            return None
        if name == _TOKEN_HOLDER:
            return Caller(admin=True, has_session=True)
        try:
            return self._as_caller(await run_in_threadpool(self._readers.named, name), has_session=True)
        except AccessError:  # the account was disabled or deleted
            self._sessions.end(cookie)
            return None

    async def _with_token(self, request: Request) -> Caller:
        names, groups = (_values(request, each) for each in (self.settings.user_header, self.settings.groups_header))
        if not names:
            return Caller(admin=True)
        if len(names) > 1:
            raise AccessError(f"{self.settings.user_header} is given twice", "let the proxy replace it, not add to it")
        if not names[0].strip():  # the proxy let a visitor through who has not signed in
            return Caller()
        return self._as_caller(await run_in_threadpool(self._readers.from_proxy, names[0], ",".join(groups).split(",")))

    def _as_caller(self, reader: Reader, *, has_session: bool = False) -> Caller:
        return Caller(reader, self._readers.is_admin(reader), has_session)

    def page(self, request: Request, complaint: str = "", name: str = "") -> Response:
        asks_password = bool(self.settings.ldap)
        if asks_password and not _is_private(request):
            asks_password, complaint = False, complaint or _NEEDS_HTTPS
        token = bool(self._access.token)
        return challenge(shell.sign_in_page(complaint, password=asks_password, token=token, name=name))

    async def sign_in(self, request: Request) -> Response:
        """The form posts to the address that was asked for, so a shared link survives it."""
        body = b""
        async for chunk in request.stream():
            body += chunk
            if len(body) > _FORM_BYTES:
                return fault(413, f"a sign-in may have at most {_FORM_BYTES:,} bytes")
        form = {key: values[0] for key, values in parse_qs(body.decode("latin-1"), keep_blank_values=True).items()}
        if self.settings.ldap and "token" not in form:
            return await self._with_password(request, form.get("username", ""), form.get("password", ""))
        if not self._access.admits_token(form.get("token", "").encode()):
            return self.page(request, "That is not the token.")
        return self._start(request, _TOKEN_HOLDER)

    async def _with_password(self, request: Request, name: str, password: str) -> Response:
        if not _is_private(request):
            return self.page(request)
        try:
            account = await run_in_threadpool(self._passwords.check, name, password, _address(request))
        except ThrottledError:
            page = self.page(request, f"Too many wrong guesses. Try again in {GUESS_SECONDS // 60} minutes.", name)
            page.status_code, page.headers["Retry-After"] = 429, str(GUESS_SECONDS)
            return page
        except DirectoryError as error:
            log.warning("%s", error)
            page = self.page(request, "Passwords cannot be checked at the moment. Try again later.", name)
            page.status_code = 503
            return page
        return self._start(request, account) if account else self.page(request, "The name or password is wrong.", name)

    def _start(self, request: Request, name: str) -> Response:
        query = request.scope["query_string"].decode("latin-1")
        here = "./" + quote(request.scope["path"].rpartition("/")[2], safe="")
        response = RedirectResponse(f"{here}?{query}" if query else here, 303)
        cookie = self._sessions.start(name) if self._sessions else self._access.new_session()
        seconds = int(self.settings.session_seconds) if self._sessions else SESSION_SECONDS
        response.set_cookie(self._cookie, cookie, seconds, secure=_is_https(request), httponly=True)
        return response

    def sign_out(self, request: Request) -> Response:
        if self._sessions:
            self._sessions.end(request.cookies.get(self._cookie, ""))
        response = RedirectResponse("./", 303)
        response.delete_cookie(self._cookie)
        return response


def _values(request: Request, header: str | None) -> list[str]:
    """Proxies send names in UTF-8. Bytes that are not stay distinct, and so name nobody else."""
    values = request.headers.getlist(header) if header else []
    return [value.encode("latin-1").decode(errors="surrogateescape") for value in values]


def _address(request: Request) -> str:
    """Behind a proxy on this machine, the address that it added. Else one guesser would lock everyone out."""
    peer = request.client.host if request.client else ""
    forwarded = ",".join(request.headers.getlist("x-forwarded-for")).rpartition(",")[2].strip()
    return forwarded if forwarded and peer in ("127.0.0.1", "::1") else peer


def _is_https(request: Request) -> bool:
    said = request.scope["scheme"], request.headers.get("x-forwarded-proto", ""), request.headers.get("origin", "")
    return any(each.startswith("https") for each in said)


def _is_private(request: Request) -> bool:
    """Whether a password would travel encrypted or not at all. Browsers send Sec-Fetch headers only then."""
    headers = request.headers
    return _is_https(request) or "sec-fetch-site" in headers or is_loopback_host(headers.get("host", ""))
