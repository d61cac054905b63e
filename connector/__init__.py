"""Pagedex: page-level search for folders of documents.

Only the names in `__all__` are public. Each is imported when first used, so that the command starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from connector.api.client import Pagedex
    from connector.api.parsing import parse, parse_documents
    from connector.blocks.types import Code, Heading, ListItem, Note, Paragraph, Table
    from connector.content.handler import PageContentHandler
    from connector.content.metadata import Metadata
    from connector.content.writer import XhtmlWriter
    from connector.errors import (
        ConfigError,
        EncryptedError,
        NotIndexedError,
        PagedexError,
        ParseError,
        QueryError,
        TransientParseError,
        UnsupportedError,
    )
    from connector.index.results import Facet, FileHits, Hit, Results
    from connector.ingest.sync.report import Problem, Report
    from connector.media.settings import TypeSettings
    from connector.model import Page
    from connector.parsers.base import Input, Parser
    from connector.strategies.builtin.best import Best
    from connector.strategies.builtin.classic import Classic, Fastest
    from connector.strategies.builtin.fallback import Fallback
    from connector.strategies.builtin.supplement import Supplement
    from connector.strategies.decorator import ParserDecorator
    from connector.strategies.routing.building import get_parser
    from connector.strategies.routing.composite import CompositeParser
    from connector.strategies.routing.rules import Rule

__all__ = [
    "Best",
    "Classic",
    "Code",
    "CompositeParser",
    "ConfigError",
    "EncryptedError",
    "Facet",
    "Fallback",
    "Fastest",
    "FileHits",
    "Heading",
    "Hit",
    "Input",
    "ListItem",
    "Metadata",
    "NotIndexedError",
    "Note",
    "Page",
    "PageContentHandler",
    "Pagedex",
    "PagedexError",
    "Paragraph",
    "ParseError",
    "Parser",
    "ParserDecorator",
    "Problem",
    "QueryError",
    "Report",
    "Results",
    "Rule",
    "Supplement",
    "Table",
    "TransientParseError",
    "TypeSettings",
    "UnsupportedError",
    "XhtmlWriter",
    "get_parser",
    "parse",
    "parse_documents",
]

_MODULES = {
    "api.client": ("Pagedex",),
    "api.parsing": ("parse", "parse_documents"),
    "blocks.types": ("Code", "Heading", "ListItem", "Note", "Paragraph", "Table"),
    "content.handler": ("PageContentHandler",),
    "content.metadata": ("Metadata",),
    "content.writer": ("XhtmlWriter",),
    "errors": (
        "ConfigError",
        "EncryptedError",
        "NotIndexedError",
        "PagedexError",
        "ParseError",
        "QueryError",
        "TransientParseError",
        "UnsupportedError",
    ),
    "index.results": ("Facet", "FileHits", "Hit", "Results"),
    "ingest.sync.report": ("Problem", "Report"),
    "media.settings": ("TypeSettings",),
    "model": ("Page",),
    "parsers.base": ("Input", "Parser"),
    "strategies.builtin.best": ("Best",),
    "strategies.routing.building": ("get_parser",),
    "strategies.builtin.classic": ("Classic", "Fastest"),
    "strategies.routing.composite": ("CompositeParser",),
    "strategies.decorator": ("ParserDecorator",),
    "strategies.builtin.fallback": ("Fallback",),
    "strategies.routing.rules": ("Rule",),
    "strategies.builtin.supplement": ("Supplement",),
}


def __getattr__(name: str) -> object:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
