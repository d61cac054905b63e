"""Text that stands above the line: raised characters, and the readings that ruby gives for a word."""

import re

_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_NUMBERS = re.compile(r"\s*[-+−–*†‡]?\d[\d\s,;.*†‡+–−-]*(?:[a-z][,\s]*)?")
_SIGN = re.compile(r"[-−–](?=[⁰¹²³⁴-⁹])")
_LONGEST_RAISED = 40
_LONGEST_STEM = 3  # of a word that is abbreviated with a raised ending, such as the French "Mlle" and "Cie"
# Unicode's interlinear annotation characters: the first starts the base, and the other two enclose its reading.
_ANCHOR, _SEPARATOR, _TERMINATOR = "\ufff9", "\ufffa", "\ufffb"
_READING = re.compile(f"{_SEPARATOR}([^{_ANCHOR}-{_TERMINATOR}\\n\\t]*){_TERMINATOR}|[{_ANCHOR}-{_TERMINATOR}]")


def raised(text: str, before: str) -> str:
    """Raised text, written so that it does not become a part of the word or number that `before` ends in.

    Numbers get superscript digits (`rainfall¹²`, `m²`, `10⁻³`). Letters are set off by a space, unless they end an
    ordinal or an abbreviation (`1st`, `Mlle`, `XIXe`).
    """
    if len(text) > _LONGEST_RAISED:
        return text
    if _NUMBERS.fullmatch(text):
        return _SIGN.sub("⁻", text.translate(_RAISED))
    stem = before[-_LONGEST_STEM - 1 :]
    if text[:1].isalpha() and len(stem) > _LONGEST_STEM and stem.isalpha() and stem[-1].islower():
        return " " + text
    return text + " " if len(text) == 1 and text.isalpha() and not before[-1:].strip() else text


def ruby_reading(text: str) -> str:
    """A reading in the form in which it follows its word, until `without_readings` takes it out of the page."""
    return f"{_SEPARATOR}{reading}{_TERMINATOR}" if (reading := "\xa0".join(text.split())) else ""


def without_readings(text: str) -> tuple[str, str]:
    """The text as its words run, and the readings that were in it."""
    if _SEPARATOR not in text and _TERMINATOR not in text:
        return text, ""
    return _READING.sub("", text), " ".join(dict.fromkeys(_readings(text)))


def _readings(text: str) -> list[str]:
    """A word may have a reading for each of its characters, and those are joined."""
    words: list[str] = []
    end = -2
    for found in _READING.finditer(text):
        if found[1] and found.start() == end + 1 and not found[1].isascii():
            words[-1] += found[1]
        elif found[1]:
            words.append(found[1])
        end = found.end() if found[1] else end
    return words
