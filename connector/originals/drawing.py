"""The task that a worker runs for a picture. Workers import this module, so it keeps clear of the web framework."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from connector.originals.preview import Preview, render_page
from connector.parsers.base import Input


@dataclass(frozen=True)
class Draw:
    source: Input
    number: int
    width: int
    ocr_languages: tuple[str, ...]

    def __call__(self, report: Callable[[Any], None]) -> Preview:
        return render_page(self.source, self.number, self.width, self.ocr_languages)
