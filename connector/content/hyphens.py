"""Words that a hyphen divides at the end of a line.

Nothing on a page tells "mainte-nance" from "well-known". The likelier spelling takes the word's place. Where there is
doubt, the other one is kept beside the text, so that a search finds both.
"""

import re

_SOFT_HYPHEN = "\u00ad"
_LONGEST_PART = 40
_LINE_END = re.compile(r"-[ ]?\n+[ ]*([^\W_]+)(?:(\S*+)(?<!-)[ \n]?)?")
_LAST_LETTERS = re.compile(r"[^\W_]*")
_FIRST_WORD = re.compile(r"\s*([^\W_]+)")
_SOFT_LINE_END = re.compile(r"\u00ad ?(?=\n|\Z)")

_COMPOUND_STARTS = frozenset("all cross half high ill long low non self short third well".split())  # noqa: SIM905
_SUFFIX = re.compile(r"(?:[a-z]?(?:tion|sion|ment|ture|tive|ity|ities|ally)|ing|ly|ble|ous|ness|ance|ence|ful)s?")


def mend_hyphens(text: str, next_page: str = "", *, page: str = "") -> tuple[str, str]:
    """The text with each divided word on one line, and the other spellings, with a word that ends on `next_page`.

    `page` is all of the page, if the text is only a part of it.
    """
    if not text.isascii():
        text = _SOFT_LINE_END.sub("-", text).replace(_SOFT_HYPHEN, "").replace("\u2010", "-")
    parts: list[str] = []
    others: list[str] = []
    done, folded = 0, ""
    for found in _LINE_END.finditer(text):
        head, tail = _word_before(text, found.start()), found[1]
        if not (head[-1:].isalpha() and tail[0].isalpha()):
            continue
        folded = folded or (page or text).lower()
        likely, other = _spellings(head, tail, folded)
        parts += text[done : found.start()], likely[len(head) :], "" if found[2] is None else found[2] + "\n"
        others += [other] if other else []
        done = found.end()
    parts.append(text[done:])
    ending = text.rstrip()
    if ending.endswith("-") and (head := _word_before(ending, len(ending) - 1)).isalpha():
        others += [head + rest[1]] if (rest := _FIRST_WORD.match(next_page)) else []
    return "".join(parts), " ".join(dict.fromkeys(others))


def _word_before(text: str, end: int) -> str:
    found = _LAST_LETTERS.match(text[max(0, end - _LONGEST_PART) : end][::-1])
    return found[0][::-1] if found else ""


def _spellings(head: str, tail: str, page: str) -> tuple[str, str | None]:
    """The likelier spelling, and the other one unless the page or the parts rule it out."""
    joined, compound = head + tail, f"{head}-{tail}"
    seen_joined, seen_compound = joined.lower() in page, compound.lower() in page
    if seen_compound:
        return compound, None
    if seen_joined or _SUFFIX.fullmatch(tail):
        return joined, None
    if head.lower() in _COMPOUND_STARTS or head[-1].isupper() != tail[0].isupper():
        return compound, joined
    return joined, compound
