"""Document properties, under the same keys for every Office format."""

import re
from datetime import datetime

from connector.content.metadata import Metadata, Value

_SEPARATORS = {"author": ";", "keywords": "[;,]"}
_NEVER = 1601  # the year of a Windows time of zero


def add_property(metadata: Metadata, key: str, value: Value) -> None:
    """Record a property. Office keeps several authors, or keywords, in one string."""
    if isinstance(value, datetime) and value.year <= _NEVER:
        return
    several = isinstance(value, str) and key in _SEPARATORS
    for item in re.split(_SEPARATORS[key], str(value)) if several else [value]:
        metadata.add(key, item)
