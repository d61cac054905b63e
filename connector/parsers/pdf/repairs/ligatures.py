"""Ligatures that a font maps to nothing or to a wrong character: "informa\ufffdon", "informaƟon", "informa5on".

Unicode has no "ti", so many writers lose it, above all in Calibri. The glyph is known by its width, which is that of
its letters, and by the words that it stands in.
"""

import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from connector.parsers.pdf.repairs.edits import Edits


class _Ligature(NamedTuple):
    """`tightening` is how much narrower than its letters it is in Calibri, in ems. `context` has `_` in its place."""

    letters: str
    tightening: float
    context: str


_LIGATURES = (
    _Ligature(
        "ti",
        0.007,
        r"_(?:on|ng|v[aeio]|me|es|al|c|[aeo][ln]|ous|tl|tu|ty|ti|f[iy]|l\b|ll|m[aiu]|n[eu]|s[et]|[gpqrz]|er|ed)",
    ),
    _Ligature("tt", 0.036, r"[aeiou]_(?:e|l|a[cei]|o[mn]|r|p|y\b)|\bh_p"),
    _Ligature("ft", 0.029, r"(?:\ba|o|le|[hlgr]i|ra|fi)_(?:\b|e|w|s\b|h|y)"),
    _Ligature("tf", 0.028, r"(?:la|or|ou|gh|ec|pi|\w\w)_(?:or|ol|ul|all|low|i[elx])"),
    _Ligature("tti", 0.043, r"[aeiou]_(?:ng|tu|c|sh)"),
    _Ligature("fi", 0.005, r"_(?:c|e[dlrs]|g|l[elmt]|n|r[ems]|s[ch]|t|ve|x|d|ft)"),
    _Ligature("fl", 0.005, r"_(?:o[aorw]|u[eci]|e[cex]|a[gtmsvw]|i[gcp]|y)"),
    _Ligature("ff", 0.027, r"(?:\b[eo]|di|su|\ba|ta|bu|co|ri|tu)_(?:\b|e|or|s|ai)"),
    _Ligature("ffi", 0.031, r"(?:\b[eoa]|di|su|ra)_[cxnrl]"),
)
_USUAL_WIDTHS = {"t": 0.335, "i": 0.229, "f": 0.305, "l": 0.229}  # Calibri's, for a letter that the page lacks
_EXACT, _NEAR, _FAR = 0.007, 0.05, 0.14  # how far a width may be off, as a fraction

# No character, or Calibri's number for a ligature taken as one.
_ODD = re.compile("[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffdƟƩƫƞŌŏ]")
_ODD_IN_A_WORD = re.compile(f"{_ODD.pattern}(?:(?<=[a-zA-Z].)(?=[a-z])|(?<=[a-zA-Z][a-z].)|(?=[a-z][a-z]))")
# What is left of "-tion", "-ting" and "-tive".
_ENDINGS = (
    re.compile(r"on(?:(?<=[a-z][acinopsu][^a-z\n]on)|(?<=[a-z][ac][tf]on))(?=(?:s|al|ally|ed)?\b)"),
    re.compile(r"ng(?<=[a-z]{2}[^a-z\n]ng)(?=s?\b)"),
    re.compile(r"ve(?<=[a-z]{2}[^a-z\n'’]ve)(?=(?:s|ly)?\b)"),
)
_STRAY = re.compile(r"[!-&*+0-9;-Z\\^`{-~](?:(?<=[a-z].)(?=[a-z])|(?<=\s\d)(?=me|tle))")
_AROUND = re.compile(r"[^\W\d_]*")


class _Drawn(NamedTuple):
    """What tells one glyph from another."""

    character: str
    font: str
    width: float


def restore(edits: Edits, unusual: str) -> None:
    judged: set[_Drawn] = set()
    for offset in _suspects(edits, unusual):
        if (drawn := _drawn(edits, offset)) and drawn.width > 0.42 and drawn not in judged:
            judged.add(drawn)
            _restore(edits, drawn)


def _suspects(edits: Edits, unusual: str) -> Iterator[int]:
    """A font that loses "ti" loses it everywhere, so a block that has these letters is sound."""
    text = edits.text
    if _ODD.search(unusual):
        yield from (found.start() for found in _ODD_IN_A_WORD.finditer(text))
    lacking = [at for at, (own, _, _) in enumerate(edits.blocks) if len(own) > 6 and _lacks_ti(own)]
    together = "".join([edits.blocks[at].text for at in lacking])
    for at, ending in product(lacking, [ending for ending in _ENDINGS if ending.search(together)]):
        yield from (edits.starts[at] + found.start() - 1 for found in ending.finditer(edits.blocks[at].text))
    if edits.replacements or _lacks_ti(text):
        yield from (found.start() for found in _STRAY.finditer(text))


def _lacks_ti(text: str) -> bool:
    """The "ti" in "setting" is part of another ligature."""
    at = text.find("ti")
    while at > 0 and text[at - 1] == "t":
        at = text.find("ti", at + 1)
    return at < 0


def _drawn(edits: Edits, offset: int) -> _Drawn | None:
    glyph, font = edits.glyph(offset), edits.font(offset)
    if not (glyph and font and glyph.drawn and glyph.size) or font.monospaced:
        return None
    return _Drawn(edits.text[offset], font.name, round((glyph.right - glyph.left) / glyph.size, 3))


def _restore(edits: Edits, drawn: _Drawn) -> None:
    text, is_odd = edits.text, bool(_ODD.match(drawn.character))
    widths = {letter: _letter_width(edits, letter, drawn) for letter in _USUAL_WIDTHS}
    misfits = {
        ligature: abs(drawn.width / (sum(map(widths.__getitem__, ligature.letters)) - ligature.tightening) - 1)
        for ligature in _LIGATURES
    }
    fitting = [ligature for ligature in _LIGATURES if misfits[ligature] < (_FAR if is_odd else _NEAR)]
    words = dict(_words_with(edits, drawn)) if fitting else {}
    if not words:
        return

    def share(ligature: _Ligature) -> float:
        return sum(bool(re.search(ligature.context, word.lower())) for word in words.values()) / len(words)

    best = max(fitting, key=lambda ligature: share(ligature) + (misfits[ligature] < _EXACT) - 4 * misfits[ligature])
    is_exact, is_likely = misfits[best] < _EXACT, share(best) >= 0.5
    if is_odd:
        is_sure = is_exact or (is_likely and text[next(iter(words))] not in "Ōŏ")
    elif drawn.character.isalpha() and not drawn.character.isascii():  # "Versión", "không"
        is_sure = is_likely and is_exact and best.letters == "ti"
    else:  # an ordinary character can be as wide by chance
        has_ending = best.letters == "ti" and any(re.search(r"\w_(?:on|ng|ve)", word) for word in words.values())
        is_sure = is_likely and (has_ending or (is_exact and (best.letters == "ti" or bool(edits.replacements))))
    if is_sure:
        edits.replacements.update(dict.fromkeys(words, best.letters))
    if is_odd and not (is_exact and is_likely):
        others = (ligature.letters for ligature in fitting if not (is_sure and ligature is best))
        edits.spellings += dict.fromkeys(word.replace("_", letters) for letters in others for word in words.values())


def _letter_width(edits: Edits, letter: str, suspect: _Drawn) -> float:
    """In the suspect's font. The first letter of a sound ligature has all of its width, and the others have none."""
    offset = -1
    for _ in range(60):
        if (offset := edits.text.find(letter, offset + 1)) < 0:
            break
        if (drawn := _drawn(edits, offset)) and drawn.font == suspect.font and 0.1 < drawn.width < 0.8 * suspect.width:
            return drawn.width
    return _USUAL_WIDTHS[letter]


def _words_with(edits: Edits, drawn: _Drawn) -> Iterator[tuple[int, str]]:
    """Each place of the glyph in a word, and that word with `_` there."""
    text = edits.text
    for found in re.finditer(re.escape(drawn.character), text):
        at = found.start()
        before = _AROUND.findall(text[max(at - 30, 0) : at][::-1])[0][::-1]
        after = _AROUND.findall(text[at + 1 : at + 30])[0]
        if (before or after) and _drawn(edits, at) == drawn:
            following = edits.glyph(at + 1) if after else None
            if not following or following.right > following.left:
                yield at, f"{before}_{after}"
