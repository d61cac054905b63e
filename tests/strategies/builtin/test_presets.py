import io

import docx
import pytest

from connector.strategies.builtin.presets import STRATEGY_CLASSES
from connector.strategies.recipe import leaves, shape
from connector.strategies.routing.composite import CompositeParser
from connector.strategies.routing.rules import Rule
from connector.strategies.settings import PRESETS
from tests.support.strategies import pdf_of, steps, texts

BROKEN_XML = b'<?xml version="1.0"?><feed><item>fish & chips</item><item>and <b>peas</item></feed>'


@pytest.mark.parametrize(
    ("preset", "media_type", "expected"),
    [
        ("default", "text/plain", "classic(text)"),
        ("default", "application/pdf", "withocr(fallback(pymupdf, pdfium), ocr)"),
        ("default", "image/jpeg", "withocr(supplement(image, exif, geo), ocr)"),
        ("default", "application/msword", "fallback(libreoffice, doc)"),
        ("default", "application/rtf", "fallback(libreoffice, rtf)"),
        ("default", "application/vnd.oasis.opendocument.text", "fallback(libreoffice, odt)"),
        ("default", "application/xml", "salvage(classic(xml), html)"),
        (
            "maximum-metadata",
            "application/pdf",
            "withocr(supplement(pymupdf, pdfium, metadata_policy='keep_all'), ocr)",
        ),
        ("try-each", "application/xml", "fallback(xml, html, text)"),
        ("try-each", "application/rss+xml", "fallback(xml, html, text)"),
        ("try-each", "text/plain", "fallback(text)"),
        ("default", "application/java-archive", "classic(zip)"),
        ("default", "application/vnd.oasis.opendocument.graphics", "classic(odp)"),
        ("fastest", "application/pdf", "fastest(pymupdf)"),
        ("fastest", "application/msword", "fastest(doc)"),
    ],
)
def test_what_each_preset_comes_to(preset, media_type, expected):
    assert shape(CompositeParser(preset=preset).choose(media_type, "a").parser) == expected


@pytest.mark.parametrize(
    ("media_type", "name"), [("application/pdf", "pymupdf"), ("image/tiff", "image"), ("application/rtf", "rtf")]
)
def test_classic_picks_the_main_built_in_parser(media_type, name):
    assert shape(CompositeParser(ocr="never").choose(media_type, "a", "classic").parser) == f"classic({name})"


@pytest.mark.parametrize("name", [*PRESETS, *STRATEGY_CLASSES])
@pytest.mark.parametrize("media_type", ["application/pdf", "image/png"])
def test_with_ocr_off_nothing_runs_it(name, media_type):
    parser = CompositeParser(ocr="never").choose(media_type, "a", name).parser
    assert "ocr" not in [leaf.name for leaf in leaves(parser)]


def test_two_engines_do_not_double_a_pdfs_text(on_file):
    data = pdf_of("The annual mainte-\nnance budget", "Second page")
    alone = on_file(CompositeParser(), "a.pdf", data)
    both = on_file(CompositeParser(preset="maximum-metadata"), "a.pdf", data)
    assert (both.pages, both.parsers) == (alone.pages, ("pymupdf", "pdfium"))


def test_a_pdf_that_one_engine_cannot_read_is_read_by_the_other(on_file):
    data = pdf_of("The northern warehouse").replace(b"/Count 1", b"        ")
    result = on_file(CompositeParser(), "a.pdf", data)
    assert (texts(result), result.failure, result.parsers) == (["The northern warehouse"], None, ("pdfium",))


def test_a_blank_pdf_is_not_a_failure(on_file):
    result = on_file(CompositeParser(), "a.pdf", pdf_of("", ""))
    assert (texts(result), result.failure, result.parsers) == (["", ""], None, ("pymupdf",))


def test_try_each_does_not_unpack_a_blank_document(on_file):
    docx.Document().save(data := io.BytesIO())
    result = on_file(CompositeParser(preset="try-each"), "blank.docx", data.getvalue())
    assert (result.members, result.failure, result.parsers) == ((), None, ("docx",))


def test_broken_xml_is_indexed_but_not_passed_off_as_sound(on_file):
    result = on_file(CompositeParser(), "feed.xml", BROKEN_XML)
    assert "fish & chips" in texts(result)[0]
    assert (result.failure.status, result.parsers) == ("failed", ("html",))
    assert [(name, chosen) for name, _, chosen in steps(result)] == [("xml", False), ("html", True)]


def test_try_each_reads_broken_xml_without_its_tags(on_file):
    result = on_file(CompositeParser(preset="try-each"), "feed.xml", BROKEN_XML)
    assert (result.failure, result.parsers) == (None, ("html",))
    assert "fish & chips" in texts(result)[0]
    assert "<" not in texts(result)[0]


@pytest.mark.parametrize("name", ["a.pages", "a.numbers", "a.key", "a.sxw"])
def test_a_packed_document_without_a_parser_is_unpacked_only_by_a_rule(name):
    composite = CompositeParser()
    media_type = composite.types.for_name(name)
    assert {composite.choose(media_type, name, how).parser for how in (*PRESETS, *STRATEGY_CLASSES)} == {None}
    asked = CompositeParser(rules=[Rule("zip", mime=[media_type])])
    assert shape(asked.choose(media_type, name).parser) == "classic(zip)"


@pytest.mark.parametrize("preset", ["default", "try-each"])
def test_broken_xml_keeps_its_titles_and_its_fields_apart(on_file, preset):
    data = b"<rss><title>R & D</title><item><title>Tides</title><name>Ann</name><city><![CDATA[Hull]]></city></rss>"
    assert texts(on_file(CompositeParser(preset=preset), "feed.xml", data)) == ["R & D\nTides\nAnn\nHull"]
