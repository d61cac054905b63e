"""XPS and OpenXPS documents, through MuPDF."""

from dataclasses import dataclass

from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.parsers.base import Input, Parser

_PICTURES = (".png", ".jpg", ".jpeg", ".tif", ".tiff")


@dataclass(frozen=True)
class XpsParser(Parser):
    """The text layer. Where there is hardly any, as a scanner's XPS has none, the pictures become members."""

    name = "xps"
    media_types = frozenset({"application/vnd.ms-xpsdocument"})
    cost = 3

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        from connector.parsers.office.ole.objects import SCANT_TEXT
        from connector.parsers.office.ooxml.package import embed_scans, open_package, read_properties

        with open_package(source) as package:
            read_properties(package, metadata)
            lengths = _write_pages(source, out)
            if sum(lengths) < SCANT_TEXT * len(lengths):
                embed_scans(package, (name for name in package.namelist() if name.lower().endswith(_PICTURES)), out)


def _write_pages(source: Input, out: XhtmlWriter) -> list[int]:
    """Say how many characters each page has. A page that cannot be read stays blank, and is reported at the end."""
    import pymupdf

    from connector.content.hyphens import mend_hyphens
    from connector.parsers.office.damage import damaged

    errors = (RuntimeError, ValueError, pymupdf.mupdf.FzErrorBase)
    pymupdf.TOOLS.mupdf_display_errors(False)  # they would go to stdout
    with source.path.open("rb") as stream:
        try:
            document = pymupdf.open(f"/dev/fd/{stream.fileno()}", filetype="xps")  # it takes only UTF-8 names
        except errors as error:
            raise damaged("its list of pages cannot be read") from error
    lengths, lost = [], []
    with document:
        for index in range(document.page_count):
            try:
                text = document[index].get_text(flags=pymupdf.TEXT_MEDIABOX_CLIP)
            except errors:
                text = ""
                lost.append(str(index + 1))
            text, spellings = mend_hyphens(text, "")
            with out.page(spellings=spellings):
                out.paragraph(text)
            lengths.append(len(text))
    pymupdf.TOOLS.reset_mupdf_warnings()  # PyMuPDF keeps them all in a list
    if lost or not lengths:
        raise damaged(f"page {', '.join(lost[:10])} cannot be read" if lost else "it has no pages")
    return lengths
