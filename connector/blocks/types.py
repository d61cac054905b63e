"""The blocks that a page is made of. Their text is plain, and may have several lines; a table's cell has one."""

from dataclasses import asdict, dataclass
from typing import Any, Literal, TypeAlias

NoteKind: TypeAlias = Literal["note", "footnote", "comment", "speaker"]


@dataclass(frozen=True, slots=True)
class Heading:
    """`level` is from 1 to 6."""

    text: str
    level: int = 1


@dataclass(frozen=True, slots=True)
class Paragraph:
    text: str


@dataclass(frozen=True, slots=True)
class ListItem:
    """`level` is 0 in the outermost list. An item without a `number` has a bullet, or a label in its text."""

    text: str
    level: int = 0
    number: int | None = None


@dataclass(frozen=True, slots=True)
class Code:
    """Preformatted text, whose spaces count."""

    text: str


@dataclass(frozen=True, slots=True)
class Note:
    """Text beside the page's own. `row` is the first cell of the table row that it is about, if it is about one."""

    text: str
    kind: NoteKind = "note"
    row: str | None = None


@dataclass(frozen=True, slots=True)
class Table:
    """The first `header` rows name the columns. If `repeated`, they come from an earlier page, where the table starts.

    A merged cell has its text in its first row and column, and the other places that it covers are empty.
    """

    rows: tuple[tuple[str, ...], ...]
    header: int = 1
    repeated: bool = False


Block: TypeAlias = Heading | Paragraph | ListItem | Code | Note | Table

_TYPE_NAMES = {Heading: "heading", Paragraph: "paragraph", ListItem: "item", Code: "code", Note: "note", Table: "table"}


def as_json(block: Block) -> dict[str, Any]:
    return {"type": _TYPE_NAMES[type(block)], **asdict(block)}
