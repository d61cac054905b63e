"""Where access is enforced: an index as one reader sees it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import cached_property, lru_cache

from connector.access.readers import Reader, Readers
from connector.access.rules import Rules
from connector.access.visibility import Visibility
from connector.api import assembly
from connector.config import Settings
from connector.documents import PageDocument
from connector.errors import SourceError
from connector.index.base import Index, PageSpan
from connector.index.results import Hit, Results, Search
from connector.ingest.state.unlisted import Unlisted
from connector.model import Document
from connector.sources.locations import relative_to
from connector.sources.settings import SourceSettings

_OF_A_WHOLE_SOURCE = frozenset({"first_pass", "stalled"})
_visibility = lru_cache(maxsize=32)(Visibility)  # each remembers the rules that it has evaluated


class Policy:
    """What the sources' settings say of each reader now, whether or not a pass has applied them yet."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._destination = assembly.destination_of(settings)
        self._unlisted = Unlisted(self._destination.folder)
        self._known: tuple[object, list[SourceSettings], frozenset[str]] | None = None

    @cached_property
    def readers(self) -> Readers:
        return Readers(self._settings.access)

    @property
    def has_restrictions(self) -> bool:
        return bool(self._sources()[1])

    def visibility(self, reader: Reader) -> Visibility:
        """Only this data folder's sources are permitted: another machine's user numbers mean other people."""
        sources, restricted = self._sources()
        held = reader.principals
        admitting = (each for each in sources if each.readers is None or not held.isdisjoint(each.readers))
        permitted = {each.name for each in admitting if held and each.restricted}
        return _visibility(held, frozenset(permitted - self._unlisted.among(restricted)), restricted)

    def visible_causes(self, reader: Reader, causes: dict[str, list[str]], *, admin: bool) -> dict[str, list[str]]:
        """Of what each source still waits for, the part that tells the reader nothing of a file that is hidden.

        Where each file has permissions of its own, that is only what holds for the source as a whole.
        """
        visibility = self.visibility(reader)
        by_file = {each.name for each in self._sources()[0] if each.permissions and not admin}
        return {
            name: [cause for cause in found if name not in by_file or cause in _OF_A_WHOLE_SOURCE]
            for name, found in causes.items()
            if name in visibility.permitted or name not in visibility.restricted
        }

    def _sources(self) -> tuple[list[SourceSettings], frozenset[str]]:
        """All sources, and the names of the restricted ones, which include an earlier name of the same folder."""
        try:
            found = os.stat(self._destination.source_list)
            version: object = (found.st_ino, found.st_mtime_ns, found.st_size)
        except FileNotFoundError:
            version = None
        known = self._known
        if known is None or known[0] != version:
            source_list = assembly.source_list_of(self._settings)
            sources, hidden = source_list.sources(), source_list.abandoned() | source_list.with_new_permissions()
            urls = [each.url for each in sources if each.restricted]
            names = (each.name for each in sources if any(relative_to(each.url, url) == b"" for url in urls))
            shown = [each for each in sources if each.name not in hidden]
            known = self._known = (version, shown, frozenset(hidden.union(names)))
        return known[1:]


class RestrictedIndex:
    """It has only the methods that filter what they give. To it, a hidden file is one that is not there."""

    def __init__(self, index: Index, visibility: Visibility) -> None:
        self._index = index
        self._visibility = visibility

    def describe(self) -> str:
        return self._index.describe()

    def search(self, request: Search) -> Results:
        return self._index.search(replace(request, visibility=self._visibility))

    def search_all(self, request: Search) -> Iterator[Hit]:
        return self._index.search_all(replace(request, visibility=self._visibility))

    def read(self, span: PageSpan) -> list[PageDocument]:
        shows = self._visibility.shows
        return [page for page in self._index.read(span) if shows(page.placement.source, _text(page.placement.access))]

    def export(self) -> Iterator[Document]:
        return filter(self._visibility.shows_document, self._index.export())


def _text(rules: Rules | None) -> str | None:
    return rules.text if rules else None


def may_open_now(reader: Reader, settings: SourceSettings, path: bytes) -> bool:
    """An original is sent as it is now, so its permissions are read now too."""
    from connector.sources.opening import open_source
    from connector.sources.permissions.opening import open_permissions

    if not settings.permissions:
        return True
    with closing(open_source(settings)) as source:
        try:
            permissions = open_permissions(source)
            return permissions is None or permissions.read(path).rules.admits(reader.principals)
        except SourceError:
            return False
