"""Presentations. A page is a slide, in show order."""

from dataclasses import dataclass

from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.parsers.base import Input, Parser


@dataclass(frozen=True)
class PptxParser(Parser):
    """PowerPoint 2007 and later."""

    name = "pptx"
    version = 2
    media_types = frozenset(
        media_type
        for kind in ("presentation", "slideshow", "template")
        for media_type in (
            f"application/vnd.openxmlformats-officedocument.presentationml.{kind}",
            f"application/vnd.ms-powerpoint.{kind}.macroenabled.12",
        )
    )
    cost = 5

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        from connector.parsers.office.slides.pptx import write_pptx

        write_pptx(source, out, metadata)


@dataclass(frozen=True)
class PptParser(Parser):
    """PowerPoint 97 to 2003."""

    name = "ppt"
    version = 2
    media_types = frozenset({"application/vnd.ms-powerpoint"})
    cost = 5

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        from connector.parsers.office.slides.ppt import write_ppt

        write_ppt(source, out, metadata)


@dataclass(frozen=True)
class OdpParser(Parser):
    """OpenDocument presentations, and drawings, whose pages are stored as slides are."""

    name = "odp"
    version = 2
    media_types = frozenset(
        f"application/vnd.oasis.opendocument.{kind}"
        for kind in ("presentation", "presentation-template", "graphics", "graphics-template")
    )
    cost = 5

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        from connector.parsers.office.slides.odp import write_odp

        write_odp(source, out, metadata)
