"""The parsers of a tika-config.xml or tika-config.json, as rules."""

from collections.abc import Iterator
from typing import Any

from lxml import etree

from connector.cli.convert import tika_json
from connector.cli.convert.ocr import pdf_ocr, without_pdf_ocr
from connector.cli.convert.result import Converted, converted
from connector.cli.convert.tika_parsers import (
    ALTERNATIVES,
    DEFAULTS,
    STRATEGIES,
    TOGETHER,
    equivalents,
    own_name,
    stand_ins,
)
from connector.content.decoding import decode
from connector.errors import ConfigError
from connector.strategies.routing.rules import check_media_types

Element = etree._Element
Entry = dict[str, Any]

_POLICIES = {"discard_all": "discard", "first_wins": "first_wins", "last_wins": "last_wins", "keep_all": "keep_all"}
_PARTS = ("parser", "params", "mime", "mime-exclude", "parser-exclude")


def convert(data: bytes) -> Converted:
    root = tika_json.read(text) if tika_json.is_json(text := decode(data)) else _read_xml(data)
    conversion = _Conversion()
    for section in _children(root):
        if _tag(section) == "enrichers":
            conversion.read_enrichers(section)
        elif _tag(section) != "parsers":
            conversion.warn(section, f"<{_tag(section)}> is left out: it has no equivalent")
    rules = conversion.rules([each for section in _children(root, "parsers") for each in _children(section)])
    return converted({"parsing": {"preset": "default", "ocr": conversion.ocr, "rules": rules}}, conversion.warnings)


def _read_xml(data: bytes) -> Element:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise ConfigError(f"not well-formed XML: {error.msg}") from None
    if _tag(root) != "properties":
        raise ConfigError("not a Tika configuration", "give a tika-config.xml, whose root is <properties>")
    return root


def _place(element: Element) -> str:
    return element.get("place") or f"line {element.sourceline}"


def _tag(element: Element) -> str:
    return etree.QName(element).localname


def _children(element: Element, tag: str = "") -> list[Element]:
    return [child for child in element if isinstance(child.tag, str) and tag in ("", _tag(child))]


def _class(element: Element) -> str:
    return element.get("class", "").strip()


def _params(element: Element) -> Iterator[tuple[Element, str, str]]:
    """Tika has read `<param name="a">b</param>`, `<param name="a" value="b"/>` and `<a>b</a>`."""
    for params in _children(element, "params"):
        for param in _children(params):
            yield param, param.get("name") or _tag(param), (param.get("value") or param.text or "").strip()


def _combined(names: list[str]) -> Entry:
    """The parsers that share the work of one of Tika's."""
    if len(names) == 1:
        return {"parser": names[0]}
    strategy = "fallback" if set(names) == ALTERNATIVES else "supplement" if set(names) == TOGETHER else "classic"
    return {"strategy": strategy, "parsers": names}


class _Conversion:
    def __init__(self) -> None:
        self.warnings: list[str] = []
        self.ocr: dict[str, str] = {}
        self._pdf_mode = "auto"

    def warn(self, element: Element, message: str) -> None:
        self.warnings.append(f"{_place(element)}: {message}")

    def read_enrichers(self, section: Element) -> None:
        """Since 4.1, Tika's OCR engine is named in a list of its own."""
        for element in _children(section):
            if (name := own_name(_class(element))) == "TesseractOCRParser":
                self._read_params(element, name)
            else:
                self.warn(element, f"{_class(element)} is left out: it has no equivalent")

    def rules(self, elements: list[Element]) -> list[Entry]:
        """In Tika the last parser listed for a type wins, and here the first rule."""
        entries = [(element, entry) for element in elements if (entry := self._entry(element))]
        defaults = [entry for _, entry in entries if entry.get("parser") == "default" and "mime" not in entry]
        rules = []
        for element, entry in reversed(entries):
            names = equivalents(_class(element))
            if defaults and names and "mime" not in entry and self._folds_into(defaults[-1], entry, names):
                continue
            if names == ["ocr"] and "mime" not in entry:
                entry = entry | {"mime": ["image/*"]}
            rules.append(entry)
        if entries and not defaults:
            self.warn(elements[0], "there is no DefaultParser, so a last rule leaves files of other types unparsed")
            rules.append({"parser": "empty"})
        rules = [
            rule for rule in rules if {key: value for key, value in rule.items() if value} != {"parser": "default"}
        ]
        return without_pdf_ocr(rules) if self._pdf_mode == "never" else rules

    def _folds_into(self, default: Entry, entry: Entry, names: list[str]) -> bool:
        """To give a parser options, Tika's users exclude it from the default parser and list it again."""
        if names == ["empty"]:
            return False
        default["parser_exclude"] = [name for name in default["parser_exclude"] if name not in stand_ins(names)]
        return names == ["ocr"] or not (default.get("mime_exclude") or entry.get("mime_exclude"))

    def _entry(self, element: Element) -> Entry | None:
        if _tag(element) != "parser":
            self.warn(element, f"<{_tag(element)}> is left out: it has no equivalent")
            return None
        for child in _children(element):
            if _tag(child) not in _PARTS:
                self.warn(child, f"<{_tag(child)}> is left out: it has no equivalent")
        java_class, types = _class(element), self._types(element)
        name = own_name(java_class)
        if name in STRATEGIES:
            entry = self._strategy(element, STRATEGIES[name])
        elif name in DEFAULTS:
            entry = {"parser": "default", "parser_exclude": self._excluded(element)}
        elif names := equivalents(java_class):
            entry = _combined(names)
        else:
            remedy = "the `tika` parser can hand its types to a Tika server"
            self.warn(
                element, f"{java_class or 'a parser without a class'} is left out: it has no equivalent; {remedy}"
            )
            return None
        self._read_params(element, name)
        if _children(element, "mime") and "mime" not in types:
            return None
        return entry | types if entry else None

    def _types(self, element: Element) -> Entry:
        types: Entry = {}
        for child in _children(element):
            if _tag(child) in ("mime", "mime-exclude"):
                media_type = (child.text or "").strip().lower()
                try:
                    check_media_types([media_type])
                    types.setdefault(_tag(child).replace("-", "_"), []).append(media_type)
                except ConfigError as error:
                    self.warn(child, f"left out: {error.message}")
        return types

    def _excluded(self, element: Element) -> list[str]:
        excluded = []
        for child in _children(element, "parser-exclude"):
            names = equivalents(_class(child))
            if not names:
                self.warn(child, f"the exclusion of {_class(child)} is left out: no parser here does its work")
            elif TOGETHER.intersection(names):
                self.warn(child, f"without {_class(child)}, pictures of every format lose {', '.join(names)}")
            excluded += stand_ins(names)
        return list(dict.fromkeys(excluded))

    def _strategy(self, element: Element, strategy: str) -> Entry | None:
        parsers: list[Entry | str] = []
        for child in _children(element, "parser"):
            if entry := self._entry(child):
                if entry.pop("parser_exclude", None):
                    self.warn(child, "<parser-exclude> is left out: it holds only for a parser directly in <parsers>")
                parsers.append(entry["parser"] if list(entry) == ["parser"] else entry)
        if not parsers:
            self.warn(element, f"{_class(element)} is left out: none of its parsers has an equivalent")
            return None
        if strategy == "classic":
            return {"strategy": strategy, "parsers": parsers[::-1]}
        return {"strategy": strategy, "metadata_policy": self._policy(element, strategy), "parsers": parsers}

    def _policy(self, element: Element, strategy: str) -> str | None:
        for param, name, value in _params(element):
            if name == "metadataPolicy":
                policy = _POLICIES.get(value.lower())
                if policy and (strategy, policy) != ("supplement", "discard"):
                    return policy
                self.warn(param, f"the metadata policy {value} is left out: {strategy} has no such policy")
        return None

    def _read_params(self, element: Element, parser: str) -> None:
        for param, name, value in _params(element):
            if (parser, name) == ("TesseractOCRParser", "language"):
                self.ocr["languages"] = value
            elif (parser, name) == ("TesseractOCRParser", "skipOcr"):
                if value.lower() == "true":
                    self.ocr["mode"] = "never"
            elif (parser, name) == ("PDFParser", "ocrStrategy"):
                self._pdf_mode = pdf_ocr(value, f"{_place(param)}: {name}", self.warnings)
                if self._pdf_mode == "always":
                    self.ocr.setdefault("mode", "always")
            elif name != "metadataPolicy" or parser not in STRATEGIES:
                self.warn(param, f"the parameter {name} of {parser} is left out: it has no equivalent")
