"""The state of an RTF group: where its text goes, and how that text is formatted."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from connector.parsers.office.documents.rtf_tokens import paired


@dataclass(slots=True)
class Destination:
    """`words` holds the control words met in it, with their parameters."""

    name: str
    parts: list[str] = field(default_factory=list)
    words: dict[str, int | None] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return paired("".join(self.parts)).strip()


@dataclass(slots=True)
class Group:
    """Text goes to `target`. A holder has none, and `outer` keeps the one around it."""

    target: Destination | None
    outer: Destination | None = None
    opened: Destination | None = None
    hidden: bool = False
    deleted: bool = False
    raised: bool = False
    heading_level: int = 0
    list_level: int | None = None
    drop_cap: bool = False
    in_nested_row: bool = False
    in_table: bool = False
    in_styles: bool = False

    def format(self, word: str, number: int | None, heading_styles: Mapping[int | None, int]) -> None:
        """Apply a control word, if it is one that formats characters or paragraphs."""
        match word:
            case "v":
                self.hidden = number != 0
            case "deleted":
                self.deleted = number != 0
            case "super" | "sub" | "nosupersub":
                self.raised = word == "super" and number != 0
            case "plain":
                self.hidden = self.deleted = self.raised = False
            case "pard":
                self.heading_level, self.list_level = 0, None
                self.in_table = self.drop_cap = False
            case "intbl":
                self.in_table = True
            case "s":
                self.heading_level = heading_styles.get(number, 0)
            case "outlinelevel":
                self.heading_level = number + 1 if number is not None and 0 <= number < 9 else 0
            case "ls" if number:
                self.list_level = self.list_level or 0
            case "ilvl" if number:
                self.list_level = number
            case "dropcapt":
                self.drop_cap = bool(number)
