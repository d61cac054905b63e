"""Markdown tables that keep every cell. GitHub and markdown-it drop those that a row has beyond its header's."""

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import escapedSplit, getLine, table
from markdown_it.token import Token


def whole_tables(markdown: MarkdownIt) -> None:
    """A markdown-it plugin. The extra cells follow the others, in columns without a name."""
    markdown.block.ruler.at("table", _table, {"alt": ["paragraph", "reference"]})


def _table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    first = len(state.tokens)
    if not table(state, start, end, silent):
        return False
    tokens: list[Token] = []
    line, width = "", 0
    for token in state.tokens[first:]:
        if token.type == "tr_open" and token.map:
            line, width = getLine(state, token.map[0]).strip().removeprefix("|"), 0
        elif token.type == "inline":
            width += 1
        elif token.type == "tr_close" and line.removesuffix("|").count("|") >= width:
            tokens += (part for text in escapedSplit(line)[width:] for part in _cell(text.strip()))
        tokens.append(token)
    state.tokens[first:] = tokens
    return True


def _cell(text: str) -> list[Token]:
    return [Token("td_open", "td", 1), Token("inline", "", 0, content=text, children=[]), Token("td_close", "td", -1)]
