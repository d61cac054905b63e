"""The permissions of local files: their own, and the right to pass through every folder on the way to them."""

import errno
import os
from stat import S_ISDIR, S_ISLNK
from typing import NamedTuple

from cachetools import LRUCache

from connector.access.posix import ACL_ATTRIBUTE, READ, SEARCH, posix_rules
from connector.access.rules import Rules
from connector.errors import FileGoneError, SourceError
from connector.model import display_path
from connector.sources.base import Source
from connector.sources.permissions import mounts
from connector.sources.permissions.base import UNKNOWN, Permissions, Reading

_MAX_LINKS = 40  # as in Linux


class _Reached(NamedTuple):
    """A path without links, and who can get that far. In a folder, that includes the right to look into it."""

    path: bytes
    rules: Rules


class LocalPermissions(Permissions):
    """Any change to a file's own permissions moves its change time, which a full fingerprint holds.

    A listing then needs only each folder's rules. With `hints: mtime` or `follow_links` it reads each file's too.
    """

    def __init__(self, source: Source) -> None:
        super().__init__(source.settings.readers)
        self._source = source
        self._by_folder = source.settings.hints == "full" and not source.settings.follow_links
        self._opaque = mounts.opaque_mounts()
        self._folders: LRUCache[bytes, _Reached] = LRUCache(4096)
        self._last: tuple[bytes, _Reached, dict[tuple[int, int, int], str]] | None = None

    def read(self, path: bytes) -> Reading:
        folder, _, name = path.rpartition(b"/")
        try:
            above = self._follow(self._top(), folder)
            rules = self._follow(above, name).rules
        except OSError as error:
            gone = error.errno in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP)
            message = f"its permissions cannot be read, so it is hidden: {error.strerror}"
            raise (FileGoneError if gone else SourceError)(message, "let Pagedex's user reach it") from error
        return Reading(rules, (above.rules if self._by_folder else rules).id)

    def top_version(self) -> str:
        """Changes with the permissions of the source's folder and of those above it, for which no event comes."""
        try:
            return self._top().rules.id
        except (OSError, SourceError):
            return UNKNOWN

    def _top(self) -> _Reached:
        return self._follow(self._enter(b"/", os.lstat(b"/"), self.limit), os.fsencode(self._source.local_root() or ""))

    def _start_listing(self) -> None:
        self._folders.clear()
        self._last = None
        try:
            self._folders[b""] = self._top()
        except OSError:
            return  # the walk says why

    def _listed_version(self, path: bytes) -> str:
        """The hot loop. Files come folder by folder."""
        folder, _, name = path.rpartition(b"/")
        try:
            if self._last is None or folder != self._last[0]:
                self._last = (folder, self._listed_folder(folder), {})
            _, above, versions = self._last
            if self._by_folder:
                return above.rules.id
            place = above.path + b"/" + name
            found = os.lstat(place)
            if S_ISLNK(found.st_mode) or place in self._opaque or ACL_ATTRIBUTE in os.listxattr(place):
                return self._follow(above, name).rules.id
            own = (found.st_uid, found.st_gid, found.st_mode)
            return versions.get(own) or versions.setdefault(own, (above.rules & posix_rules(*own, b"", READ)).id)
        except (OSError, SourceError):
            return UNKNOWN

    def _listed_folder(self, folder: bytes) -> _Reached:
        unknown = []
        while folder and folder not in self._folders:
            unknown.append(folder)
            folder = folder.rpartition(b"/")[0]
        reached = self._folders.get(folder) or self._top()
        for each in reversed(unknown):
            reached = self._folders[each] = self._follow(reached, each.rpartition(b"/")[2])
        return reached

    def _follow(self, reached: _Reached, path: bytes) -> _Reached:
        """Resolve a path step by step, as the kernel does, so that the folders on both sides of a link count."""
        steps, links = path.split(b"/")[::-1], 0
        while steps:
            step = steps.pop()
            if step in (b"", b"."):
                continue
            place = os.path.dirname(reached.path) if step == b".." else reached.path.rstrip(b"/") + b"/" + step
            found = os.lstat(place)
            if not S_ISLNK(found.st_mode):
                reached = self._enter(place, found, reached.rules)
                continue
            if (links := links + 1) > _MAX_LINKS:
                raise OSError(errno.ELOOP, os.strerror(errno.ELOOP))
            target = os.readlink(place)
            steps += target.split(b"/")[::-1]
            reached = reached._replace(path=b"/") if target.startswith(b"/") else reached
        return reached

    def _enter(self, path: bytes, found: os.stat_result, above: Rules) -> _Reached:
        if kind := self._opaque.get(path):
            other = "index the share as smb://SERVER/SHARE" if kind in ("cifs", "smb3") else "run Pagedex on its server"
            raise SourceError(
                f"{display_path(path)} is a mount of type {kind}, whose real permissions cannot be seen from here",
                f"{other}, or replace permissions: true with readers",
            )
        right = SEARCH if S_ISDIR(found.st_mode) else READ
        return _Reached(path, above & posix_rules(found.st_uid, found.st_gid, found.st_mode, _acl(path), right))


def _acl(path: bytes) -> bytes:
    try:
        return os.getxattr(path, ACL_ATTRIBUTE, follow_symlinks=False)
    except OSError as error:
        if error.errno not in (errno.ENODATA, errno.ENOTSUP):
            raise
        return b""
