"""Text documents, spreadsheets, slides and drawings."""

from connector.parsers.office.documents import DocParser, LibreOfficeParser, OdtParser, RtfParser
from connector.parsers.office.librevenge import VisioParser, WordPerfectParser
from connector.parsers.office.protected import ProtectedParser
from connector.parsers.office.sheets import CsvParser, OdsParser, XlsbParser, XlsParser, XlsxParser
from connector.parsers.office.slides import OdpParser, PptParser, PptxParser
from connector.parsers.office.word import DocxParser
from connector.parsers.office.xps import XpsParser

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
    "VisioParser",
    "WordPerfectParser",
    "XlsParser",
    "XlsbParser",
    "XlsxParser",
    "XpsParser",
]
