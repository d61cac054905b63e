"""Readers, and their groups from this machine, a directory or a sign-in proxy."""

import grp
import logging
import os
import pwd
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from threading import Lock
from typing import TYPE_CHECKING

from connector.access.principals import EVERYONE, POSIX_ACCOUNT, SUPERUSER, account_of, named
from connector.access.settings import AccessSettings
from connector.errors import AccessError, ConfigError

if TYPE_CHECKING:
    from connector.access.directory import Account, Directory

log = logging.getLogger(__name__)

MAX_NAME_CHARACTERS = 256


@dataclass(frozen=True)
class Reader:
    """Someone who asks, with every principal under which rules may know them."""

    name: str
    principals: frozenset[str]


ANONYMOUS = Reader("", frozenset())
"""A request without a reader. It sees only the sources without restrictions."""


class Readers:
    """Finds readers by name: in the directory if there is one, and else among this machine's accounts.

    An answer is kept for `groups_seconds` and never longer, so a directory that is down gives an error, not old groups.
    """

    def __init__(self, settings: AccessSettings) -> None:
        from cachetools import TTLCache

        self.settings = settings
        self.directory = _open_directory(settings)
        self._kept: TTLCache[tuple[str, bool], Reader] = TTLCache(10_000, settings.groups_seconds)
        self._lock = Lock()

    def named(self, name: str) -> Reader:
        """The reader whom the holder of the data folder names, or who has signed in."""
        return self._find(name, by_proxy=False)

    def from_proxy(self, name: str, groups: Iterable[str] = ()) -> Reader:
        reader = self._find(name, by_proxy=True)
        return Reader(reader.name, reader.principals | {named("group", group) for group in groups if group.strip()})

    def is_admin(self, reader: Reader) -> bool:
        return not reader.principals.isdisjoint(self.settings.admins)

    def _find(self, name: str, *, by_proxy: bool) -> Reader:
        name = name.strip()
        if not name or len(name) > MAX_NAME_CHARACTERS or not name.isprintable():
            raise AccessError(f"a reader's name must have 1 to {MAX_NAME_CHARACTERS} printable characters")
        with self._lock:
            reader = self._kept.get((name, by_proxy))
        if reader is None:
            reader = self._look_up(name, by_proxy=by_proxy)
            with self._lock:
                self._kept[name, by_proxy] = reader
        return reader

    def _look_up(self, name: str, *, by_proxy: bool) -> Reader:
        if self.directory:
            account = self.directory.find(name)
            if account is None:
                raise AccessError(f"the directory has no active account {name}", "check the name, and access.ldap.base")
            return Reader(account.name, account.principals | _ids_of_directory_account(account) | {EVERYONE})
        user = named("user", name)
        principals = {EVERYONE, user, *filter(None, [account_of(user)])}
        local = _local_account(name)
        if not local and not by_proxy and not account_of(user):
            log.warning("this machine has no account %s, so none of its groups count", name)
        if local and not (by_proxy and local.pw_uid == 0):  # at a sign-in service, anyone may be called root
            gids = os.getgrouplist(local.pw_name, local.pw_gid)
            principals |= _ids(local.pw_uid, gids)
            if not (by_proxy and self.settings.groups_header):
                principals |= _group_names(gids)
        return Reader(name, frozenset(principals))


def _open_directory(settings: AccessSettings) -> "Directory | None":
    if settings.ldap is None:
        return None
    try:
        from connector.access.directory import Directory
    except ImportError as error:
        raise ConfigError(f"access.ldap needs the package {error.name}", "pip install 'pagedex[ldap]'") from None
    return Directory(settings.ldap)


def _local_account(name: str) -> pwd.struct_passwd | None:
    try:
        return pwd.getpwnam(name)
    except KeyError:
        return None


def _ids(uid: int, gids: Iterable[int]) -> set[str]:
    return {POSIX_ACCOUNT, f"uid:{uid}", *(f"gid:{gid}" for gid in gids)}


def _group_names(gids: Iterable[int]) -> set[str]:
    names = set()
    for gid in gids:
        with suppress(KeyError):
            names.add(named("group", grp.getgrgid(gid).gr_name))
    return names


def _ids_of_directory_account(account: "Account") -> set[str]:
    """A bare name proves nothing, as the directory's `backup` is not this machine's. A full name or a number does."""
    local = next(filter(None, map(_local_account, account.full_names)), None)
    if local is None and account.uid is not None:
        with suppress(KeyError):
            local = pwd.getpwuid(account.uid)
        if local and named("user", local.pw_name) not in account.principals:
            return set()
    if local:
        ids = _ids(local.pw_uid, os.getgrouplist(local.pw_name, local.pw_gid))
    else:
        ids = set() if account.uid is None else _ids(account.uid, account.gids)
    return set() if SUPERUSER in ids else ids
