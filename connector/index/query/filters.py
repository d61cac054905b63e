"""The `name:value` parts of a query, which select files."""

import re
from datetime import UTC, datetime
from typing import NamedTuple, TypeAlias
from urllib.parse import quote, unquote

from connector.errors import QueryError
from connector.language.folding import both_spellings, compose, fold_name
from connector.language.words import spaced_words

NAMES = (
    "type",
    "name",
    "path",
    "source",
    "tag",
    "author",
    "title",
    "from",
    "to",
    "lang",
    "property",
    "after",
    "before",
)
MAX_WILDCARDS = 10

_FACETS = {"type": "type", "path": "folder", "source": "source", "tag": "tag", "author": "author", "lang": "language"}
_PEOPLE = {"from": "sender", "to": "recipient"}
_DATE_FORMS = (
    "%Y", "%Y %m", "%Y %m %d", "%m %Y", "%d %m %Y", "%m %d %Y",
    "%b %Y", "%B %Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y",
)  # fmt: skip


class Like(NamedTuple):
    """Holds if any (label, pattern) does. In a pattern only `*` is special. `folder` is the one that it may name."""

    patterns: tuple[tuple[str, str], ...]
    folder: str = ""


class Exact(NamedTuple):
    """Holds for the files that have this value of a facet, letter for letter."""

    facet: str
    value: str


class Dated(NamedTuple):
    """Holds for files dated at or after `moment`, or else before it. The moment is in UTC, to the second."""

    moment: str
    after: bool


Filter: TypeAlias = Like | Exact | Dated


def read_filter(name: str, value: str) -> Filter | None:
    """The filter, or `None` if this is ordinary text, as in `before:all`."""
    if name in {"after", "before"}:
        return Dated(_moment(name, value), name == "after") if re.search("[0-9]", value) else None
    if name in _FACETS and value.startswith("="):
        return Exact(_FACETS[name], unquote(value[1:]))
    if name == "lang":
        return Like(tuple(("language", _language(each)) for each in _listed(value.lower())))
    if value.count("*") > MAX_WILDCARDS:
        raise QueryError(f"{name}: has {value.count('*')} wildcards, and the limit is {MAX_WILDCARDS}")
    is_address = name in _PEOPLE and re.fullmatch(r"<?([^\s<>]*@[^\s<>]*[.*][^\s<>]*)>?", value)
    if name in {"author", "title", *_PEOPLE} and not is_address:
        return Like(tuple((_PEOPLE.get(name, name), _words_pattern(each)) for each in both_spellings(value)))
    if name == "name":
        return Like(tuple((name, fold_name(each if "*" in each else f"*{each}*")) for each in both_spellings(value)))
    if is_address:
        return Like(((_PEOPLE[name], f"<{'*' * is_address[1].startswith('@')}{fold_name(is_address[1])}>"),))
    value = fold_name(value)
    if name == "path":
        return _path(value)
    if name == "type":
        patterns = [each.lstrip("*").lstrip(".") or "*" for each in _listed(value)]
    elif name == "property":
        patterns = ["*" + value.replace("=", "=*", 1) + "*" if "=" in value else f"*=*{value}*"]
    else:
        patterns = [value, value.replace(":", "=", 1)] if name == "tag" else [value]
    return Like(tuple((name, each) for each in dict.fromkeys(patterns)))


def _listed(value: str) -> list[str]:
    """The items of `pdf,docx`, which may also be typed as `(pdf|docx)`."""
    return re.findall(r"[^,;|()\s]+", value)


def _words_pattern(value: str) -> str:
    """Whole words in a row, except where a `*` touches one."""
    parts = [spaced_words(part) for part in re.split(r"\*+", value)]
    for at, star in enumerate(re.finditer(r"\*+", value)):
        if not value[: star.start()][-1:].isspace():
            parts[at] = parts[at].rstrip()
        if not value[star.end() :][:1].isspace():
            parts[at + 1] = parts[at + 1].lstrip()
    return re.sub(r"\*+", "*", f"*{'*'.join(parts)}*")


def tag_key_filter(key: str) -> Filter:
    """Holds for the files that have a tag with this key."""
    return Like((("tag", f"{fold_name(key)}="),))


def folder_named(condition: Filter) -> str:
    """The folded path of the folder that the filter may name, with a slash only at its start."""
    if isinstance(condition, Exact) and condition.facet == "folder":
        return fold_name(condition.value)
    return condition.folder if isinstance(condition, Like) else ""


def _path(value: str) -> Like:
    """A path from the top names a file or a folder: in the source, on the disk, or after the source's name.

    Other text may also be anywhere in the path inside the source.
    """
    spellings = list(dict.fromkeys([value, value.replace("\\", "/")]))
    folder, ends = "/" + spellings[-1].rstrip("*").strip("/"), ("", "/*", "!/*")
    if value.startswith("/") or "://" in value:
        return Like(tuple((label, value.rstrip("/") + end) for label in ("virtual", "real") for end in ends), folder)
    shown = [] if value.startswith("*") else [("real", spellings[-1].rstrip("/") + end) for end in ends]
    return Like((*(("virtual", f"*{each}*") for each in spellings), *shown), folder)


def _language(value: str) -> str:
    if found := re.fullmatch(r"([a-z]{2,3})([-_]\w+)?", value):
        return found[1]
    raise QueryError(f"lang: {value!r} is not the code of a language", "write it as en, de or fr")


def _moment(name: str, value: str) -> str:
    """The start of the year, month or day, or the exact time."""
    readings = set()
    for form in _DATE_FORMS:
        try:
            readings.add(datetime.strptime(re.sub(r"[-/., ]+", " ", value).strip(), form).replace(tzinfo=UTC))
        except ValueError:
            continue
    if len(readings) > 1:
        raise QueryError(f"{name}: cannot tell the day from the month in {value!r}", "write it as YYYY-MM-DD")
    try:
        moment = readings.pop() if readings else datetime.fromisoformat(value.upper())
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        raise QueryError(f"{name}: {value!r} is not a date", "write it as YYYY, YYYY-MM or YYYY-MM-DD") from None
    return moment.replace(tzinfo=None).isoformat(timespec="seconds")


def is_plain(value: str) -> bool:
    """Whether the value can stand after a filter's name as it is, and means nothing but itself."""
    return bool(re.fullmatch(r"\w([\w./+-]*\w)?", value, re.ASCII))


def exact_filter(facet: str, value: str) -> str:
    """What reading a query would change, such as a space at the end, is written with percent escapes."""
    name = next(name for name, each in _FACETS.items() if each == facet)
    odd = r"%|[^ -~]" if compose(value) != value else r"%|[\x00-\x1f\x7f]|[^\S ]"
    value = re.sub(rf"{odd}| \Z", lambda found: quote(found[0]), value)
    quoted = value.replace('"', '""')
    return f"{name}:={value}" if is_plain(value.lstrip("/")) else f'{name}:"={quoted}"'
