"""Telling a question's filters and exclusions, which bind, from its text, in which no sign is an operator."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from connector.index.query.filters import NAMES
from connector.index.query.lexing import Lexeme, lex
from connector.index.query.syntax import check_length, parse_lexemes
from connector.index.query.tree import ALWAYS, Node
from connector.language.stopwords import STOP_WORDS

_IN_A_QUESTION = re.compile(r"[^.!]*[?？]")
_TEXT = {"word", "phrase"}
_LAST_MARKS = "?？؟!！.。,，、;"
# No space follows the end of a sentence in Chinese or Japanese.
_BEFORE_BINDING = re.compile(rf"(?<=[?？。，、])(?=-?(?:{'|'.join(NAMES)})[:：]\S|[-－][^\W\d])")


class Divided(NamedTuple):
    text: str
    binding: Node
    notes: tuple[str, ...]


def divide(typed: str, is_tag_key: Callable[[str], bool]) -> Divided:
    check_length(typed)
    typed, lexemes = _without_stray_quotes(_BEFORE_BINDING.sub(" ", typed), is_tag_key)
    binding: list[Lexeme] = []
    excluded: list[str] = []
    notes: list[str] = []
    at = 0
    while at < len(lexemes):
        if not (end := _end_of_binding(typed, lexemes, at)):
            notes += _unbound_minus(lexemes[at : at + 2])
            at += 1
            continue
        if lexemes[at - 1].kind == "or" and binding and binding[-1].end == lexemes[at - 2].end:
            binding.append(lexemes[at - 1])
        if lexemes[at].kind in {"minus", "not"} and any(each.kind in _TEXT for each in lexemes[at:end]):
            excluded.append(typed[lexemes[at + 1].start : lexemes[end - 1].end].rstrip(_LAST_MARKS))
        binding += [_without_punctuation(typed, lexeme) for lexeme in lexemes[at:end]]
        at = end
    if excluded:
        listed = " or ".join(dict.fromkeys(excluded))
        notes.append(f"Pages with {listed} were left out. Without a minus or NOT, a word is a part of the question.")
    if not binding:
        return Divided(typed, ALWAYS, tuple(notes))
    text = list(typed)
    for lexeme in binding:
        text[lexeme.start : lexeme.end] = " " * (lexeme.end - lexeme.start)
        text[lexeme.end - 1] = "?" if typed[lexeme.end - 1] == "?" else " "
    for group in re.finditer(r"[\w.-]+:(?=\()", typed):  # the name in `type:(pdf OR docx)` is no lexeme
        if any(lexeme.start == group.end() for lexeme in binding):
            text[group.start() : group.end()] = " " * len(group[0])
    query = parse_lexemes(binding)
    return Divided("".join(text), query.root, (*query.notes, *notes))


def _without_stray_quotes(typed: str, is_tag_key: Callable[[str], bool]) -> tuple[str, list[Lexeme]]:
    """The inches of a 5" disk open no phrase, which would hide a filter."""
    while True:
        lexemes = list(lex(typed, is_tag_key))
        phrases = (each for each in lexemes if each.kind == "phrase")
        stray = next((each for each in phrases if not each.closed or typed[: each.start][-1:].isdigit()), None)
        if not stray:
            return typed, lexemes
        typed = f"{typed[: stray.start]} {typed[stray.start + 1 :]}"


def _unbound_minus(pair: Sequence[Lexeme]) -> list[str]:
    """An ordinary search takes this for an exclusion."""
    if [each.kind for each in pair] != ["minus", "word"] or pair[0].text == "!":
        return []
    word = pair[1].text.rstrip(_LAST_MARKS)
    return [f'{pair[0].text}{word} is a part of the question. To leave its pages out, write -"{word}".']


def _end_of_binding(typed: str, lexemes: Sequence[Lexeme], at: int) -> int | None:
    """Where the filter, exclusion or group of filters ends that starts here, if one does."""
    lexeme, following = lexemes[at], lexemes[at + 1] if at + 1 < len(lexemes) else None
    if lexeme.kind == "filter":
        return at + 1
    if lexeme.kind == "open":
        end = _end_of_group(lexemes, at)
        kinds = {each.kind for each in lexemes[at:end]}
        return end if "filter" in kinds and not kinds & _TEXT else None
    if lexeme.kind not in {"minus", "not"} or not following:
        return None
    if following.kind in {"filter", "open"} and (end_of_filters := _end_of_binding(typed, lexemes, at + 1)):
        return end_of_filters
    if not _excludes(typed, lexeme, following):
        return None
    return _end_of_group(lexemes, at + 1) if following.kind == "open" else at + 2


def _end_of_group(lexemes: Sequence[Lexeme], start: int) -> int:
    depth = 0
    for at in range(start, len(lexemes)):
        if not (depth := depth + (lexemes[at].kind == "open") - (lexemes[at].kind == "close")):
            return at + 1
    return len(lexemes)


def _excludes(typed: str, sign: Lexeme, following: Lexeme) -> bool:
    """Not the minus of "-20 degrees", a dash, or the NOT of "Which is NOT covered?"."""
    if following.kind not in {"word", "phrase", "open"}:
        return False
    if sign.kind == "minus":
        return sign.text == "-" and (following.kind != "word" or following.text[0].isalpha())
    before = "".join(typed[: sign.start].split()[-1:])
    if before in {"AND", "BUT"} or sign.text != "NOT":
        return True
    return not _IN_A_QUESTION.match(typed, sign.end) and before.lower() not in STOP_WORDS["en"].split()


def _without_punctuation(typed: str, lexeme: Lexeme) -> Lexeme:
    """A sentence's own marks may follow a filter, as in "What is the rent in type:pdf?"."""
    if lexeme.kind in {"filter", "word"} and typed[lexeme.end - 1] in _LAST_MARKS:
        return lexeme._replace(text=lexeme.text.rstrip(_LAST_MARKS))
    return lexeme
