"""Tika 4's JSON configuration, as the tree that earlier versions read from XML."""

import json
import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from connector.cli.convert.job import flattened
from connector.cli.convert.tika_parsers import class_of
from connector.errors import ConfigError

_STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\])*+")|//.*|/\*(?s:.*?)(?:\*/|\Z)')
_LISTS = {"_mime-include": "mime", "_mime-exclude": "mime-exclude"}
_PARAMS = {"ocr.strategy": "ocrStrategy"}


def is_json(text: str) -> bool:
    return text.lstrip().startswith(("{", "/"))


def read(text: str) -> etree._Element:
    """Each element has the `place` in the JSON that it stands for."""
    try:
        data = json.loads(_STRING_OR_COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text))
        if not isinstance(data, dict):
            raise ConfigError("not a Tika configuration", "give a tika-config.json, which holds one object")
        root = etree.Element("properties")
        for key, value in data.items():
            if key in ("parsers", "content-enrichers"):
                _add_parsers(etree.SubElement(root, "parsers" if key == "parsers" else "enrichers"), value, key)
            else:
                etree.SubElement(root, key, place=key)
    except json.JSONDecodeError as error:
        raise ConfigError(f"line {error.lineno} is not valid JSON: {error.msg}") from None
    except (ValueError, RecursionError):
        raise ConfigError("not a Tika configuration", "give a tika-config.json") from None
    return root


def _add_parsers(parent: etree._Element, entries: Any, where: str) -> None:
    listed = list(_components(entries, where))
    for place, name, body in listed:
        parser = etree.SubElement(parent, "parser", {"class": class_of(name)}, place=place)
        for key, tag in _LISTS.items():
            for media_type in _as_list(body.get(key)):
                etree.SubElement(parser, tag, place=f"{place}.{key}").text = str(media_type)
        if name == "default-parser":  # Tika drops its copy of a parser that is listed, also if only for some types
            narrowed = [other for _, other, options in listed if options.get("_mime-include")]
            for other in [*_as_list(body.get("exclude")), *(each for each in narrowed if each != "empty-parser")]:
                etree.SubElement(parser, "parser-exclude", {"class": class_of(str(other))}, place=f"{place}.exclude")
        _add_parsers(parser, body.get("parsers"), f"{place}.parsers")
        params = etree.SubElement(parser, "params")
        for option in sorted(body.keys() - {*_LISTS, "exclude", "parsers"}):
            for key, value in flattened(body[option], option):
                etree.SubElement(params, "param", name=_PARAMS.get(key, key), value=str(value), place=place)


def _components(entries: Any, where: str) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """A component is its name, or an object from its name to its options."""
    for at, entry in enumerate(_as_list(entries)):
        for name, body in (entry if isinstance(entry, dict) else {str(entry): None}).items():
            if not isinstance(body, dict | None):
                raise ConfigError(f"{where}[{at}]: the options of {name} are not an object")
            yield f"{where}[{at}]", name, body or {}


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]
