"""MHTML (RFC 2557): a page with its frames, style sheets and pictures."""

from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.parsers.base import Input
from connector.parsers.mail.eml import part_text, read_eml, sent_date
from connector.parsers.mail.mime import parse_mime
from connector.parsers.markup.html_targets import VisibleText
from connector.parsers.markup.html_text import read_html


def write_mhtml(source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
    data = source.path.read_bytes()
    root = parse_mime(data, source.limits)
    pages = [part for part in root.walk() if part.get_content_type() in {"text/html", "application/xhtml+xml"}]
    if "to" in root or not pages:  # Outlook also saves mail in this format
        read_eml(data, source.limits).write(out, metadata)
        return
    metadata.add("created", sent_date(root))
    metadata.add("url", pages[0].header("content-location"))
    with out.sections() as flow:
        for page in pages:
            read_html([part_text(page)], VisibleText(flow.block), metadata if page is pages[0] else Metadata())
    metadata.add("subject" if "title" in metadata else "title", root.header("subject"))
