from io import BytesIO
from zipfile import ZipFile

import pymupdf
import pytest
from PIL import Image

from connector.media.detect import detect
from connector.media.known import XPS
from connector.media.tree import MediaTypes
from connector.parsers.office import XpsParser
from tests.support.containers import parse_bytes

MICROSOFT, OPEN = "http://schemas.microsoft.com/xps/2005/06", "http://schemas.openxps.org/oxps/v1.0"
PACKAGE = "http://schemas.openxmlformats.org/package/2006"


def xps(*pages, namespace=MICROSOFT, parts=()):
    """Each page is a list of lines, or `None` if its part is missing."""
    with ZipFile(buffer := BytesIO(), "w") as package:
        package.writestr(
            "_rels/.rels",
            f'<Relationships xmlns="{PACKAGE}/relationships">'
            f'<Relationship Id="a" Type="{namespace}/fixedrepresentation" Target="/Any.fdseq"/>'
            f'<Relationship Id="b" Type="{PACKAGE}/relationships/metadata/core-properties" Target="/core.xml"/>'
            "</Relationships>",
        )
        package.writestr("core.xml", "<coreProperties><title>Minutes</title></coreProperties>")
        sequence = '<DocumentReference Source="/1.fdoc"/>'
        package.writestr("Any.fdseq", f'<FixedDocumentSequence xmlns="{namespace}">{sequence}</FixedDocumentSequence>')
        listed = "".join(f'<PageContent Source="/{number}.fpage"/>' for number in range(len(pages)))
        package.writestr("1.fdoc", f'<FixedDocument xmlns="{namespace}">{listed}</FixedDocument>')
        package.writestr("font.otf", pymupdf.Font("helv").buffer)
        for number, lines in enumerate(pages):
            glyphs = "".join(
                f'<Glyphs FontUri="/font.otf" FontRenderingEmSize="12" Fill="#000000" OriginX="90" '
                f'OriginY="{90 + 15 * at}" UnicodeString="{line}"/>'
                for at, line in enumerate(lines or ())
            )
            if lines is not None:
                page = f'<FixedPage xmlns="{namespace}" Width="816" Height="1056">{glyphs}</FixedPage>'
                package.writestr(f"{number}.fpage", page)
        for name, data in parts:
            package.writestr(name, data)
    return buffer.getvalue()


@pytest.fixture
def parse(tmp_path):
    return lambda data: parse_bytes(XpsParser(), tmp_path, data)


@pytest.mark.parametrize("namespace", [MICROSOFT, OPEN])
def test_a_page_is_a_page_even_if_blank(parse, tmp_path, namespace):
    result = parse(xps(["The new cata-", "logue is out"], [], ["Größe"], namespace=namespace))
    assert [page.text.split() for page in result.pages] == [["The", "new", "catalogue", "is", "out"], [], ["Größe"]]
    assert (result.failure, result.metadata.get("title")) == (None, "Minutes")
    assert detect(tmp_path / "stored", "printed", MediaTypes()) == XPS


def test_a_missing_page_is_reported_and_keeps_the_numbers_of_the_others(parse):
    result = parse(xps(["one"], None, ["three"]))
    assert [page.text for page in result.pages] == ["one", "", "three"]
    assert "page 2 cannot be read" in result.failure.message


def test_a_truncated_file_is_reported_as_damaged(parse):
    assert "damaged" in parse(xps(["one"])[:-300]).failure.message


@pytest.mark.parametrize(("lines", "names"), [([], ["scan.png"]), (["some typed words"] * 10, [])])
def test_pictures_are_members_only_where_there_is_hardly_any_text(parse, lines, names):
    Image.new("1", (700, 900)).save(picture := BytesIO(), "PNG")
    assert [member.name for member in parse(xps(lines, parts=[("a/scan.png", picture.getvalue())])).members] == names
