"""A parser's metadata as the document's `meta`: typed, and of bounded size."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, cast

from connector.content.clean import one_line
from connector.content.metadata import Metadata
from connector.documents import Meta, timestamp

MAX_KEYS = 200
MAX_VALUES = 100
MAX_KEY_CHARACTERS = 128
MAX_VALUE_CHARACTERS = 2000
MAX_RAW_CHARACTERS = 16_000
LEFT_OUT = "pagedex:left_out"

_UNSET_BEFORE = datetime(1601, 1, 2, tzinfo=UTC)  # Windows writes "no date" as the first day of 1601


def meta(metadata: Metadata, language: str | None) -> Meta:
    """A value that its typed field cannot hold stays in `raw`, as do further values of a field that holds one."""
    raw = metadata.as_dict()
    typed: dict[str, Any] = {}
    for key, read in _SINGLE.items():
        for value in raw.get(key, ()):
            if (found := read(value)) is not None:
                typed[key] = found
                raw[key].remove(value)
                break
    for key in ("author", "keywords"):
        if values := raw.get(key):
            typed[key], raw[key] = [_text(value)[:256] for value in values[:MAX_VALUES]], values[MAX_VALUES:]
    if language:  # that of its text, as what it declares is often its template's
        typed["language"] = language
    if kept := _capped(raw):
        typed["raw"] = kept
    return cast(Meta, typed)


def _text(value: str) -> str:
    return _shortened(one_line(value), MAX_VALUE_CHARACTERS)


def _date(value: str) -> str | None:
    try:
        moment = datetime.fromisoformat(value)
        moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
        return timestamp(moment) if moment >= _UNSET_BEFORE else None
    except (ValueError, OverflowError):
        return None


def _location(value: str) -> dict[str, float] | None:
    try:
        latitude, longitude = map(float, value.split(","))
    except ValueError:
        return None
    return {"lat": latitude, "lon": longitude} if abs(latitude) <= 90 and abs(longitude) <= 180 else None


def _language(value: str) -> str | None:
    found = re.fullmatch(r"([a-z]{2,3})([-_].*)?", value.lower())
    return found[1] if found and found[1] != "und" else None


_SINGLE: dict[str, Callable[[str], Any]] = {
    "title": _text,
    "language": _language,
    "created": _date,
    "date": _date,
    "creator_tool": _text,
    "location": _location,
}


def _capped(raw: dict[str, list[str]]) -> dict[str, list[str]]:
    kept: dict[str, list[str]] = {}
    room, left_out = MAX_RAW_CHARACTERS, 0
    for key, values in raw.items():
        name = _shortened(one_line(key), MAX_KEY_CHARACTERS) or "_"
        for value in values:
            value = _shortened(value, MAX_VALUE_CHARACTERS)
            if len(name) + len(value) > room or (len(kept) >= MAX_KEYS - 1 and name not in kept):
                left_out += 1
            else:
                kept.setdefault(name, []).append(value)
                room -= len(name) + len(value)
    if left_out:
        kept[LEFT_OUT] = [f"{left_out} values"]
    return kept


def _shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"
