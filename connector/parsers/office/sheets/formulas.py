"""What to show for a formula whose result was not saved, as programs that cannot calculate leave it."""

import re

_STRING = r'"(?:[^"]|"")*+"'
_STRINGS = re.compile(_STRING)
_ARGUMENT = rf"""(?:{_STRING}|[^",;()]|\((?:{_STRING}|[^"()])*+\))*+"""
_LINK = re.compile(rf"\s*HYPERLINK\(({_ARGUMENT})(?:[,;]({_ARGUMENT}))?\)\s*", re.IGNORECASE)
_JOINED = re.compile(rf"\s*{_STRING}(?:\s*&\s*{_STRING})*\s*")
_CONCATENATED = re.compile(rf"\s*(?:_xlfn\.)?CONCAT(?:ENATE)?\(\s*{_STRING}(?:\s*[,;&]\s*{_STRING})*\s*\)\s*", re.I)


def constant_text(formula: str) -> str | None:
    """The result of a formula, without its `=`, that is made of literal text alone. A link shows its label."""
    if link := _LINK.fullmatch(formula):
        formula = link[2] or link[1]
    if _JOINED.fullmatch(formula) or _CONCATENATED.fullmatch(formula):
        return "".join(string[1:-1].replace('""', '"') for string in _STRINGS.findall(formula))
    return None


def unsaved_text(formula: str) -> str:
    """Any other formula with words in it is shown as a formula, since which of them it gives is not known."""
    if (text := constant_text(formula)) is not None:
        return text
    return f"={formula}" if any(map(str.isalpha, "".join(_STRINGS.findall(formula)))) else ""
