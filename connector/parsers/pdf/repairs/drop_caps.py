"""The large first letter of a paragraph, which is drawn apart from the rest of its word."""

import re

from connector.parsers.pdf.layout import Block, Line, block_of

_INITIAL = re.compile(r"""["'“‘«„]?([^\W\d_a-z])['’]? ?""")
# A line of one capital, or one that starts with a capital which is no word.
_SIGN = re.compile(r"""\n["'“‘«„]?[A-ZÀ-ÞΑ-ΩА-Я](?:['’]? ?\n|(?<![AIÀВИКОСУЯ]) [^\W\d_]{2}| [lmnr][b-df-hj-np-tv-x])""")
_FIRST_WORD = re.compile(r"[^\W\d_]+")
_WORDS = "AIOÀEYВИКОСУЯ"  # capitals that are also words
_LARGER = 1.6


def attached(blocks: list[Block], text: str, spellings: list[str]) -> list[Block]:
    """The blocks with each such letter at the start of its line. Where "A long" may be "Along", both are kept."""
    if not _SIGN.search("\n" + text):
        return blocks
    changed: dict[int, list[Line]] = {}
    for index, block in enumerate(blocks):
        if block.box.bottom - block.box.top < 18 or not _SIGN.search("\n" + block.text):
            continue
        for line in block.lines():
            if _INITIAL.fullmatch(line.text):
                if line.glyphs().font(0) and (found := _line_beside(line, blocks, changed)):
                    lines, at = changed[found[0]], found[1]
                    lines[at] = lines[at]._replace(text=_joined(line.text, lines[at].text, text, spellings))
                    own = changed.setdefault(index, list(block.lines()))
                    own[:] = [other for other in own if other[:5] != line[:5]]
            elif line.text[1:2] == " " and _SIGN.match("\n" + line.text) and _starts_large(line):
                own = changed.setdefault(index, list(block.lines()))
                closed = line._replace(text=line.text[0] + line.text[2:])
                own[:] = [closed if other[:5] == line[:5] else other for other in own]
    kept = ((block, changed.get(index)) for index, block in enumerate(blocks))
    return [block_of(lines) if lines else block for block, lines in kept if lines != []]


def _starts_large(line: Line) -> bool:
    glyphs = line.glyphs()
    return glyphs.at(0).size > _LARGER * glyphs.at(2).size and not glyphs.at(1).drawn


def _line_beside(initial: Line, blocks: list[Block], changed: dict[int, list[Line]]) -> tuple[int, int] | None:
    """The block and the place in it of the highest line of smaller type that starts just right of the letter."""
    beside = []
    for index, block in enumerate(blocks):
        box = block.box
        if (
            box.top < initial.bottom
            and box.bottom > initial.top
            and box.left < initial.right + initial.height < box.right
        ):
            lines = changed.get(index) or list(block.lines())
            beside += [
                (line.top, index, at, lines)
                for at, line in enumerate(lines)
                if initial.height > _LARGER * line.height
                and initial.top < line.middle < initial.bottom
                and -line.height / 2 < line.left - initial.right < 1.5 * line.height
            ]
    if not beside:
        return None
    _, index, at, lines = min(beside, key=lambda found: found[:3])
    rest = _FIRST_WORD.match(lines[at].text.lstrip())
    if not rest or (rest[0].istitle() and len(rest[0]) > 1):  # the letter over a part of an index or a glossary
        return None
    changed[index] = lines
    return index, at


def _joined(initial: str, rest: str, page: str, spellings: list[str]) -> str:
    letter = initial.strip()
    if letter[-1] not in _WORDS:
        return letter + rest.lstrip()
    word = _FIRST_WORD.findall(rest)[0]
    seen = _FIRST_WORD.findall(page.lower())
    is_apart = rest[0] == " " or (seen.count(word.lower()) > 1 and (letter[-1] + word).lower() not in seen)
    spellings.append(letter[-1] + word if is_apart else word)
    return letter + " " * is_apart + rest.lstrip()
