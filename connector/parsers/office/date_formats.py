"""Serial numbers as the date and time codes of Excel's formats display them."""

import re
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from typing import Any

_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()  # noqa: SIM905
_UNIT = re.compile(r"\[?(y+|m+|d+|h+|s+)\]?")
_LEAP_BUG = 60  # Excel counts a 29 February 1900
_EPOCH, _EPOCH_1904 = datetime(1899, 12, 30), datetime(1904, 1, 1)  # noqa: DTZ001
_DAY = timedelta(days=1)
_DERIVED: dict[str, Callable[[datetime, int], object]] = {
    "year": lambda moment, _: moment.year % 100,
    "month": lambda moment, _: _MONTHS[moment.month - 1],
    "day": lambda moment, _: _DAYS[moment.weekday()],
    "hour": lambda moment, _: moment.hour % 12 or 12,
    "half": lambda moment, _: "AM" if moment.hour < 12 else "PM",
    "h": lambda _, seconds: seconds // 3600,
    "m": lambda _, seconds: seconds // 60,
}


def date_formatter(tokens: list[str], literal: Callable[[str], str], date1904: bool) -> Callable[[float], str]:
    """A function that shows a serial number in the format of these tokens."""
    codes = [token.lower() for token in tokens]
    twelve_hours = "am/pm" in codes or "a/p" in codes
    minutes = _minutes(codes)
    decimals = min(codes.count("0"), 3)
    template = ""
    for at, (token, code) in enumerate(zip(tokens, codes, strict=True)):
        if code == "0":
            template += "" if codes[at - 1] == "0" else f"{{fraction:0{decimals}}}"
        else:
            field = _field(code, at in minutes, twelve_hours)
            template += literal(token).replace("{", "{{").replace("}", "}}") if field is None else field

    def show(value: float) -> str:
        seconds, fraction = divmod(round(value * 86400 * 10**decimals), 10**decimals)
        epoch = _EPOCH_1904 if date1904 else _EPOCH + _DAY if value < _LEAP_BUG else _EPOCH
        return template.format_map(_Fields(t=epoch + timedelta(0, seconds), s=seconds, fraction=fraction))

    return show


def serial_number(value: date | time | timedelta) -> float:
    """The number that Excel's 1900 date system has for it."""
    if isinstance(value, timedelta):
        return value / _DAY
    if isinstance(value, time):
        return (datetime.combine(_EPOCH, value) - _EPOCH) / _DAY
    days = ((value if isinstance(value, datetime) else datetime.combine(value, time())) - _EPOCH) / _DAY
    return days - 1 if 1 <= days < _LEAP_BUG + 1 else days


class _Fields(dict[str, Any]):
    """What a template may name. Only those that it does name are worked out, from the time `t` and its seconds `s`."""

    def __missing__(self, name: str) -> object:
        return _DERIVED[name](self["t"], self["s"])


def _minutes(codes: list[str]) -> set[int]:
    """Where `m` means minutes: after hours, or before seconds."""
    units = [(at, found[1][0]) for at, code in enumerate(codes) if (found := _UNIT.fullmatch(code))]
    letters = " " + "".join(letter for _, letter in units) + " "
    return {
        at
        for index, (at, _) in enumerate(units)
        if codes[at] in {"m", "mm"} and (letters[index] == "h" or letters[index + 2] == "s")
    }


def _field(code: str, minutes: bool, twelve_hours: bool) -> str | None:
    """The template field for a token, or `None` for a literal."""
    if code in {"am/pm", "a/p"}:
        return "{half}" if code == "am/pm" else "{half[0]}"
    length, width = len(code), min(len(code), 2)
    if found := re.fullmatch(r"\[(h+|m+|s+)\]", code):
        return f"{{{code[1]}:0{len(found[1])}}}"
    month = {3: "{month:.3}", 4: "{month}", 5: "{month[0]}"}.get(length, f"{{t.month:0{width}}}")
    day = f"{{t.day:0{width}}}" if length < 3 else "{day:.3}" if length == 3 else "{day}"
    return {
        "y": "{year:02}" if length < 3 else "{t.year}",
        "e": "{t.year}",
        "g": "",
        "m": f"{{t.minute:0{width}}}" if minutes else month,
        "d": day,
        "a": day if length >= 3 else None,
        "h": f"{{{'hour' if twelve_hours else 't.hour'}:0{width}}}",
        "s": f"{{t.second:0{width}}}",
    }.get(code[0])
