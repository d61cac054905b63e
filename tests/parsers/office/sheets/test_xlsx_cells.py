"""What `xlsx_cells` relies on in openpyxl's private row parser. If this fails, keep the version pin where it was."""

import pytest
from lxml import etree
from openpyxl.worksheet._reader import WorkSheetParser
from openpyxl.xml.constants import SHEET_MAIN_NS


def row(cells):
    return etree.fromstring(f'<row xmlns="{SHEET_MAIN_NS}" r="7" ht="30">{cells}</row>')


def test_the_row_parser_gives_values_with_their_places_and_styles():
    parser = WorkSheetParser(None, ["shared"], data_only=True)
    number, cells = parser.parse_row(row('<c r="B7" t="s"><v>0</v></c><c s="3"><f>1+1</f><v>2</v></c>'))
    assert (number, parser.row_counter, list(parser.row_dimensions)) == (7, 7, ["7"])
    assert [(cell["column"], cell["value"], cell["style_id"]) for cell in cells] == [(2, "shared", 0), (3, 2, 3)]


def test_the_cell_parser_raises_a_value_error_for_a_number_that_is_none():
    with pytest.raises(ValueError, match="n/a"):
        WorkSheetParser(None, []).parse_cell(row("<c><v>n/a</v></c>")[0])
