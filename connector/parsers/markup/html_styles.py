"""The table cells that a page's own style sheets hide by their class."""

import re
from collections.abc import Iterator, Mapping

from connector.content.table_elements import display_of

CELL_TAGS = frozenset({"td", "th"})

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
_BRACE = re.compile(r"([{}])")
_COMBINATOR = re.compile(r"[\s>+~]+")
_PLAIN_SELECTOR = re.compile(r"(t[dh]|)\.([\w-]+)", re.IGNORECASE)
# The last part of a selector that names another tag, an id, what is hidden anyway, or a pseudo-element.
_NO_CELL = re.compile(r"(?!t[dh]\b)[a-z#]|\[hidden\]|.*(?:::|:before|:after)", re.IGNORECASE)
_CLASS = re.compile(r"\.((?:[\w-]|\\.)+)")


class HiddenClasses:
    """Knows only rules such as `.key { display: none }`, and works out no cascade.

    A class that any rule displays keeps its cell. If other selectors may hide cells, none counts as hidden, as to hide
    only a part of a column would shift the rest.
    """

    def __init__(self) -> None:
        self._unread: list[tuple[list[str], bool]] = []  # until there is a cell with a class
        self._hiding: set[tuple[str, str]] = set()  # a tag, which may be empty, and a class
        self._showing: set[str] = set()
        self._is_sure = True  # until a rule that is not plain may hide or show cells

    def new_sheet(self, attributes: Mapping[str, str]) -> list[str]:
        """The list that is to take the text of a `style` element."""
        parts: list[str] = []
        self._unread.append((parts, attributes.get("media", "").strip().lower() in {"", "all", "screen"}))
        return parts

    def hides(self, tag: str, classes: str) -> bool:
        while self._unread:
            parts, is_for_screens = self._unread.pop()
            for selector, display, is_nested in _displays("".join(parts)):
                self._note(selector, display, always=is_for_screens and not is_nested)
        if not self._hiding or not self._is_sure:
            return False
        names = classes.split()
        is_named = any((tag, name) in self._hiding or ("", name) in self._hiding for name in names)
        return is_named and self._showing.isdisjoint(names)

    def _note(self, selector: str, display: str, *, always: bool) -> None:
        subject = _COMBINATOR.split(selector)[-1]
        if _NO_CELL.match(subject):
            return
        if display != "none":
            names = _CLASS.findall(subject)
            self._showing.update(name.replace("\\", "") for name in names)
            self._is_sure &= bool(names) or selector.lower() in CELL_TAGS  # a tag alone yields to any class
        elif always and (plain := _PLAIN_SELECTOR.fullmatch(selector)):
            self._hiding.add((plain[1].lower(), plain[2]))
        elif always:
            self._is_sure = False


def _displays(sheet: str) -> Iterator[tuple[str, str, bool]]:
    """Each selector of the rules that set `display`, the value, and whether it is inside a block such as `@media`."""
    pieces = _BRACE.split(_COMMENT.sub(" ", sheet))
    selectors: list[str] = []
    for text, brace in zip(pieces[::2], pieces[1::2], strict=False):
        if brace == "{":
            selectors.append(text.rpartition(";")[2])
        elif selectors:
            group = selectors.pop()
            if display := display_of(text):
                yield from ((one.strip(), display, bool(selectors)) for one in group.split(","))
