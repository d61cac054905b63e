import pickle

import pytest

from connector.errors import ConfigError
from connector.media.settings import TypeSettings
from connector.parsers import registry
from connector.strategies.builtin.fallback import Fallback
from connector.strategies.builtin.presets import STRATEGY_CLASSES
from connector.strategies.decorator import ParserDecorator
from connector.strategies.recipe import leaves, shape
from connector.strategies.routing.composite import CompositeParser
from connector.strategies.routing.rules import Rule
from connector.strategies.settings import PRESETS
from tests.support.strategies import Finds, texts

DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
PDF = "application/pdf"


def names(composite, media_type, location="a", strategy=None):
    parser = composite.choose(media_type, location, strategy).parser
    return [leaf.name for leaf in leaves(parser)] if parser else None


def with_rules(*rules, **more):
    return CompositeParser(rules=rules, ocr="never", **more)


def test_it_detects_the_type_and_says_when_nothing_reads_it(on_note, on_file):
    assert texts(on_note(CompositeParser())) == ["the note itself"]
    assert on_file(CompositeParser(), "noise.bin", bytes(range(256))).failure.status == "unsupported"


def test_a_file_goes_to_the_argument_then_path_then_type_then_any_rule_then_the_preset():
    rules = [Rule(Finds("any")), Rule(Finds("type"), mime="text/plain"), Rule(Finds("path"), path="notes/**")]
    assert names(with_rules(*rules), "text/plain", "notes/a.txt", Finds("argument")) == ["argument"]
    assert names(with_rules(*rules), "text/plain", "notes/a.txt", "best") == ["text"]
    assert names(with_rules(*rules), "text/plain", "/notes/deep/a.txt") == ["path"]
    assert names(with_rules(*rules), "text/plain", "a.txt") == ["type"]
    assert names(with_rules(rules[0]), "text/plain") == ["any"]
    assert names(with_rules(*rules), PDF, "notes/a.pdf") == ["pymupdf", "pdfium"]


def test_the_reason_names_the_rule():
    composite = with_rules(Rule("xml", mime="text/xml", path="feeds/**"))
    assert composite.choose("application/xml", "feeds/a").reason == "rules[0]: path feeds/**; mime text/xml"
    assert composite.choose("application/xml", "a").reason == "preset default"


def test_list_order_breaks_ties():
    composite = with_rules(Rule(Finds("one"), mime="text/*"), Rule(Finds("two"), mime="text/plain"))
    assert names(composite, "text/plain") == ["one"]


def test_a_type_rule_reaches_a_subtype_only_if_that_has_no_parser():
    composite = with_rules(Rule("empty", mime=["application/zip", "application/xml"]))
    assert names(composite, DOCX) == ["docx"]
    assert names(composite, "application/x-acme+xml") == names(composite, "application/zip") == ["empty"]


def test_the_nearest_type_wins_through_parameters_and_aliases():
    concept, dita = "application/dita+xml;format=concept", "application/dita+xml"
    composite = with_rules(
        Rule(Finds("xml"), mime="TEXT/XML"), Rule(Finds("dita"), mime=dita), Rule(Finds("concept"), mime=concept)
    )
    assert names(composite, f"{dita}; format=concept") == ["concept"]
    assert names(composite, f"{dita};format=task") == ["dita"]
    assert names(composite, "application/x-acme+xml") == ["xml"]


def test_users_can_add_types():
    types = [TypeSettings(name="application/x-ledger", parent="text/html", aliases=("application/ledger",))]
    assert names(CompositeParser(types=types), "application/ledger") == ["html"]


def test_a_rule_without_a_type_takes_only_what_its_parser_reads():
    composite = with_rules(Rule(Finds()))
    assert [names(composite, kind) for kind in ("text/x-python", "text/html")] == [["finds"], ["html"]]


def test_a_parser_of_the_very_type_beats_an_earlier_rule_that_reads_only_an_ancestor():
    composite = with_rules(Rule("default"), Rule(ParserDecorator(Finds(), "text/x-acme")))
    assert [names(composite, kind) for kind in ("text/x-acme", "text/plain")] == [["finds"], ["text"]]


def test_a_path_rule_can_claim_unknown_files():
    assert names(with_rules(Rule("text", path="./old/*.dat")), "application/octet-stream", "old/a.dat") == ["text"]


@pytest.mark.parametrize("strategy", STRATEGY_CLASSES)
def test_empty_wins_even_over_a_strategy(strategy):
    choice = with_rules(Rule("empty", mime=PDF)).choose(PDF, "a", strategy)
    assert (shape(choice.parser), choice.reads_nothing) == ("classic(empty)", True)


def test_a_strategy_uses_a_rules_parsers_for_a_type_that_has_no_others():
    choice = with_rules(Rule(Finds(), mime="application/x-acme")).choose("application/x-acme", "a", "best")
    assert shape(choice.parser) == "best(tests.support.strategies:Finds)"


def test_what_is_excluded_does_not_come_back_through_the_preset():
    composite = with_rules(Rule("default", mime_exclude=["image/jpeg", "text/html"], parser_exclude=["executable"]))
    assert names(composite, "application/x-executable") is None
    assert names(composite, "application/x-executable", strategy="best") is None
    assert names(composite, "image/jpeg") is None
    assert names(composite, "text/html") == ["text"]


def test_ocr_can_be_excluded_for_some_files():
    composite = CompositeParser(rules=[Rule("default", path="photos/", parser_exclude="ocr")])
    assert "ocr" not in names(composite, "image/png", "photos/a.png")
    assert "ocr" in names(composite, "image/png", "scans/a.png")


def test_candidates_come_in_the_stated_order():
    def order(*candidates):
        found = names(with_rules(), "application/xml", strategy=Fallback(candidates=candidates))
        return [name for name in found if name in {"xml", "html", "text"}]

    assert order("type", "descendants", "ancestors") == ["xml", "html", "text"]
    assert order("ancestors", "type") == ["text", "xml"]


@pytest.mark.parametrize("preset", PRESETS)
def test_a_corrupt_binary_file_is_never_read_as_text(on_file, preset):
    result = on_file(CompositeParser(preset=preset), "a.pdf", b"%PDF-1.7\n" + b"readable words " * 50)
    assert (result.failure.status, result.pages) == ("failed", ())


def test_a_composite_nests_and_can_be_pickled(on_note):
    inner = CompositeParser(rules=[Rule(Finds("inner", ("text",)), path="*.txt")])
    outer = CompositeParser(rules=[Rule(Fallback([inner, "text"]))])
    assert on_note(outer).parsers == on_note(pickle.loads(pickle.dumps(outer))).parsers == ("inner",)


def test_another_package_adds_a_parser_through_the_entry_point(tmp_path, monkeypatch, on_note, request):
    info = tmp_path / "acme-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: acme\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[pagedex.parsers]\nfinds = tests.support.strategies:Finds\n")
    monkeypatch.syspath_prepend(tmp_path)
    registry.third_party.cache_clear()
    request.addfinalizer(registry.third_party.cache_clear)
    assert on_note(CompositeParser()).parsers == ("finds",)


@pytest.mark.parametrize(
    ("make", "nearest"),
    [
        (lambda: CompositeParser(preset="try-eech"), "try-each"),
        (lambda: CompositeParser().choose(PDF, "a", "falback"), "fallback"),
        (lambda: CompositeParser(rules=[Rule("default", parser_exclude="exectuable")]), "executable"),
    ],
)
def test_a_wrong_name_is_refused_with_the_nearest(make, nearest):
    with pytest.raises(ConfigError, match=f"did you mean {nearest}"):
        make()
