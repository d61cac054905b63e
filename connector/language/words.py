"""Where words begin and end, by rules about kinds of token.

A text is first split into chunks at white space and at the punctuation that never joins anything. `cut` then finds a
chunk's words, and its aliases: other spellings by which it is found, such as `px4471b` for `PX-4471-B`.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from connector.language.folding import Table, fold, in_word, is_silent, spell
from connector.language.scripts import CHARACTER_WORDS, is_unspaced

LONGEST_WORD = 100  # characters; the rest of a longer one is not indexed
PAUSE = "¦"
"""The word that stands for punctuation in a script without spaces, so that no row of characters runs across it."""

PAUSE_MARK = "\uffff"  # not a character, so no text has it
_JOINING = ".,'-/_+#"
_SEPARATING = bytes(
    ord(each.lower()) if each.isalnum() or each in _JOINING else ord(" ") for each in map(chr, range(128))
) + bytes(range(128, 256))
_ASCII = bytes(range(128))
_FEW = 40
_PUNCTUATION = re.compile("[ '-]")  # among shapes
# What is no punctuation although `\w` lacks it: signs that are words, silent characters, and vowel and tone marks.
_KEPT = (
    "§¶\u00ad\u200b\ufe00-\ufe0f\U000e0100-\U000e01ef\u3099-\u309c"
    "\u0e31-\u0e4e\u0eb1-\u0ece\u102b-\u103e\u1056-\u109d\u17b4-\u17d3\u17dd"
)
_KATAKANA_NAME = re.compile("[ァ-ーｦ-ﾟ][・･゠][ァ-ーｦ-ﾟ]")  # the dot joins the parts of one foreign name

# The patterns below read a chunk's shape, which has one of these for each character: `a` a letter, `0` a digit,
# `u` a character of an unspaced script, `s` a superscript digit, `m` a superscript minus, `f` a fraction, or the
# punctuation itself.
_SHAPES_OF = {"’": "'", "ʼ": "'", "٫": ".", "٬": ",", "§": "§", "¶": "§", "⁻": "m", PAUSE_MARK: "|"}
_SHAPES_OF |= dict.fromkeys("‐‑‒–−", "-")
_GROUPED = re.compile(r"(?<![a0])(?<!0[.,'])(?:0{1,3}([.,'])000(?:\1(?:000)){0,6}(?!\1?0)|00?(?:,00)+,000(?!,?0))")
_ADDRESS = re.compile(r"(?:(?:[01]?[0-9]{1,2}|2[0-4][0-9]|25[0-5])(?:\.|$)){4}")
_LIST = re.compile(r"0,0+,0")
_WORD = re.compile(
    r"""(?P<unspaced>u+)
    | (?<![a0])(?:aa?\+\+|a\#(?![a0]))                 # C++ and C#
    | (?<=0)[.,]0[a0]*                                 # what follows a decimal point
    | [a0g]+
    | (?<=0)m?s+ | (?<=a)(?<!aaa)m?s+                  # a power; any other superscript marks a footnote
    | (?<=a)(?:\+\+|(?<![a0]a)\+)(?![a0+])             # Notepad++ and A+
    | §+ | f | \|""",
    re.VERBOSE,
)
_COMPOUNDS = (re.compile(r"(?<![a0g])[a0g]++(?:[-/._][a0g]++)+"), re.compile(r"(?<![a0g])[a0g]++(?:-[a0g]++)+"))
_POWER = re.compile("(?<![a0])aa?s")
_PARTS = re.compile(r"[0-9]+|[^0-9]+")
_LONGEST_CODE = 40

_SPACE = "[ \xa0\u2009\u202f]"
_GROUPS = re.compile(
    rf"""[0-9](?:
        (?<=\b[A-Za-z][A-Za-z].)(?P<iban>[0-9](?:\s[A-Za-z0-9]{{4}}){{2,7}}(?:\s[A-Za-z0-9]{{1,3}})?)
        | (?<![\w.,].)(?:
            (?:(?<=0)|(?<=\+.))[0-9]{{1,4}}(?:{_SPACE}[0-9]{{2,8}}){{1,5}}      # a telephone number
            | [0-9]{{3}}(?:{_SPACE}[0-9]{{4}}){{2,4}}                           # a card number
            | [0-9]{{0,2}}(?:{_SPACE}[0-9]{{3}}){{1,5}}                         # thousands
        )
    )\b""",
    re.VERBOSE,
)
_SHORTEST_IBAN = 15
_START_OF_CODE = re.compile("(?:(?<!A)A{1,3}|(?<![aA])[aA]a?)(?=0)")
_CASE_CHANGE = re.compile(r"(?<=a)(?=A)|(?<=A)(?=Aaa)|(?<=[aA])(?=0)|(?<=0)(?=[aA])")


class Piece(NamedTuple):
    """A spelled word or an alias, and the stretch of text that it stands for."""

    start: int
    end: int
    text: str


def _shape(character: str) -> str:
    usual = unicodedata.normalize("NFKC", character)
    if character in _SHAPES_OF or usual in set(_JOINING):
        return _SHAPES_OF.get(character, usual)
    if character.isdecimal():
        return "0"
    if in_word(usual[0]) and (is_unspaced(usual[0]) or "\u1100" <= usual[0] <= "\u11ff"):  # or a part of Hangul
        return "u"
    if unicodedata.category(character) == "No":
        form = unicodedata.decomposition(character).partition(" ")[0]
        return {"<super>": "s", "<sub>": "0"}.get(form, "f")
    return "a" if in_word(character) or is_silent(character) else " "


_SHAPES = Table(_shape)
_CASES = Table(lambda each: "A" if each.isupper() else "a" if each.islower() else "0" if each.isdecimal() else " ")


@cache
def _gaps() -> re.Pattern[str]:
    """What stands between two unspaced characters, or after the last. It takes milliseconds to compile."""
    return re.compile(rf"[^\w{_KEPT}](?<=[{CHARACTER_WORDS}].)[^\w{_KEPT}]*+(?=[{CHARACTER_WORDS}]|\Z)", re.DOTALL)


def _mark_pause(gap: re.Match[str]) -> str:
    """A line may break inside a word, but a tab parts two cells."""
    if (gap[0].isspace() and "\t" not in gap[0]) or _KATAKANA_NAME.match(gap.string, gap.start() - 1):
        return gap[0]
    return PAUSE_MARK.ljust(len(gap[0]))


def chunked(text: str) -> str:
    """The text with only white space between its chunks. Every character keeps its place."""
    if not text.isascii():
        distinct = "".join(set(not_ascii(text)))
        shapes = distinct.translate(_SHAPES)
        if "u" in shapes:
            text = _gaps().sub(_mark_pause, text)
        # Most pages have a few curly quotes or dashes, and replacing those is ten times faster than translating.
        if len(marks := list(_PUNCTUATION.finditer(shapes))) <= _FEW:
            for mark in marks:
                text = text.replace(distinct[mark.start()], mark[0])
    spaced = _encoded(text).translate(_SEPARATING)
    return spaced.replace(b", ", b"  ").replace(b". ", b"  ").decode(errors="surrogatepass")


def not_ascii(text: str) -> str:
    return _encoded(text).translate(None, _ASCII).decode(errors="surrogatepass")


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def cut(chunk: str, *, grouping: bool = True) -> tuple[list[Piece], list[Piece]]:
    """The words and the aliases. Without `grouping`, `1.000` is read as a decimal and not as a thousand."""
    if chunk.isascii() and chunk.isalpha():
        return [Piece(0, len(chunk), chunk[:LONGEST_WORD].lower())], []
    shape = chunk.translate(_SHAPES)
    if "0" not in shape and "s" not in shape:
        return _words(chunk, shape), []
    return _cut_numbers(chunk, _grouped(chunk, shape) if grouping else shape)


def cut_figures(chunk: str) -> tuple[str, str]:
    """The texts of what `cut` gives for a chunk of ASCII digits and punctuation, with spaces between them.

    A sheet has millions of different amounts and dates, but in few shapes, and each shape is cut only once.
    """
    words, aliases = _formats(_grouped(chunk, chunk.translate(_SHAPES)))
    return words.format(*chunk), aliases and aliases.format(*chunk)


@lru_cache(maxsize=4096)
def _formats(shape: str) -> tuple[str, str]:
    def picking(piece: Piece) -> str:
        digits = (f"{{{at}}}" for at in range(piece.start, piece.end) if shape[at] == "0")
        return piece.text.rstrip("0") + "".join(digits)

    words, aliases = _cut_numbers(shape.replace("g", ","), shape)
    return " ".join(map(picking, words)), " ".join(map(picking, aliases))


def code_aliases(chunk: str, words: list[str]) -> list[str]:
    """The texts of the aliases that `cut` gives, for an ASCII chunk without signs, decimals or thousands."""
    joined = [alias.text for alias in _joined(chunk, chunk.translate(_SHAPES))] if len(words) > 1 else []
    mixed = [word for word in words if not word.isalpha() and not word.isdigit()]
    return joined + [part for word in mixed for part in _parts_worth_finding(word)]


def _grouped(chunk: str, shape: str) -> str:
    """The shape with `g` for each separator of thousands."""
    return _GROUPED.sub(lambda found: _without_separators(found, chunk), shape) if "000" in shape else shape


def _cut_numbers(chunk: str, shape: str) -> tuple[list[Piece], list[Piece]]:
    if _LIST.search(shape):
        shape = shape.replace(",", " ")
    words = _words(chunk, shape)
    inner = [word._replace(text=part) for word in words for part in _parts_worth_finding(word.text)]
    return words, [*_joined(chunk, shape), *inner]


def _without_separators(number: re.Match[str], chunk: str) -> str:
    typed = chunk[number.start() : number.end()]
    if typed.startswith("0") or (number[1] == "." and _ADDRESS.fullmatch(typed)):
        return number[0]
    return number[0].replace(number[1] or ",", "g")


def _words(chunk: str, shape: str) -> list[Piece]:
    words = []
    for found in _WORD.finditer(shape):
        start, end = found.span()
        typed, form = chunk[start:end], found[0]
        if found.lastgroup:
            words += _characters(typed, start)
        elif form[0] in "§|":
            words.append(Piece(start, end, PAUSE if form == "|" else typed[0]))
        elif form[-1] in "+#":
            words.append(Piece(start, end, spell(typed).replace(" ", "") + form.lstrip("a")))
        elif form[0] in ".,":
            words.append(Piece(start, end, f".{_closed_up(typed)}"[:LONGEST_WORD]))
        else:
            spelled = [_closed_up(typed)] if "g" in form else spell(typed).split()
            words += [Piece(start, end, word[:LONGEST_WORD]) for word in spelled if fold(word)]
    return words


def _closed_up(typed: str) -> str:
    return spell(typed).replace(" ", "")


def _characters(run: str, start: int) -> list[Piece]:
    """Half-width kana with a voicing mark, and Hangul in parts, take several characters for one."""
    if unicodedata.is_normalized("NFKC", run):
        return list(map(Piece, range(start, start + len(run)), range(start + 1, start + len(run) + 1), run))
    found: list[Piece] = []
    for at, character in enumerate(run, start):
        if found and len(whole := unicodedata.normalize("NFKC", found[-1].text + character)) == 1:
            found[-1] = Piece(found[-1].start, at + 1, whole)
        else:
            found += [Piece(at, at + 1, each) for each in unicodedata.normalize("NFKC", character) if in_word(each)]
    return found


def _joined(chunk: str, shape: str) -> Iterator[Piece]:
    """Codes without their separators. Those of a number like `12.3` or `1-2` are part of its meaning."""
    for start, end in dict.fromkeys(found.span() for pattern in _COMPOUNDS for found in pattern.finditer(shape)):
        form = shape[start:end]
        if "0" not in form or len(form) > _LONGEST_CODE:
            continue
        parts = len(re.findall("[-/._]", form)) + 1
        if (parts > 2 and len(form) > 8) if "0.0" in form else ("a" in form or form.count("0") > 5):
            yield Piece(start, end, fold(_closed_up(chunk[start:end])))
    if "s" in shape:
        yield from (Piece(*found.span(), fold(spell(chunk[slice(*found.span())]))) for found in _POWER.finditer(shape))


def parts(word: str) -> list[str]:
    """The runs of digits and of letters in a word such as `fy2018`."""
    return _PARTS.findall(word)


def _parts_worth_finding(word: str) -> list[str]:
    """The year in `FY2018` or `25.03.2018`, and the word in `rainfall1`, but no scraps of a checksum."""
    found = parts(word)
    if not 1 < len(found) < 4:
        return []
    shortest = 4 if found[0] == "." else 3
    return [fold(part) for part in found if len(part) >= shortest]


def spaced_groups(text: str) -> Iterator[Piece]:
    """The aliases of numbers that are written in groups with spaces, such as an IBAN or `500 000`."""
    for found in _GROUPS.finditer(text):
        start, end = found.span()
        if not found["iban"]:
            yield Piece(start, end, "".join(found[0].split()))
            continue
        # The last groups may be the words that follow the number.
        start -= 2
        for stop in (*range(start + 4, end, 5), end):
            if len(joined := "".join(text[start:stop].split())) >= _SHORTEST_IBAN:
                yield Piece(start, stop, joined.lower())


def name_breaks(name: str, *, keep_codes: bool = False) -> list[int]:
    """Where a file name such as `PensionScheme2024` has a change of case, or between letters and digits.

    With `keep_codes`, the `Q3` of `Q3Report` and the `v2` of `Plan_v2final` stay whole.
    """
    cases = name.translate(_CASES)
    inside_codes = {found.end() for found in _START_OF_CODE.finditer(cases)} if keep_codes else ()
    return [found.start() for found in _CASE_CHANGE.finditer(cases) if found.start() not in inside_codes]


def split_name(name: str, *, keep_codes: bool = False) -> str:
    """The name with a space at each of its breaks."""
    edges = [0, *name_breaks(name, keep_codes=keep_codes), len(name)]
    return " ".join(name[start:end] for start, end in pairwise(edges))


def plain_words(text: str) -> list[str]:
    """The folded words of a text."""
    return [fold(word.text) for chunk in chunked(text).split() for word in cut(chunk)[0] if word.text != PAUSE]


def spaced_words(text: str) -> str:
    """Folded words with a space on both sides of each, so that a pattern can ask for whole words."""
    return f" {' '.join(word.lstrip('.') for word in plain_words(text))} "
