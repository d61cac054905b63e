"""The text of Markdown (CommonMark with tables), and the properties in its front matter."""

import re
from collections.abc import Iterator
from itertools import chain

from lxml.html.defs import tags as html_tags
from markdown_it import MarkdownIt
from markdown_it.token import Token

from connector.content.elements import BlockReader
from connector.content.handler import INLINE_TAGS
from connector.content.inline import raised, ruby_reading, without_readings
from connector.content.metadata import Metadata
from connector.content.sections import Sections
from connector.errors import TooLargeError
from connector.parsers.markup.html_text import write_html
from connector.parsers.markup.markdown_tables import whole_tables
from connector.parsers.markup.properties import add_property

MAX_DEPTH = 60
"""How deep blocks may nest. A list and its item count as one each."""

_MARKDOWN = MarkdownIt("commonmark", {"maxNesting": MAX_DEPTH + 1}).enable(["table", "strikethrough"]).use(whole_tables)
_FRONT_MATTER = re.compile(r"---[ \t]*\n(\w[\w -]*:.{0,20000}?\n)(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_FENCE = re.compile(r"^ {0,3}(?:```|~~~)", re.MULTILINE)
_TAG_NAME = re.compile(r"\s*</?([\w-]*)")
# Anything else in angle brackets is text, like the `<String>` of `List<String>`. A comment has no name.
_HTML_TAGS = html_tags | {"", "details", "picture", "summary", "ruby", "rb"}
_BREAKS = frozenset({"softbreak", "hardbreak"})


def write_markdown(chunks: Iterator[str], flow: Sections, metadata: Metadata) -> None:
    """Without a title in the front matter, a heading that opens the file is the title."""
    first = _without_front_matter(next(chunks), metadata)
    for number, piece in enumerate(_pieces(chain([first], chunks))):
        for page, text in enumerate(piece.split("\f")):
            if page:
                flow.cut()
            tokens = _MARKDOWN.parse(text.replace("\0", " "))
            if number == page == 0 and tokens and tokens[0].tag == "h1" and "title" not in metadata:
                metadata.add("title", without_readings(_inline_text(tokens[1]))[0])
            _write_blocks(tokens, flow)


def _without_front_matter(text: str, metadata: Metadata) -> str:
    if not (front := _FRONT_MATTER.match(text)):
        return text
    import yaml

    try:
        properties = yaml.load(front[1], yaml.BaseLoader)  # which builds only strings, lists and mappings
    except (yaml.YAMLError, RecursionError):
        return text
    if not isinstance(properties, dict):
        return text
    nested = False
    for name, value in properties.items():
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, str):
                add_property(metadata, name, item)
            else:
                nested = True
    return (f"~~~\n{front[1]}~~~\n" if nested else "") + text[front.end() :]


def _pieces(chunks: Iterator[str]) -> Iterator[str]:
    """A long file in pieces that end at a blank line. A code fence that is open there is opened again."""
    pending = next(chunks)
    for chunk in chunks:
        end = next((at + 1 for gap in ("\n\n", "\n", " ") if (at := pending.rfind(gap)) > 0), len(pending))
        yield pending[:end]
        fences = _FENCE.findall(pending, 0, end)
        pending = (f"{fences[-1]}\n" if len(fences) % 2 else "") + pending[end:] + chunk
    yield pending


def _write_blocks(tokens: list[Token], flow: Sections) -> None:
    blocks = BlockReader(flow.block)
    for token in tokens:
        if token.level >= MAX_DEPTH:
            raise TooLargeError(
                f"its lists and quotations nest {MAX_DEPTH} blocks deep", "flatten it, or read it as text"
            )
        if token.nesting > 0:
            blocks.start(token.tag, {name: str(value) for name, value in token.attrs.items()})
        elif token.nesting < 0:
            blocks.end(token.tag)
        elif token.type == "inline":
            blocks.line(_inline_text(token))
        elif token.type == "html_block" and _tag_name(token.content) in _HTML_TAGS:
            blocks.flush()
            write_html(token.content, flow)
        elif token.content:
            tag = "p" if token.type == "html_block" else "pre"
            blocks.start(tag, {})
            blocks.line(token.content.rstrip())
            blocks.end(tag)


def _inline_text(inline: Token) -> str:
    parts, awaited, above = [""], "", 0
    for token in inline.children or ():
        tag = _tag_name(token.content) if token.type == "html_inline" else None
        if awaited:
            awaited = "" if tag == awaited else awaited
        elif tag in {"script", "style", "rp"} and f"</{tag}" in inline.content.lower():
            awaited = tag or ""
        elif tag in {"sup", "rt"}:
            if above and token.content.startswith("</"):
                text = "".join(parts[above:])
                parts[above:] = [raised(text, parts[above - 1]) if tag == "sup" else ruby_reading(text)]
            above = 0 if token.content.startswith("</") else len(parts)
        elif token.type in _BREAKS or tag == "br":
            parts.append("\n")
        elif tag not in _HTML_TAGS:
            parts.append(token.content)
        elif tag not in INLINE_TAGS and tag not in {"ruby", "rb"}:
            parts.append(" ")
    return "".join(parts)


def _tag_name(markup: str) -> str | None:
    return name[1].lower() if (name := _TAG_NAME.match(markup)) else None
