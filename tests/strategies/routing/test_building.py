import re
from pathlib import Path

import pytest
import yaml

from connector.errors import ConfigError
from connector.strategies.recipe import leaves, shape
from connector.strategies.routing.building import build
from connector.strategies.settings import ParsingSettings
from connector.validation import validate

DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
MANUAL = Path(__file__).parents[3] / "docs/strategies.md"
EXAMPLE = """
preset: default
rules:
  - {parser: default, mime_exclude: [image/jpeg], parser_exclude: [executable]}
  - {parser: empty, mime: [application/pdf]}
  - {strategy: supplement, mime: [image/jpeg], metadata_policy: keep_all, parsers: [ocr, image, exif, geo]}
  - {strategy: fallback, mime: [application/xml], path: ["feeds/**"],
     parsers: ["acme.feeds:FeedParser", xml, html, text]}
"""


def built(text):
    return build(validate(ParsingSettings, yaml.safe_load(text), "parsing"))


def parsers(text, media_type="text/plain"):
    return leaves(built(text).choose(media_type, "a").parser)


def test_a_configuration_with_every_kind_of_rule(tmp_path, monkeypatch):
    (tmp_path / "acme").mkdir()
    (tmp_path / "acme/feeds.py").write_text("from tests.support.faulty import Raises\nclass FeedParser(Raises): ...")
    monkeypatch.syspath_prepend(tmp_path)
    composite = built(EXAMPLE)

    def chosen(media_type, location="a"):
        return (parser := composite.choose(media_type, location).parser) and shape(parser)

    assert chosen("text/plain") == "classic(text)"
    assert chosen("application/x-executable") is None
    assert chosen("application/pdf") == "classic(empty)"
    assert "supplement(ocr, image, exif, geo, metadata_policy='keep_all')" in chosen("image/jpeg")
    assert chosen("application/xml", "feeds/a.xml") == "fallback(acme.feeds:FeedParser, xml, html, text)"
    assert chosen("application/xml") == "salvage(classic(xml), html)"


@pytest.mark.parametrize(
    "text",
    [
        "rules: [{parser: text, options: {charset: cp1251}}]",
        "rules: [{parsers: [{parser: text, options: {charset: cp1251}}]}]",
        "rules: [{strategy: Best, mime: Text/Plain, parsers: [{text: {charset: cp1251}}]}]",
        "rules: [{strategy: fallback, parsers: [{strategy: best, parsers: [{text: {charset: cp1251}}]}]}]",
        "options: {text: {charset: cp1251}}",
        "{options: {text: {charset: cp1251}}, rules: [{parser: TEXT}], preset: try_each}",
        "{options: {text: {charset: koi8-r}}, rules: [{parser: text, options: {charset: cp1251}}]}",
    ],
)
def test_the_ways_to_give_a_parser_options(text):
    assert [parser.charset for parser in parsers(text)] == ["cp1251"]


def test_an_entry_can_have_types_of_its_own():
    text = "rules: [{strategy: fallback, parsers: [{parser: text, mime: [application/x-acme]}, zip]}]"
    assert [parser.name for parser in parsers(text, "application/x-acme")] == ["text"]
    assert [parser.name for parser in parsers(text, "application/zip")] == ["zip"]


def test_docx_pages_reaches_the_parser():
    assert parsers("docx_pages: markers", DOCX)[0].pages == "markers"


@pytest.mark.parametrize("languages", ["eng+deu", "[eng, deu]", "'eng, deu'", "[eng+deu]"])
def test_ocr_languages_reach_the_parser(languages):
    assert parsers(f"ocr: {{languages: {languages}}}", "application/pdf")[-1].languages == ("eng", "deu")


@pytest.mark.parametrize(
    ("written", "mode"),
    [("off", "never"), ("no", "never"), ("'off'", "never"), ("Never", "never"), ("on", "auto"), ("always", "always")],
)
def test_the_ocr_mode_as_people_write_it(written, mode):
    assert built(f"ocr: {{mode: {written}}}").ocr == built(f"ocr: {written}").ocr == mode


def test_a_misspelt_type_is_reported(caplog):
    built("rules: [{parser: empty, mime: [application/pfd, application/pdf, image/*, application/x-acme]}]")
    assert caplog.messages == ["parsing.rules[0]: application/pfd is not a known type (did you mean application/pdf?)"]


def test_secrets_are_not_in_the_settings_repr():
    assert "sesame" not in repr(ParsingSettings(passwords=("sesame",), options={"tika": {"url": "//a:sesame@b"}}))


@pytest.mark.parametrize(
    ("text", "place", "hint"),
    [
        ("preset: fastets", "preset", "fastest"),
        ("ocr: {mode: sometimes}", "ocr", "always or never"),
        ("ocr: {langauges: eng}", "ocr.langauges", "languages"),
        ("docx_pages: marker", "docx_pages", "markers"),
        ("options: {txt: {charset: utf-8}}", "options.txt", "text"),
        ("options: {text: {charst: utf-8}}", "options.text.charst", "charset"),
        ("types: [{name: a/b, parent: a/c}, {name: a/c, parent: a/b}]", "types", "own ancestor"),
        ("rules: [text]", "rules[0]", "mapping"),
        ("rules: [{mime: [text/plain]}]", "rules[0]", "add parser or strategy"),
        ("rules: [{parser: text}, {parser: text, mimes: [a/b]}]", "rules[1].mimes", "mime"),
        ("rules: [{parser: text, charset: utf-8}]", "rules[0].charset", "under options"),
        ("rules: [{parser: text, options: {charset: nonesuch}}]", "rules[0].options", "nonesuch"),
        ("rules: [{parser: text, mime: [pdf]}]", "rules[0].mime[0]", "application/pdf"),
        ("rules: [{parser: text, mime: []}]", "rules[0].mime", "empty"),
        ("rules: [{parser: text, path: [2026]}]", "rules[0].path[0]", "quotes"),
        ("rules: [{parser: text, strategy: best}]", "rules[0].strategy", "either"),
        ("rules: [{parser: [text, xml]}]", "rules[0].parser", "strategy with parsers"),
        ("rules: [{parser: default, parser_exclude: [exe]}]", "rules[0].parser_exclude[0]", "unknown parser"),
        ("rules: [{strategy: suplement}]", "rules[0].strategy", "supplement"),
        ("rules: [{strategy: best, parsers: [text, htlm]}]", "rules[0].parsers[1]", "html"),
        ("rules: [{strategy: best, parsers: []}]", "rules[0].parsers", "empty"),
        ("rules: [{parsers: ['no.such:Class']}]", "rules[0].parsers[0]", "PYTHONPATH"),
        ("rules: [{parsers: ['tests.support.faulty:Raise']}]", "rules[0].parsers[0]", "Raises"),
        ("rules: [{parsers: ['pathlib:Path']}]", "rules[0].parsers[0]", "not a parser"),
        ("rules: [{parsers: [acme.feeds.Feed]}]", "rules[0].parsers[0]", "acme.feeds:Feed"),
        ("rules: [{strategy: best, criterion: junk}]", "rules[0].criterion", "no meaning with best"),
        ("rules: [{strategy: best, scorer: 'math:pi'}]", "rules[0].scorer", "not a function"),
        ("rules: [{strategy: best, per_page: sometimes}]", "rules[0].per_page", "true or false"),
        ("rules: [{strategy: fallback, candidates: [ancestor]}]", "rules[0].candidates", "ancestors"),
        ("rules: [{strategy: fallback, metadata_policy: keepall}]", "rules[0].metadata_policy", "keep_all"),
        ("rules: [{strategy: supplement, metadata_policy: discard}]", "rules[0].metadata_policy", "first_wins"),
    ],
)
def test_an_error_names_its_place_and_what_to_do(text, place, hint):
    with pytest.raises(ConfigError) as raised:
        built(text)
    assert str(raised.value).startswith(f"parsing.{place}")
    assert hint in str(raised.value).partition(":")[2]


@pytest.mark.parametrize("block", re.findall(r"```yaml\n(.*?)```", MANUAL.read_text(), re.DOTALL))
def test_the_manuals_configurations_are_valid(block):
    composite = build(validate(ParsingSettings, yaml.safe_load(block)["parsing"], "parsing"))
    assert "xml" in [parser.name for parser in leaves(composite.choose("application/xml", "feeds/a.xml").parser)]
