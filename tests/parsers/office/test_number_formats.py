import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from connector.parsers.office.number_formats import format_number

ACCOUNTING = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (4006381333931.0, "General", "4006381333931"),
        (1e21, "General", "1E+21"),
        (12, 'General" kg"', "12 kg"),
        (12.5, "@", "12.5"),
        (0.256, "0.0%", "25.6%"),
        (501, "00000", "00501"),
        (2.675, "0.00", "2.68"),
        (2.5, "0", "3"),
        (-0.001, "0.00", "0.00"),
        (0.5, "#.##", ".5"),
        (1.5, "0.0##", "1.5"),
        (-1234567.891, "#,##0.00", "-1,234,567.89"),
        (1234567, '#,##0.0,,"M"', "1.2M"),
        (1234567, "#,##0,", "1,235"),
        (-5, "0;[Red](0)", "(5)"),
        (0, '0;-0;"nil"', "nil"),
        (7, ";;;", ""),
        (1234.5, ACCOUNTING, "$1,234.50"),
        (-1234.5, ACCOUNTING, "$(1,234.50)"),
        (0, ACCOUNTING, "$-"),
        (9.5, "#,##0.00\\ [$€-407]", "9.50 €"),
        (9.5, "[$CHF]\\ 0.00", "CHF 9.50"),
        (9.5, "0.00 EUR", "9.50 EUR"),
        (123456789, "000-00-0000", "123-45-6789"),
        (5551234, "[<=9999999]###-####;(###) ###-####", "555-1234"),
        (2125551234, "[<=9999999]###-####;(###) ###-####", "(212) 555-1234"),
        (12345, "0.00E+00", "1.23E+04"),
        (0.00009999, "0.0E+00", "1.0E-04"),
        (12345, "##0.0E+0", "12.3E+3"),
        (2.75, "# ?/?", "2 3/4"),
        (2.75, "?/?", "11/4"),
        (0.3, "# ??/16", "5/16"),
        (3, "# ?/?", "3"),
        (45000, "dd.mm.yyyy", "15.03.2023"),
        (45000, "[$-409]dddd, mmmm d, yyyy;@", "Wednesday, March 15, 2023"),
        (45000, "D-MMM-YY", "15-Mar-23"),
        (45000, 'yyyy"年"m"月"d"日"', "2023年3月15日"),
        (45000.5125, "m/d/yy h:mm AM/PM", "3/15/23 12:18 PM"),
        (45000.999999999, "yyyy-mm-dd hh:mm:ss", "2023-03-16 00:00:00"),
        (61.25 / 86400, "mm:ss.00", "01:01.25"),
        (1.5, "[h]:mm", "36:00"),
        (1, "yyyy-mm-dd", "1900-01-01"),
        (61, "yyyy-mm-dd", "1900-03-01"),
        (-3, "yyyy-mm-dd", "-3"),
        (20230315, "yyyy-mm-dd", "20230315"),
    ],
)
def test_a_number_is_shown_as_excel_shows_it(value, code, shown):
    assert format_number(value, code) == shown


def test_a_mac_workbook_counts_days_from_1904():
    assert format_number(0, "yyyy-mm-dd", date1904=True) == "1904-01-01"


@settings(derandomize=True, max_examples=600, deadline=None)
@given(st.floats(), st.text('0#?.,%/Ee+-;"\\_*[]<=$@ymdhsAMPab{} 19', max_size=12))
def test_no_code_stops_a_number_from_being_shown(value, code):
    assert len(format_number(value, code)) < 1000
