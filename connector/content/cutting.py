"""Where to cut text that is too long."""

from collections.abc import Iterator

_BOUNDARIES = ("\n\n", "\n", ". ", "。", " ", "\t", ",")


def boundary(text: str, start: int, end: int) -> int:
    """The most natural place to cut in the second half of the span, else the last one in it, else its end."""
    for earliest in ((start + end) // 2, start + 1):
        for mark in _BOUNDARIES:
            if (at := text.rfind(mark, earliest, end)) >= 0:
                return at + len(mark)
    return end


def cut_text(text: str, size: int) -> Iterator[str]:
    """The text in parts of at most `size` characters, without blank space around them."""
    start = 0
    while start < len(text):
        end = boundary(text, start, start + size) if len(text) - start > size else len(text)
        if part := text[start:end].strip():
            yield part
        start = end
