"""The tree of media types."""

from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

from connector.media.known import BINARY, CONTAINERS, KNOWN, TEXT, XML, ZIP
from connector.media.settings import TypeSettings, normalize

_CONTAINERS = frozenset(name for entry in CONTAINERS for name in (entry.name, *entry.aliases))
_DOCUMENTS = frozenset(entry.name for entry in KNOWN) - _CONTAINERS


@lru_cache(maxsize=1024)
def is_container(media_type: str) -> bool:
    """Whether it is an archive or a mailbox. A document that is packed as a ZIP file is not."""
    return normalize(media_type).partition(";")[0] in _CONTAINERS


def is_packed_document(lineage: Sequence[str]) -> bool:
    """Whether it is a built-in type of document, or descends from one, that is stored as a ZIP file."""
    return ZIP in lineage and not _DOCUMENTS.isdisjoint(lineage[: lineage.index(ZIP)])


class MediaTypes:
    """The built-in types with the user's own, which take precedence. Parents that form a circle are a `ValueError`."""

    def __init__(self, custom: Sequence[TypeSettings] = ()) -> None:
        self.custom = tuple(custom)
        entries = (*KNOWN, *self.custom)
        self._names: dict[str, str] = {}
        for entry in entries:
            name = self.canonical(entry.name)
            self._names.update(dict.fromkeys([name, *map(normalize, entry.aliases)], name))
        self._parents: dict[str, str] = {}
        self._extensions: dict[str, str] = {}
        self._roots: dict[str, str] = {}
        for entry in entries:
            name = self.canonical(entry.name)
            if entry.parent:
                self._parents[name] = self.canonical(entry.parent)
            self._extensions.update({suffix.lstrip("*.").lower(): name for suffix in entry.extensions})
            self._roots.update(dict.fromkeys(entry.xml_roots, name))
        self._own = frozenset(self._names.values()) - {entry.name for entry in KNOWN}
        for entry in self.custom:
            self.lineage(entry.name)

    def __contains__(self, media_type: str) -> bool:
        return self.canonical(media_type) in self._names

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MediaTypes) and self.custom == other.custom

    def __repr__(self) -> str:
        return "<connector.media.tree.MediaTypes object>"  # stored recipes hold this text

    def __hash__(self) -> int:
        return hash(self.custom)

    def __reduce__(self) -> tuple[Callable[..., "MediaTypes"], tuple[tuple[TypeSettings, ...]]]:
        return _unpickled, (self.custom,)

    def canonical(self, media_type: str) -> str:
        """The type's one name, whatever alias, letter case or spacing it was given in."""
        if name := self._names.get(media_type):
            return name
        spelled = normalize(media_type)
        base, separator, parameters = spelled.partition(";")
        return self._names.get(spelled) or self._names.get(base, base) + separator + parameters

    def parent(self, media_type: str) -> str | None:
        """The declared parent, else the type without parameters, else what its name implies."""
        name = self.canonical(media_type)
        if name == BINARY:
            return None
        if declared := self._parents.get(name):
            return declared
        if ";" in name:
            return name.partition(";")[0]
        if name.endswith(("+xml", "+zip")):
            return XML if name.endswith("+xml") else ZIP
        return TEXT if name.startswith("text/") and name != TEXT else BINARY

    def lineage(self, media_type: str) -> list[str]:
        """The type and then its ancestors, up to `application/octet-stream`."""
        line = [self.canonical(media_type)]
        while parent := self.parent(line[-1]):
            if parent in line:
                raise ValueError(f"the type {parent} is its own ancestor: {' > '.join([*line, parent])}")
            line.append(parent)
        return line

    def is_a(self, media_type: str, ancestor: str) -> bool:
        """Whether it is that type or descends from it."""
        return self.canonical(ancestor) in self.lineage(media_type)

    def descendants(self, media_type: str) -> list[str]:
        """The known types below it: children, then grandchildren and so on, each by name."""
        name = self.canonical(media_type)
        lines = (self.lineage(known) for known in set(self._names.values()))
        return [found for _, found in sorted((line.index(name), line[0]) for line in lines if name in line[1:])]

    def is_own(self, media_type: str) -> bool:
        """Whether the user added this type."""
        return self.canonical(media_type) in self._own

    def for_name(self, filename: str) -> str | None:
        """The type that a file's name suggests: by a pattern, else by its longest known extension."""
        name = filename.rpartition("/")[2].lower()
        for entry in self.custom:
            if any(fnmatchcase(name, pattern.lower()) for pattern in entry.patterns):
                return self.canonical(entry.name)
        while name := name.partition(".")[2]:
            if found := self._extensions.get(name):
                return found
        return None

    def for_magic(self, head: bytes) -> str | None:
        """The user's type whose magic bytes are in the start of a file."""
        for entry in self.custom:
            if head.startswith(entry.signatures, entry.magic_offset):
                return self.canonical(entry.name)
        return None

    def for_xml_root(self, namespace: str, name: str) -> str | None:
        return self._roots.get(f"{{{namespace}}}{name}") or self._roots.get(name)


@lru_cache(maxsize=4)
def _unpickled(custom: tuple[TypeSettings, ...]) -> MediaTypes:
    """A worker is sent the same tree with every file."""
    return MediaTypes(custom)
