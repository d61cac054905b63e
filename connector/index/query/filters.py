"""The `name:value` parts of a query, which select files."""

import re
from datetime import UTC, datetime
from typing import NamedTuple

from connector.errors import QueryError
from connector.index.query.words import fold_name, spaced_words

NAMES = ("type", "path", "source", "tag", "author", "title", "after", "before")
MAX_WILDCARDS = 10

_DATE_FORMS = (
    "%Y", "%Y %m", "%Y %m %d", "%m %Y", "%d %m %Y", "%m %d %Y",
    "%b %Y", "%B %Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y",
)  # fmt: skip


class Like(NamedTuple):
    """Holds if any (label, pattern) does. In a pattern only `*` is special."""

    patterns: tuple[tuple[str, str], ...]


class Modified(NamedTuple):
    """Holds for files modified at or after `moment`, or else before it. The moment is in UTC, to the second."""

    moment: str
    after: bool


def read_filter(name: str, value: str) -> Like | Modified | None:
    """The filter, or `None` if this is ordinary text, as in `before:all`."""
    if name in {"after", "before"}:
        return Modified(_moment(name, value), name == "after") if re.search("[0-9]", value) else None
    if name in {"author", "title"}:
        words = spaced_words(value)
        return Like(((name, f"*{words.rstrip() if value.endswith('*') else words}*"),))
    if value.count("*") > MAX_WILDCARDS:
        raise QueryError(f"{name}: has {value.count('*')} wildcards, and the limit is {MAX_WILDCARDS}")
    value = fold_name(value)
    if name == "path":
        return _path(value)
    if name == "type":
        return Like(tuple((name, each.lstrip("*").lstrip(".") or "*") for each in value.split(",") if each))
    spellings = [value, value.replace(":", "=", 1)] if name == "tag" else [value]
    return Like(tuple((name, each) for each in dict.fromkeys(spellings)))


def _path(value: str) -> Like:
    """A path from the top names a file or a folder, in the source or on the disk. Other text may be anywhere."""
    if not value.startswith("/") and "://" not in value:
        return Like(tuple(("virtual", f"*{each}*") for each in dict.fromkeys([value, value.replace("\\", "/")])))
    top = value.rstrip("/")
    return Like(tuple((field, top + rest) for field in ("virtual", "real") for rest in ("", "/*", "!/*")))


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


def facet_filter(facet: str, value: str) -> str:
    """What to add to a query to narrow it to a facet's value."""
    if facet == "year":
        return f"after:{value} before:{min(int(value) + 1, 9999):04}"
    quoted = value.replace('"', '""')
    return f"{facet}:{value}" if re.fullmatch(r"[\w./+-]+", value) else f'{facet}:"{quoted}"'
