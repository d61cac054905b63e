from io import BytesIO
from zipfile import ZipFile

import pytest

from connector.parsers.office import VisioParser
from tests.support.containers import parse_bytes
from tests.support.needs import program

VISIO = "http://schemas.microsoft.com/visio/2010/relationships"
NAMESPACES = (
    'xmlns="http://schemas.microsoft.com/office/visio/2012/main" '
    'xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"'
)
SIZE = "".join(f'<Cell N="{name}" V="2"/>' for name in ("PinX", "PinY", "Width", "Height"))


def relationships(kind, *targets):
    listed = "".join(f'<Relationship Id="r{at}" Type="{VISIO}/{kind}" Target="{to}"/>' for at, to in enumerate(targets))
    return (
        f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{listed}</Relationships>'
    )


def vsdx(pages):
    """`pages` holds the texts of each page's shapes, by its name."""
    sheet = '<PageSheet><Cell N="PageWidth" V="8"/><Cell N="PageHeight" V="11"/></PageSheet>'
    listed = "".join(
        f'<Page ID="{at}" Name="{name}">{sheet}<Rel r:id="r{at}"/></Page>' for at, name in enumerate(pages)
    )
    with ZipFile(buffer := BytesIO(), "w") as package:
        package.writestr("_rels/.rels", relationships("document", "visio/document.xml"))
        package.writestr("visio/document.xml", f"<VisioDocument {NAMESPACES}></VisioDocument>")
        package.writestr("visio/_rels/document.xml.rels", relationships("pages", "pages/pages.xml"))
        package.writestr("visio/pages/pages.xml", f"<Pages {NAMESPACES}>{listed}</Pages>")
        parts = [f"page{at}.xml" for at in range(len(pages))]
        package.writestr("visio/pages/_rels/pages.xml.rels", relationships("page", *parts))
        for part, texts in zip(parts, pages.values(), strict=True):
            shapes = "".join(f'<Shape ID="{at}">{SIZE}<Text>{text}</Text></Shape>' for at, text in enumerate(texts, 1))
            package.writestr(
                f"visio/pages/{part}", f"<PageContents {NAMESPACES}><Shapes>{shapes}</Shapes></PageContents>"
            )
    return buffer.getvalue()


@pytest.fixture
def parse(tmp_path):
    program("vsd2raw", "libvisio-tools")
    return lambda data: parse_bytes(VisioParser(), tmp_path, data)


def test_a_page_has_its_name_and_the_text_of_its_shapes(parse):
    result = parse(vsdx({"Floor 1, east": ["Router (main)", "Größe\nof rack"], "Blank": [], "Roof": ["Antenna"]}))
    assert result.failure is None
    assert [(page.label, page.text) for page in result.pages] == [
        ("Floor 1, east", "Router (main)\nGröße\nof rack"),
        ("Blank", ""),
        ("Roof", "Antenna"),
    ]


def test_text_that_looks_like_the_programs_output_stays_text(parse):
    text = "first)\nendPage\ninsertText (last)"
    assert [page.text for page in parse(vsdx({"One": [text]})).pages] == [text]


def test_a_damaged_drawing_fails_with_a_remedy(parse):
    failure = parse(vsdx({"One": ["text"]})[:200]).failure
    assert failure.status == "failed"
    assert "save it again" in failure.remedy


def test_a_drawing_whose_pages_are_lost_is_not_called_empty(parse):
    assert parse(vsdx({})).failure is not None
