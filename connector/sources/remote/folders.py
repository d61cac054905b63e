"""Stores that have folders and links, and are listed folder by folder."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any

from connector.errors import SourceError
from connector.sources.base import Entry, Unreadable
from connector.sources.locations import inside
from connector.sources.remote.connections import is_gone
from connector.sources.remote.store import Listed, RemoteSource

MAX_DEPTH = 256  # ends a loop of links that the server hides


class FolderSource(RemoteSource):
    @abstractmethod
    def _list(self, fs: Any, place: bytes) -> list[Listed]:
        """All of a folder's names, or an error. The place ends in `/`, unless it is the top of the store."""

    def _tree(self, top: Listed, under: bytes, skip: frozenset[bytes]) -> Iterator[Entry | Unreadable]:
        """In `pending`, a stack with the least path last, a folder's path ends in `/`."""
        pending: list[tuple[bytes, Listed, tuple[str, ...]]] = [(b"", top, ())]
        while pending:
            path, listed, above = pending.pop()
            if listed.kind == "file":
                yield self._entry(path, listed)
                continue
            if listed.identity and listed.identity in above:
                continue
            try:
                children = self._children(path, under, skip)
            except Exception as error:
                if not path:
                    raise self.fault(error, self._location) from None
                self._check_top()  # the fault is the folder's only if the source still answers
                if not is_gone(error):
                    cause = self.fault(error, b"").message.removeprefix(f"{self._origin}: ")
                    yield Unreadable(max(path[:-1], under, key=len), cause)
            else:
                above = (*above, listed.identity)
                pending += [(*child, above) for child in sorted(children, reverse=True)]

    def _children(self, folder: bytes, under: bytes, skip: frozenset[bytes]) -> list[tuple[bytes, Listed]]:
        if folder.count(b"/") > MAX_DEPTH:
            raise SourceError(f"more than {MAX_DEPTH} folders deep")
        place, selection = self._prefix + folder, self.selection
        children = []
        for listed in self.connections.call(lambda fs: self._list(fs, place)):
            path = folder + listed.name
            if selection.skips_name(listed.name) or path in skip:
                continue
            wanted = inside(path, under) is not None
            if listed.kind == "file" and wanted and selection.keeps_file(path):
                children.append((path, listed))
            elif listed.kind == "folder" and (wanted or inside(under, path)) and selection.keeps_folder(path):
                children.append((path + b"/", listed))
        return children

    def _open_inside(self, fs: Any, place: bytes) -> Any:
        """The file, unless a link has replaced it or a folder between it and the top of the source."""
        self._file(fs, place)
        folder = place
        while len(folder := folder.rpartition(b"/")[0]) > len(self._location):
            if self._describe(fs, folder).kind != "folder":
                raise FileNotFoundError
        return self._stream(fs, place)
