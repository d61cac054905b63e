"""Tags from the named groups of patterns for a file's path."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache


@lru_cache(maxsize=1024)
def compile_pattern(pattern: str) -> re.Pattern[str]:
    """A group may also be written `(?<name>...)`, as in Java and JavaScript. Raises `ValueError`."""
    try:
        compiled = re.compile(re.sub(r"(?<!\\)\(\?<(?=\w+>)", "(?P<", unicodedata.normalize("NFC", pattern)))
    except re.error as error:
        raise ValueError(f"{pattern!r} is not a regular expression: {error}") from None
    if not compiled.groupindex:
        raise ValueError(f"{pattern!r} has no named group, such as (?P<client>[^/]+), and so gives no tag")
    return compiled


def path_tags(patterns: Iterable[str], virtual: str) -> Iterator[tuple[str, str]]:
    """Keys with values. macOS spells accents apart from their letters, which would make two values of one."""
    for pattern in patterns:
        if found := compile_pattern(pattern).search(unicodedata.normalize("NFC", virtual)):
            yield from ((key, value.strip()) for key, value in found.groupdict().items() if value and value.strip())
