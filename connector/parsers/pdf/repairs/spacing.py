"""Letter-spaced words: "H A R B O U R". Headings are set so, and some OCR layers have a space after each letter."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from connector.content.scrambled import common_pair_share
from connector.parsers.pdf.layout import Glyph
from connector.parsers.pdf.repairs.edits import Edits

_SIGN = re.compile(rb" a a a | a  a  a ")  # in a page's shape
_LETTERS = re.compile(r"[^\W\d_]{3,}")
_TOKEN = re.compile(r"\S+")
# As fractions of the type's size:
_TRACKED = 0.04  # the least room between the letters of a spaced word
_WORD_GAP = 0.12  # how much wider the gap between words is than that between letters
_WIDEST = 1.5  # letters further apart are the cells of a table
_CELL_GAP = 0.7  # and so are those this far apart, if other rows have letters in the same places
_LEAST_TYPED = 7  # letters; fewer with typed spaces, among ordinary words, are a list such as "a e i o u"


class _Token(NamedTuple):
    start: int
    end: int
    first: Glyph
    last: Glyph


class _Gap(NamedTuple):
    """What lies between two tokens: its characters, its width in ems, and how many spaces are really drawn there."""

    offsets: range
    width: float
    spaces: int


def close_up(edits: Edits, shapes: bytes) -> None:
    """Remove the spaces between the letters of a word. Those between words are wider, or there are more of them."""
    if b"a a a" not in shapes and b" a  a " not in shapes:
        return
    runs: list[tuple[list[_Token], bool]] = []
    for index in {edits.block_at(found.start()) for found in _SIGN.finditer(b" " + shapes)}:
        start, end = edits.starts[index : index + 2]
        found = list(_TOKEN.finditer(edits.text, start, end))
        mostly = 5 * sum(len(token[0]) == 1 for token in found) > 4 * len(found) > 80
        if not mostly and 2 * edits.text.count("\n", start, end) < len(found):  # letters far apart are each a line
            found = [token for token in found if _SIGN.search(b" " + _line_around(shapes, edits.text, token.start()))]
        runs += ((run, mostly) for run in _runs(edits, found) if run)
    places = Counter(place for run, _ in runs for token in run for place in _places(token))
    for run, mostly in runs:
        in_columns = all(any(places[place] > 1 for place in _places(token)) for token in run)
        _close_up(edits, run, mostly, in_columns)


def _places(token: _Token) -> tuple[tuple[str, int], ...]:
    return ("left", round(token.first.left)), ("middle", round((token.first.left + token.last.right) / 2))


def _line_around(shapes: bytes, text: str, offset: int) -> bytes:
    return shapes[text.rfind("\n", 0, offset) + 1 : text.find("\n", offset) + 1]


def _runs(edits: Edits, found: Sequence[re.Match[str]]) -> Iterator[list[_Token]]:
    """Tokens on one baseline that are single characters, or have room between theirs."""
    run: list[_Token] = []
    for match in found:
        first, last = edits.glyph(match.start()), edits.glyph(match.end() - 1)
        if not (first and last and first.size):
            return
        token = _Token(*match.span(), first, last)
        is_spaced = _is_spaced(edits, token, bool(run))
        if run and not (is_spaced and _follows(edits, run[-1], token)):
            yield run
            run = []
        if is_spaced:
            run.append(token)
    yield run


def _is_spaced(edits: Edits, token: _Token, in_run: bool) -> bool:
    """Kerning pulls some pairs, such as "AT", together again, and a ligature is not spaced at all."""
    text = edits.text[token.start : token.end]
    if len(text) == 1 or (in_run and (len(text.rstrip(".,:;!?")) == 1 or text in {"fi", "fl", "ff"})):
        return True
    glyphs = [glyph for offset in range(token.start, token.end) if (glyph := edits.glyph(offset))]
    return max(after.left - before.right for before, after in pairwise(glyphs)) > _TRACKED * token.first.size


def _follows(edits: Edits, before: _Token, after: _Token) -> bool:
    size = before.last.size
    return (
        abs(after.first.baseline - before.last.baseline) < size / 5
        and -size / 2 < after.first.left - before.last.right < 3 * size
        and not edits.text[before.end : after.start].strip()
        and edits.block_at(before.start) == edits.block_at(after.start)
    )


def _close_up(edits: Edits, run: Sequence[_Token], sure: bool, in_columns: bool) -> None:
    if len(run) < 3 and not (sure and len(run) == 2):
        return
    gaps = [_gap(edits, before, after) for before, after in pairwise(run)]
    # Where only some gaps were wide enough to be taken for spaces, the others count too.
    unseen = sum(token.end - token.start - 1 for token in run)
    usual = sorted(gap.width for gap in gaps)[max(len(gaps) - unseen - 1, 0) // 2]
    spread = median_low(abs(gap.width - usual) for gap in gaps)
    spaces = sorted(gap.spaces for gap in gaps)[max(len(gaps) - unseen - 1, 0) // 2]
    inside = {gap for gap in gaps if gap.spaces <= spaces and gap.width < usual + max(_WORD_GAP, 3 * spread)}
    words = edits.text[run[0].start : run[0].end]
    for gap, token in zip(gaps, run[1:], strict=True):
        words += ("" if gap in inside else " ") + edits.text[token.start : token.end]
    if usual >= _WIDEST or (in_columns and usual > _CELL_GAP and not spaces):
        return
    is_list = spaces and len(run) < _LEAST_TYPED and _is_among_words(edits.text, run)
    if not sure and (is_list or not _are_words(words, usual < 0.22 and not spaces)):
        edits.spellings += filter(_may_be_a_word, _LETTERS.findall(words))
    else:
        for gap in gaps:
            edits.replacements.update(dict.fromkeys(gap.offsets, ""))
            if gap not in inside:
                edits.replacements[gap.offsets[0]] = " "


def _is_among_words(text: str, run: Sequence[_Token]) -> bool:
    before = text[text.rfind("\n", 0, run[0].start) + 1 : run[0].start]
    return bool(before.strip())


def _may_be_a_word(letters: str) -> bool:
    """One with rare pairs of letters, such as "Rhythm" or "FAQ". The alphabet is none."""
    steps = sum(ord(after) - ord(before) in {0, 1} for before, after in pairwise(letters.lower()))
    return 2 * steps < len(letters) - 1


def _gap(edits: Edits, before: _Token, after: _Token) -> _Gap:
    offsets = range(before.end, after.start)
    spaces = sum(edits.text[at] != "\n" and bool((glyph := edits.glyph(at)) and glyph.drawn) for at in offsets)
    return _Gap(offsets, (after.first.left - before.last.right) / max(before.last.size, after.first.size), spaces)


def _are_words(text: str, is_tight: bool) -> bool:
    """Formulas, lists of variables and the alphabet are single letters too. Their gaps are at least a space wide."""
    letters = "".join(filter(str.isalpha, text)).lower()
    if (
        len(letters) < 3
        or 2 * len(letters) <= len(text.replace(" ", ""))
        or 2 * len(set(letters)) < min(len(letters), 8)
    ):
        return False
    if not _may_be_a_word(letters):
        return False
    if max(map(len, re.findall(r"[^\W\d_]+", text))) < (3 if is_tight or text.isupper() else 4):
        return False
    return common_pair_share(text) >= (0.5 if is_tight else 0.65)
