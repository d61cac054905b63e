"""File events for one local source. They only say which paths to look at, and a listing of those decides."""

import logging
import os
import sys
import time
from collections.abc import Callable, Generator
from contextlib import closing
from threading import Event, Thread

from connector.daemon.schedule import Schedule, back_off
from connector.ingest.state.source_list import Target
from connector.sources.locations import inside
from connector.sources.opening import open_source
from connector.sources.permissions.base import Permissions
from connector.sources.permissions.local import LocalPermissions
from connector.sources.permissions.opening import open_permissions

log = logging.getLogger(__name__)

_BATCH_MS = 200
_MISSING_RETRY_SECONDS = 1
_LONGEST_RETRY_SECONDS = 900


def portable_changes(
    root: bytes, enters: Callable[[bytes], bool], modes: bool = False
) -> Generator[set[bytes], None, None]:
    """As `inotify.changes`, for other systems."""
    import watchfiles

    for events in watchfiles.watch(
        os.fsdecode(root), watch_filter=None, debounce=_BATCH_MS, rust_timeout=_BATCH_MS, yield_on_timeout=True
    ):
        paths = (inside(os.fsencode(path), root) for _, path in events)
        yield {path for path in paths if path and enters(os.path.dirname(path))}


if sys.platform == "linux":
    from connector.daemon.inotify import changes
else:
    changes = portable_changes


class Watcher:
    """Each time the watch starts, or first fails to, it asks for a whole listing, which covers what it missed."""

    def __init__(self, target: Target, schedule: Schedule, is_indexed: Callable[[bytes], bool]) -> None:
        self._target = target
        self._schedule = schedule
        self._is_indexed = is_indexed
        self._name = target.source.name
        self._stopped = Event()
        self._failures = 0
        self.watching = False
        Thread(target=self._keep_watching, name=f"pagedex-watch-{self._name}", daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def _keep_watching(self) -> None:
        while not self._stopped.is_set():
            try:
                self._watch()
            except Exception as error:
                self.watching, self._failures = False, self._failures + 1
                if self._failures == 1:
                    cause = getattr(error, "strerror", None) or error
                    log.warning("source %s is not watched for now, only listed on its schedule: %s", self._name, cause)
                    self._schedule.list_by(self._name, 0)
                missing = isinstance(error, FileNotFoundError | PermissionError)
                self._stopped.wait(
                    _MISSING_RETRY_SECONDS if missing else back_off(self._failures, _LONGEST_RETRY_SECONDS)
                )

    def _watch(self) -> None:
        """Returns when events were lost, or the folder has been replaced: a watch stays with the old one."""
        os.stat(self._target.source.url)
        with closing(open_source(self._target.source)) as source:
            root = os.fsencode(source.local_root() or "")
            watched, started = _identity(root), False
            permissions = open_permissions(source)
            top = _top_version(permissions)

            def enters(path: bytes) -> bool:
                return source.enters(path) and self._is_ours(path)

            with closing(changes(root, enters, self._target.source.permissions)) as batches:
                for paths in batches:
                    if self._stopped.is_set() or _identity(root) != watched:
                        return
                    if not started:
                        started, self.watching, self._failures = True, True, 0
                        self._schedule.list_by(self._name, 0)
                    if top != (top := _top_version(permissions)):  # as a change, it need not wait for a long pass
                        self._schedule.changed(self._name, [b""], time.monotonic())
                    wanted = [path for path in paths if enters(path) or (source.selects(path) and self._is_ours(path))]
                    self._report(root, set(wanted))

    def _report(self, root: bytes, paths: set[bytes]) -> None:
        indexed = set(filter(self._is_indexed, paths))
        missing = {path for path in paths if not os.path.lexists(os.path.join(root, path))}
        gone, now = missing & indexed, time.monotonic()
        self._schedule.note_deletions(self._name, gone, paths - missing - indexed, missing - indexed, now)
        self._schedule.changed(self._name, paths - gone, now)

    def _is_ours(self, path: bytes) -> bool:
        return all(inside(path, skipped) is None for skipped in self._target.skip)


def _top_version(permissions: Permissions | None) -> str:
    """No event comes for the permissions of the source's own folder, or of those above it."""
    return permissions.top_version() if isinstance(permissions, LocalPermissions) else ""


def _identity(folder: bytes) -> tuple[int, int]:
    found = os.stat(folder)
    return found.st_dev, found.st_ino
