"""A typed query as its operators, brackets, filters, phrases and words."""

import re
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple, TypeAlias

from connector.index.query import filters

Kind: TypeAlias = Literal["word", "phrase", "filter", "and", "or", "not", "minus", "near", "open", "close"]

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f\ud800-\udfff\uffff]")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) != "？"}
_FULL_WIDTH_MARK = re.compile("(?<=[A-Za-z0-9])？(?=[A-Za-z0-9？])")  # after other scripts it ends a sentence
_QUOTES = '"“”„«»'
_END = rf"(?![^\s(){_QUOTES}])"
_LEXEME = re.compile(
    rf"""(?P<open>\() | (?P<close>\))
    | (?P<and>AND|&&|BUT(?=\s+NOT\b)){_END} | (?P<or>OR|\|\|){_END}
    | (?P<not>NOT|AND_?NOT)(?![^\s()\-{_QUOTES}]|-\S)
    | (?P<near>NEAR|(?i:(?:w|near|pre)/(?:[0-9]+|s|p))){_END}
    | (?<![^\s({_QUOTES}])(?P<minus>[-−–‐‑](?=[^\s)\-])|!(?=[\w({_QUOTES}]))
    | [{_QUOTES}](?P<phrase>[^{_QUOTES}]*)(?P<closed>[{_QUOTES}](?:~(?P<distance>[0-9]+))?(?:\^[0-9.]+)?)?
    | (?:\+(?=[^\W\d][\w.-]*:))?                                       # Lucene's "required", before a filter
      (?P<word>(?:[^\s(){_QUOTES}] | (?<=[\w)])\([^\s(){_QUOTES}]*\))+)  # brackets inside a word are text, as in 401(k)
    """,
    re.VERBOSE,
)
_NAME = re.compile(r"([^\W\d][\w.-]*):(?=\S)")
_VALUE = re.compile(rf'"(?P<straight>(?:[^"]|"")*)"?|[{_QUOTES}](?P<curly>[^{_QUOTES}]*)[{_QUOTES}]?|(?P<bare>\S+)')
_ESCAPE = re.compile(r"\\(?=[-+#])")  # Lucene needs C\+\+
_GROUP = re.compile(r"\([^()]*\s[^()]*\)")


class Lexeme(NamedTuple):
    """`text` is a word, a phrase without its quotes, an operator, or the value of the filter `name`."""

    kind: Kind
    start: int
    end: int
    text: str
    name: str = ""
    distance: int = 0
    closed: bool = True


def lex(typed: str, is_tag_key: Callable[[str], bool]) -> Iterator[Lexeme]:
    """The places are those in `typed`. Operators may be full-width, but a filter's value is taken as it is."""
    typed = _UNPRINTABLE.sub(" ", typed)
    text = _FULL_WIDTH_MARK.sub("?", typed.translate(_FULL_WIDTH))
    at = brackets = 0
    group_name, group_end = "", 0  # inside `type:(pdf OR docx)`
    while found := _LEXEME.search(text, at):
        lexeme = _lexeme(found)
        named = _NAME.match(text, lexeme.start) if lexeme.kind == "word" else None
        if named and (named[1].lower() in filters.NAMES or (is_filter_like(text, named) and is_tag_key(named[1]))):
            if group := _GROUP.match(text, named.end()):
                group_name, group_end, at = named[1], group.end(), named.end()
                continue
            lexeme = _filter(typed, text, named, brackets)
        elif lexeme.kind in {"word", "phrase"} and lexeme.end < group_end:
            lexeme = lexeme._replace(kind="filter", name=group_name)
        brackets = max(0, brackets + (lexeme.kind == "open") - (lexeme.kind == "close"))
        at = lexeme.end
        yield lexeme


def is_filter_like(text: str, named: re.Match[str]) -> bool:
    """Not a URL, a drive or a name in C++."""
    return text[named.end()] not in "/\\:" and len(named[1]) > 1


def unknown_filter(word: str) -> str | None:
    """The name, if this word looks like a filter."""
    named = _NAME.match(word)
    return named[1] if named and is_filter_like(word, named) else None


def _lexeme(found: re.Match[str]) -> Lexeme:
    if found["phrase"] is not None:
        distance = int(found["distance"] or 0)
        text = _ESCAPE.sub("", found["phrase"])
        return Lexeme("phrase", *found.span(), text, distance=distance, closed=bool(found["closed"]))
    kind: Kind = found.lastgroup  # type: ignore[assignment]
    return Lexeme(kind, *found.span(kind), _ESCAPE.sub("", found[kind]))


def _filter(typed: str, text: str, named: re.Match[str], brackets: int) -> Lexeme:
    found = _VALUE.match(text, named.end())
    assert found
    start, end = found.span(found.lastgroup or 0)
    if not found["bare"]:
        value = typed[start:end].replace('""', '"') if found["straight"] else typed[start:end]
        return Lexeme("filter", named.start(), found.end(), value.strip(), named[1])
    opened = 0
    for at in range(start, end) if brackets else ():
        opened += (text[at] == "(") - (text[at] == ")")
        if opened < 0:  # this bracket closes a group
            end = at
            break
    return Lexeme("filter", named.start(), end, typed[start:end], named[1])
