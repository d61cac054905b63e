"""Markdown."""

from dataclasses import dataclass

from connector.content.decoding import read_text
from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.parsers.base import Input, Parser


@dataclass(frozen=True)
class MarkdownParser(Parser):
    """The text as it is rendered, in sections cut at headings, at form feeds and by size."""

    name = "markdown"
    version = 2
    media_types = frozenset({"text/markdown"})
    cost = 3

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        from connector.parsers.markup.markdown_text import write_markdown

        with out.sections() as flow:
            write_markdown(read_text(source.path), flow, metadata)
