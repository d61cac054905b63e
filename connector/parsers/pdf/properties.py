"""A PDF's document information as metadata."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta, timezone

from connector.content.metadata import Metadata

_FIELDS = {"Title": "title", "Creator": "creator_tool", "Subject": "subject", "Producer": "producer"}
_LISTS = {"Author": ("author", re.compile(";")), "Keywords": ("keywords", re.compile("[;,]"))}
_DATES = {"CreationDate": "created", "ModDate": "date"}
_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)?(\d\d)?(\d\d)?(\d\d)?(\d\d)?(?:Z[0']*|([+-])(\d\d?)[':]?(\d\d)?'?)?")


def add_information(entries: Mapping[str, str], metadata: Metadata) -> None:
    for key, value in entries.items():
        if key in _DATES:
            metadata.add(_DATES[key], _date(value.strip()) or value)
        elif key in _LISTS:
            field, separator = _LISTS[key]
            for item in separator.split(value):
                metadata.add(field, item)
        else:
            metadata.add(_FIELDS.get(key, f"pdf:{key}"), value)


def _date(text: str) -> datetime | None:
    """A date such as `D:20260301093000+01'00'`, where all but the year may be missing."""
    if not (found := _DATE.fullmatch(text)):
        return None
    year, month, day, hour, minute, second, sign, zone_hours, zone_minutes = found.groups()
    try:
        offset = timedelta(hours=int(zone_hours or 0), minutes=int(zone_minutes or 0))
        zone = timezone(-offset if sign == "-" else offset) if sign else UTC
        clock = int(hour or 0), int(minute or 0), int(second or 0)
        return datetime(int(year), int(month or 1), int(day or 1), *clock, tzinfo=zone)
    except ValueError:
        return None
