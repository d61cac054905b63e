"""Accounts, their groups and their passwords in Active Directory or another LDAP server."""

import math
import re
import ssl
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from time import time
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import ldap3
from ldap3.core.exceptions import LDAPException
from ldap3.utils.conv import escape_bytes, escape_filter_chars

from connector.access.principals import account_of, fold, is_domain_sid, named
from connector.access.settings import LdapSettings
from connector.access.windows import read_sid, sid_bytes
from connector.errors import ConfigError, DirectoryError

_ACTIVE_DIRECTORY = "1.2.840.113556.1.4.800"  # the capability by which it names itself
_WRONG_LOGIN = 49
_DISABLED = 0x2
_SECONDS_FROM_1601_TO_1970 = 11_644_473_600
_GROUPS_AT_ONCE = 200  # below the 500 and 1,000 entries at which OpenLDAP and Active Directory cut an answer
_NAMING_CONTEXTS = ("defaultNamingContext", "configurationNamingContext")
_WINDOWS_USER = (
    *("sAMAccountName", "userPrincipalName", "objectSid", "sIDHistory"),
    *("userAccountControl", "accountExpires", "uidNumber", "gidNumber"),
)


class Account(NamedTuple):
    """`name` finds the account again. `full_names` are those by which SSSD and winbind know it."""

    dn: str
    name: str
    principals: frozenset[str]
    uid: int | None
    gids: tuple[int, ...]
    full_names: tuple[str, ...] = ()


class _Entry(NamedTuple):
    dn: str
    values: Any

    def raw(self, attribute: str) -> list[bytes]:
        return list(self.values.get(attribute) or ())

    def texts(self, attribute: str) -> list[str]:
        return [value.decode() for value in self.raw(attribute)]

    def number(self, attribute: str) -> int | None:
        return next(map(int, self.raw(attribute)), None)


class _Tls(ldap3.Tls):  # type: ignore[misc]
    """ldap3 checks the server's name with code of its own, which knows no IP addresses. This leaves it to OpenSSL."""

    def __init__(self, context: ssl.SSLContext) -> None:
        super().__init__()
        self._context = context

    def wrap_socket(self, connection: Any, do_handshake: bool = False) -> None:
        connection.socket = self._context.wrap_socket(connection.socket, server_hostname=connection.server.host)


class Directory:
    """Each call makes a connection of its own. All raise `DirectoryError` unless the server gave a whole answer."""

    def __init__(self, settings: LdapSettings) -> None:
        self._settings = settings
        try:
            self._tls = ssl.create_default_context(cafile=settings.ca_certificate)
        except OSError as error:
            cause = error.strerror or error
            raise ConfigError(f"access.ldap.ca_certificate: {cause}", "give the path of a PEM file") from None
        self._tls.verify_flags &= ~ssl.VERIFY_X509_STRICT  # Python 3.13 would refuse the certificates that Samba makes

    def find(self, name: str) -> Account | None:
        """The one active account named `alice` or, in Active Directory, `alice@example.org` or `EXAMPLE\\alice`."""
        with self._connection() as connection:
            [root] = self._search(connection, "", None, ["supportedCapabilities", *_NAMING_CONTEXTS])
            windows = _ACTIVE_DIRECTORY in root.texts("supportedCapabilities")
            login = self._settings.username
            if login and windows and not re.search(r"[=@\\]", login):
                login = f"{login}@{_dns_name(root)}"
            if login and not self._bind(connection, login, self._settings.password or ""):
                raise DirectoryError("the directory refused Pagedex's login", "check access.ldap.username and password")
            return self._windows_account(connection, root, name) if windows else self._posix_account(connection, name)

    def accepts(self, account: Account, password: str) -> bool:
        if not password:  # LDAP takes an empty password for an anonymous login, which succeeds
            return False
        with self._connection() as connection:
            return self._bind(connection, account.dn, password)

    @contextmanager
    def _connection(self) -> Iterator[Any]:
        address, timeout = urlsplit(self._settings.url.strip()), math.ceil(self._settings.timeout_seconds)
        secure = address.scheme == "ldaps"
        server = ldap3.Server(
            address.hostname, address.port, secure, get_info=ldap3.NONE, tls=_Tls(self._tls), connect_timeout=timeout
        )
        connection = ldap3.Connection(server, receive_timeout=timeout, auto_referrals=False, read_only=True)
        try:
            connection.open()
            if not secure and not connection.start_tls():
                raise DirectoryError("the directory does not offer TLS", "use ldaps:// in access.ldap.url")
            yield connection
        except (LDAPException, OSError) as error:
            untrusted = "CERTIFICATE_VERIFY_FAILED" in str(error)
            remedy = "set access.ldap.ca_certificate, and use the name in the certificate" if untrusted else None
            cause = "its certificate is not trusted" if untrusted else connection.last_error or error
            raise DirectoryError(f"the directory cannot be asked: {cause}", remedy or "check access.ldap.url") from None
        finally:
            with suppress(LDAPException, OSError):
                connection.unbind()

    def _bind(self, connection: Any, login: str, password: str) -> bool:
        # Bytes pass as they are. ldap3 would normalize text, which Active Directory does not.
        connection.authentication, connection.user, connection.password = ldap3.SIMPLE, login, password.encode()
        if not connection.bind() and connection.result["result"] != _WRONG_LOGIN:
            raise DirectoryError(f"the directory answered a login with {connection.result['description']}")
        return bool(connection.bound)

    def _search(self, connection: Any, base: str, query: str | None, attributes: Sequence[str]) -> list[_Entry]:
        """The entries under `base` that match, or without a query that entry alone."""
        connection.search(
            base, query or "(objectClass=*)", ldap3.SUBTREE if query else ldap3.BASE, attributes=attributes
        )
        if connection.result["result"]:
            cause = connection.result["description"]
            raise DirectoryError(f"the directory answered a search with {cause}", "check access.ldap.base and username")
        found = (each for each in connection.response if each["type"] == "searchResEntry")
        return [_Entry(each["dn"], each["raw_attributes"]) for each in found]

    def _search_any(self, connection: Any, base: str, tests: Sequence[str], attributes: Sequence[str]) -> list[_Entry]:
        parts = (tests[at : at + _GROUPS_AT_ONCE] for at in range(0, len(tests), _GROUPS_AT_ONCE))
        return [each for part in parts for each in self._search(connection, base, f"(|{''.join(part)})", attributes)]

    def _windows_account(self, connection: Any, root: _Entry, name: str) -> Account | None:
        top, configuration = (root.texts(each)[0] for each in _NAMING_CONTEXTS)
        query = f"(nCName={escape_filter_chars(top)})"
        partitions = self._search(connection, f"CN=Partitions,{configuration}", query, ["nETBIOSName"])
        forms = ["{}", f"{{}}@{_dns_name(root)}"]
        forms += [f"{short}\\{{}}" for each in partitions for short in each.texts("nETBIOSName")]
        user = self._windows_user(connection, name, forms)
        if user is None:
            return None
        [token] = self._search(connection, user.dn, None, ["tokenGroups"])
        if not token.raw("tokenGroups"):  # every account has a primary group
            remedy = "add access.ldap.username to the Windows Authorization Access Group"
            raise DirectoryError("the directory does not show an account's groups to Pagedex", remedy)
        # The built-in groups here are the domain controller's own. A file server has others under the same SIDs.
        sids = [sid for sid in map(read_sid, token.raw("tokenGroups")) if is_domain_sid(sid)]
        tests = [f"(objectSid={escape_bytes(sid_bytes(sid))})" for sid in sids]
        groups = self._search_any(connection, top, tests, ["sAMAccountName", "gidNumber"])
        own, login = f"sid:{read_sid(user.raw('objectSid')[0])}", user.texts("sAMAccountName")[0]
        principals = {own, *filter(None, [account_of(own)])}
        principals |= {f"sid:{sid}" for sid in (*sids, *map(read_sid, user.raw("sIDHistory")))}
        principals |= {f"user:{fold(each)}" for each in (*_spelt(login, forms), *user.texts("userPrincipalName"))}
        for group in groups:
            spellings = (*_spelt(group.texts("sAMAccountName")[0], forms), group.dn)
            principals |= {f"group:{fold(each)}" for each in spellings}
        full_names = tuple(_spelt(login, forms[1:]))
        return Account(user.dn, login, frozenset(principals), user.number("uidNumber"), _gids(user, groups), full_names)

    def _windows_user(self, connection: Any, name: str, forms: Sequence[str]) -> _Entry | None:
        """A domain's name is taken off only if it is this domain's."""
        logins = {name, name.partition("\\")[2], name.rpartition("@")[0]} - {""}
        tests = [
            f"(sAMAccountName={escape_filter_chars(login)})"
            for login in logins
            if fold(name) in map(fold, _spelt(login, forms))
        ]
        tests += [f"(userPrincipalName={escape_filter_chars(name)})"] if "@" in name else []
        tests += [f"(objectSid={name})"] if is_domain_sid(name) else []
        query = f"(&(objectCategory=person)(objectClass=user)(|{''.join(tests)}))"
        found = self._search(connection, self._settings.base, query, _WINDOWS_USER)
        if len(found) != 1 or (found[0].number("userAccountControl") or 0) & _DISABLED:
            return None
        expires = found[0].number("accountExpires")
        return None if expires and expires / 10**7 - _SECONDS_FROM_1601_TO_1970 < time() else found[0]

    def _posix_account(self, connection: Any, name: str) -> Account | None:
        base, wanted = self._settings.base, ["cn", "gidNumber"]
        found = self._search(connection, base, f"(uid={escape_filter_chars(name)})", ["uid", "uidNumber", "gidNumber"])
        if len(found) != 1:
            return None
        user, logins = found[0], found[0].texts("uid")
        tests = [f"(memberUid={escape_filter_chars(login)})" for login in logins] + _has_member([user.dn])
        tests += [f"(&(objectClass=posixGroup)(gidNumber={gid}))" for gid in _gids(user, ())]
        groups: dict[str, _Entry] = {}
        while new := {e.dn: e for e in self._search_any(connection, base, tests, wanted) if e.dn not in groups}:
            groups |= new
            tests = _has_member(new)
        principals = {named("user", login) for login in logins}
        principals |= {f"group:{fold(each)}" for group in groups.values() for each in (*group.texts("cn"), group.dn)}
        return Account(
            user.dn, logins[0], frozenset(principals), user.number("uidNumber"), _gids(user, groups.values())
        )


def _dns_name(root: _Entry) -> str:
    return ".".join(re.findall(r"DC=([^,]+)", root.texts("defaultNamingContext")[0], re.IGNORECASE)).lower()


def _spelt(name: str, forms: Iterable[str]) -> list[str]:
    return [form.replace("{}", name) for form in forms]


def _has_member(dns: Iterable[str]) -> list[str]:
    return [f"({attribute}={escape_filter_chars(dn)})" for dn in dns for attribute in ("member", "uniqueMember")]


def _gids(user: _Entry, groups: Iterable[_Entry]) -> tuple[int, ...]:
    return tuple(gid for entry in (user, *groups) if (gid := entry.number("gidNumber")) is not None)
