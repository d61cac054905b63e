"""A folder, or one file, on this machine."""

import errno
import grp
import os
import pwd
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import groupby, islice
from operator import methodcaller
from pathlib import Path
from stat import S_ISDIR, S_ISLNK, S_ISREG
from typing import Any, BinaryIO
from urllib.parse import quote

from connector.errors import FileGoneError, SourceError
from connector.model import display_path
from connector.sources import mounts
from connector.sources.base import Entry, Source, Unreadable, permissions, remedy_for
from connector.sources.links import Links
from connector.sources.locations import inside, local_path
from connector.sources.settings import SourceSettings

_GONE = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP)
# O_PATH needs no right to list a folder on the way.
_FOLDER = getattr(os, "O_PATH", os.O_RDONLY) | os.O_DIRECTORY | os.O_NOFOLLOW
_FILES_AT_ONCE = 256
_new = tuple.__new__  # a third of the cost of a named tuple's own constructor


def _full_entry(path: bytes, found: os.stat_result) -> Entry:
    size, modified, changed = found.st_size, found.st_mtime_ns, found.st_ctime_ns
    fingerprint = f"{size}:{modified}:{changed}:{found.st_ino}"
    return _new(Entry, (path, size, modified, fingerprint, changed if changed > modified else modified))


def _mtime_entry(path: bytes, found: os.stat_result) -> Entry:
    size, modified = found.st_size, found.st_mtime_ns
    return _new(Entry, (path, size, modified, f"{size}:{modified}", modified))


def _unreadable(path: bytes, error: OSError) -> list[Unreadable]:
    return [] if error.errno in _GONE else [Unreadable(path, error.strerror or str(error), remedy_for(error))]


def _runs(paths: list[bytes], longest: int) -> Iterator[list[bytes]]:
    """The paths in their order: each folder alone, and the files between two folders up to `longest` together."""
    for is_folder, run in groupby(paths, methodcaller("endswith", b"/")):
        while some := list(islice(run, 1 if is_folder else longest)):
            yield some


@cache
def _owner(uid: int) -> str:
    try:
        return display_path(os.fsencode(pwd.getpwuid(uid).pw_name))
    except KeyError:
        return str(uid)


@cache
def _group(gid: int) -> str:
    try:
        return display_path(os.fsencode(grp.getgrgid(gid).gr_name))
    except KeyError:
        return str(gid)


def _open_without_links(path: bytes) -> int:
    """Each step is taken from the open folder above it, so no link can slip in between a check and the opening."""
    *folders, name = path.split(b"/")[1:]
    folder = os.open(b"/", _FOLDER)
    try:
        for step in folders:
            above, folder = folder, os.open(step, _FOLDER, dir_fd=folder)
            os.close(above)
        return os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)  # a FIFO would block
    finally:
        os.close(folder)


class LocalSource(Source):
    """Paths are relative to `_root`, which ends in `/`."""

    def __init__(self, settings: SourceSettings) -> None:
        super().__init__(settings)
        typed = os.fsencode(local_path(settings.url))
        folder, name = os.path.split(typed)
        # A link that stands where the one file was is not that file.
        self._location = (
            os.path.join(os.path.realpath(folder), name) if os.path.isfile(typed) else os.path.realpath(typed)
        )
        self._entry = _full_entry if settings.hints == "full" else _mtime_entry
        self._settle(os.path.isfile(self._location))

    def _settle(self, one_file: bool) -> None:
        folder, self._only = os.path.split(self._location) if one_file else (self._location, b"")
        self._root = os.path.join(folder, b"")

    def _unlistable(self, error: OSError) -> SourceError:
        remedy = "check the path, and that its disk is mounted" if error.errno in _GONE else remedy_for(error)
        return SourceError(f"{display_path(self._location)}: {error.strerror or error}", remedy)

    def _look(self) -> os.stat_result:
        try:
            found = os.stat(self._location)
        except OSError as error:
            raise self._unlistable(error) from error
        if not S_ISDIR(found.st_mode) and not S_ISREG(found.st_mode):
            raise SourceError(f"{display_path(self._location)}: neither a folder nor a regular file")
        return found

    def walk(self, under: bytes = b"", skip: Collection[bytes] = ()) -> Iterator[Entry | Unreadable]:
        before = self._look()
        self._settle(S_ISREG(before.st_mode))
        if self._only:
            if under in (b"", self._only) and self._only not in skip:
                yield self.stat(self._only)
        elif not any(inside(under, skipped) is not None for skipped in skip):
            yield from self._part(under, frozenset(skip)) if under else self._tree(b"", frozenset(skip))
            if self._look().st_dev != before.st_dev:
                raise SourceError(f"{display_path(self._location)}: its disk was changed while it was being listed")

    def _part(self, under: bytes, skip: frozenset[bytes]) -> Iterator[Entry | Unreadable]:
        as_file, as_folder = self.selects(under), self.enters(under)
        if not as_file and not as_folder:
            return
        try:
            found = self._lstat(under)
        except OSError as error:
            yield from _unreadable(under, error)
            return
        if S_ISREG(found.st_mode):
            if as_file:
                yield self._entry(under, found)
        elif self.settings.follow_links:
            # Which of a file's names counts depends on every link that comes before it.
            for item in self._tree(b"", skip):
                if inside(item.path, under) is not None:
                    yield item
                elif isinstance(item, Unreadable) and inside(under, item.path):
                    yield item._replace(path=under)
        elif S_ISDIR(found.st_mode) and as_folder:
            yield from self._tree(under + b"/", skip)

    def _tree(self, top: bytes, skip: frozenset[bytes]) -> Iterator[Entry | Unreadable]:
        """The hot loop. `pending` is a stack, the least last, of single folders and of runs of files.

        A folder's path ends in `/`. System calls are quicker in a row than between other work, hence the runs.
        """
        root, entry = self._root, self._entry
        links = Links(root, self.selection) if self.settings.follow_links else None
        stat, longest = (os.stat, 1) if links else (os.lstat, _FILES_AT_ONCE)
        pending = [[top]]
        while pending:
            run = pending.pop()
            first = run[0]
            try:
                if links and not links.admits(first):
                    continue
                if not first or first.endswith(b"/"):
                    pending += reversed(list(_runs(self._children(first, skip, links), longest)))
                else:
                    statuses = zip(run, list(map(stat, [root + path for path in run])), strict=True)
                    yield from [entry(path, found) for path, found in statuses if S_ISREG(found.st_mode)]
            except OSError as error:
                if not first:
                    raise self._unlistable(error) from error
                if len(run) > 1:
                    pending += ([path] for path in reversed(run))  # to find out which of them fails
                else:
                    yield from _unreadable(first.removesuffix(b"/"), error)

    def _children(self, folder: bytes, skip: frozenset[bytes], links: Links | None) -> list[bytes]:
        selection, skips = self.selection, self.selection.skips_name
        # Through "." a folder that may be listed but not entered fails here, as a whole.
        with os.scandir(self._root + folder + b".") as listing:
            if links:
                paths = [links.note(folder, each) for each in listing if not skips(each.name)]
            else:
                paths = [
                    folder + name + b"/" if each.is_dir(follow_symlinks=False) else folder + name
                    for each in listing
                    if not skips(name := each.name)
                ]
        if skip:
            paths = [path for path in paths if path.removesuffix(b"/") not in skip]
        if selection.has_patterns:
            paths = [p for p in paths if (selection.keeps_folder(p[:-1]) if p[-1] == 47 else selection.keeps_file(p))]
        paths.sort()
        return paths

    def _lstat(self, path: bytes) -> os.stat_result:
        """The status of the path, or of the first link on the way to it."""
        reached = self._root[:-1]
        for step in self._steps(path):
            reached += b"/" + step
            found = os.lstat(reached)
            if S_ISLNK(found.st_mode):
                break
        return found

    @contextmanager
    def _reading(self, path: bytes) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            gone = error.errno in _GONE and os.path.isdir(self._root)
            message = f"{self.real_path(path)}: {error.strerror}"
            raise FileGoneError(message) if gone else SourceError(message, remedy_for(error)) from error

    def _file(self, path: bytes) -> os.stat_result:
        with self._reading(path):
            found = self._lstat(path)
            if self.settings.follow_links and S_ISLNK(found.st_mode):
                found = os.stat(self._root + path)
        if not S_ISREG(found.st_mode):
            raise FileGoneError(f"{self.real_path(path)}: no longer a regular file")
        return found

    def stat(self, path: bytes) -> Entry:
        return self._entry(path, self._file(path))

    @contextmanager
    def fetch(self, entry: Entry, scratch: Path) -> Iterator[Path]:
        self._file(entry.path)
        yield Path(os.fsdecode(self._root + entry.path))

    @contextmanager
    def open(self, path: bytes) -> Iterator[BinaryIO]:
        with self._reading(path):
            self._steps(path)
            real = os.path.realpath(self._root + path) if self.settings.follow_links else self._root + path
            if not real.startswith(self._root) or (self._only and real != self._location):
                raise SourceError(f"{self.real_path(path)}: a link that leads out of the source is not served")
            descriptor = _open_without_links(real)
        if not S_ISREG(os.fstat(descriptor).st_mode):
            os.close(descriptor)
            raise FileGoneError(f"{self.real_path(path)}: no longer a regular file")
        with os.fdopen(descriptor, "rb") as stream:
            yield stream

    def attributes(self, entry: Entry) -> dict[str, Any]:
        with self._reading(entry.path):
            found = os.stat(self._root + entry.path)
        return {"owner": _owner(found.st_uid), "group": _group(found.st_gid), "permissions": permissions(found.st_mode)}

    def real_path(self, path: bytes) -> str:
        return display_path(self._root + path)

    def url(self, path: bytes) -> str:
        return self.link(path) or "file://" + quote(self._root + path)

    def mount_points(self, expected: Collection[bytes] = ()) -> set[bytes]:
        for path in expected:
            os.path.exists(os.path.join(self._root + path, b"."))
        inner = (inside(point.strip(b"/"), self._root.strip(b"/")) for point in mounts.mount_points())
        return {path for path in inner if path is not None and self.enters(path)}

    def local_root(self) -> Path:
        return Path(os.fsdecode(self._root))
