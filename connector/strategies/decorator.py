"""A parser that stands in for another."""

from collections.abc import Iterable

from connector.content.handler import PageContentHandler
from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.parsers.base import Input, Parser
from connector.strategies.names import as_parser


class ParserDecorator(Parser):
    """Offers `parser` for `media_types` in place of its own, and never for `without_types`.

    Everything else is passed on. A subclass overrides `parse` to change what the parser is given or what it writes.
    """

    _id = "connector.strategies.decorator:ParserDecorator"

    def __init__(
        self, parser: Parser | str, media_types: Iterable[str] | None = None, *, without_types: Iterable[str] = ()
    ) -> None:
        self.parser = parser = as_parser(parser)
        self.without_types = frozenset(listed(without_types))
        self.retyped = media_types is not None or bool(type(self).media_types)
        inherited = type(self).media_types or parser.media_types
        self.media_types = frozenset(inherited if media_types is None else listed(media_types)) - self.without_types
        for fact in ("name", "cost", "version", "pages_per_attempt", "marks_scans"):
            if not any(fact in vars(cls) for cls in type(self).__mro__ if issubclass(cls, ParserDecorator)):
                setattr(self, fact, getattr(parser, fact))
        self.name = self.name or type(parser).__name__

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        self.parser.parse(source, out, metadata)

    def unavailable(self) -> str | None:
        return self.parser.unavailable()

    def page_count(self, source: Input) -> int | None:
        return self.parser.page_count(source)

    def page_handler(self) -> PageContentHandler:
        return self.parser.page_handler()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.parser!r})"


def undecorated(parser: Parser) -> Parser:
    """The parser under any decorators that only change its types."""
    while type(parser) is ParserDecorator:
        parser = parser.parser
    return parser


def listed(values: Iterable[str]) -> tuple[str, ...]:
    """One string stands for a list of it."""
    return (values,) if isinstance(values, str) else tuple(values)
