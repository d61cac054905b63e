"""HTML, XML, Markdown and EPUB."""

from connector.parsers.markup.epub import EpubParser
from connector.parsers.markup.html import HtmlParser
from connector.parsers.markup.markdown import MarkdownParser
from connector.parsers.markup.xml import XmlParser

__all__ = ["EpubParser", "HtmlParser", "MarkdownParser", "XmlParser"]
