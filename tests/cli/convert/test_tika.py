import pytest
import yaml

from connector.cli.convert import tika
from connector.cli.convert.tika_parsers import _BY_NAME
from connector.errors import ConfigError
from connector.parsers import registry

PDF = "application/pdf"


def parser(name, *inside):
    return f'<parser class="org.apache.tika.parser.{name}">{"".join(inside)}</parser>'


def exclude(name):
    return f'<parser-exclude class="org.apache.tika.parser.{name}"/>'


def param(name, value):
    return f'<params><param name="{name}" type="string">{value}</param></params>'


def properties(*parsers, rest=""):
    return f'<?xml version="1.0"?>\n<properties><!-- note --><parsers>{"".join(parsers)}</parsers>{rest}</properties>'


def test_every_equivalent_is_a_parser():
    assert {name for names in _BY_NAME.values() for name in names.split()} <= set(registry.built_in())


def test_exclusions_and_the_empty_parser(load):
    excluded = f"<mime-exclude>image/jpeg</mime-exclude><mime-exclude>{PDF}</mime-exclude>"
    default = parser("DefaultParser", excluded, exclude("executable.ExecutableParser"))
    loaded = load("tika", properties(default, parser("EmptyParser", f"<mime> {PDF} </mime>")))
    assert loaded.parsers(PDF) == ["empty"]
    assert loaded.parsers("image/jpeg") == loaded.parsers("application/x-executable") == []
    assert (loaded.parsers("text/html"), loaded.warnings) == (["html"], "")


@pytest.mark.parametrize(
    ("name", "media_type"),
    [
        ("microsoft.pst.OutlookPSTParser", "application/vnd.ms-outlook-pst"),
        ("microsoft.ooxml.OOXMLParser", "application/vnd.ms-xpsdocument"),
        ("pkg.PackageParser", "application/x-7z-compressed"),
        ("pkg.RarParser", "application/x-rar-compressed"),
    ],
)
def test_a_format_that_tika_was_told_to_leave_is_not_parsed(load, name, media_type):
    assert load("tika", properties(parser("DefaultParser"))).parsers(media_type)
    assert load("tika", properties(parser("DefaultParser", exclude(name)))).parsers(media_type) == []


@pytest.mark.parametrize(
    ("name", "strategy", "typed", "policy"),
    [
        ("FallbackParser", "fallback", "DISCARD_ALL", "discard"),
        ("FallbackParser", "fallback", "FIRST_WINS", "first_wins"),
        ("SupplementingParser", "supplement", "LAST_WINS", "last_wins"),
        ("SupplementingParser", "supplement", "KEEP_ALL", "keep_all"),
        ("SupplementingParser", "supplement", "DISCARD_ALL", None),
    ],
)
def test_multiple_parsers_keep_their_order_and_policy(load, name, strategy, typed, policy):
    inside = [
        parser("xml.XMLParser"),
        parser("html.HtmlParser"),
        parser("txt.TXTParser"),
        "<mime>application/xml</mime>",
    ]
    multiple = parser(f"multiple.{name}", f'<params><param name="metadataPolicy" value="{typed}"/></params>', *inside)
    loaded = load("tika", properties(parser("DefaultParser"), multiple))
    (rule,) = yaml.safe_load(loaded.yaml)["parsing"]["rules"]
    assert (rule["strategy"], rule.get("metadata_policy"), bool(loaded.warnings)) == (strategy, policy, not policy)
    assert loaded.parsers("application/xml") == ["xml", "html", "text"]


def test_the_last_parser_for_a_type_wins(load):
    both = [parser(name, "<mime>text/html</mime>") for name in ("EmptyParser", "txt.TXTParser")]
    assert load("tika", properties(parser("DefaultParser"), *both)).parsers("text/html") == ["text"]


@pytest.mark.parametrize(("strategy", "ocr"), [("auto", ["ocr"]), ("NO_OCR", [])])
def test_a_parser_that_is_listed_again_for_its_options_is_not_excluded(load, strategy, ocr):
    default = parser("DefaultParser", exclude("pdf.PDFParser"), exclude("ocr.TesseractOCRParser"))
    again = [
        parser("pdf.PDFParser", param("ocrStrategy", strategy)),
        parser("ocr.TesseractOCRParser", param("language", "eng+fra")),
    ]
    loaded = load("tika", properties(default, *again))
    assert loaded.parsers(PDF) == ["pymupdf", "pdfium", *ocr]
    assert "ocr" in loaded.parsers("image/png")
    assert loaded.config.parsing.ocr.languages == ("eng", "fra")


def test_excluding_tesseract_turns_ocr_off(load):
    loaded = load("tika", properties(parser("DefaultParser", exclude("ocr.TesseractOCRParser"))))
    assert "ocr" not in loaded.parsers(PDF) + loaded.parsers("image/png")


def test_an_excluded_format_is_not_read_through_libreoffice_instead(load):
    loaded = load("tika", properties(parser("DefaultParser", exclude("microsoft.rtf.RTFParser"))))
    assert not {"rtf", "libreoffice"} & set(loaded.parsers("application/rtf"))


def test_without_the_default_parser_only_the_listed_ones_run(load):
    loaded = load("tika", properties(parser("pdf.PDFParser"), parser("microsoft.ooxml.OOXMLParser")))
    assert loaded.parsers(PDF)[:2] == ["pymupdf", "pdfium"]
    assert loaded.parsers("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet") == ["xlsx"]
    assert loaded.parsers("text/html") == ["empty"]


def test_everything_left_out_is_warned_of(load):
    parsers = [
        parser("DefaultParser", exclude("dwg.DWGParser"), "<mime-exclude>pdf</mime-exclude><extra/>"),
        parser("pdf.PDFParser", param("sortByPosition", "true")),
        parser("multiple.FallbackParser", '<parser class="com.example.PDFParser"/>'),
    ]
    loaded = load("tika", properties(*parsers, rest="<detectors/><service-loader/>"))
    words = ["DWGParser", "'pdf'", "<extra>", "sortByPosition", "com.example", "Fallback", "<detectors>", "<service-"]
    assert [word for word in words if word not in loaded.warnings] == []
    assert loaded.parsers(PDF)[0] == "pymupdf"


def test_outside_entities_are_not_loaded(tmp_path):
    (tmp_path / "outside").write_text("text/hush")
    doctype = f'<!DOCTYPE properties [<!ENTITY x SYSTEM "{(tmp_path / "outside").as_uri()}">]>'
    text = properties(parser("EmptyParser", "<mime>&x;</mime>")).replace("\n", doctype)
    assert "hush" not in repr(tika.convert(text.encode()))


@pytest.mark.parametrize("data", [b"", b"name: job", b"<html/>"])
def test_another_kind_of_file_is_refused(data):
    with pytest.raises(ConfigError):
        tika.convert(data)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_tika_4s_json_gives_what_the_same_xml_gives(load, encoding):
    text = """// for the archive
    {"parsers": [
      {"default-parser": {"exclude": ["executable-parser"], "_mime-exclude": "image/jpeg"}}, /* no "JPEG" */
      {"pdf-parser": {"ocr": {"strategy": "NO_OCR"}}},
      {"tesseract-ocr-parser": {"language": "eng+deu"}},
      {"empty-parser": {"_mime-include": ["audio/*", "text/csv"]}}]}"""
    xml = properties(
        parser("DefaultParser", "<mime-exclude>image/jpeg</mime-exclude>", exclude("executable.ExecutableParser")),
        parser("pdf.PDFParser", param("ocrStrategy", "no_ocr")),
        parser("ocr.TesseractOCRParser", param("language", "eng+deu")),
        parser("EmptyParser", "<mime>audio/*</mime><mime>text/csv</mime>"),
    )
    loaded = load("tika", text, encoding)
    assert (loaded.yaml, loaded.warnings) == (load("tika", xml).yaml, "")
    assert (loaded.parsers(PDF), loaded.parsers("text/csv")) == (["pymupdf", "pdfium"], ["empty"])


def test_what_is_left_out_of_the_json_is_named_by_its_place(load):
    loaded = load(
        "tika",
        """{"parsers": [{"pdf-parser": {"sortByPosition": true}}, "default-parser", {"mp3-parser": {}}],
        "content-enrichers": [{"tesseract-ocr-parser": {"language": "fra"}}], "server": {"host": "http://x"}}""",
    )
    assert sorted(line.partition(" is left out")[0] for line in loaded.warnings.splitlines()) == [
        "parsers[0]: the parameter sortByPosition of PDFParser",
        "parsers[2]: mp3-parser",
        "server: <server>",
    ]
    assert (loaded.config.parsing.ocr.languages, loaded.parsers("text/html")) == (("fra",), ["html"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('/* a\nb */ {"parsers": [,]}', "line 2 is not valid JSON"),
        ('{"parsers": [{"pdf-parser": 1}]}', "are not an object"),
        ('{"a b": 1}', "not a Tika configuration"),
    ],
)
def test_wrong_json_is_refused(text, message):
    with pytest.raises(ConfigError, match=message):
        tika.convert(text.encode())
