"""The share of table rows that come out whole in the Markdown of a PDF, beside pymupdf4llm.

    python -m benchmarks.pdf_tables FOLDER [--peer PYTHON] [--cache FOLDER]

FOLDER holds pairs such as report.docx and report.pdf, and the DOCX is the truth. A row with two or more filled cells is
whole if a row of a Markdown table has the same filled cells in the same order, by their letters and digits. Both
programs get the pages that show such a row. The exit status is 1 if pymupdf4llm has more whole rows.
"""

import argparse
import html
import json
import os
import re
import subprocess
import sys
import time
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from xml.etree import ElementTree
from zipfile import ZipFile

import pymupdf

Row = tuple[str, ...]

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
PEER = """
import json, sys, time, onnxruntime
onnxruntime.disable_telemetry_events()
import pymupdf4llm
started = time.process_time()
text = pymupdf4llm.to_markdown(sys.argv[1], pages=json.loads(sys.argv[2]), use_ocr=False)
with open(sys.argv[3], "w") as out:
    json.dump([text, time.process_time() - started], out)
"""


@dataclass(frozen=True)
class Score:
    """One file's rows: those of the DOCX, those of the Markdown, and those of both."""

    wanted: int
    written: int
    whole: int
    seconds: float


def letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def counted(rows: Iterable[Iterable[str]]) -> Counter[Row]:
    filled = (tuple(filter(None, map(letters, row))) for row in rows)
    return Counter(row for row in filled if len(row) > 1)


def word_rows(path: Path) -> Counter[Row]:
    """Without rows that hold a table, which Markdown cannot show."""
    with ZipFile(path) as package:
        body = ElementTree.fromstring(package.read("word/document.xml"))
    for copy in list(body.iter(FALLBACK)):
        copy.clear()
    rows = (row for row in body.iter(f"{W}tr") if row.find(f".//{W}tbl") is None)
    return counted(["".join(t.text or "" for t in cell.iter(f"{W}t")) for cell in row.iter(f"{W}tc")] for row in rows)


def markdown_rows(markdown: str) -> Counter[Row]:
    lines = (re.sub(r"(?<!\\)</?(?:br|su[bp]|u|mark)\s*/?>", " ", line) for line in markdown.splitlines())
    return counted(map(html.unescape, re.split(r"(?<!\\)\|", line)) for line in lines if line.startswith("|"))


def pages_with(rows: Iterable[Row], pdf: Path) -> list[int]:
    with pymupdf.open(pdf) as document:
        texts = [letters(page.get_text()) for page in document]
    return [index for index, text in enumerate(texts) if any(all(cell in text for cell in row) for row in rows)]


def ours(pdf: Path, pages: list[int]) -> tuple[str, float]:
    from connector.blocks.markdown import to_markdown
    from connector.parsers.base import Input
    from connector.parsers.pdf.page_blocks import read_blocks

    started = time.process_time()
    texts = [to_markdown(blocks) for blocks in read_blocks(Input(pdf), [index + 1 for index in pages]).values()]
    return "\n\n".join(texts), time.process_time() - started


def peer(python: Path, pdf: Path, pages: list[int], cache: Path) -> tuple[str, float]:
    if not (kept := cache / f"{pdf.stem}.json").exists():
        environment = os.environ | {"ORT_DISABLE_TELEMETRY": "1"}
        subprocess.run([python, "-c", PEER, pdf, json.dumps(pages), kept], check=True, env=environment)
    text, seconds = json.loads(kept.read_text())
    return text, seconds


def scores(options: argparse.Namespace, scratch: Path) -> Iterator[dict[str, Score]]:
    for docx in sorted(options.folder.glob("*.docx")):
        pdf, wanted = docx.with_suffix(".pdf"), word_rows(docx)
        if not (pages := pages_with(wanted, pdf)):
            continue
        outputs = {"pagedex": ours(pdf, pages)}
        if options.peer:
            outputs["pymupdf4llm"] = peer(options.peer, pdf, pages, options.cache or scratch)
        found = {}
        for name, (markdown, seconds) in outputs.items():
            written = markdown_rows(markdown)
            found[name] = Score(wanted.total(), written.total(), (wanted & written).total(), seconds)
        shares = "  ".join(f"{name} {score.whole / score.wanted:.3f}" for name, score in found.items())
        print(f"{pdf.name:36} {len(pages):4} pages {wanted.total():5} rows  {shares}", flush=True)
        yield found


def main() -> int:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    arguments.add_argument("folder", type=Path)
    arguments.add_argument("--peer", type=Path, help="the Python of an environment that has pymupdf4llm")
    arguments.add_argument("--cache", type=Path, help="a folder that keeps pymupdf4llm's output between runs")
    with TemporaryDirectory() as scratch:
        files = list(scores(arguments.parse_args(), Path(scratch)))
    if not files:
        sys.exit("no DOCX in this folder has a table that its PDF shows")
    whole = {}
    for name in files[0]:
        own = [file[name] for file in files]
        whole[name], wanted = sum(score.whole for score in own), sum(score.wanted for score in own)
        print(
            f"{name}: {whole[name] / wanted:.3f} of {wanted:,} rows whole; "
            f"{fmean(score.whole / score.wanted for score in own):.3f} as the mean of {len(own)} files; "
            f"{whole[name] / (sum(score.written for score in own) or 1):.3f} of the rows written are right; "
            f"{sum(score.seconds for score in own):.1f} CPU-seconds"
        )
    return int(whole["pagedex"] < max(whole.values()))


if __name__ == "__main__":
    sys.exit(main())
