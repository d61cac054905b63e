"""WordprocessingML's names and simple values. Every length in this package is in points."""

import re
from typing import TypeAlias

from lxml import etree

Element: TypeAlias = etree._Element

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
WP = "{http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing}"
MC = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
VAL = W + "val"
OFF = frozenset({"0", "false", "off"})

_LENGTH = re.compile(r"\s*(-?\d*\.?\d+)\s*(pt|in|cm|mm|pc|pi|px)?\s*")
_POINTS = {"pt": 1.0, "in": 72.0, "cm": 72 / 2.54, "mm": 72 / 25.4, "pc": 12.0, "pi": 12.0, "px": 0.75}
_LONGEST = 100_000.0


def points(text: str | None, default: float = 0.0, per_point: float = 20) -> float:
    """A length: twentieths of a point unless `per_point` or a unit, as in Strict files, says otherwise."""
    if not text or not (found := _LENGTH.fullmatch(text)):
        return default
    length = float(found[1]) * _POINTS[found[2]] if found[2] else float(found[1]) / per_point
    return max(-_LONGEST, min(length, _LONGEST))


def integer(text: str | None, default: int = 0) -> int:
    try:
        return int(text) if text and len(text) < 12 else default
    except ValueError:
        return default


def child(parent: Element | None, *names: str) -> Element | None:
    """The first element down this path of `w:` names."""
    for name in names:
        if parent is None:
            break
        parent = next(parent.iterchildren(W + name), None)
    return parent


def value(parent: Element | None, name: str, attribute: str = "val") -> str | None:
    """An attribute of a child."""
    found = child(parent, name)
    return None if found is None else found.get(W + attribute)


def is_on(parent: Element | None, name: str) -> bool:
    """A switch is on when its element is there, unless its value says off."""
    found = child(parent, name)
    return found is not None and found.get(VAL) not in OFF


def chosen_branch(alternatives: Element) -> Element | None:
    """The branches of `mc:AlternateContent` hold the same content, for different versions of Word."""
    readable = (W + "t", W + "drawing", W + "pict", W + "object", M + "t")
    with_content = (branch for branch in alternatives if next(branch.iter(*readable), None) is not None)
    return next(with_content, next(iter(alternatives), None))
