"""File events on Linux.

watchfiles is not used here: it gives up on a tree that holds a name which is not UTF-8, stops at the first unreadable
folder, reports changes under the names of links, spends watches on excluded folders, and hides a full event queue.
"""

import errno
import os
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress

from inotify_simple import INotify, flags

from connector.sources.locations import inside

_CHANGES = flags.CREATE | flags.MODIFY | flags.CLOSE_WRITE | flags.ATTRIB | flags.DELETE
_MOVES = flags.MOVED_FROM | flags.MOVED_TO
_MASK = _CHANGES | _MOVES | flags.ONLYDIR | flags.DONT_FOLLOW | flags.EXCL_UNLINK
_WAIT_MS = 200
_GATHER_MS = 20
_UNREADABLE = {errno.ENOENT, errno.ENOTDIR, errno.EACCES, errno.EPERM, errno.ENAMETOOLONG}
_LIMITS = {errno.ENOSPC: "fs.inotify.max_user_watches", errno.EMFILE: "fs.inotify.max_user_instances"}


def changes(root: bytes, enters: Callable[[bytes], bool], modes: bool = False) -> Generator[set[bytes], None, None]:
    """The changed paths under `root`, from the moment of the first batch. It ends once events have been lost.

    With `modes`, a folder also counts as changed when only its permissions may have.
    """
    try:
        with INotify() as kernel:
            tree = _Tree(kernel, root, enters, modes)
            if not tree.add(b"") or b"" in tree.closed:
                raise PermissionError(errno.EACCES, "its folder cannot be read")
            yield set()
            while True:
                events = kernel.read(_WAIT_MS, _GATHER_MS)
                if any(event.mask & flags.Q_OVERFLOW for event in events):
                    return
                paths = {tree.follow(event.wd, event.mask, os.fsencode(event.name)) for event in events}
                paths |= tree.mounted_again()
                if b"" not in tree.folders.values():
                    return
                yield paths - {b""}
    except OSError as error:
        if error.errno not in _LIMITS:
            raise
        raise OSError(error.errno, f"the system's watches have run out (raise {_LIMITS[error.errno]})") from error


@contextmanager
def _skipping_unreadable() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in _UNREADABLE:
            raise


class _Tree:
    """inotify watches single folders. `folders` holds the path of each by the number of its watch.

    `closed` are the folders that could not be read at the last look.
    """

    def __init__(self, kernel: INotify, root: bytes, enters: Callable[[bytes], bool], modes: bool) -> None:
        self.folders: dict[int, bytes] = {}
        self.closed: set[bytes] = set()
        self._unmounted: set[bytes] = set()
        self._kernel = kernel
        self._root = root
        self._enters = enters
        self._modes = modes

    def add(self, top: bytes) -> bool:
        """Watch a folder and those in it, and say whether any of them was not watched yet."""
        pending, added = [top], False
        while pending:
            folder = pending.pop()
            path = os.path.join(self._root, folder) if folder else self._root
            self._opened_or_closed(folder)
            with _skipping_unreadable():
                watch = self._kernel.add_watch(path, _MASK)
                if self.folders.get(watch) != folder:
                    self.folders[watch], added = folder, True
                    with os.scandir(path) as listing:
                        names = [entry.name for entry in listing if entry.is_dir(follow_symlinks=False)]
                    pending += filter(self._enters, (os.path.join(folder, name) for name in names))
        return added

    def follow(self, watch: int, mask: int, name: bytes) -> bytes:
        """Keep the watches in step with an event, and give the path to look at, or else nothing."""
        folder = self.folders.get(watch)
        if mask & flags.IGNORED or (folder == b"" and not name and self._opened_or_closed(b"")):
            self.folders.pop(watch, None)
        if mask & flags.UNMOUNT and folder:
            self._unmounted.add(folder)
            return folder
        if watch not in self.folders or not name:
            return b""
        path = os.path.join(self.folders[watch], name)
        if not mask & flags.ISDIR:
            return path
        if mask & flags.MOVED_FROM:
            self._drop(path)
        turned = mask & flags.ATTRIB and self._opened_or_closed(path)  # a folder's new times do not matter
        added = not mask & (flags.DELETE | flags.MOVED_FROM) and self._enters(path) and self.add(path)
        if mask & (flags.DELETE | flags.MOVED_FROM):
            self.closed.discard(path)
        return path if added or not mask & flags.ATTRIB or turned or self._modes else b""

    def mounted_again(self) -> set[bytes]:
        """Mounting sends no event. Folders that lay on the unmounted disk are not there, and need no look."""
        present = {folder for folder in self._unmounted if os.path.isdir(os.path.join(self._root, folder))}
        mounted = {folder for folder in present if os.path.ismount(os.path.join(self._root, folder))}
        self._unmounted = present - mounted
        return set(filter(self.add, mounted))

    def _opened_or_closed(self, folder: bytes) -> bool:
        """Whether the folder has become readable or unreadable since the last look."""
        was_closed = folder in self.closed
        self.closed.discard(folder)
        try:
            os.close(os.open(os.path.join(self._root, folder, b"."), os.O_RDONLY))
        except PermissionError:
            self.closed.add(folder)
        except OSError:
            return False
        return was_closed != (folder in self.closed)

    def _drop(self, top: bytes) -> None:
        for watch in [watch for watch, folder in self.folders.items() if inside(folder, top) is not None]:
            del self.folders[watch]
            with suppress(OSError):  # the folder has been deleted since
                self._kernel.rm_watch(watch)
