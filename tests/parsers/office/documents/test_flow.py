"""One document, as RTF and as LibreOffice saves it in the other formats of word processors."""

import subprocess

import pytest

from connector import get_parser
from connector.blocks.types import Heading, ListItem, Note, Paragraph, Table
from tests.support import needs
from tests.support.parsing import run

FORMATS = ["rtf", "doc", "odt", "docx"]


def row(*cells, edges=(2000, 4000, 6000, 8000)):
    definition = "".join(rf"\cellx{edge}" for edge in edges)
    return rf"\trowd{definition}" + "".join(rf"\pard\intbl {cell}\cell" for cell in cells) + r"\row"


SOURCE = (
    r"{\rtf1\ansi{\stylesheet{\s0 Normal;}{\s2\outlinelevel1 heading 2;}}"
    r"{\*\listtable{\list\listtemplateid1{\listlevel\levelnfc23{\leveltext\'01\u8226 ?;}{\levelnumbers;}}\listid1}}"
    r"{\*\listoverridetable{\listoverride\listid1\listoverridecount0\ls1}}"
    r"\pard\s2 Cash\par\pard\plain Heavy rainfall{\super 12} on the 1{\super st}, H{\sub 2}O\par"
    r"\pard\ls1\ilvl0 listed\par\pard Ledger\par"
    + row("Name", "Debit", "Credit", "Balance")
    + row(r"Acme\par Ltd", "500", "", "9500")
    + row("", "", "700", "10200")
    + row("Total", "200", "1", edges=(4000, 6000, 8000))
    + row("Dragged", "2", "", "3", edges=(2200, 4000, 5900, 8000))
    + r"\pard End{\super\chftn}{\footnote\pard noted}\par}"
)


@pytest.fixture(scope="module")
def blocks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("flow")
    (source := folder / "cash.rtf").write_text(SOURCE)
    office = [needs.program("soffice", "libreoffice-writer"), f"-env:UserInstallation={folder.as_uri()}", "--headless"]
    for suffix in FORMATS[1:]:
        subprocess.run([*office, "--convert-to", suffix, source], cwd=folder, check=True, capture_output=True)
    return {suffix: run(get_parser(suffix), source.with_suffix(f".{suffix}")).pages[0].blocks for suffix in FORMATS}


@pytest.mark.parametrize("suffix", FORMATS)
def test_empty_merged_and_dragged_cells_keep_their_columns(blocks, suffix):
    rows = (
        ("Name", "Debit", "Credit", "Balance"),
        ("Acme Ltd", "500", "", "9500"),
        ("", "", "700", "10200"),
        ("Total", "", "200", "1"),
        ("Dragged", "2", "", "3"),
    )
    assert [block for block in blocks[suffix] if isinstance(block, Table)] == [Table(rows)]


@pytest.mark.parametrize("suffix", FORMATS)
def test_headings_raised_text_lists_and_footnotes_are_marked(blocks, suffix):
    *_, note = found = blocks[suffix]
    assert found[:3] == [Heading("Cash", 2), Paragraph("Heavy rainfall¹² on the 1st, H2O"), ListItem("listed")]
    assert (type(note), note.kind, note.text[-5:]) == (Note, "footnote", "noted")


def test_a_dropped_capital_and_ruby_leave_their_words_whole(tmp_path):
    ruby = r"{\field{\*\fldinst EQ \\* jc2 \\o\\ad(\\s\\up 9(tosho),library)}{\fldrslt}}"
    (path := tmp_path / "a.rtf").write_text(rf"{{\rtf1\pard\dropcapli3\dropcapt1 L\par\pard ights in the {ruby}\par}}")
    (page,) = run(get_parser("rtf"), path).pages
    assert (page.text, page.spellings) == ("Lights in the library", "tosho")
