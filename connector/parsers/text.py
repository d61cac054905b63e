"""Plain text."""

from dataclasses import dataclass

from connector.content.decoding import codec_name, read_text
from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.errors import ParseError
from connector.parsers.base import Input, Parser

_CODE_TYPES = frozenset(
    {"text/css", "text/javascript", "application/x-sh"}
    | {f"text/x-{name}" for name in "python java-source csrc chdr c++src php sql yaml ini".split()}  # noqa: SIM905
)


@dataclass(frozen=True)
class TextParser(Parser):
    """Text in sections, cut at form feeds and by size. Without `charset`, that is detected."""

    name = "text"
    media_types = frozenset({"text/plain"})
    version = 2
    cost = 1

    charset: str | None = None

    def __post_init__(self) -> None:
        if self.charset is not None and not codec_name(self.charset):
            raise ValueError(f"unknown charset {self.charset!r}: use a name such as utf-8, windows-1251 or shift_jis")

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        with out.sections() as flow:
            try:
                for chunk in read_text(source.path, self.charset):
                    flow.text(chunk, is_code=source.media_type in _CODE_TYPES)
            except UnicodeError as error:
                raise ParseError(str(error), f"name the byte order too, as in {self.charset}-le") from error
