"""The junk detector: how much a text looks like something that a person wrote.

Damage is what no sound text has much of, in any script: lost characters, UTF-8 read as a code page, words in two
alphabets. It alone makes a text junk. Oddities, such as letters that no one language combines, also occur in sound
text, so they only rank it. Numbers, and symbols that stand apart from words, are never damage.
"""

import math
import re
from collections.abc import Iterable
from functools import cache

from connector.content.alphabets import shape, unlikely_letters

_JUNK_DAMAGE = 0.35
# Samples: how many places of a text are read, and how many characters at each.
_GLANCE, _LOOK, _STUDY = (4, 60), (16, 250), (100, 4000)


def _trailing(encoding: str) -> str:
    """A pattern for the later bytes of a UTF-8 character, as a code page shows them."""
    return f"[{bytes(range(0x80, 0xC0)).decode(encoding, 'ignore')}\x80-\x9f\ufffd]"


_WEST, _CYRILLIC, _GREEK, _ARABIC = map(_trailing, ("cp1252", "cp1251", "cp1253", "cp1256"))

# Each table gives what one character of a match weighs. The first is matched on the text, the others on its shape.
_SPELLED_DAMAGE = (
    (10.0, f"[ÂÃÄÅ]{_WEST}|â[€\x80]|вЂ"),
    (1.0, f"(?:[Î-Ù]{_WEST}){{2,}}|(?:[à-í]{_WEST}{_WEST}){{2,}}|(?:[ã-í](?:{_WEST}| ){{2}}){{3,}}"),
    (1.0, f"(?:[РС]{_CYRILLIC}){{3,}}|(?:[ΞΟ]{_GREEK}){{3,}}|(?:[طظ]{_ARABIC}){{3,}}"),
    (1.0, r"\(cid:\d+\)|\?\?\?+"),
    # A font without a map to Unicode numbers its glyphs from "!" on.
    (2.0, r"""([!#$%&])["'()*+,]*+(?!\1)[!#$%&][!-/]+"""),
)
_DAMAGE = (
    (3.0, "x+"),
    (10.0, "x(?<=[aecg]x)(?=[aecg .q])|x(?=[aecg]{2})"),
    (1.0, "[pZU]+"),
    (0.3, "w+"),
    (1.0, "[eE][eEs]{3,}"),
    (1.5, "[ecg][ECG]{2}|[aecg]{2}[ECG][aecg]|[aecg][CG][CG]"),
    (12.0, r"\bcCCC"),  # KOI8 and Windows-1251 have each other's cases
    (1.5, "[ae][chr]+[ae]|[cC][aeE]+[cC]|[ae][ae][cC]|[cC][eE]|[eE][cC]"),
    (1.0, "[eEcC]s+[eEcC]|[cC]s[cCs]+"),
    (2.0, "u[zZ]|w[zZ]w"),
)
_ODDITIES = (
    (1.0, "[ecg][AECG]|a[ECG]|[AE]Ea"),
    (1.0, "[aAeE][cCgGhrt]|[cCgGhrt][aAeE]|[ae][zZuw][ae]|[ae][zZ] "),
    (0.5, "[aAeEcCgGhrt]s|s[aAeEcCgGhrt]"),
    (0.5, "[ .0qsaAeE]m|[aec]q[aec]"),
    (0.1, "s+|[CG]{3,}"),
    (0.5, "[zZ] [zZ]{1,4} "),
)
# What damage leaves traces of, in a form that is quick to look for.
_SPELLED_TRACES = r"[!#$%&?(](?:(?<=\()cid:|(?<=\?)\?\?|(?<![(?])[!#$%&](?<!##|%%|&&|!!|\$\$))"
_UNPLAIN = "[^\t\n -~\u2010-\u2027]"
_TRACES = "[xpZUw]|[EeCcGr]s|[EC]q|e[Eq ][Eq ]|eE|eee|EE|cC|[ae]c|ca|uz"
_WIDE = "zZku"

_compiled = cache(re.compile)


def cleanliness(text: str) -> float:
    """From 0 for junk to 1 for clean text, whatever its length."""
    sample = _sample(text, *_STUDY)
    return _cleanliness(sample, shape(sample))


def is_junk(text: str) -> bool:
    """Whether the text is too damaged to be worth indexing. It costs about the same for any length."""
    glance = _sample(text, *_GLANCE)
    traces = len(_compiled(_SPELLED_TRACES).findall(glance))
    if _compiled(_UNPLAIN).search(glance):
        traces += len(_compiled(_TRACES).findall(shape(glance)))
    if traces < (1 if glance is text else 2):
        return False
    sample = _sample(text, *_LOOK)
    classes = shape(sample)
    return _damage(sample, classes) > _JUNK_DAMAGE * _size(classes)


def score(text: str) -> float:
    """Cleanliness with coverage, for comparing parses of one file: 0 for no text, and higher is better.

    Twice the text is worth a ninth of cleanliness, which is far less than reading it in the wrong charset costs.
    """
    sample = _sample(text, *_STUDY)
    classes = shape(sample)
    coverage = _size(classes) * len(text) / (len(sample) or 1)
    return math.sqrt(coverage) * _cleanliness(sample, classes) ** 3


def _sample(text: str, places: int, width: int) -> str:
    """All of a short text, or stretches from all over a long one."""
    if len(text) <= places * width:
        return text
    step = len(text) // places
    return " ".join([text[start : start + width] for start in range((step - width) // 2, step * places, step)])


def _size(classes: str) -> int:
    """How much is written. A Han, kana or Hangul character says as much as two letters."""
    return len(classes) - classes.count(" ") + sum(map(classes.count, _WIDE))


def _cleanliness(text: str, classes: str) -> float:
    faults = _damage(text, classes)
    if not text.isascii():
        faults += _weigh(_ODDITIES, classes) + unlikely_letters(text)
    return math.exp(-2 * faults / (_size(classes) or 1))


def _damage(text: str, classes: str) -> float:
    return _weigh(_SPELLED_DAMAGE, text) + _weigh(_DAMAGE, classes)


def _weigh(table: Iterable[tuple[float, str]], text: str) -> float:
    return sum(weight * len(found[0]) for weight, pattern in table for found in _compiled(pattern).finditer(text))
