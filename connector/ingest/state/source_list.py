"""The source list: which sources a destination remembers, and what a typed SOURCE means."""

import json
import os
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import count
from pathlib import Path
from threading import Lock
from typing import TypeAlias

from connector.advice import source_argument
from connector.errors import ConfigError, StoreError, StoreUnavailableError
from connector.ingest.state.destination import replace_file
from connector.ingest.state.unlisted import Unlisted
from connector.sources.opening import default_name, normalize_url, relative_to, without_secrets
from connector.sources.settings import SourceSettings

FORMAT = 2

Taken: TypeAlias = Callable[[str, str], bool]
"""Whether the index has a source of this name that is not at this URL."""

_WRITING = Lock()  # a daemon serves several requests at once


@dataclass(frozen=True)
class Target:
    """A source to sync: the files at or under `paths`, except at or under `skip`.

    Only a source that was `named`, or is the only one, counts as emptied on purpose when its folder is missing.
    `restricted_inside` are those of `skip` that are restricted sources.
    """

    source: SourceSettings
    paths: tuple[bytes, ...] = (b"",)
    skip: frozenset[bytes] = frozenset()
    named: bool = False
    restricted_inside: frozenset[bytes] = frozenset()

    @property
    def whole(self) -> bool:
        return b"" in self.paths


@dataclass(frozen=True)
class _Record:
    """`chosen` is the strategy given on the command line. Secrets are not stored, so some sources `need_config`."""

    source: SourceSettings
    configured: bool = False
    needs_config: bool = False
    chosen: str | None = None


class SourceList:
    """The remembered sources, with those of the configuration laid over them. `configured` is `None` without one."""

    def __init__(self, path: Path, configured: Sequence[SourceSettings] | None, data: Path) -> None:
        self._path = path
        self._data = data
        self._stored = _load(path)
        self._records = dict(self._stored)
        self._has_config = configured is not None
        self._in_use: set[str] = set()
        for source in sorted(configured or (), key=lambda source: not source.name):
            url = normalize_url(source.url)
            name = source.name or self._name_at(url, besides=self._in_use) or self._free_name(url)
            chosen = self._stored[name].chosen if name in self._stored else None
            self._records[name] = _Record(replace(source, name=name, url=url), True, _public(source) != source, chosen)
            self._in_use.add(name)

    def sources(self) -> list[SourceSettings]:
        return [self._settings(name) for name in sorted(self._records)]

    def dormant(self) -> list[str]:
        """The sources that came from a configuration and cannot be synced without it. Their pages stay."""
        records = ((name, record) for name, record in self._records.items() if name not in self._in_use)
        return sorted(
            name for name, record in records if record.needs_config or (record.configured and self._has_config)
        )

    def abandoned(self) -> set[str]:
        """Those that the configuration no longer has, and whose pages may outlive their readers' right to them."""
        records = self._records.items() if self._has_config else ()
        left = {name: record.source for name, record in records if record.configured and name not in self._in_use}
        urls = [each.url for each in self.sources() if each.restricted and each.name not in left]
        return {name for name, each in left.items() if each.permissions or any(_overlap(each.url, url) for url in urls)}

    def with_new_permissions(self) -> set[str]:
        """Those whose pages have rules that were made from `readers` alone, which no longer suffice."""
        before = (name for name, record in self._stored.items() if not record.source.permissions)
        restricted = (name for name in before if self._stored[name].source.restricted and name in self._records)
        return {name for name in restricted if self._records[name].source.permissions}

    def find(self, given: str) -> SourceSettings | None:
        """The source of this name, or at this place."""
        name = given if given in self._records else self._name_at(normalize_url(given))
        return self._settings(name) if name else None

    def resolve(
        self,
        given: Sequence[str] = (),
        name: str | None = None,
        strategy: str | None = None,
        taken: Taken | None = None,
    ) -> list[Target]:
        """What to sync. New sources and changes stay in memory until `save`."""
        if name is not None and (len(given) != 1 or not name.strip()):
            raise ConfigError("--name needs a name and exactly one source", "run: pagedex index FOLDER --name NAME")
        parts: dict[str, list[bytes]] = {}
        if not given:
            parts = {known: [b""] for known in sorted(self._records.keys() - set(self.dormant()))}
        for text in given:
            found, path = self._place(text, name, taken)
            parts.setdefault(found, []).append(path)
        named = set(parts) if given or len(parts) == 1 else set()
        for found in parts if strategy else ():
            self._records[found] = replace(self._records[found], chosen=None if strategy == "default" else strategy)
        for outer, path in [handover for found in parts for handover in self._handovers(found)]:
            parts.setdefault(outer, []).append(path)
        return [replace(self.target(found, paths), named=found in named) for found, paths in parts.items()]

    def target(self, name: str, paths: Iterable[bytes] = (b"",)) -> Target:
        return replace(self.target_for(self._settings(name)), paths=outermost(paths))

    def target_for(self, source: SourceSettings) -> Target:
        inner = (relative_to(each.url, source.url) for each in self.sources() if each.restricted)
        return Target(source, skip=self.skipped_by(source), restricted_inside=frozenset(filter(None, inner)))

    def skipped_by(self, source: SourceSettings) -> frozenset[bytes]:
        """An enclosing source skips those inside it, and every source skips the data folder."""
        others = [record.source.url for name, record in self._records.items() if name != source.name]
        own = [str(self._data), str(self._path.parent)]
        return frozenset(filter(None, (relative_to(url, source.url) for url in [*others, *own])))

    def is_new(self, name: str) -> bool:
        return name not in self._stored

    def save(self, names: Iterable[str]) -> None:
        with _WRITING:
            self._stored = _load(self._path)
            saved = {name: _stored_form(self._records[name]) for name in names}
            for name in self.with_new_permissions().intersection(saved):
                Unlisted(self._path.parent).add(name)
            self._write(self._stored | saved)

    def forget(self, name: str) -> None:
        with _WRITING:
            self._stored = _load(self._path)
            self._write({known: record for known, record in self._stored.items() if known != name})
        if not (name in self._in_use and self._records[name].configured):
            self._records.pop(name, None)

    def _settings(self, name: str) -> SourceSettings:
        record = self._records[name]
        return replace(record.source, strategy=record.chosen) if record.chosen else record.source

    def _handovers(self, name: str) -> list[tuple[str, bytes]]:
        """The parts of known sources that a new or moved one takes over. They are synced too, or pages would double."""
        url = self._records[name].source.url
        if name in self._stored and self._stored[name].source.url == without_secrets(url):
            return []
        known = self._stored.keys() - self.dormant()
        return [(outer, path) for outer, path in self._enclosing(url).items() if outer in known]

    def _enclosing(self, url: str) -> dict[str, bytes]:
        """The sources that the URL lies inside, each with its path there."""
        return {name: path for name, record in self._records.items() if (path := relative_to(url, record.source.url))}

    def _place(self, text: str, name: str | None, taken: Taken | None) -> tuple[str, bytes]:
        url = normalize_url(text)
        if name is None and text in self._records and not os.path.lexists(url):
            return self._usable(text), b""
        known = self._name_at(url)
        if known and name not in {None, known}:
            raise ConfigError(
                f"{without_secrets(url)} is already the source {known}",
                f"run: pagedex remove {source_argument(known, without_secrets(url))}",
            )
        inside = self._enclosing(url)
        if inside and not known and name is None:
            nearest = min(inside, key=lambda other: len(inside[other]))
            return self._usable(nearest), inside[nearest]
        if not known and os.path.isabs(url) and not os.path.lexists(url):
            raise ConfigError(f"{text}: no such folder or file", "check the path")
        name = known or name or self._free_name(url, taken)
        record = self._records.get(name)
        if record and name in self._in_use and record.configured:
            if not known:
                raise ConfigError(f"the configuration gives the source {name} another URL", "change its url there")
        elif record:
            self._records[name] = replace(record, source=replace(record.source, url=url))
        else:
            self._records[name] = _Record(SourceSettings(name=name, url=url))
        return self._usable(name), b""

    def _usable(self, name: str) -> str:
        if self._records[name].needs_config and name not in self._in_use:
            raise ConfigError(f"the options of the source {name} are not stored", "pass its configuration with -c")
        return name

    def _name_at(self, url: str, besides: Container[str] = ()) -> str | None:
        """Of several sources at one place, one that is in the configuration."""
        there = (name for name, record in self._records.items() if relative_to(url, record.source.url) == b"")
        return min((name for name in there if name not in besides), key=lambda n: n not in self._in_use, default=None)

    def _free_name(self, url: str, taken: Taken | None = None) -> str:
        plain = default_name(url)
        names = (plain if number == 1 else f"{plain}-{number}" for number in count(1))
        return next(name for name in names if name not in self._records and not (taken and taken(name, url)))

    def _write(self, records: dict[str, _Record]) -> None:
        if records != self._stored:
            _store(self._path, records)
            self._stored = records


def upgrade_source_list(path: Path) -> None:
    """Format 2 only adds settings, so that an earlier Pagedex must not read it."""
    if records := _load(path):
        _store(path, records)


def outermost(paths: Iterable[bytes]) -> tuple[bytes, ...]:
    """The paths that lie under none of the others."""
    given = set(paths)
    if b"" in given:
        return (b"",)
    return tuple(sorted(p for p in given if not any(p[:at] in given for at, byte in enumerate(p) if byte == ord("/"))))


def _overlap(one: str, other: str) -> bool:
    return relative_to(one, other) is not None or relative_to(other, one) is not None


def _public(source: SourceSettings) -> SourceSettings:
    return replace(source, url=without_secrets(source.url), options={})


def _stored_form(record: _Record) -> _Record:
    return replace(record, source=_public(record.source))


def _store(path: Path, records: dict[str, _Record]) -> None:
    stored = {"format": FORMAT, "sources": list(map(asdict, records.values()))}
    try:
        replace_file(path, json.dumps(stored, indent=1).encode())
    except OSError as error:
        message = f"{path} cannot be written: {error.strerror}"
        raise StoreUnavailableError(message, "check the data folder's disk space and permissions") from error


def _load(path: Path) -> dict[str, _Record]:
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            message = f"{path} has format {stored['format']}, and this Pagedex reads formats up to {FORMAT}"
            raise StoreError(message, "upgrade Pagedex")
        records = [_Record(**entry | {"source": SourceSettings(**entry["source"])}) for entry in stored["sources"]]
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise StoreError(
            f"the source list {path} cannot be read: {error}", "check it, or delete it and index the sources again"
        ) from error
    return {record.source.name: record for record in records}
