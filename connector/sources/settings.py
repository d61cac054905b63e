"""The settings of one source."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from typing import Annotated, Any, Literal

from connector.access.principals import read_principals
from connector.sources.locations import scheme_of, without_secrets
from connector.sources.path_tags import compile_pattern
from connector.sources.selection import compile_patterns

_UNIT_SECONDS = {
    **dict.fromkeys(("", "s", "sec", "secs", "second", "seconds"), 1),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 3600),
    **dict.fromkeys(("d", "day", "days"), 86400),
    "ms": 0.001,
}
_SPAN = re.compile(r"(\d+\.?\d*|\.\d+) *([a-z]*) *")


def seconds(typed: object) -> float:
    """The seconds in `90`, `15m` or `1h 30m`."""
    if isinstance(typed, int | float) and not isinstance(typed, bool):
        total = float(typed)
    else:
        text = str(typed).strip().lower()
        spans = [] if _SPAN.sub("", text) else _SPAN.findall(text)
        total = sum(float(count) * _UNIT_SECONDS.get(unit, math.nan) for count, unit in spans)
    if not 0 < total < math.inf:
        raise ValueError(f"{typed!r} is not a length of time above zero, such as 90, 30s, 15m or 2h")
    return total


def _text(typed: object) -> str:
    """YAML reads `2026`, `true` and `2026-03-01` as other things than text."""
    if typed is None or isinstance(typed, list | tuple | Mapping):
        raise ValueError("should be one piece of text")
    return str(typed).lower() if isinstance(typed, bool) else str(typed)


def _patterns(typed: object) -> tuple[str, ...]:
    listed = typed if isinstance(typed, list | tuple) else [] if typed is None else [typed]
    patterns = tuple(_text(pattern) for pattern in listed)
    compile_patterns(patterns)
    return patterns


def _tags(typed: object) -> dict[str, str]:
    if not isinstance(typed, Mapping | None):
        raise ValueError("tags should be names with values, such as {department: legal}")
    return {_text(key): _text(value) for key, value in (typed or {}).items()}


def _path_tags(typed: object) -> tuple[str, ...]:
    patterns = tuple(map(_text, typed if isinstance(typed, list | tuple) else [] if typed is None else [typed]))
    for pattern in patterns:
        compile_pattern(pattern)
    return patterns


def _sidecars(typed: object) -> bool | str:
    if isinstance(typed, bool | None):
        return bool(typed)
    if (name := _text(typed).strip()).lower() in {"true", "yes", "on", "false", "no", "off"}:
        return name.lower() in {"true", "yes", "on"}
    if "." not in name or "/" in name:
        raise ValueError("sidecars should be true, false, or the name of a file such as tags.yml")
    return name


def _readers(typed: object) -> tuple[str, ...] | None:
    """An empty list admits nobody."""
    return None if typed is None else read_principals(typed)


@dataclass(frozen=True)
class _ReadWith:
    """Tells pydantic, without importing it, to pass a typed value through `read` first."""

    read: Callable[[object], object]

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic_core import core_schema

        return core_schema.no_info_before_validator_function(self.read, handler(source))


@dataclass(frozen=True, kw_only=True)
class SourceSettings:
    """`url` is a folder, a file or a URL. `options` go to a remote store's client, and may hold secrets."""

    url: str
    name: Annotated[str, _ReadWith(_text)] = ""
    include: Annotated[tuple[str, ...], _ReadWith(_patterns)] = ()
    exclude: Annotated[tuple[str, ...], _ReadWith(_patterns)] = ()
    hidden: bool = False
    follow_links: bool = False
    hints: Literal["full", "mtime"] = "full"
    interval: Annotated[float, _ReadWith(seconds)] = 900
    link_prefix: str | None = None
    tags: Annotated[dict[str, str], _ReadWith(_tags)] = field(default_factory=dict)
    strategy: str | None = None
    options: dict[str, Any] = field(default_factory=dict, repr=False)
    permissions: bool = False
    readers: Annotated[tuple[str, ...] | None, _ReadWith(_readers)] = None
    path_tags: Annotated[tuple[str, ...], _ReadWith(_path_tags)] = ()
    sidecars: Annotated[bool | str, _ReadWith(_sidecars)] = False

    def __post_init__(self) -> None:
        for name, read in (("include", _patterns), ("exclude", _patterns), ("interval", seconds), ("tags", _tags)):
            object.__setattr__(self, name, read(getattr(self, name)))
        if not self.url.strip():
            raise ValueError("url should be a folder, a file or a URL")
        if "\0" in self.name:
            raise ValueError("a source's name cannot hold a NUL character")
        if self.hints not in ("full", "mtime"):
            raise ValueError("hints should be full or mtime")
        object.__setattr__(self, "readers", _readers(self.readers))
        object.__setattr__(self, "path_tags", _path_tags(self.path_tags))
        object.__setattr__(self, "sidecars", _sidecars(self.sidecars))
        if self.permissions and scheme_of(self.url) not in ("", "smb"):
            raise ValueError("permissions can be read from local folders and SMB shares only: list its readers instead")

    @property
    def restricted(self) -> bool:
        return self.permissions or self.readers is not None

    def __repr__(self) -> str:
        shown = {each.name: getattr(self, each.name) for each in fields(self) if each.repr}
        shown["url"] = without_secrets(self.url)
        return f"SourceSettings({', '.join(f'{name}={value!r}' for name, value in shown.items())})"
