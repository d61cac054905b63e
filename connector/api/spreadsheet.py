"""Hits as CSV, for a spreadsheet."""

import csv
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from io import StringIO

from connector.index.labels import date_of, meta_values
from connector.index.results import Hit

COLUMNS = ("path", "page", "label", "heading", "snippet", "title", "author", "date", "source", "score", "url", "notes")

_LONGEST_CELL = 32_000  # Excel holds 32,767 characters
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
# Where the list separator is a semicolon, Excel also begins a cell after one.
_FORMULA = re.compile(r'(?:^|(?<=;))(?=[\s"]*[=+@＝＋－＠-])')


def csv_lines(hits: Iterable[Hit]) -> Iterator[bytes]:
    """Without the byte order mark, Excel garbles accents."""
    yield BOM_UTF8 + _line(COLUMNS)
    yield from (_line(_cells(hit)) for hit in hits)


def _cells(hit: Hit) -> Iterable[object]:
    document = hit.document
    page, meta = document["page"], document.get("meta", {})
    return (
        *(document["path"]["real"], page["number"], page.get("label"), page.get("heading"), hit.snippet),
        *("; ".join(meta_values(meta, key)) for key in ("title", "author")),
        *(date_of(document).replace("T", " ").removesuffix("Z"), document["source"], round(hit.score, 4), hit.url),
        " ".join(hit.notes),
    )


def _line(cells: Iterable[object]) -> bytes:
    """An apostrophe keeps as text what a spreadsheet would run as a formula."""
    line = StringIO()
    texts = (
        _FORMULA.sub("'", _CONTROL.sub(" ", each[:_LONGEST_CELL])) if isinstance(each, str) else each for each in cells
    )
    csv.writer(line).writerow(texts)
    return line.getvalue().encode()
