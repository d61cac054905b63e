"""The number formats that Excel files name by number alone (ECMA-376, part 1, 18.8.30), without padding and colours."""

_SHORT_DATE = "yyyy-mm-dd"

BUILT_IN_FORMATS: dict[int, str] = {
    **dict(enumerate(["General", "0", "0.00", "#,##0", "#,##0.00"])),
    **dict.fromkeys([5, 6], '"$"#,##0;("$"#,##0)'),
    **dict.fromkeys([7, 8], '"$"#,##0.00;("$"#,##0.00)'),
    **dict(enumerate(["0%", "0.00%", "0.00E+00", "# ?/?", "# ??/??"], 9)),
    **dict(enumerate(["d-mmm-yy", "d-mmm", "mmm-yy", "h:mm AM/PM", "h:mm:ss AM/PM", "h:mm", "h:mm:ss"], 15)),
    **dict.fromkeys([37, 38], "#,##0;(#,##0)"),
    **dict.fromkeys([39, 40], "#,##0.00;(#,##0.00)"),
    41: '#,##0;(#,##0);"-"',
    42: '"$"#,##0;"$"(#,##0);"$"-',
    43: '#,##0.00;(#,##0.00);"-"',
    44: '"$"#,##0.00;"$"(#,##0.00);"$"-',
    **dict(enumerate(["mm:ss", "[h]:mm:ss", "mm:ss.0", "##0.0E+0", "@"], 45)),
    # Excel shows these, which include the East Asian and Thai dates, in the reader's own locale. ISO 8601 favours none.
    **dict.fromkeys([14, *range(27, 32), 36, *range(50, 59), *range(71, 75), 81], _SHORT_DATE),
    **dict.fromkeys([*range(32, 36), 75, 76], "h:mm:ss"),
    22: f"{_SHORT_DATE} h:mm",
}
