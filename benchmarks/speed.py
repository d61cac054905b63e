"""The benchmarks of the time and memory that pages take. Each yields its figures."""

import json
import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import cycle
from pathlib import Path
from statistics import mean
from tempfile import mkdtemp

import pymupdf

from benchmarks import inputs
from benchmarks.indexes import bulk_bodies, scratch_index, scratch_settings
from benchmarks.measuring import Command, Figure, baseline, medians, pagedex, peak_megabytes, ratio, run

_RACY_SECONDS = 2.1  # a file that was written just before it was read is hashed again in the next pass


@dataclass(frozen=True)
class Bench:
    """`scale` shrinks the generated inputs, for a quick look."""

    corpus: Path
    folder: Path
    repeats: int
    scale: float
    url: str | None
    share: Path | None = None

    def sized(self, number: int) -> int:
        return max(int(number * self.scale), 2)

    @property
    def data(self) -> Path:
        return self.folder / "data"

    def first_pass(self, source: Path, *options: str) -> Command:
        shutil.rmtree(self.data, ignore_errors=True)
        return self.next_pass(source, *options)

    def next_pass(self, source: Path, *options: str) -> Command:
        return pagedex("index", source, "--data", self.data, "--json", *options)

    def small_files(self, number: int, length: int = 150) -> Path:
        folder = inputs.small_files(self.corpus, Path(mkdtemp(dir=self.folder)), self.sized(number), length)
        os.sync()
        time.sleep(_RACY_SECONDS)
        return folder


def manuals(bench: Bench) -> Iterator[Figure]:
    """The corpus from crawl to committed embedded index, beside extraction alone by others."""
    peers = [name for name, module in {"tika": "iscc_tika", "xberg": "xberg"}.items() if find_spec(module)]
    others = {name: lambda name=name: baseline(name, bench.corpus) for name in ("get_text", *peers)}
    costs = medians(
        bench.repeats,
        ours=lambda: bench.first_pass(bench.corpus),
        one=lambda: bench.first_pass(bench.corpus, "--workers", "1"),
        **others,
    )
    ours, bare = costs["ours"], costs["get_text"]
    pages = sum(pymupdf.open(path).page_count for path in inputs.pdfs(bench.corpus))
    assert json.loads(ours.output)["pages"] >= pages
    yield Figure("corpus: pages per CPU-second", pages / ours.cpu, f"{pages} pages")
    yield ratio("corpus: CPU, to a bare get_text loop", ours.cpu, bare.cpu, 1.6)
    yield ratio("  the same with --workers 1", costs["one"].cpu, bare.cpu)
    yield ratio("corpus: wall time, to a bare get_text loop", ours.wall, bare.wall, 0.85)
    for name in peers:
        target = 1.6 if name == "tika" else None
        yield ratio(f"corpus: pages per CPU-second, to {name}", costs[name].cpu, ours.cpu, target, at_least=True)


def text_first(bench: Bench) -> Iterator[Figure]:
    """The time until all typed text is searchable, with 30 scanned pages beside the corpus and without."""
    share = shutil.copytree(bench.corpus, bench.folder / "share")
    inputs.scan(bench.corpus, share / "scan.pdf", bench.sized(30))
    costs = medians(
        bench.repeats,
        mixed=lambda: bench.first_pass(share, "--text-only"),
        typed=lambda: bench.first_pass(bench.corpus, "--text-only"),
    )
    yield ratio("text first: wall time with scans, to without", costs["mixed"].wall, costs["typed"].wall, 1.5)


def splitting(bench: Bench) -> Iterator[Figure]:
    """One file over all cores, beside one worker."""
    inputs.scan(bench.corpus, scan := bench.folder / "scan.pdf", bench.sized(20))
    for name, file, target in (
        ("a 20-page scan", scan, 0.65),
        ("the longest PDF", inputs.longest_pdf(bench.corpus), 0.85),
    ):
        costs = medians(
            bench.repeats,
            all=lambda file=file: bench.first_pass(file),
            one=lambda file=file: bench.first_pass(file, "--workers", "1"),
        )
        yield ratio(f"{name}: wall time, to --workers 1", costs["all"].wall, costs["one"].wall, target)


def ocr(bench: Bench) -> Iterator[Figure]:
    """A scan, beside a plain pytesseract call."""
    truth = inputs.scan(bench.corpus, scan := bench.folder / "scan.pdf", bench.sized(6))
    costs = medians(
        bench.repeats, ours=lambda: pagedex("parse", scan, "--text"), plain=lambda: baseline("pytesseract", scan)
    )

    def recall(output: str) -> float:
        found = inputs.vocabulary(output)
        return mean(len(words & found) / len(words) for words in truth)

    ours, plain = recall(costs["ours"].output), recall(costs["plain"].output)
    yield ratio("OCR: CPU, to plain pytesseract", costs["ours"].cpu, costs["plain"].cpu, round(1 / 3, 3))
    yield Figure("OCR: recall, to plain pytesseract", ours / plain, f"{ours:.3f} / {plain:.3f}", 0.995, at_least=True)


def server(bench: Bench) -> Iterator[Figure]:
    """The corpus into a warm server, beside extraction alone and sending alone."""
    if not bench.url:
        print("server: skipped, as there is no --url", file=sys.stderr)
        return
    with ExitStack() as indexes:

        def empty_index() -> str:
            indexes.close()
            settings = scratch_settings(bench.url)
            indexes.enter_context(scratch_index(bench.url, settings))
            return settings.index

        def ours() -> Command:
            return bench.first_pass(bench.corpus, "--url", bench.url, "--index", empty_index())

        run(ours())
        bodies = bulk_bodies(run(pagedex("parse", *inputs.pdfs(bench.corpus))).output, bench.folder / "bulk")
        costs = medians(
            bench.repeats,
            ours=ours,
            sending=lambda: baseline("bulk", bench.url, empty_index(), bodies),
            extracting=lambda: ["sh", "-c", '"$@" > /dev/null', "sh", *pagedex("parse", *inputs.pdfs(bench.corpus))],
        )
    slower = max(("sending", "extracting"), key=lambda name: costs[name].wall)
    yield ratio(f"corpus into a server: wall time, to {slower} alone", costs["ours"].wall, costs[slower].wall, 1.5)
    yield ratio("  sending alone, to extracting alone", costs["sending"].wall, costs["extracting"].wall)


def search_command(bench: Bench, size: str) -> Iterator[Figure]:
    """The whole command on the index in `bench.data`, for words of the corpus."""
    queries = cycle(word for word in inputs.words(bench.corpus)[::997] if word.isalpha() and len(word) > 5)
    costs = medians(
        5 * bench.repeats,
        ours=lambda: pagedex("search", next(queries), "--data", bench.data),
        bare=lambda: [sys.executable, "-c", "import typer, rich"],
        console=lambda: [sys.executable, "-c", "import typer, rich.console"],
    )
    yield ratio(f"pagedex search, {size}: to importing Typer and Rich", costs["ours"].wall, costs["bare"].wall, 2)
    yield ratio("  the same, with Rich's console imported", costs["ours"].wall, costs["console"].wall)


def growth(bench: Bench) -> Iterator[Figure]:
    """Ten times the pages of a PDF, and ten times the rows of a sheet."""
    for name, make, suffix, size in (
        ("pages", inputs.long_pdf, "pdf", 10_000),
        ("rows", inputs.sheet, "xlsx", 200_000),
    ):
        small, large = (make(bench.corpus, bench.folder / f"{n}.{suffix}", bench.sized(n)) for n in (size // 10, size))
        costs = medians(
            bench.repeats, small=lambda f=small: bench.first_pass(f), large=lambda f=large: bench.first_pass(f)
        )
        yield ratio(f"ten times the {name} of a file: wall time", costs["large"].wall, costs["small"].wall, 12)
        coordinator, worker = peak_megabytes(bench.first_pass(large))
        basis = f"coordinator {coordinator:.0f} MB"
        yield Figure(f"{size:,} {name}: a worker's peak MB", worker, basis, 500 if name == "pages" else None)
