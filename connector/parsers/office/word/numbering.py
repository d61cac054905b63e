"""List numbers, and the number formats that lists, notes and pages share."""

import re
from dataclasses import dataclass, replace
from string import ascii_lowercase

from connector.parsers.office.word.styles import Properties, Styles, paragraph_properties, run_properties
from connector.parsers.office.word.wordml import Element, W, child, integer, is_on, value

_ROMAN = (
    *((1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"), (40, "xl")),
    *((10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")),
)
_RUSSIAN = "абвгдежзиклмнопрстуфхцчшщыэюя"
_ALPHABETS = {
    "lowerLetter": ascii_lowercase,
    "upperLetter": ascii_lowercase.upper(),
    "russianLower": _RUSSIAN,
    "russianUpper": _RUSSIAN.upper(),
    "chicago": "*†‡§",
    "ganada": "가나다라마바사아자차카타파하",
}
_PATTERNS = {"decimalZero": "{:02}", "numberInDash": "- {} -", "none": "", "bullet": ""}
_LARGEST_SPELLED = 4000
_SYMBOL_FONT_GLYPH = re.compile("[\ue000-\uf8ff]")
_SUFFIXES = {"space": " ", "nothing": ""}


def format_number(number: int, kind: str) -> str:
    """A number in one of Word's formats. Those that are not known here are written in digits."""
    if 0 < number < _LARGEST_SPELLED:
        if alphabet := _ALPHABETS.get(kind):
            repeats, letter = divmod(number - 1, len(alphabet))
            return alphabet[letter] * (repeats + 1)
        if kind in {"lowerRoman", "upperRoman"}:
            numeral = ""
            for worth, letters in _ROMAN:
                count, number = divmod(number, worth)
                numeral += letters * count
            return numeral.upper() if kind == "upperRoman" else numeral
        if kind == "ordinal":
            return f"{number}{'th' if 10 < number % 100 < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
    return _PATTERNS.get(kind, "{}").format(number)


def parse_number(text: str) -> int | None:
    """A page number as a field shows it, in digits or Roman numerals."""
    if found := re.fullmatch(r"[- ]*(\d{1,6})[- ]*", text):
        return int(found[1])
    numerals = range(1, 100) if re.fullmatch("[ivxlc]+", text := text.lower()) else ()
    return next((number for number in numerals if format_number(number, "lowerRoman") == text), None)


@dataclass(frozen=True)
class _Level:
    start: int
    kind: str
    pattern: str
    suffix: str
    legal: bool
    restarts: bool
    style: str | None
    paragraph: Properties
    run: Properties


@dataclass(frozen=True)
class _List:
    """Lists with one `definition` count on together, except that each level in `overridden` restarts once."""

    definition: str
    levels: dict[int, _Level]
    overridden: set[int]


class Numbering:
    """A document's lists, with the count that each has reached."""

    def __init__(self, root: Element | None, styles: Styles) -> None:
        def by_id(tag: str, key: str) -> dict[str | None, Element]:
            return {} if root is None else {entry.get(W + key): entry for entry in root.iterchildren(W + tag)}

        self._definitions, self._instances = by_id("abstractNum", "abstractNumId"), by_id("num", "numId")
        self._styles = styles
        self._lists: dict[str, _List] = {}
        self._counts: dict[str, dict[int, int]] = {}

    def paragraph_format(self, list_id: str, depth: int | None, style: str) -> Properties:
        levels = self._list(list_id).levels
        level = levels.get(_depth(levels, depth, style))
        return level.paragraph if level else ()

    def next_label(self, list_id: str, depth: int | None, style: str) -> tuple[str, Properties]:
        """Count a paragraph; return its number or bullet, and how that is formatted."""
        found = self._list(list_id)
        levels, counts = found.levels, self._counts.setdefault(found.definition, {})
        depth = _depth(levels, depth, style)
        if not (level := levels.get(depth)):
            return "", ()
        counts[depth] = counts[depth] + 1 if depth in counts and depth not in found.overridden else level.start
        found.overridden.discard(depth)
        for other, each in levels.items():
            if other < depth:
                counts.setdefault(other, each.start)
            elif other > depth and each.restarts:
                counts.pop(other, None)

        def number(place: re.Match[str]) -> str:
            shown = levels.get(at := int(place[1]) - 1, level)
            return format_number(counts.get(at, shown.start), "decimal" if level.legal else shown.kind)

        label = re.sub(r"%(\d)", number, level.pattern)
        return label + level.suffix if label else "", level.run

    def _list(self, list_id: str) -> _List:
        if list_id not in self._lists:
            instance = self._instances.get(list_id)
            key = value(instance, "abstractNumId")
            if link := value(self._definitions.get(key), "numStyleLink"):
                for style in self._styles.chain(link, "numbering")[-1:]:
                    key = value(self._instances.get(value(child(style, "pPr", "numPr"), "numId")), "abstractNumId")
            found = self._lists[list_id] = _List(key or "", _levels(self._definitions.get(key)), set())
            for override in () if instance is None else instance.iterchildren(W + "lvlOverride"):
                found.levels.update(_levels(override))
                depth, start = integer(override.get(W + "ilvl")), value(override, "startOverride")
                if start and depth in found.levels:
                    found.levels[depth] = replace(found.levels[depth], start=integer(start))
                    found.overridden.add(depth)
        return self._lists[list_id]


def _depth(levels: dict[int, _Level], depth: int | None, style: str) -> int:
    if depth is not None:
        return depth
    return next((at for at, level in levels.items() if level.style == style), 0)


def _levels(parent: Element | None) -> dict[int, _Level]:
    found = {}
    for level in () if parent is None else parent.iterchildren(W + "lvl"):
        formats = [entry.get(W + "val", "decimal") for entry in level.iter(W + "numFmt")]
        kind, pattern = formats[-1] if formats else "decimal", (value(level, "lvlText") or "")[:255]
        found[integer(level.get(W + "ilvl"))] = _Level(
            start=integer(value(level, "start")),
            kind=kind,
            pattern="•" if kind == "bullet" and pattern == "o" else _SYMBOL_FONT_GLYPH.sub("•", pattern),
            suffix=_SUFFIXES.get(value(level, "suff") or "", "\t"),
            legal=is_on(level, "isLgl"),
            restarts=value(level, "lvlRestart") != "0",
            style=value(level, "pStyle"),
            paragraph=paragraph_properties(child(level, "pPr")),
            run=run_properties(child(level, "rPr")),
        )
    return found
