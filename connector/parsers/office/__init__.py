"""Text documents, spreadsheets and slides."""

from connector.parsers.office.documents import DocParser, LibreOfficeParser, OdtParser, RtfParser
from connector.parsers.office.protected import ProtectedParser
from connector.parsers.office.sheets import CsvParser, OdsParser, XlsParser, XlsxParser
from connector.parsers.office.slides import OdpParser, PptParser, PptxParser
from connector.parsers.office.word import DocxParser

__all__ = [
    "CsvParser",
    "DocParser",
    "DocxParser",
    "LibreOfficeParser",
    "OdpParser",
    "OdsParser",
    "OdtParser",
    "PptParser",
    "PptxParser",
    "ProtectedParser",
    "RtfParser",
    "XlsParser",
    "XlsxParser",
]
