"""How wide and how tall text is, without the fonts."""

import json
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

OBJECT = "\ufffc"
"""Stands in a paragraph's text for a picture or shape that is set in the line."""


class Face(NamedTuple):
    """A family of `widths.json`, stretched by `scale`. `height` is a single line's, as a share of the font size."""

    family: str
    height: float
    scale: float = 1.0


_FACES = {
    name: face
    for names, face in {
        "calibri,carlito,candara,corbel": Face("calibri", 1.2207),
        "calibri light": Face("calibri", 1.2207, 0.988),
        "aptos,aptos light": Face("aptos", 1.2207),
        "aptos display": Face("aptos", 1.2207, 0.94),
        "aptos narrow": Face("aptos", 1.2207, 0.92),
        "cambria,caladea,cambria math": Face("cambria", 1.1724),
        "constantia": Face("cambria", 1.2207, 1.01),
        "arial,helvetica,liberation sans,arimo": Face("arial", 1.1499),
        "helvetica neue": Face("arial", 1.19, 1.01),
        "arial narrow,liberation sans narrow": Face("arial", 1.1475, 0.82),
        "arial black": Face("arial", 1.4102, 1.25),
        "arial unicode ms": Face("arial", 1.3398),
        "microsoft sans serif": Face("arial", 1.1318),
        "times new roman,times,liberation serif,tinos": Face("times", 1.1499),
        "garamond": Face("times", 1.125, 0.96),
        "georgia": Face("cambria", 1.1362, 1.025),
        "courier new,courier,liberation mono": Face("courier", 1.1328),
        "consolas": Face("courier", 1.1709, 0.9163),
        "lucida console": Face("courier", 1.0, 1.004),
        "menlo,dejavu sans mono": Face("courier", 1.164, 1.003),
        "verdana": Face("verdana", 1.2153, 1.005),
        "dejavu sans": Face("verdana", 1.164),
        "lucida sans,lucida grande": Face("verdana", 1.178, 0.97),
        "lucida sans unicode": Face("verdana", 1.5366, 0.97),
        "tahoma": Face("tahoma", 1.207),
        "trebuchet ms": Face("tahoma", 1.1611, 1.025),
        "segoe ui,segoe ui symbol,segoe ui emoji,segoe ui light,segoe ui semibold": Face("open sans", 1.3301, 0.945),
        "comic sans ms": Face("arial", 1.3936, 1.05),
        "gill sans mt": Face("calibri", 1.1597),
        "franklin gothic book": Face("calibri", 1.1338, 1.03),
        "myriad pro": Face("calibri", 1.2),
        "source sans pro": Face("calibri", 1.257, 1.02),
        "palatino linotype": Face("palatino", 1.3491),
        "book antiqua,palatino": Face("palatino", 1.2427),
        "century schoolbook,century": Face("schoolbook", 1.2021),
        "bookman old style": Face("bookman", 1.1738),
        "century gothic": Face("gothic", 1.2261),
        "montserrat": Face("verdana", 1.219),
        "open sans,noto sans": Face("open sans", 1.3618),
        "roboto": Face("roboto", 1.2),
        "lato": Face("lato", 1.2),
        "symbol": Face("times", 1.2251),
        "wingdings": Face("arial", 1.1099),
        # Word gives an East Asian font 1.3 times its own line height.
        "malgun gothic,맑은 고딕": Face("open sans", 1.729, 0.96),
        "microsoft yahei,微软雅黑,microsoft jhenghei,微軟正黑體": Face("open sans", 1.716, 1.02),
        "meiryo,メイリオ": Face("verdana", 1.95, 0.97),
        "yu gothic,游ゴシック,yu mincho,游明朝": Face("arial", 1.67, 1.05),
        "batang,바탕,gulim,굴림,dotum,돋움,pmingliu,新細明體,ms pgothic,ms pmincho": Face("arial", 1.3, 1.02),
        "dengxian,等线": Face("arial", 1.355, 0.98),
        "simsun,宋体,simhei,黑体,fangsong,仿宋,kaiti,楷体,ms mincho,ｍｓ 明朝,ms gothic,ｍｓ ゴシック": Face(
            "courier", 1.3, 0.8332
        ),
    }.items()
    for name in names.split(",")
}
_DESCENTS = {"calibri": 0.2686, "aptos": 0.2817, "cambria": 0.2222, "courier": 0.3003, "open sans": 0.27}
_USUAL_DESCENT = 0.213
_EAST_ASIAN_HEIGHT = 1.3
_NO_WIDTH = frozenset({"Mn", "Me", "Cf", "Cc"})


def face(name: str) -> Face | None:
    return _FACES.get(name.strip().lower())


def east_asian_height(name: str) -> float:
    """0 for a font without East Asian characters, which Word replaces."""
    found = face(name)
    return found.height if found and found.height >= _EAST_ASIAN_HEIGHT else 0.0


class Widths(dict[str, float]):
    """The advance of each character in one font, worked out when it is first asked for."""

    def __init__(self, table: dict[str, int], size: float, scale: float, spacing: float, capitals: float) -> None:
        super().__init__({OBJECT: 0.0})
        self._table, self._size, self._scale, self._spacing, self._capitals = table, size, scale, spacing, capitals

    def __missing__(self, character: str) -> float:
        shown, size = character, self._size
        if self._capitals and character.islower():
            shown, size = character.upper()[0], size * self._capitals
        if units := self._table.get(shown) or self._table.get(unicodedata.normalize("NFD", shown)[0]):
            width = units / 2048 * size * self._scale + self._spacing
        elif unicodedata.category(shown) in _NO_WIDTH:
            width = 0.0
        elif unicodedata.east_asian_width(shown) in "WF":
            width = size + self._spacing
        else:
            width = self._table["n" if shown.islower() or not shown.isascii() else "N"] / 2048 * size * self._scale
        self[character] = width = max(width, 0.0)
        return width


@dataclass(frozen=True, slots=True, eq=False)
class Font:
    """`height` is that of a single line, `descent` of it below the baseline. East Asian text has `east_height`."""

    widths: Widths
    size: float
    height: float
    descent: float
    east_height: float
    raised: bool = False

    def height_with(self, hangul: bool) -> float:
        """The height of a line with East Asian text."""
        return self.east_height or self.size * (_FACES["malgun gothic"].height if hangul else _EAST_ASIAN_HEIGHT)


@lru_cache(maxsize=512)
def font(
    shape: Face,
    east: float,
    size: float,
    weight: int,
    shrink: float,
    spacing: float,
    capitals: float,
    raised: bool = False,
) -> Font:
    """`weight` is 0, 1 or 2 for regular, bold or italic. `capitals` is the size of capitals shown for lower case."""
    widths = Widths(_table(shape.family, weight), size * shrink, shape.scale, spacing, capitals)
    return Font(
        widths, size, size * shape.height, size * _DESCENTS.get(shape.family, _USUAL_DESCENT), size * east, raised
    )


@cache
def _table(family: str, weight: int) -> dict[str, int]:
    measured = _measured()
    weights = measured[family]
    return dict(zip(measured[""], weights[weight if weight < len(weights) else 0], strict=True))


@cache
def _measured() -> Any:
    return json.loads(Path(__file__).with_name("widths.json").read_bytes())
