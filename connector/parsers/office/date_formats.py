"""Serial numbers as the date and time codes of Excel's formats display them."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta

_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()  # noqa: SIM905
_UNIT = re.compile(r"\[?(y+|m+|d+|h+|s+)\]?")
_SECONDS_IN = {"h": 3600, "m": 60, "s": 1}
_LEAP_BUG = 60  # Excel counts a 29 February 1900


def date_formatter(tokens: list[str], literal: Callable[[str], str], date1904: bool) -> Callable[[float], str]:
    """A function that shows a serial number in the format of these tokens."""
    codes = [token.lower() for token in tokens]
    twelve_hours = "am/pm" in codes or "a/p" in codes
    minutes = _minutes(codes)
    decimals = min(codes.count("0"), 3)
    template = ""
    for at, (token, code) in enumerate(zip(tokens, codes, strict=True)):
        if code == "0":
            template += "" if codes[at - 1] == "0" else "{fraction}"
        else:
            field = _field(code, at in minutes, twelve_hours)
            template += literal(token).replace("{", "{{").replace("}", "}}") if field is None else field

    def show(value: float) -> str:
        seconds, fraction = divmod(round(value * 86400 * 10**decimals), 10**decimals)
        epoch = (1904, 1, 1) if date1904 else (1899, 12, 31 if value < _LEAP_BUG else 30)
        moment = datetime(*epoch) + timedelta(seconds=seconds)  # noqa: DTZ001
        return template.format(
            t=moment,
            year=moment.year % 100,
            month=_MONTHS[moment.month - 1],
            day=_DAYS[moment.weekday()],
            hour=moment.hour % 12 or 12,
            half="AM" if moment.hour < 12 else "PM",
            fraction=str(fraction).zfill(decimals),
            elapsed={unit: seconds // length for unit, length in _SECONDS_IN.items()},
        )

    return show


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
        return f"{{elapsed[{code[1]}]:0{len(found[1])}}}"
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
