import pymupdf
import pytest

from connector.blocks.types import Table
from tests.support.pdfs import write

LEDGER = [
    ["Name", "Debit", "Credit", "Balance"],
    ["Acme", "500", "", "9,500"],
    ["Zebrafish", "", "700", "10,200"],
    ["", "500", "700", "10,200"],
]


def rows_of(found):
    return [line.split("\t") for line in found.text.splitlines() if line]


def write_cell(page, text, row, column, spacing=14, to_the_right=False):
    left = 72 + 110 * column + (90 - pymupdf.get_text_length(text) if to_the_right else 0)
    write(page, text, left, 200 + spacing * row)


@pytest.mark.parametrize("spacing", [13, 18, 30])
@pytest.mark.parametrize("numbers_to_the_right", [False, True])
def test_a_row_is_one_line_with_each_value_under_its_column(page, read, spacing, numbers_to_the_right):
    for row, cells in enumerate(LEDGER):
        for column, text in enumerate(cells):
            write_cell(page, text, row, column, spacing, numbers_to_the_right and bool(row and column))
    assert rows_of(read(page)) == LEDGER
    assert read(page).blocks == [Table(tuple(map(tuple, LEDGER)))]


@pytest.mark.parametrize("spacing", [14, 24])
def test_a_table_may_be_drawn_column_by_column(page, read, spacing):
    rows = [["Name", "Debit", "Credit"], ["Acme", "500", "12"], ["Zebrafish", "40", "700"], ["Cod", "3", "9"]]
    for column, cells in enumerate(zip(*rows, strict=True)):
        for row, text in enumerate(cells):
            write_cell(page, text, row, column, spacing)
    assert rows_of(read(page)) == rows


@pytest.mark.parametrize("centred", [False, True])
def test_cells_that_wrap_stay_in_their_row(page, read, centred):
    rows = [
        [["Part"], ["Fault"], ["Cost"]],
        [["Keel"], ["It was bent on the", "rocks and needs re-", "placement soon"], ["900"]],
        [["Main mast", "and boom", "together"], ["Rot"], ["1,200"]],
    ]
    write(page, "The surveyor found these faults when the boat was lifted out in May.", baseline=180)
    top = 200
    for row in rows:
        height = max(map(len, row))
        for column, lines in enumerate(row):
            for at, line in enumerate(lines):
                write(page, line, 72 + 130 * column, top + 13 * (at + centred * (height - len(lines)) / 2))
        top += 13 * height + 4
    assert rows_of(read(page))[1:] == [
        ["Part", "Fault", "Cost"],
        ["Keel", "It was bent on the rocks and needs replacement soon", "900"],
        ["Main mast and boom together", "Rot", "1,200"],
    ]


@pytest.mark.parametrize("spacing", [13, 20])
def test_accounts_keep_their_labels_and_currency_signs(page, read, spacing):
    rows = [["", "2023", "2024"], ["Assets"], ["Cash", "$ 12", "$ 15"], ["Stock", "7", "9"]]
    for row, cells in enumerate(rows):
        for column, text in enumerate(cells):
            if text.startswith("$"):
                write_cell(page, "$", row, column, spacing)
            write_cell(page, text.removeprefix("$ "), row, column, spacing, bool(column))
    assert rows_of(read(page)) == [["", "2023", "2024"], ["Assets"], ["Cash", "$12", "$15"], ["Stock", "7", "9"]]


def test_bullets_and_wide_gaps_in_a_line_make_no_table(page, read):
    for at, (marker, item) in enumerate([("1.", "Scrape the hull"), ("2.", "Paint it")]):
        write(page, marker, 72, 200 + 14 * at)
        write(page, item, 100, 200 + 14 * at)
    write(page, "Then wait for the tide.", write(page, "Let it dry.", baseline=260) + 12, 260)
    assert rows_of(read(page)) == [["1. Scrape the hull"], ["2. Paint it"], ["Let it dry. Then wait for the tide."]]


@pytest.mark.parametrize("to_the_right", [False, True])
@pytest.mark.parametrize("below", [[], LEDGER[1:3]])
def test_a_number_that_is_alone_in_its_row_keeps_its_column(page, read, to_the_right, below):
    table = [*LEDGER[:3], ["", "30"], *below]
    for row, cells in enumerate(table):
        for column, text in enumerate(cells):
            write_cell(page, text, row, column, 16, to_the_right and bool(column))
    assert rows_of(read(page)) == table
