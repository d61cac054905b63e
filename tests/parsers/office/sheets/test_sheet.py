import pytest
from openpyxl import Workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment

from connector.blocks.types import Heading, Note, Paragraph, Table
from connector.parsers.office.sheets import CsvParser, OdsParser, XlsxParser
from connector.parsers.office.sheets.sheet import PAGE_CHARACTERS
from tests.support.office import odf
from tests.support.parsing import run

HEADER = ("Name", "Debit", "Credit", "Balance")
LEDGER = (HEADER, ("Acme", "500", "", "9500"), ("Zebrafish", "", "700", "10200"))


def workbook(tmp_path, *sheets, edit=lambda sheet: None):
    book = Workbook()
    for rows in sheets:
        sheet = book.create_sheet(f"S{len(book.sheetnames)}")
        for row in rows:
            sheet.append([cell or None for cell in row])
        edit(sheet)
    del book["Sheet"]
    book.save(path := tmp_path / "book.xlsx")
    return run(XlsxParser(), path).pages


def csv(tmp_path, rows):
    (path := tmp_path / "table.csv").write_text("\n".join(map(",".join, rows)))
    return run(CsvParser(), path).pages


def long_ledger(count):
    return [(f"Firm{n}", "", str(n), "9") if n % 2 else (f"Firm{n}", str(n), "", "9") for n in range(count)]


@pytest.mark.parametrize("save", [workbook, csv])
def test_each_value_is_under_its_column(tmp_path, save):
    (page,) = save(tmp_path, LEDGER)
    assert page.text == "Name\tDebit\tCredit\tBalance\nAcme\t500\t\t9500\nZebrafish\t\t700\t10200"
    assert page.blocks[-1] == Table(LEDGER)


@pytest.mark.parametrize("save", [workbook, csv])
def test_later_parts_repeat_the_header_and_not_the_title(tmp_path, save):
    first, *later = save(tmp_path, [("Ledger 2024",), (), HEADER, *long_ledger(1000)])
    assert first.blocks[-2] == Paragraph("Ledger 2024")
    assert len(later) > 1
    for page in later:
        assert page.blocks[-1].rows[0] == HEADER
        assert page.blocks[-1].repeated
        assert page.text.startswith("Name\tDebit\tCredit\tBalance\nFirm")
        assert page.full_text.count("Debit") == 1
        assert len(page.text) <= PAGE_CHARACTERS
        assert "Ledger" not in page.markdown
    assert [row for page in (first, *later) for row in page.blocks[-1].rows[1:]] == long_ledger(1000)


def test_a_first_row_of_values_is_not_repeated(tmp_path):
    assert {page.blocks[0].header for page in csv(tmp_path, long_ledger(1000))} == {0}


def test_the_parts_of_a_sheet_are_told_from_other_sheets(tmp_path):
    pages = workbook(tmp_path, long_ledger(500), LEDGER, long_ledger(500))
    assert [(page.sheet, page.part) for page in pages] == [(1, 1), (1, 2), (2, None), (3, 1), (3, 2)]


def test_merged_cells_and_a_comment_leave_the_table_whole(tmp_path):
    def edit(sheet):
        sheet.merge_cells("B2:C2")
        sheet["D2"].comment = Comment("check this", "Ann")

    (page,) = workbook(tmp_path, LEDGER, edit=edit)
    assert page.blocks == [Heading("S1"), Table(LEDGER), Note("Ann: check this", "comment", "Acme")]


def test_a_raised_number_in_a_cell_stays_apart_from_its_word(tmp_path):
    text = CellRichText("Revenue", TextBlock(InlineFont(vertAlign="superscript"), "1"))
    assert workbook(tmp_path, [(text,)])[0].text == "Revenue¹"


def test_values_on_a_diagonal_take_room_in_step_with_their_number(tmp_path):
    def edit(sheet):
        for n in range(1, 2001):
            sheet.cell(500 * n, 8 * n, f"v{n}")

    pages = workbook(tmp_path, [], edit=edit)
    assert max(len(page.text) for page in pages) <= PAGE_CHARACTERS
    assert sum(len(page.text) for page in pages) < 50 * 2000
    assert [word for page in pages for word in page.text.split()] == [f"v{n}" for n in range(1, 2001)]


def test_a_row_wider_than_a_page_keeps_each_value_under_its_name(tmp_path):
    pages = csv(tmp_path, [[f"name{n}" for n in range(1500)], [f"{n}.5" for n in range(1500)]])
    tables = [page.blocks[0] for page in pages if ".5" in page.text]
    pairs = [pair for table in tables for pair in zip(table.rows[0], table.rows[-1], strict=True) if pair[1]]
    assert pairs == [(f"name{n}", f"{n}.5") for n in range(1500)]


def test_empty_and_covered_cells_of_an_ods_keep_their_columns(tmp_path):
    def cell(text):
        return f"<table:table-cell><text:p>{text}</text:p></table:table-cell>"

    rows = [
        "".join(map(cell, HEADER)),
        cell("Acme") + '<table:table-cell table:number-columns-repeated="2"/>' + cell("9"),
        cell("Both") + "<table:covered-table-cell/>" + cell("7"),
    ]
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    path = odf(tmp_path / "a.ods", f"<office:spreadsheet><table:table>{body}</table:table></office:spreadsheet>")
    assert run(OdsParser(), path).pages[0].blocks == [Table((HEADER, ("Acme", "", "", "9"), ("Both", "", "7", "")))]


@pytest.mark.parametrize(
    ("formula", "shown"),
    [
        ('=HYPERLINK("a.pdf","Pump ""B"" datasheet")', 'Pump "B" datasheet'),
        ('=HYPERLINK(CONCATENATE("parts/",A1),"Datasheet")', "Datasheet"),
        ('="Net "&"total"', "Net total"),
        ('=IF(A1>0,"Paid","Overdue")', '=IF(A1>0,"Paid","Overdue")'),
        ("=A1+1", ""),
    ],
)
def test_a_formula_without_a_result_shows_its_text_but_claims_no_result(tmp_path, formula, shown):
    assert workbook(tmp_path, [("a", formula)])[0].text == f"a\t{shown}".strip()


@pytest.mark.parametrize("save", [workbook, csv])
@pytest.mark.parametrize(
    "above",
    [
        [("Prepared by", "Ann Lee", "Status", "Draft"), ()],
        [("Ledger",), ("Account:", "4711", "Period:", "March"), ()],
        [("Item", "Count", "Price", "Total"), *[("Rope", "3", "4", "12")] * 40, (), ("Ledger",)],
    ],
    ids=["names and values", "an account's number", "another table"],
)
def test_later_parts_repeat_the_header_of_their_own_table(tmp_path, save, above):
    pages = save(tmp_path, [*above, HEADER, *long_ledger(1000)])
    assert {page.text.partition("\n")[0] for page in pages[1:]} == {"\t".join(HEADER)}
    assert {page.blocks[-1].rows[0] for page in pages} == {HEADER}
    assert [row for page in pages for row in page.blocks[-1].rows[1:]] == long_ledger(1000)


def test_rows_after_an_empty_one_stay_in_their_table(tmp_path):
    rows = [*LEDGER, (), ("Cobalt", "n/a", "n/a", "n/a"), ("Dune", "1", "2", "3"), (), *LEDGER[1:]]
    assert csv(tmp_path, rows)[0].blocks == [Table(tuple(filter(None, rows)))]


def test_the_names_under_a_merged_one_are_part_of_the_header(tmp_path):
    pages = workbook(tmp_path, [("Name", "First half", "", "Balance"), ("", "Debit", "Credit"), *long_ledger(600)])
    assert pages[1].text.startswith("Name\tFirst half\t\tBalance\n\tDebit\tCredit\nFirm")
