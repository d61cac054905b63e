import textwrap

import pymupdf
import pytest

from connector.blocks.types import Heading
from connector.parsers.pdf import PyMuPdfParser, contents
from tests.support.parsing import run
from tests.support.pdfs import write

BODY = textwrap.wrap("The committee met in the old hall and went through the accounts for the year. " * 6, 85)


def write_body(page, baseline):
    page.insert_text((72, baseline), BODY, fontsize=11)


def manual(path, count, headings):
    """`headings` are by page number. Each stands between two paragraphs, under a large running header."""
    with pymupdf.open() as document:
        for number in range(1, count + 1):
            page = document.new_page()
            write(page, "Harbour handbook", baseline=40, size=13, font="hebo")
            write_body(page, 120)
            for at, text in enumerate(headings.get(number, ())):
                write(page, text, baseline=260 + 150 * at, size=16)
                write_body(page, 285 + 150 * at)
        document.save(path)
    return path


def test_a_heading_in_larger_type_stays_in_force_until_the_next(tmp_path):
    pages = run(PyMuPdfParser(), manual(tmp_path / "a.pdf", 6, {2: ["Dues", "Berths"], 5: ["Cranes"]})).pages
    assert [page.heading for page in pages] == [None, "Dues", "Berths", "Berths", "Cranes", "Cranes"]
    assert [page.previous_heading for page in pages] == [None, None, None, None, "Berths", None]


@pytest.mark.parametrize("size", [1, 7, 25])
def test_ranges_give_the_headings_of_the_whole_file(tmp_path, monkeypatch, size):
    monkeypatch.setattr(contents, "_CARRIED", 22)
    path = manual(tmp_path / "a.pdf", 32, {2: ["Dues"], 3: ["Berths", "Cranes"], 30: ["Pilots"]})
    whole = [(page.heading, page.previous_heading) for page in run(PyMuPdfParser(), path).pages]
    parts = (run(PyMuPdfParser(), path, pages=range(start, start + size)) for start in range(1, 33, size))
    assert [(page.heading, page.previous_heading) for part in parts for page in part.pages] == whole
    assert [heading for heading, _ in whole[23:27]] == ["Cranes", "Cranes", None, None]


@pytest.mark.parametrize(
    ("size", "font", "level"), [(20, "helv", 1), (14, "tibo", 2), (12.5, "helv", 3), (11, "hebo", 4)]
)
@pytest.mark.parametrize("gap", [14, 30])
def test_the_level_follows_the_type(page, read, size, font, level, gap):
    write(page, "Mooring fees", size=size, font=font)
    write_body(page, 200 + gap)
    assert read(page).blocks[0] == Heading("Mooring fees", level)


def test_a_number_may_stand_apart_and_a_title_may_wrap(page, read):
    write(page, "3", baseline=100, size=18)
    page.insert_text((110, 100), ["Fees for vessels that", "stay over the winter"], fontsize=18)
    write(page, "3.1", baseline=150, size=14)
    write(page, "Yachts", 110, 150, size=14)
    write_body(page, 180)
    assert read(page).blocks[:2] == [Heading("3 Fees for vessels that stay over the winter"), Heading("3.1 Yachts", 2)]


def test_bold_words_sentences_and_large_numbers_are_no_headings(page, read):
    write(page, " boats are moored here", write(page, "Small", baseline=100, font="hebo"), 100)
    write(page, "Never leave a boat with its engine running.", baseline=140, font="hebo")
    write(page, "2024", baseline=180, size=20)
    write_body(page, 220)
    assert read(page).heading is None


def test_with_an_outline_only_its_bookmarks_are_headings(parse):
    with pymupdf.open() as document:
        for text in ("1 Dues", "2 Berths"):
            page = document.new_page()
            write(page, "Large but no bookmark" if text == "1 Dues" else "Still about dues", baseline=230, size=18)
            write(page, text, baseline=300)
            write_body(page, 330)
        document.set_toc([[1, "Dues", 1], [2, "2 Berths", 2]])
        pages = parse(document).pages
    assert [[block for block in page.blocks if isinstance(block, Heading)] for page in pages] == [
        [Heading("1 Dues", 1)],
        [Heading("2 Berths", 2)],
    ]
    assert (pages[1].heading, pages[1].previous_heading) == ("2 Berths", "Dues")
