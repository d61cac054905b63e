"""Numbers as Excel's format codes display them."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache, partial
from itertools import pairwise, takewhile
from operator import eq, ge, gt, le, lt, ne

from connector.parsers.office.date_formats import date_formatter

_TOKEN = re.compile(
    r'"[^"]*"?|[\\_*].?|\[[^\]]*\]|general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|e+|g+|a{3,}|b+|.', re.IGNORECASE | re.DOTALL
)
_DATE_TOKEN = re.compile(r"[ymdhs]+|e+|a{3,}|am/pm|a/p|\[(h+|m+|s+)\]", re.IGNORECASE)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)\s*(-?\d+\.?\d*)\]")
_COMPARISONS = {"<": lt, "<=": le, ">": gt, ">=": ge, "=": eq, "<>": ne}
_DIGITS = frozenset("0#?")
_LONGEST_CODE = 255
_EXACT = Context(prec=1200, rounding=ROUND_HALF_UP)
# These stand for the reader's own long date and time, whatever follows them.
_SYSTEM_FORMATS = {"[$-f800]": "dddd, mmmm d, yyyy", "[$-f400]": "h:mm:ss AM/PM"}


@dataclass(frozen=True)
class _Section:
    """One of a code's parts between semicolons. `show` is given the number without its sign."""

    show: Callable[[float], str]
    condition: tuple[Callable[[float, float], bool], float] | None
    is_date: bool


def format_number(value: float, code: str, date1904: bool = False) -> str:
    """The number as a cell with this format shows it, in English, without padding."""
    if code == "General" or len(code) > _LONGEST_CODE or not math.isfinite(value):
        return general(value)
    sections = _sections(code, date1904)
    section, signed = _choose(sections, value) if len(sections) > 1 or sections[0].condition else (sections[0], True)
    if section.is_date and value < 0:
        return general(value)
    try:
        text = section.show(abs(value)).strip()
    except OverflowError:  # a date past the year 9999
        return general(value)
    return f"-{text}" if signed and value < 0 and text.strip("0.,%") else text


def general(value: float) -> str:
    """Whole numbers keep all their digits, as they are often identifiers. Others get Excel's ten."""
    if abs(value) < 1e15 and value == int(value):
        return str(int(value))
    return f"{value:.{10 if abs(value) < 1e10 else 15}g}".upper()


def _choose(sections: list[_Section], value: float) -> tuple[_Section, bool]:
    """The section for this value, and whether a minus sign goes before it."""
    if not any(section.condition for section in sections):
        index = 1 if value < 0 else 2 if value == 0 else 0
        return (sections[index], False) if index < len(sections) else (sections[0], True)
    for index, section in enumerate(sections):
        if section.condition:
            compare, bound = section.condition
            if compare(value, bound):
                return section, not (compare in (lt, le) and bound <= 0)
        elif index == 1 and len(sections) == 3:
            if value < 0:
                return section, False
        else:
            return section, True
    return _Section(general, None, False), True


@lru_cache(maxsize=1024)
def _sections(code: str, date1904: bool) -> list[_Section]:
    code = _SYSTEM_FORMATS.get(code[:8].lower(), code) or "General"
    parts: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            parts.append([])
        else:
            parts[-1].append(token)
    numeric = [tokens for tokens in parts[:3] if "@" not in tokens] or [["General"]]
    return [_section(tokens, date1904) for tokens in numeric]


def _section(tokens: list[str], date1904: bool) -> _Section:
    found = next(filter(None, map(_CONDITION.fullmatch, tokens)), None)
    condition = (_COMPARISONS[found[1]], float(found[2])) if found else None
    lower = [token.lower() for token in tokens]
    if "general" in lower:
        at = lower.index("general")
        before, after = _literals(tokens[:at]), _literals(tokens[at + 1 :])
        return _Section(lambda value: before + general(value) + after, condition, False)
    if any(map(_DATE_TOKEN.fullmatch, takewhile(lambda token: token not in _DIGITS, tokens))):
        return _Section(date_formatter(tokens, _literal, date1904), condition, True)
    if exponent := next((at for at, token in enumerate(lower) if token in {"e+", "e-"}), None):
        return _Section(partial(_scientific, tokens, exponent), condition, False)
    if "/" in tokens and _DIGITS.intersection(tokens[: tokens.index("/")]):
        return _Section(partial(_fraction, tokens), condition, False)
    return _Section(_Fixed(tokens), condition, False)


def _literal(token: str) -> str:
    """What a token that is no placeholder shows."""
    match token[0]:
        case '"':
            return token.strip('"')
        case "\\":
            return token[1:]
        case "_" | "*":
            return ""
        case "[":  # a colour, a condition, or a currency with its locale
            return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
    return token


def _literals(tokens: list[str]) -> str:
    return "".join(map(_literal, tokens))


class _Fixed:
    """Digit placeholders around a decimal point. A comma between them groups, and one after them scales."""

    def __init__(self, tokens: list[str]) -> None:
        places = [at for at, token in enumerate(tokens) if token in _DIGITS]
        point = tokens.index(".") if places and "." in tokens else len(tokens)
        last_whole = max((at for at in places if at < point), default=-1)
        commas = {at for at, token in enumerate(tokens) if token == "," and places and at > places[0]}
        grouped = any(at < last_whole for at in commas)
        self._shift = 2 * tokens.count("%") - 3 * sum(at > last_whole for at in commas)
        whole = [token for at, token in enumerate(tokens[:point]) if at not in commas]
        self._whole = _Whole([*whole, "#"] if point < len(tokens) and last_whole < 0 else whole, grouped)
        decimals = [token for token in tokens[point + 1 :] if token != ","]
        # Whether each takes a digit, and what it shows if there is none.
        self._decimals = [(token in _DIGITS, "" if token in {"#", "?"} else _literal(token)) for token in decimals]
        self._bare_point = "." if "0" in decimals else ""
        self._unit = Decimal(1).scaleb(-sum(token in _DIGITS for token in decimals))

    def __call__(self, value: float) -> str:
        rounded = Decimal(f"{value:.15g}").scaleb(self._shift).quantize(self._unit, None, _EXACT)
        whole, _, decimals = f"{rounded:f}".partition(".")
        digits = iter(decimals := decimals.rstrip("0"))
        shown = "".join([next(digits, text) if takes_digit else text for takes_digit, text in self._decimals])
        return self._whole.fill(whole.lstrip("0")) + ("." if decimals else self._bare_point) + shown


class _Whole:
    """The placeholders of a whole number, which take its digits from the right. The first takes all that are left."""

    def __init__(self, tokens: list[str], grouped: bool = False) -> None:
        places = [at for at, token in enumerate(tokens) if token in _DIGITS]
        texts = [_literals(tokens[start + 1 : end]) for start, end in pairwise([-1, *places, len(tokens)])]
        self._has_places, self._grouped = bool(places), grouped
        self._least = next((len(places) - index for index, at in enumerate(places) if tokens[at] == "0"), 0)
        self._before, self._between, self._after = "".join(texts[:-1]), [], texts[-1]
        if not grouped and any(texts[1:-1]):  # as in 000-0000
            self._before, self._between = texts[0], texts[-2:0:-1]

    def fill(self, digits: str) -> str:
        digits, shown = digits.zfill(self._least) if self._has_places else "", self._after
        if self._grouped and len(digits) > 3:
            digits = f"{int(digits):0{len(digits) + (len(digits) - 1) // 3},}"
        for text in self._between:
            digits, shown = digits[:-1], text + digits[-1:] + shown
        return self._before + digits + shown


def _scientific(tokens: list[str], at: int, value: float) -> str:
    mantissa = tokens[:at]
    whole = mantissa[: mantissa.index(".")] if "." in mantissa else mantissa
    width = max(1, sum(token in _DIGITS for token in whole))
    number = Decimal(f"{value:.15g}")
    if width == 1:  # rounding may carry into the exponent
        number = Context(max(1, sum(token in _DIGITS for token in mantissa)), ROUND_HALF_UP).plus(number)
    exponent = number.adjusted() // width * width if value else 0
    sign = "-" if exponent < 0 else tokens[at][1].strip("-")
    scaled = _Fixed(mantissa)(float(number.scaleb(-exponent)))
    return scaled + tokens[at][0] + sign + _Whole(tokens[at + 1 :]).fill(str(abs(exponent)))


def _fraction(tokens: list[str], value: float) -> str:
    start = slash = tokens.index("/")
    end = slash + 1
    while start and tokens[start - 1] in _DIGITS:
        start -= 1
    while end < len(tokens) and (tokens[end] in _DIGITS or tokens[end].isdecimal()):
        end += 1
    below = "".join(tokens[slash + 1 : end])
    if below.isdecimal() and int(below):
        numerator, denominator = int(Fraction(value) * int(below) + Fraction(1, 2)), int(below)
    else:
        numerator, denominator = Fraction(value).limit_denominator(10 ** max(1, len(below)) - 1).as_integer_ratio()
    whole = 0
    if _DIGITS.intersection(tokens[:start]):
        whole, numerator = divmod(numerator, denominator)
    before = _Whole(tokens[:start]).fill(str(whole) if whole or not numerator else "")
    shown = f"{numerator}/{denominator}" if numerator else "" if "0" in before or whole else "0"
    return before + shown + _literals(tokens[end:])
