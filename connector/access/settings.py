"""The section `access`: how Pagedex learns who is asking."""

import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from connector.access.principals import read_principals

_HEADER = re.compile(r"[A-Za-z0-9_-]+")


@dataclass(frozen=True, kw_only=True)
class LdapSettings:
    """`ldap://` is upgraded with StartTLS, so nothing is ever sent in the clear."""

    url: str
    base: str
    username: str | None = None
    password: str | None = field(default=None, repr=False)
    ca_certificate: str | None = None
    timeout_seconds: float = 10

    def __post_init__(self) -> None:
        address = urlsplit(self.url.strip())
        if address.scheme not in ("ldap", "ldaps") or not address.hostname or "@" in address.netloc:
            raise ValueError("url should be such as ldaps://dc.example.org, without a login")
        if address.port == 0 or not self.timeout_seconds > 0:
            raise ValueError("the port and timeout_seconds must be above zero")
        if "=" not in self.base:
            raise ValueError("base should be such as DC=example,DC=org")
        if bool(self.username) != bool(self.password):
            raise ValueError("give both username and password, or neither")


@dataclass(frozen=True, kw_only=True)
class AccessSettings:
    """A reader's groups are kept for `groups_seconds`, and a sign-in lasts for `session_seconds`."""

    user_header: str | None = None
    groups_header: str | None = None
    ldap: LdapSettings | None = None
    admins: Any = ()
    groups_seconds: float = 60
    session_seconds: float = 12 * 3600

    def __post_init__(self) -> None:
        try:
            object.__setattr__(self, "admins", read_principals(self.admins))
        except ValueError as error:
            raise ValueError(f"admins: {error}") from None
        for header in (self.user_header, self.groups_header):
            if header is not None and not _HEADER.fullmatch(header):
                raise ValueError(f"{header!r} is not the name of a header, such as X-Forwarded-User")
        if self.groups_header and not self.user_header:
            raise ValueError("groups_header needs user_header")
        if not (self.groups_seconds >= 0 and self.session_seconds > 0):
            raise ValueError("groups_seconds cannot be negative, and session_seconds must be above zero")
