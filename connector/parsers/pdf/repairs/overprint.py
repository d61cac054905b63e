"""Text that is drawn twice, a little apart, to look bold or to cast a shadow."""

from collections.abc import Sequence

from connector.parsers.pdf.layout import Block, Line

_SHIFT = 0.2  # of a line's height
_BLOCK_SHIFT = 2.5  # points
_RECENT = 60


def single_blocks(blocks: Sequence[Block]) -> Sequence[Block]:
    """Without the blocks that repeat an earlier one in its place."""
    if len({block.text for block in blocks}) == len(blocks):
        return blocks
    kept = []
    places: dict[str, list[Block]] = {}
    for block in blocks:
        same = places.setdefault(block.text, [])
        left, top, _, _ = block.box
        if not any(abs(one.box.top - top) < _BLOCK_SHIFT > abs(one.box.left - left) for one in same[-_RECENT:]):
            kept.append(block)
            same.append(block)
    return kept


def single_lines(lines: Sequence[Line]) -> list[Line]:
    """A line ends where the pen goes back to draw again, so the next one starts with what an earlier one has."""
    kept: list[Line] = []
    lowest = above = reach = float("-inf")  # the lowest top, that before the last row, and that row's right edge
    for line in lines:
        text, left, top, right, bottom, _ = line
        shift = (bottom - top) * _SHIFT
        if top >= lowest + shift:
            above, reach = lowest, left
        if top < above + shift or left < reach - shift:
            for at in range(len(kept) - 1, max(len(kept) - _RECENT, 0) - 1, -1):
                _, other_left, other_top, other_right, _, _ = other = kept[at]
                is_over = -shift < other_top - top < shift and other_left - shift < left < other_right - shift
                if is_over and (merged := _merged(other.text, text, (left - other_left) / (other_right - other_left))):
                    kept[at] = other._replace(text=merged, right=max(other_right, right))
                    break
            else:
                kept.append(line)
        else:
            kept.append(line)
        if top > lowest:
            lowest = top
        if right > reach:
            reach = right
    return kept


def _merged(first: str, second: str, place: float) -> str | None:
    """One text for both, if the second repeats the first from about this share of its width on."""
    first, expected = first.rstrip(), place * len(first)
    for start in sorted(range(len(first)), key=lambda start: abs(start - expected))[: 5 + len(first) // 4]:
        if second.startswith(first[start:]):
            return first[:start] + second
        if first.startswith(second.rstrip(), start):
            return first
    return None
