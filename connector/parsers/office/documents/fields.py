"""The instructions of Word's fields, which DOC and RTF spell alike."""

import re

_HYPERLINK = re.compile(r'\s*HYPERLINK\s+(?:"([^"]*)"|([^\s\\"]\S*))', re.IGNORECASE)
_RUBY = re.compile(r"\s*EQ\b[^(]*\\o[^(]*\(\\s\s*\\up\s*\d*\s*\(([^()]*)\)[,;]([^()]*)\)", re.IGNORECASE)
_PAGE_NUMBER = re.compile(r"\s*(?:PAGE|NUMPAGES|SECTIONPAGES)\b", re.IGNORECASE)


def link_target(instruction: str) -> str | None:
    found = _HYPERLINK.match(instruction)
    return found[1] or found[2] if found else None


def ruby(instruction: str) -> re.Match[str] | None:
    """Ruby is a field without a result, whose instruction holds the reading (group 1) and its base (group 2)."""
    return _RUBY.match(instruction)


def is_page_number(instruction: str) -> bool:
    """Whether the saved result is a sample, which differs from page to page."""
    return bool(_PAGE_NUMBER.match(instruction))
