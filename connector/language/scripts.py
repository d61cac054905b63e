"""The scripts that are written without spaces between words. Each table is the inside of a regex character class.

The embedded index and the analyzers in `mappings/` cut words by these ranges, so changing one changes the index format.
"""

import re
from bisect import bisect_right
from functools import cache

UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Myanmar, Khmer
    "\u3005-\u3007\u3040-\u30ff\u31f0-\u31ff\uff66-\uff9f"  # iteration marks and kana
    "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # Han
)
HANGUL = "\uac00-\ud7af"
CHARACTER_WORDS = UNSPACED + HANGUL
"""Each of these counts as a word. Korean has spaces, but joins particles to its words."""

# A class with these ranges takes milliseconds to compile, which every search command would wait for.
_EDGES = sorted(edge for first, last in re.findall("(.)-(.)", CHARACTER_WORDS) for edge in (first, chr(ord(last) + 1)))


@cache
def word_pattern() -> re.Pattern[str]:
    """A word, for comparing two readings of one text."""
    return re.compile(rf"[{CHARACTER_WORDS}]|[^\W_{CHARACTER_WORDS}]+")


def is_unspaced(character: str) -> bool:
    """Whether this character counts as a word of its own."""
    return bisect_right(_EDGES, character[:1]) % 2 == 1


def characters_per_word(character: str) -> int:
    """About how many of the index's words make a word as people count them, in this character's script."""
    if not is_unspaced(character):
        return 1
    return 4 if character < "\u3000" else 3 if "\uac00" <= character <= "\ud7af" else 2
