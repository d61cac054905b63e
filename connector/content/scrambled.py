"""Text in which each letter stands for another, as a font with a wrong character map gives.

Its letters are valid, so the junk detector passes it. Its pairs of letters are those of no language, and yet some
letters are much more frequent than others, which tells it from Base64 and keys. Only the Latin alphabet is judged.
"""

import re
from collections import Counter
from operator import add
from string import ascii_letters

# Each letter, with those that often follow it in any of fifty languages. They make up over four fifths of the pairs
# in nearly all of these languages, and about 37% after the letters have been shuffled.
_FOLLOWERS = (
    "a:abcdfghijklmnprstuvwyz b:aeiloru c:aehikortuz d:adeghioru e:abcdefgijklmnprstuvxyz f:aefio g:aehinortu h:aeiotu "
    "i:abcdefgjklmnoprstvxz j:aeiu k:aehiklorstu l:adeilostu m:abeiopu n:acdeghijknostuy o:bcdefgijklmnoprstuvwz "
    "p:aeilopru q:u r:adegikmnorstuvz s:acehiklopstuz t:aehiklorstuy u:abdeiklmnprst v:aeio w:aehioy x:t y:aemn "
    "z:aeinoy"
)
_COMMON_PAIRS = frozenset(entry[0] + follower for entry in _FOLLOWERS.split() for follower in entry[2:])
_WORD = re.compile("[a-z]{2,}")
_CONSONANTS = bytes(
    ord("b" if chr(byte) in ascii_letters and chr(byte) not in "aeiouyAEIOUY" else " ") for byte in range(256)
)
_CLUSTER = b"bbbb"
_LEAST_CLUSTERS = 2

_SOUND_SHARE, _SCRAMBLED_SHARE = 0.65, 0.58
_LEAST_PAIRS = 28
_SHORT_TEXT = 200  # characters
_LEAST_WORDS, _FEWER_WORDS = 9, 5  # different ones of four letters or more: a listing repeats its few abbreviations
_LEAST_LETTERS = 14  # different ones: hexadecimal numbers and DNA have fewer
_LEAST_COINCIDENCE = 0.052  # the chance that two letters are the same: 0.038 if they are random, over 0.06 in prose


def common_pair_share(text: str) -> float:
    """The share of its pairs of letters that are common in languages, and 1 if it has none."""
    pairs = [pair for word in _WORD.findall(text.lower()) for pair in map(add, word, word[1:])]
    return sum(map(_COMMON_PAIRS.__contains__, pairs)) / len(pairs) if pairs else 1.0


def has_scrambled(text: str) -> bool:
    """Whether some consecutive lines of the text are scrambled: a sentence at least."""
    consonants = text.encode("ascii", "replace").translate(_CONSONANTS)
    if consonants.count(_CLUSTER) < _LEAST_CLUSTERS:
        return False
    run: list[str] = []
    end = 0
    while (at := consonants.find(_CLUSTER, end)) >= 0:
        start = text.rfind("\n", 0, at) + 1
        if start > end + 200:
            if _is_scrambled(run, len(text)):
                return True
            run = []
        end = text.find("\n", at) % (len(text) + 1)
        if consonants.count(_CLUSTER, start, end) * 60 >= max(end - start, 61):
            run.append(text[start:end])
    return _is_scrambled(run, len(text))


def without_scrambled(text: str) -> str:
    """The lines that look like language, for a text that has scrambled ones."""
    return "\n".join(line for line in text.split("\n") if common_pair_share(line) >= _SOUND_SHARE)


def _is_scrambled(lines: list[str], whole: int) -> bool:
    """`whole` is the length of the text around them. A small part of it can be odd by chance."""
    text = " ".join(lines)[:1000].lower()
    margin = 3 if 2 * len(text) > whole else 12
    if len(text) < _LEAST_PAIRS or common_pair_share(text) > _SCRAMBLED_SHARE - margin / len(text):
        return False
    words = _WORD.findall(text)
    letters = Counter("".join(words))
    total = letters.total()
    return (
        total - len(words) >= _LEAST_PAIRS
        and 2 * total > len("".join(text.split()))
        and len({word for word in words if len(word) > 3}) >= (_FEWER_WORDS if whole < _SHORT_TEXT else _LEAST_WORDS)
        and len(letters) >= _LEAST_LETTERS
        and sum(count * (count - 1) for count in letters.values()) >= _LEAST_COINCIDENCE * total * (total - 1)
    )
