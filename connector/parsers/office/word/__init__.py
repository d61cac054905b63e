"""Word documents, cut into the pages that Word shows. `docs/word-pages.md` explains how."""

from dataclasses import dataclass, replace
from typing import Literal, Self, TypeAlias, get_args

from connector.content.handler import PageContentHandler
from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.parsers.base import Input, Parser

Method: TypeAlias = Literal["auto", "accurate", "render", "markers", "sections", "footers"]


@dataclass(frozen=True)
class DocxParser(Parser):
    """DOCX and its kin. `pages` says where the pages come from."""

    pages: Method = "auto"

    name = "docx"
    version = 2
    marks_scans = True
    media_types = frozenset(
        {
            "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
            "application/vnd.openxmlformats-officedocument.wordprocessingml.template",
            "application/vnd.ms-word.document.macroenabled.12",
            "application/vnd.ms-word.template.macroenabled.12",
        }
    )

    def __post_init__(self) -> None:
        if self.pages not in get_args(Method):
            raise ValueError(f"pages must be one of {', '.join(get_args(Method))}, not {self.pages!r}")

    @property
    def cost(self) -> float:  # type: ignore[override]
        return 100 if self._renders else 2

    @property
    def _renders(self) -> bool:
        return self.pages in {"accurate", "render"}

    def without_rendering(self) -> Self:
        """This parser, with `auto` in place of a method that runs LibreOffice."""
        return replace(self, pages="auto") if self._renders else self

    def unavailable(self) -> str | None:
        if not self._renders:
            return None
        from connector.parsers.external import libreoffice

        return libreoffice.unavailable()

    def page_handler(self) -> PageContentHandler:
        return PageContentHandler(footers=self.pages == "footers")

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        from connector.parsers.office.word.methods import parse

        parse(self.pages, source, out, metadata)
