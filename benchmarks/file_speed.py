"""The benchmarks of what a file, a member or a mail costs, however small it is."""

import json
import random
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import mkdtemp

from benchmarks import inputs
from benchmarks.measuring import Command, Figure, baseline, medians, peak_megabytes, ratio, run
from benchmarks.speed import Bench, search_command


def files(bench: Bench) -> Iterator[Figure]:
    """100,000 small files: the first pass, one without changes, the search command, and a tenth of the files."""
    many, few, database = bench.small_files(100_000), bench.small_files(10_000), bench.folder / "bare.sqlite"

    def bare() -> Command:
        database.unlink(missing_ok=True)
        return baseline("small_files", many, database)

    first = medians(bench.repeats, few=lambda: bench.first_pass(few), bare=bare, many=lambda: bench.first_pass(many))
    yield ratio("first pass, 100,000 files: wall time, to a bare loop", first["many"].wall, first["bare"].wall, 1.2)
    yield ratio("ten times the files: wall time", first["many"].wall, first["few"].wall, 12)
    again = medians(bench.repeats, ours=lambda: bench.next_pass(many), bare=lambda: baseline("walk", many))
    assert json.loads(again["ours"].output)["unchanged"] == bench.sized(100_000)
    yield ratio("pass without changes: wall time, to os.walk with stat", again["ours"].wall, again["bare"].wall, 1.8)
    yield from search_command(bench, "100,000 files")


def members(bench: Bench) -> Iterator[Figure]:
    """The same 10,000 texts as loose files, in ZIP archives, as loose mails and in mailboxes."""
    count = bench.sized(10_000)
    folders = inputs.packed_texts(bench.corpus, bench.folder / "texts", count)
    costs = medians(bench.repeats, **{form: partial(bench.first_pass, folder) for form, folder in folders.items()})
    assert all(json.loads(cost.output)["pages"] == count for cost in costs.values())
    loose = costs.pop("a loose file").cpu
    yield Figure("a loose file: CPU in milliseconds", 1000 * loose / count, f"{count:,} files")
    for form, cost in costs.items():
        yield ratio(f"{form}: CPU, to a loose file", cost.cpu, loose, 1.25)


def appends(bench: Bench) -> Iterator[Figure]:
    """One more mail in a mailbox of 3,000, and one more line in a log of 20 MB, beside their first pass."""
    chance = random.Random(1)

    def mail(number: int) -> str:
        message = inputs.mail(number, inputs.passage(bench.corpus, chance, 150))
        if number % 10 == 0:
            message.add_attachment(inputs.passage(bench.corpus, chance, 300), filename="minutes.txt")
        return inputs.mailbox_entry(message)

    def line(number: int) -> str:
        return f"2026-01-05 09:00:00 INFO {number} {inputs.passage(bench.corpus, chance, 30)[:70]:70}\n"

    for name, entry, count in (("inbox.mbox", mail, bench.sized(3000)), ("app.log", line, bench.sized(200_000))):
        (path := Path(mkdtemp(dir=bench.folder), name)).write_text("".join(map(entry, range(count))))
        first, appended = run(bench.first_pass(path.parent)), []
        for number in range(bench.repeats):
            with path.open("a") as file:
                file.write(entry(count + number))
            appended.append(run(bench.next_pass(path.parent)).cpu)
        yield ratio(f"an append to {name}: CPU, to its first pass", median(appended), first.cpu, 0.35)


def million(bench: Bench) -> Iterator[Figure]:
    """The coordinator's memory at a million files. It is run once, and takes long."""
    folder = bench.small_files(1_000_000, length=10)
    for name, command in (("first pass", bench.first_pass), ("pass without changes", bench.next_pass)):
        started = time.perf_counter()
        coordinator, _ = peak_megabytes(command(folder))
        yield Figure(
            f"a million files, {name}: the coordinator's peak MB",
            coordinator,
            f"{time.perf_counter() - started:.0f} s",
            400,
        )
