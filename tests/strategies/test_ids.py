"""`recipes-0.1.0.json` holds what release 0.1.0 made of these cases. If one differs, users' files are parsed again."""

import json
from dataclasses import dataclass
from pathlib import Path

import pytest

import connector as c
from connector.content import quality
from connector.model import Limits
from connector.parsers import registry
from connector.strategies.base import Strategy
from connector.strategies.recipe import identity, leaves, options, shape

PRESETS = ["default", "maximum-metadata", "try-each", "fastest", "classic", "supplement", "fallback", "best"]
TYPES = [
    *("application/pdf", "image/png", "text/plain", "text/html", "text/csv", "application/xml", "image/svg+xml"),
    *("application/msword", "application/rtf", "application/zip", "message/rfc822"),
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
]


@dataclass(frozen=True)
class Holder(Strategy):
    held: object = None

    def run(self, source, runner):
        raise NotImplementedError


@dataclass(frozen=True)
class OwnFallback(c.Fallback):
    pass


class Stamped(c.ParserDecorator):
    pass


class OwnText(type(c.get_parser("text"))):
    pass


def settled(strategy, media_type="text/plain", **settings):
    return c.CompositeParser(**settings).choose(media_type, "a", strategy).parser


def cases():
    rule = c.Rule(c.Best(["text", "html"]), path="notes/**", mime="text/*", parser_exclude="xml")
    acme = c.TypeSettings(name="text/x-acme", extensions=("acme",))
    tuned = [c.get_parser("text", charset="cp1251"), c.get_parser("ocr", dpi=200), "default"]
    return {
        **{f"{preset} {kind}": settled(preset, kind) for preset in PRESETS for kind in TYPES},
        "always OCR": settled(None, "application/pdf", ocr="always", parsers=tuned),
        "never OCR": settled(None, "application/pdf", ocr="never"),
        "criterion": settled(c.Fallback(["html", "text"], criterion="junk", metadata_policy="keep_all")),
        "our functions": settled(c.Best([c.Fallback(["text"], criterion=quality.is_junk)], scorer=quality.score)),
        "subclasses": settled(OwnFallback([OwnText(), Stamped("html"), c.ParserDecorator("xml", "text/plain")])),
        "unsettled": Holder([c.Classic(), c.Fastest(), c.Supplement(["text"]), c.Fallback(), c.Best(per_page=False)]),
        "decorated strategy": settled(Stamped(c.Fallback(["text"], candidates="ancestors"))),
        "presets": Holder([c.CompositeParser().named(name) for name in PRESETS]),
        "settled": Holder([settled(None, "application/pdf"), settled(None, "application/xml")]),
        "composite": Holder(c.CompositeParser()),
        "composite options": settled(c.Best([c.CompositeParser(tuned, rules=[rule], types=[acme], preset="try-each")])),
        "values": Holder([acme, c.Page(2, "x"), Limits(max_depth=1), c.Input(Path("a"))]),
        "classes": Holder([c.ParserDecorator, c.Rule, c.Parser, c.PageContentHandler, c.Metadata]),
        "amendments": Holder([type(settled(None, kind)) for kind in ("application/pdf", "application/xml")]),
    }


def described(parser):
    """OCR is not consulted for a Word file without scans, which are all that the release knew."""
    consulted = leaves(parser.parser if getattr(parser, "reads_only_scans", False) else parser)
    text = " | ".join([shape(parser), *(f"{identity(leaf)}[{options(leaf)}]" for leaf in consulted)])
    return text.replace(f"{__name__}:", "own:")


@pytest.fixture(scope="module")
def released():
    return json.loads(Path(__file__).with_name("recipes-0.1.0.json").read_text())


def test_recipes_are_spelt_as_in_the_release(released):
    assert {name: described(parser) for name, parser in cases().items()} == released["cases"]


def test_built_in_parsers_keep_their_ids_and_are_found_by_them(released):
    for name, reference in released["parsers"].items():
        assert options(Holder(registry.built_in()[name])) == f"held={reference}"
        assert c.get_parser(reference).name == name


def test_moving_and_renaming_classes_changes_no_recipe(released, monkeypatch, request):
    ours = [c.Best, c.Classic, c.Fallback, c.Rule, c.CompositeParser, c.ParserDecorator, *registry.built_in().values()]
    names = [cls.__name__ for cls in ours]
    request.addfinalizer(lambda: [setattr(cls, "__name__", name) for cls, name in zip(ours, names, strict=True)])
    for cls in ours:
        monkeypatch.setattr(cls, "__module__", "connector.elsewhere")
        cls.__name__ = "Renamed"
    assert {name: described(parser) for name, parser in cases().items()} == released["cases"]


def test_a_new_built_in_parser_changes_no_recipe(released, monkeypatch):
    newer = type("Newer", (OwnText,), {"name": "newer", "media_types": frozenset({"application/x-newer"})})
    monkeypatch.setitem(registry.built_in(), "newer", newer)
    assert described(cases()["composite"]) == released["cases"]["composite"]
