"""Resolving defaults, styles and direct formatting into what a paragraph or a run looks like."""

import re
from collections.abc import Callable
from typing import Any, TypeAlias

from connector.parsers.office.word import fonts
from connector.parsers.office.word.fonts import Face, Font
from connector.parsers.office.word.model import ParagraphFormat
from connector.parsers.office.word.wordml import OFF, VAL, Element, W, child, integer, points, value

Properties: TypeAlias = tuple[tuple[str, Any], ...]
"""Formatting as (name, value) pairs, so that it can be both a cache key and, later pairs winning, a dict."""

_RUN_VALUES = {W + n: n for n in ("rStyle", "sz", "b", "i", "caps", "smallCaps", "vanish", "vertAlign", "spacing", "w")}
_RUN_VALUES |= {W + "del": "removed", W + "moveFrom": "removed", W + "specVanish": "removed"}
_PARAGRAPH_VALUES = {
    W + name: name
    for name in (
        *("pStyle", "keepNext", "keepLines", "pageBreakBefore", "widowControl", "contextualSpacing", "jc"),
        *("outlineLvl", "snapToGrid", "framePr"),
    )
}
_FONTS, _SPACING, _INDENT, _LIST, _TABS, _BORDERS = (
    W + n for n in ("rFonts", "spacing", "ind", "numPr", "tabs", "pBdr")
)
_FONT_SLOTS = (
    ("latin", W + "asciiTheme", W + "ascii"),
    ("east", W + "eastAsiaTheme", W + "eastAsia"),
)
_INDENT_NAMES = {"start": "left", "end": "right"}
_AUTOMATIC_SPACING = 14.0
_GENERIC_FACES = {"swiss": "arial", "modern": "courier new", "roman": "times new roman"}
_SCRIPTS = {"ja": "Jpan", "ko": "Hang", "zh-CN": "Hans", "zh": "Hant"}


def run_properties(element: Element | None) -> Properties:
    found = []
    for item in () if element is None else element:
        tag = item.tag
        if tag in _RUN_VALUES:
            found.append((_RUN_VALUES[tag], item.get(VAL, "1")))
        elif tag == _FONTS:
            for slot, theme, plain in _FONT_SLOTS:
                if name := item.get(theme) or item.get(plain):
                    found.append((slot, name))
    return tuple(found)


def paragraph_properties(element: Element | None) -> Properties:
    found: list[tuple[str, Any]] = []
    for item in () if element is None else element:
        tag = item.tag
        if tag in _PARAGRAPH_VALUES:
            found.append((_PARAGRAPH_VALUES[tag], item.get(VAL, "1")))
        elif tag == _SPACING:
            found += ((str(name)[len(W) :], text) for name, text in item.items())
            if item.get(W + "line") and not item.get(W + "lineRule"):
                found.append(("lineRule", "auto"))
        elif tag == _INDENT:
            found += (_indent(str(name)[len(W) :], str(text)) for name, text in item.items())
        elif tag == _LIST:
            found += ((part.tag[len(W) :], part.get(VAL)) for part in item)
        elif tag == _TABS:
            found += ((f"tab {stop.get(W + 'pos')}", stop.get(VAL)) for stop in item)
        elif tag == _BORDERS:
            found += (("border " + side.tag[len(W) :], border_width(side, spaced=True)) for side in item)
    return tuple(found)


def border_width(side: Element | None, spaced: bool = False) -> float:
    if side is None or side.get(VAL) in {"nil", "none"}:
        return 0.0
    width = points(side.get(W + "sz"), per_point=8) * (3 if side.get(VAL) == "double" else 1)
    return width + points(side.get(W + "space"), per_point=1) * spaced


def _indent(name: str, text: str) -> tuple[str, str]:
    if name == "hanging":
        return "firstLine", text[1:] if text.startswith("-") else "-" + text
    return _INDENT_NAMES.get(name, name), text


class Styles:
    """A document's styles. Each combination of styles and direct formatting is resolved once."""

    def __init__(
        self, styles: Element | None, theme: Element | None, font_table: Element | None, language: str
    ) -> None:
        self._styles: dict[str, Element] = {}
        self._defaults: dict[str, str] = {}
        for style in () if styles is None else styles.iterchildren(W + "style"):
            self._styles[key := style.get(W + "styleId", "")] = style
            if style.get(W + "default", "0") not in OFF:
                self._defaults[style.get(W + "type", "paragraph")] = key
        self._paragraph_defaults = paragraph_properties(child(styles, "docDefaults", "pPrDefault", "pPr"))
        self._run_defaults = run_properties(child(styles, "docDefaults", "rPrDefault", "rPr"))
        self._theme = _theme_fonts(theme, _SCRIPTS.get(language) or _SCRIPTS.get(language[:2], ""))
        self._described = {} if font_table is None else {entry.get(W + "name"): entry for entry in font_table}
        self._fonts: dict[tuple[Properties, Properties], Font | None] = {}

    def chain(self, key: str | None, kind: str) -> list[Element]:
        """A style with those that it is based on, the most basic first. An unknown style is the default one."""
        found: dict[str, Element] = {}
        key = key if key in self._styles else self._defaults.get(kind)
        while key in self._styles and key not in found:
            found[key] = self._styles[key]
            key = value(found[key], "basedOn")
        return list(found.values())[::-1]

    def named(self, name: str) -> str | None:
        """The id of a built-in style. Ids are translated, but names are not."""
        return next((key for key, style in self._styles.items() if (value(style, "name") or "").lower() == name), None)

    def paragraph(
        self, direct: Properties, table: tuple[Element, ...], list_format: Callable[[str, int | None, str], Properties]
    ) -> tuple[ParagraphFormat, Properties]:
        """A paragraph's format, and the run formatting that it hands down. `table` holds its cell's styles."""
        own = dict(direct)
        chain = self.chain(own.get("pStyle"), "paragraph")
        style = chain[-1].get(W + "styleId", "") if chain else ""
        styled = dict(pair for link in chain for pair in paragraph_properties(child(link, "pPr")))
        base = dict(self._paragraph_defaults)
        base.update(pair for link in table for pair in paragraph_properties(child(link, "pPr")))
        merged = base | styled | own
        if list_id := merged.get("numId"):
            listed = dict(list_format(list_id, integer(merged["ilvl"]) if "ilvl" in merged else None, style))
            merged = base | (styled | listed if "numId" in own else listed | styled) | own
        names = ((value(link, "name") or "").lower() for link in chain[-1:])
        level = next((found[1] for name in names if (found := re.fullmatch(r"heading (\d)", name))), None)
        if level and "outlineLvl" not in own:
            merged["outlineLvl"] = str(int(level) - 1)
        runs = (pair for link in (*table, *chain) for pair in run_properties(child(link, "rPr")))
        return _paragraph_format(style, merged), tuple(dict((*self._run_defaults, *runs)).items())

    def font(self, inherited: Properties, direct: Properties) -> Font | None:
        """The font of a run; `None` if it is hidden."""
        key = (inherited, direct)
        if key not in self._fonts:
            own = dict(direct)
            chain = self.chain(own["rStyle"], "character") if "rStyle" in own else []
            styled = dict(pair for link in chain for pair in run_properties(child(link, "rPr")))
            self._fonts[key] = self._font(dict(inherited) | styled | own)
        return self._fonts[key]

    def _font(self, run: dict[str, str]) -> Font | None:
        def on(name: str) -> bool:
            return run.get(name, "0") not in OFF

        if on("vanish"):
            return None
        latin, east = (self._theme.get(name, name) for name in (run.get("latin", "times"), run.get("east", "")))
        shrink = 0.65 if run.get("vertAlign", "baseline") != "baseline" else 1.0
        return fonts.font(
            self._face(latin),
            fonts.east_asian_height(east),
            max(points(run.get("sz"), 10.0, per_point=2), 1.0),
            1 if on("b") else 2 if on("i") else 0,
            shrink * integer(run.get("w", "").rstrip("%"), 100) / 100,
            points(run.get("spacing")),
            1.0 if on("caps") else 0.8 if on("smallCaps") else 0.0,
            run.get("vertAlign") == "superscript",
        )

    def _face(self, name: str) -> Face:
        """For a font that was not measured: the one that the document names in its place, else one of its kind."""
        entry = self._described.get(name)
        kind = "modern" if value(entry, "pitch") == "fixed" else value(entry, "family") or ""
        choices = (name, *(value(entry, "altName") or "").split(","), name.rpartition(" ")[0])
        known = filter(None, map(fonts.face, (*choices, _GENERIC_FACES.get(kind, "calibri"))))
        return next(known)


def _theme_fonts(theme: Element | None, script: str) -> dict[str, str]:
    found = {}
    for role in ("major", "minor"):
        scheme = None if theme is None else next(theme.iter(f"{{*}}{role}Font"), None)
        faces = (
            {} if scheme is None else {e.get("script") or e.tag.rpartition("}")[2]: e.get("typeface") for e in scheme}
        )
        for slot in ("Ascii", "HAnsi", "Bidi"):
            found[role + slot] = faces.get("latin") or "calibri"
        found[role + "EastAsia"] = faces.get("ea") or faces.get(script) or found[role + "Ascii"]
    return found


def _paragraph_format(style: str, found: dict[str, Any]) -> ParagraphFormat:
    def on(name: str, default: str = "0") -> bool:
        return found.get(name, default) not in OFF

    rule, level = found.get("lineRule", "auto"), integer(found.get("outlineLvl"), 9)
    line = abs(points(found.get("line"), 12.0)) or (12.0 if rule == "auto" else 0.0)
    stops = ((points(name[4:]), kind) for name, kind in found.items() if name.startswith("tab "))
    return ParagraphFormat(
        style=style,
        heading_level=level + 1 if 0 <= level < 9 else None,
        before=_AUTOMATIC_SPACING if on("beforeAutospacing") else max(points(found.get("before")), 0.0),
        after=_AUTOMATIC_SPACING if on("afterAutospacing") else max(points(found.get("after")), 0.0),
        automatic_before=on("beforeAutospacing"),
        automatic_after=on("afterAutospacing"),
        contextual=on("contextualSpacing"),
        line=line / 12 if rule == "auto" else line,
        line_rule=rule,
        on_grid=on("snapToGrid", "1"),
        left=points(found.get("left")),
        right=points(found.get("right")),
        first_line=points(found.get("firstLine")),
        justified=found.get("jc") == "both",
        tabs=tuple(sorted((position, kind or "left") for position, kind in stops if kind not in {"clear", "bar"})),
        border_top=found.get("border top", 0.0),
        border_bottom=found.get("border bottom", 0.0),
        keep_next=on("keepNext"),
        keep_lines=on("keepLines"),
        widow_control=on("widowControl", "1"),
        page_break_before=on("pageBreakBefore"),
        framed="framePr" in found,
        list_id=found.get("numId"),
        list_level=integer(found["ilvl"]) if "ilvl" in found else None,
    )
