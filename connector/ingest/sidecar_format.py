"""Reading the YAML of a sidecar."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import islice
from typing import TypeAlias

import yaml

from connector.content.clean import one_line
from connector.content.decoding import decode

Tags: TypeAlias = list[tuple[str, str]]
"""Keys with values. An empty key stands for a bare word, and an empty value takes an inherited key away."""

MAX_BYTES = 256 * 1024
MAX_TAGS = 1000
MAX_CHARACTERS = 2000

_WRAPPERS = frozenset({"external", "tags"})  # FSCrawler wants its users' fields under the first
_NULL = "tag:yaml.org,2002:null"
_MERGE = "tag:yaml.org,2002:merge"
_NUMBER_SIGN, _HASHTAG = re.compile(r" +#[0-9]"), re.compile(r" +#\w")
_STANDARD_TAG = re.compile(r"!!(?:str|int|float|bool|null|timestamp|seq|map)\s")
_ANCHOR = re.compile(r"[&*]([\w-]+)(?=[\s,\]}\0]|$)", re.ASCII)
_BLOCK_HEADER = re.compile(r"[|>](?:[+-]?(?: +#.*| *)(?:\r|\n|\0)|[+-]?[1-9][+-]? *\r?\n +\S)")


class _Loader(yaml.SafeLoader):
    """Reads `!urgent`, `&Co`, `*new*`, `@anna` and `>5` as text. YAML would drop some of them, and refuse the others.

    An anchor is still one if an alias names it, and so is that alias.
    """

    def __init__(self, text: str) -> None:
        super().__init__(text)
        anchors, aliases = ({found[1] for found in _ANCHOR.finditer(text) if found[0][0] == sign} for sign in "&*")
        self._anchors = anchors & aliases

    def check_plain(self) -> bool:
        return self.peek() in "@%|>" or super().check_plain()

    def fetch_tag(self) -> None:
        if self._at(_STANDARD_TAG):
            super().fetch_tag()
        else:
            self.fetch_plain()

    def fetch_anchor(self) -> None:
        if self._is_at_anchor():
            super().fetch_anchor()
        else:
            self.fetch_plain()

    def fetch_alias(self) -> None:
        if self._is_at_anchor():
            super().fetch_alias()
        else:
            self.fetch_plain()

    def fetch_block_scalar(self, style: str) -> None:
        if self._at(_BLOCK_HEADER):
            super().fetch_block_scalar(style)
        else:
            self.fetch_plain()

    def _is_at_anchor(self) -> bool:
        return bool((found := self._at(_ANCHOR)) and found[1] in self._anchors)

    def _at(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.match(self.buffer, self.pointer)


def read_tags(data: bytes) -> Tags:
    """Values stay as typed, so `007` and `no` are not turned into others. Raises `ValueError` with the cause."""
    if len(data) > MAX_BYTES:
        raise ValueError(f"it has over {MAX_BYTES:,} bytes")
    text = _text(data).expandtabs().replace("\xa0", " ")  # YAML takes neither for a space
    try:
        roots = [root for root in yaml.compose_all(text, _Loader) if root.tag != _NULL]
        if any(isinstance(root, yaml.ScalarNode) for root in roots):
            raise ValueError("its lines should read like `client: Acme`, with a space after the colon")
        tags = list(islice((tag for root in roots for tag in _flattened(root, ())), MAX_TAGS + 1))
    except yaml.MarkedYAMLError as error:
        line = f" in line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise ValueError(f"it is not valid YAML{line}: {error.problem}") from None
    except (yaml.YAMLError, RecursionError):
        raise ValueError("it is not text, or is nested too deeply") from None
    if len(tags) > MAX_TAGS:
        raise ValueError(f"it has over {MAX_TAGS:,} values")
    for key, value in tags:
        if "=" in key or len(key) + len(value) > MAX_CHARACTERS:
            raise ValueError(f"{key[:40]!r} has an = in its name, or over {MAX_CHARACTERS:,} characters")
    return list(dict.fromkeys(tags))


def _text(data: bytes) -> str:
    """YAML is UTF-8, and a few words are too little to detect that by."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return decode(data)


def _flattened(node: yaml.Node, keys: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    """Each branch gives something, so that the limit on values also bounds what aliases can multiply."""
    if isinstance(node, yaml.ScalarNode) or not node.value:
        _refuse_cut_value(node)
        yield ".".join(keys), _clean(node) if node.value and node.tag != _NULL else ""
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            yield from _flattened(item, keys)
    else:
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise ValueError(f"line {key.start_mark.line + 1} has a list or braces in place of a name")
            is_wrapper = key.tag == _MERGE or (not keys and key.value.lower() in _WRAPPERS)
            if is_wrapper and isinstance(value, yaml.ScalarNode) and not value.style:  # tags: urgent, old
                yield from (
                    (name, word.strip()) for name, words in _flattened(value, keys) for word in words.split(",")
                )
            else:
                yield from _flattened(value, keys if is_wrapper else (*keys, _clean(key)))


def _refuse_cut_value(node: yaml.Node) -> None:
    """To YAML the end of `matter: Case #12` is a comment, and so is all of the value in `tags: #urgent`."""
    end, sign = node.end_mark, _NUMBER_SIGN if node.value else _HASHTAG
    if isinstance(node, yaml.ScalarNode) and not node.style and sign.match(end.buffer or "", end.pointer or 0):
        raise ValueError(f"the # in line {end.line + 1} starts a comment: put the value in quotes, or a space after #")


def _clean(node: yaml.Node) -> str:
    """JSON escapes a rare character as two halves, which PyYAML leaves apart."""
    joined = node.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return unicodedata.normalize("NFC", one_line(joined))
