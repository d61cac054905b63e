"""Who may ask: where to listen, under which names, and with which token."""

import hmac
import re
import time
from dataclasses import dataclass, field
from ipaddress import IPv4Address, IPv6Address, ip_address

from connector.config import DaemonSettings
from connector.errors import ConfigError

SESSION_SECONDS = 30 * 24 * 3600

_AUTHORITY = re.compile(r"(?:\[(?P<address>[0-9a-f:.]+(?:%\w+)?)\]|(?P<name>[\w.*-]*))(?::(?P<port>[0-9]{1,5}))?")


@dataclass(frozen=True)
class Access:
    """`host` has no brackets. `allowed_hosts` are in lower case, without ports."""

    host: str
    port: int
    token: str | None = field(default=None, repr=False)
    allowed_hosts: frozenset[str] = frozenset()

    @classmethod
    def of(cls, settings: DaemonSettings) -> "Access":
        """Raises `ConfigError` for an address that others can reach, unless there is a token."""
        listen = _without_scheme(settings.listen)
        host, port = _split(f":{listen}" if listen.isdecimal() else listen) or ("", None)
        if port is None or port > 65535 or "*" in host:
            raise ConfigError(
                f"cannot listen on {settings.listen!r}", "write HOST:PORT, such as 127.0.0.1:8480 or [::1]:8480"
            )
        token = (settings.token or "").strip() or None
        access = cls(host or "127.0.0.1", port, token, frozenset(map(_allowed_host, settings.allowed_hosts)))
        if not token and not _is_loopback(access.host):
            raise ConfigError(
                f"listening on {access.host} would show every indexed file to the network, so it needs a token",
                "set daemon.token or PAGEDEX_TOKEN to a long random text, or listen on 127.0.0.1",
            )
        return access

    def admits_host(self, header: str) -> bool:
        """Another site can point its own name at this address (DNS rebinding), but it cannot learn the token."""
        host, _ = _split(header) or ("", None)
        if not host:
            return False
        if _is_loopback(host) or host in self.allowed_hosts or "*" in self.allowed_hosts:
            return True
        if _is_loopback(self.host):
            return False
        return not self.allowed_hosts or host == self.host or _address(host) is not None

    def admits_token(self, given: bytes) -> bool:
        return self.token is not None and hmac.compare_digest(given.strip(), self.token.encode())

    def new_session(self) -> str:
        """What a browser keeps in place of the token. It ends with time, and when the token changes."""
        return self._signed(str(int(time.time()) + SESSION_SECONDS))

    def admits_session(self, session: str) -> bool:
        until = session.partition(".")[0]
        return hmac.compare_digest(session.encode(), self._signed(until).encode()) and int(until) > time.time()

    def _signed(self, until: str) -> str:
        return f"{until}.{hmac.new((self.token or '').encode(), f'session {until}'.encode(), 'sha256').hexdigest()}"


def is_loopback_host(header: str) -> bool:
    return _is_loopback((_split(header) or ("",))[0])


def _without_scheme(text: str) -> str:
    return re.sub(r"^https?://", "", text.strip().lower()).rstrip("/")


def _split(authority: str) -> tuple[str, int | None] | None:
    found = _AUTHORITY.fullmatch(authority.lower())
    if not found:
        return None
    return found["address"] or found["name"].removesuffix("."), int(found["port"]) if found["port"] else None


def _allowed_host(given: str) -> str:
    text = _without_scheme(given)
    host, _ = (text, None) if _address(text) else _split(text) or ("", None)
    if not host or ("*" in host and host != "*"):
        raise ConfigError(f"daemon.allowed_hosts: {given!r} is not a host name", "write one such as search.example.org")
    return host


def _address(host: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None


def _is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host == "localhost"
