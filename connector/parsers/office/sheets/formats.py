"""The number formats that Excel files name by number alone."""

from openpyxl.styles.numbers import BUILTIN_FORMATS

_SHORT_DATE = "yyyy-mm-dd"

# Excel shows 14 and 22, and the East Asian and Thai dates, in the reader's own locale. ISO 8601 favours none.
BUILT_IN_FORMATS: dict[int, str] = {
    **BUILTIN_FORMATS,
    **dict.fromkeys([14, *range(27, 32), 36, *range(50, 59), *range(71, 75), 81], _SHORT_DATE),
    **dict.fromkeys([*range(32, 36), 75, 76], "h:mm:ss"),
    22: f"{_SHORT_DATE} h:mm",
    44: '"$"#,##0.00;"$"(#,##0.00);"$"-',
    47: "mm:ss.0",
}
