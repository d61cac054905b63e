"""Spreadsheets. A page is a sheet, or a range of rows of a long one."""

from dataclasses import dataclass

from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.parsers.base import Input, Parser


@dataclass(frozen=True)
class XlsxParser(Parser):
    """Excel 2007 and later."""

    name = "xlsx"
    version = 2
    media_types = frozenset(
        {
            "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
            "application/vnd.openxmlformats-officedocument.spreadsheetml.template",
            "application/vnd.ms-excel.sheet.macroenabled.12",
            "application/vnd.ms-excel.template.macroenabled.12",
            "application/vnd.ms-excel.addin.macroenabled.12",
        }
    )
    cost = 5

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        from connector.parsers.office.sheets.xlsx import write_xlsx

        write_xlsx(source, out, metadata)


@dataclass(frozen=True)
class XlsbParser(Parser):
    """Excel's binary workbooks."""

    name = "xlsb"
    media_types = frozenset({"application/vnd.ms-excel.sheet.binary.macroenabled.12"})
    cost = 5

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        from connector.parsers.office.sheets.xlsb import write_xlsb

        write_xlsb(source, out, metadata)


@dataclass(frozen=True)
class XlsParser(Parser):
    """Excel 2 to 2003."""

    name = "xls"
    version = 2
    media_types = frozenset({"application/vnd.ms-excel"})
    cost = 5

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        from connector.parsers.office.sheets.xls import write_xls

        write_xls(source, out, metadata)


@dataclass(frozen=True)
class OdsParser(Parser):
    """OpenDocument spreadsheets."""

    name = "ods"
    version = 2
    media_types = frozenset(
        {"application/vnd.oasis.opendocument.spreadsheet", "application/vnd.oasis.opendocument.spreadsheet-template"}
    )
    cost = 5

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        from connector.parsers.office.sheets.ods import write_ods

        write_ods(source, out, metadata)


@dataclass(frozen=True)
class CsvParser(Parser):
    """Values between commas, semicolons, tabs or bars."""

    name = "csv"
    version = 2
    media_types = frozenset({"text/csv", "text/tab-separated-values"})
    cost = 2

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        from connector.parsers.office.sheets.delimited import write_delimited

        write_delimited(source, out)
