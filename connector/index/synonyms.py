"""Words that stand for one another in a query, from a file in Solr's format."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from connector.errors import ConfigError
from connector.language.stemming import DEFAULT_LANGUAGE, stem
from connector.language.words import plain_words


@dataclass(frozen=True, eq=False)
class Synonyms:
    """What to search for in place of some words, by their English stems. `longest` is the most words that a key has."""

    replacements: dict[tuple[str, ...], tuple[str, ...]] = field(default_factory=dict)
    longest: int = 0

    def of(self, typed: Sequence[str]) -> tuple[str, ...]:
        """The words or phrases for these typed words. Those of an equivalence include their own entry."""
        return self.replacements.get(_key(" ".join(typed)), ()) if self.replacements else ()

    @staticmethod
    def is_entry(entry: str, typed: Sequence[str]) -> bool:
        return _key(entry) == _key(" ".join(typed))


def _key(text: str) -> tuple[str, ...]:
    return tuple(stem(word, DEFAULT_LANGUAGE) if len(word) > 3 else word for word in plain_words(text))


def parse_synonyms(text: str) -> Synonyms:
    """`a, b, c` makes each find the others, and `a, b => c` searches for `c` in place of either."""
    found: dict[tuple[str, ...], dict[str, None]] = {}
    for number, line in enumerate(text.splitlines(), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        sides = [_entries(side) for side in re.split(r"(?<!\\)=>", line)]
        if len(sides) > 2 or (len(sides) == 2 and not all(sides)):
            raise ValueError(f"line {number} must have words on both sides of one =>")
        for entry in sides[0]:
            found.setdefault(_key(entry), {}).update(dict.fromkeys(sides[-1]))
    return Synonyms({key: tuple(entries) for key, entries in found.items()}, max(map(len, found), default=0))


def _entries(side: str) -> list[str]:
    """A spreadsheet may have saved the list with semicolons or tabs."""
    separator = r"(?<!\\)," if re.search(r"(?<!\\),", side) else r"[;\t]"
    entries = (re.sub(r"\\(.)", r"\1", entry).strip().strip('"') for entry in re.split(separator, side))
    return [entry for entry in entries if plain_words(entry)]


def load_synonyms(path: Path) -> Synonyms:
    """The file is read again whenever it has changed."""
    try:
        status = path.stat()
        return _load(path, status.st_mtime_ns, status.st_size)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise ConfigError(f"search.synonyms: cannot use {path}: {reason}", "correct the file or the setting") from None


@lru_cache(maxsize=4)
def _load(path: Path, *version: int) -> Synonyms:
    from connector.content.decoding import decode

    return parse_synonyms(decode(path.read_bytes()))
