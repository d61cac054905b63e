"""Cutting a text into pieces that a model reads whole."""

import math
from collections.abc import Callable
from itertools import pairwise

_FILL = 0.9  # tokens are not spread evenly, so pieces are aimed a little short
_LONGEST_WORD = 40


def split(text: str, size: Callable[[str], int], limit: int) -> list[str]:
    """All of the text, in pieces of about equal length whose `size` is within the limit, cut between words."""
    return _split(" ".join(text.split()), size, limit)


def _split(text: str, size: Callable[[str], int], limit: int) -> list[str]:
    if len(text) < 2 or (whole := size(text)) <= limit:
        return [text] if text else []
    count = min(math.ceil(whole / (limit * _FILL)), len(text))
    cuts = [0]
    for number in range(1, count):
        aim = len(text) * number // count
        space = text.rfind(" ", max(cuts[-1] + 1, aim - _LONGEST_WORD), aim + 1)
        cuts.append(space if space > 0 else aim)
    parts = (text[start:end].strip() for start, end in pairwise([*cuts, len(text)]))
    return [piece for part in parts for piece in _split(part, size, limit)]
