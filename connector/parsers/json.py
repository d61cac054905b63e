"""JSON, with or without comments, and JSON Lines."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from connector.content.decoding import read_text, without_terminal_codes
from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.parsers.base import Input, Parser

# A string ends with its line at the latest, so one stray quote cannot swallow the rest of the file.
_TOKEN = r'"(?:[^"\\\n]++|\\.?)*+"?|//.*|/\*(?s:.*?)(?:\*/|\Z)|[{}\[\],\n][{}\[\],\s]*+|[^"/{}\[\],\n]++|/'


@dataclass(frozen=True)
class JsonParser(Parser):
    """A line for each value, after its key, in sections cut by size.

    It goes token by token and builds no tree, so neither size, nesting nor a slip in the syntax matters, and numbers
    stay as they were written.
    """

    name = "json"
    media_types = frozenset({"application/json", "application/x-ndjson"})
    cost = 2

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        with out.sections() as flow:
            for tokens in _tokens(read_text(source.path)):
                flow.text("".join(map(_shown, tokens)))


def _tokens(chunks: Iterable[str]) -> Iterator[list[str]]:
    """The tokens of each chunk. The last may go on in the next chunk, so it waits for that."""
    last = ""
    for chunk in chunks:
        *tokens, last = re.findall(_TOKEN, last + chunk) or [""]
        yield tokens
    yield [last] if last else []


def _shown(token: str) -> str:
    if token[0] in "{}[],\n":
        return "\n"
    if token[0] != '"':
        return _bare(token)
    if "\\" not in token:
        return token[1:].removesuffix('"')
    return _unescape(token)


def _bare(token: str) -> str:
    """What stands between strings: a colon, a number, a constant or a comment."""
    text = token.strip()
    return f": {text[1:].lstrip()}" if text.startswith(":") else token


def _unescape(token: str) -> str:
    from json import loads

    try:
        return without_terminal_codes(loads(token, strict=False))
    except ValueError:  # such as a Windows path whose backslashes were not doubled
        return token.strip('"')
