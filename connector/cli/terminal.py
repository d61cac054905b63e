"""Writing to the terminal. Text from documents and file names never reaches it as control characters."""

import json
import logging
import os
import re
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from typer import Exit

_ACTIVE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\u2028\u2029\ud800-\udfff]")
_STYLES = {"bold": "1", "dim": "2", "match": "1;31", "path": "1;35", "page": "32", "good": "32", "bad": "31"}

advise: Callable[[str], str] = str
"""Adds this command's flags to the commands that a message advises. It is set once the settings are known."""


def inert(text: str) -> str:
    """On one line, with control characters and those that reorder text spelled out."""
    return _ACTIVE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def styled(text: str, style: str) -> str:
    """Inert text, in colour if standard output is a terminal."""
    colour = os.environ.get("FORCE_COLOR") or (sys.stdout.isatty() and os.environ.get("TERM") != "dumb")
    return f"\x1b[{_STYLES[style]}m{inert(text)}\x1b[0m" if colour and not os.environ.get("NO_COLOR") else inert(text)


def json_line(value: Any) -> None:
    """As UTF-8, whatever the locale."""
    line = _ACTIVE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))
    sys.stdout.buffer.write(line.encode() + b"\n")


def complain(message: str) -> None:
    print(f"pagedex: {inert(advise(message))}", file=sys.stderr)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(round(seconds), 1)} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def explained(path: str, error: str, remedy: str | None) -> str:
    return f"{path}: {error} ({remedy})" if remedy else f"{path}: {error}"


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        complain(record.getMessage())


def set_up_logging(verbose: bool) -> None:
    """Only our own logger is shown: libraries log requests, with their URLs and headers."""
    logging.getLogger().addHandler(logging.NullHandler())
    logger = logging.getLogger("connector")
    logger.handlers = [_Handler()]
    logger.setLevel(logging.DEBUG if verbose else logging.WARNING)


@contextmanager
def interruptible() -> Iterator[None]:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        complain("interrupted (run it again to go on from here)")
        raise Exit(1) from None
