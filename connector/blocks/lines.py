"""Which lines of a page its `structure` gives to each block, and which heading a place stands under."""

import re
from collections.abc import Iterator

HEADING_CHARACTERS = 300

_ENTRY = re.compile(
    r"(h[1-6]|[pcr]|l\d(?:\.\d{1,9})?|n[fcs]?|[tr]\d{1,9})(?::([1-9]\d{0,8}))?(?:\*([1-9]\d{0,8}))?", re.ASCII
)


def line_ranges(structure: str | None, lines: int) -> Iterator[tuple[str, int, int]]:
    """Each block's code, first line and end. From an entry that is not understood, the rest is plain text."""
    done = 0
    for entry in (structure or "").split():
        if not (found := _ENTRY.fullmatch(entry)):
            break
        size = int(found[2] or 1)
        end = min(lines, done + size * int(found[3] or 1))
        for start in range(done, end, size):
            yield found[1], start, start + size
        done = end
    if done < lines:
        yield "p", done, lines


def heading_at(
    offset: int, text: str, structure: str | None, heading: str | None, previous_heading: str | None
) -> str | None:
    """The heading that the text at this offset stands under."""
    structure = structure or implied_structure(text, heading)
    if not structure or "h" not in structure:
        return heading
    lines, line = text.split("\n"), text.count("\n", 0, offset)
    headings = [(start, end) for code, start, end in line_ranges(structure, len(lines)) if code[0] == "h"]
    if not (above := [each for each in headings if each[0] <= line]):
        return previous_heading if headings else heading
    return " ".join(" ".join(lines[slice(*above[-1])]).split())[:HEADING_CHARACTERS]


def implied_structure(text: str, heading: str | None) -> str | None:
    """Where no structure is stored, a line that repeats the page's heading is that heading."""
    if not (words := (heading or "").split()) or words[0] not in text:
        return None
    for at, line in enumerate(text.split("\n")):
        if words[0] in line and line.split() == words:
            return f"p:{at} h1" if at else "h1"
    return None
