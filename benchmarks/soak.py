"""Kill `pagedex index` at random, and change files under `pagedex run`. Exits with 1 if a target is missed."""

import argparse
import os
import random
import statistics
import subprocess
import sys
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pymupdf

from benchmarks.churn import Churn, differences, index_once
from benchmarks.daemon import Daemon, running_daemon, wait_until
from benchmarks.measuring import Figure, pagedex

_OPENSEARCH = Path(__file__).parents[1] / "scripts" / "opensearch"
_KILLS_PER_CHECK = 20
_CHANGES_PER_RUN = 12
_CHANGES_PER_SECOND = 10
_DELAY_TARGET = 3
_SECONDS_BETWEEN_UNMOUNTS = 40


def embedded(folder: Path, options: argparse.Namespace) -> Iterator[Figure]:
    """Kill runs that write to the embedded index."""
    yield from _kills("embedded", folder, options, ["--data", folder / "data"])


def server(folder: Path, options: argparse.Namespace) -> Iterator[Figure]:
    """Kill runs that write to an OpenSearch of the soak's own, which is restarted after a fifth of the kills."""
    with _own_server(options) as flags:
        restart = partial(_opensearch, "restart", options)
        yield from _kills("OpenSearch", folder, options, ["--data", folder / "data", *flags], restart)


@contextmanager
def _own_server(options: argparse.Namespace) -> Iterator[list[str]]:
    try:
        yield ["--url", _opensearch("start", options).strip(), "--index", f"soak-{uuid.uuid4().hex}"]
    finally:
        _opensearch("stop", options)


def _opensearch(action: str, options: argparse.Namespace) -> str:
    environment = os.environ | {"PAGEDEX_OPENSEARCH_PORT": str(options.port)}
    return subprocess.run([_OPENSEARCH, action], env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout


def _kills(
    name: str,
    folder: Path,
    options: argparse.Namespace,
    flags: list[str | Path],
    restart: Callable[[], object] | None = None,
) -> Iterator[Figure]:
    """Each kill falls at a random moment of the time that a run has lately held the lock."""
    files, chance = Churn(folder / "docs", options.files, options.seed), random.Random(options.seed)
    found: Counter[str] = Counter()
    kills, outran, span = 0, 0, 1.0
    while kills < options.kills:
        for _ in range(_CHANGES_PER_RUN):
            files.change()
        with subprocess.Popen(
            pagedex("index", files.root, *flags), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as run:
            wait_until(lambda: run.poll() is not None or _has_lock(folder / "data", run.pid))
            if restart and kills == options.kills // 5:
                _meanwhile(restart, files.change)
                restart = None
                continue
            began, life = time.monotonic(), chance.uniform(0, span)
            while run.poll() is None and time.monotonic() < began + life:
                time.sleep(0.01)
                if chance.random() < 0.03:
                    files.change()
            run.kill()
        if run.returncode >= 0:
            outran, span = outran + 1, time.monotonic() - began
            continue
        kills, span = kills + 1, span * 1.1
        if kills % _KILLS_PER_CHECK == 0 or kills == options.kills:
            index_once(files.root, *flags)
            found.update(differences(files.root, *flags))
            print(f"{name}: {kills} kills, {dict(found)}", file=sys.stderr, flush=True)
    yield Figure(f"{name}: runs killed", kills, f"{outran} more ended first; {files.changes:,} changes")
    yield from _faults(name, found)


def _has_lock(data: Path, pid: int) -> bool:
    return any(f"process {pid} " in holder.read_text() for holder in data.glob("*/writer"))


def _meanwhile(long: Callable[[], object], short: Callable[[], object]) -> None:
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(long)
        while not running.done():
            short()
            time.sleep(0.5)
        running.result()


def _faults(name: str, found: Counter[str]) -> Iterator[Figure]:
    for kind in ("lost", "stale", "duplicate"):
        yield Figure(f"{name}: {kind} pages", found[kind], f"of {found['compared']:,} compared", 0)


def churn(folder: Path, options: argparse.Namespace) -> Iterator[Figure]:
    """Change files, unmount a disk and kill helper programs under the daemon, and watch its memory and open files."""
    yield from _churn("daemon, embedded", folder, options, [])


def churn_server(folder: Path, options: argparse.Namespace) -> Iterator[Figure]:
    """The same with an OpenSearch of the soak's own."""
    with _own_server(options) as flags:
        yield from _churn("daemon, OpenSearch", folder, options, flags)


def _churn(title: str, folder: Path, options: argparse.Namespace, flags: list[str]) -> Iterator[Figure]:
    """The last quarter has no unmount, and so no listing that would mend a missed event."""
    files, samples, seconds = Churn(folder / "docs", options.files, options.seed), [], 60 * options.minutes
    disk, mount_point = Churn(folder / "disk", 10, options.seed + 1).root, files.root / "disk"
    mount_point.mkdir()
    chance, killed, unmounts, lost_with_disk = random.Random(options.seed), 0, 0, 0
    with running_daemon(files.root, folder / "data", *flags) as daemon:

        def files_on_disk(*command: str | Path) -> int:
            subprocess.run([*daemon.namespace, *command], check=True)
            subprocess.run(pagedex("index", "--text-only", "--data", folder / "data", *flags), capture_output=True)
            return int(daemon.get("api/search?q=path:/disk")["total_files"])

        on_disk, began = files_on_disk("mount", "--bind", disk, mount_point), time.monotonic()
        while (spent := time.monotonic() - began) < seconds:
            for _ in range(_CHANGES_PER_SECOND):
                files.change()
                time.sleep(1 / _CHANGES_PER_SECOND)
            killed += daemon.kill_helper_programs() if chance.random() < 0.3 else 0
            if (unmounts + 1) * _SECONDS_BETWEEN_UNMOUNTS < spent < 0.75 * seconds:
                unmounts += 1
                lost_with_disk += on_disk - files_on_disk("umount", "--lazy", mount_point)
                files_on_disk("mount", "--bind", disk, mount_point)
            with suppress(psutil.NoSuchProcess):  # a worker is being replaced
                family = [daemon.process, *daemon.process.children()]
                samples.append([(each.memory_info().rss / 2**20, each.num_fds()) for each in family])
            daemon.get("api/search?q=txt")
        time.sleep(_DELAY_TARGET)
        wait_until(daemon.is_idle)
        found = differences(files.root, "--data", folder / "data", *flags, prefix=daemon.namespace)
    yield Figure(f"{title}: minutes of churn", options.minutes, f"{files.changes:,} changes, {killed} helpers killed")
    yield Figure(f"{title}: files lost with a disk", lost_with_disk, f"of {on_disk}, in {unmounts} unmounts", 0)
    yield from _faults(title, found)
    for name, unit, values in (
        ("its own memory", "MB", [sample[0][0] for sample in samples]),
        ("its workers' memory", "MB", [sum(each[0] for each in sample[1:]) for sample in samples]),
        ("open files, with its workers'", "files", [sum(each[1] for each in sample) for sample in samples]),
    ):
        quarter = max(len(values) // 4, 1)
        early, late = statistics.median(values[quarter : 2 * quarter]), statistics.median(values[-quarter:])
        yield Figure(f"{title}: {name}, last quarter / second", late / early, f"{late:.0f} / {early:.0f} {unit}", 1.1)


def delay(folder: Path, options: argparse.Namespace) -> Iterator[Figure]:
    """Time a new file until a search finds it: idle, during a first pass, and while every worker does OCR."""
    docs = folder / "docs"
    for number in range(options.first_pass):
        (path := docs / str(number // 500) / f"{number}.txt").parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"note {number} " * 100)
    _write_scan(folder / "scan.pdf", options.scan_pages)
    with running_daemon(docs, folder / "data") as daemon:
        wait_until(lambda: daemon.activity()["visited"])
        yield _delays("during a first pass", daemon, docs, options.probes, busy=True)
        wait_until(daemon.is_idle)
        yield _delays("idle", daemon, docs, options.probes, busy=False)
        (folder / "scan.pdf").rename(docs / "scan.pdf")
        wait_until(lambda: any("tesseract" in each.info["name"] for each in daemon.descendants()))
        yield _delays("during OCR", daemon, docs, options.probes, busy=True)


def _delays(name: str, daemon: Daemon, docs: Path, probes: int, *, busy: bool) -> Figure:
    """A probe counts only if the long job was under way as it began."""
    delays: list[float] = []
    while len(delays) < probes and not (busy and daemon.is_idle()):
        word = uuid.uuid4().hex
        (docs / f"{word}.txt").write_text(word)
        began = time.monotonic()
        wait_until(lambda: daemon.get(f"api/search?q={word}")["hits"])  # noqa: B023
        delays.append(time.monotonic() - began)
        time.sleep(0.5)
    basis = f"median {statistics.median(delays):.2f} s of {len(delays)}; load {os.getloadavg()[0]:.1f}"
    return Figure(f"longest delay until searchable, {name} (s)", max(delays), basis, _DELAY_TARGET)


def _write_scan(path: Path, pages: int) -> None:
    with pymupdf.open() as text, pymupdf.open() as scan:
        for number in range(pages):
            page = text.new_page()
            page.insert_textbox((72, 72, 540, 770), f"Page {number} of the harbour master's annual report. " * 50)
            scan.new_page().insert_image(page.rect, pixmap=page.get_pixmap(dpi=200, colorspace="gray"))
        scan.save(path, deflate=True)


def main() -> int:
    parts = {part.__name__: part for part in (embedded, server, churn, churn_server, delay)}
    parser = argparse.ArgumentParser(
        "python -m benchmarks.soak",
        description=__doc__,
        epilog="\n".join(f"  {name:14}{part.__doc__}" for name, part in parts.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts), metavar="PART")
    parser.add_argument("--kills", type=int, default=200, help="for each kind of index")
    parser.add_argument("--minutes", type=float, default=10, help="of churn")
    parser.add_argument("--files", type=int, default=150, help="in the folder that changes")
    parser.add_argument("--probes", type=int, default=20, help="for each delay")
    parser.add_argument("--first-pass", type=int, default=20_000, metavar="FILES", help="in the long first pass")
    parser.add_argument("--scan-pages", type=int, default=100, help="in the long OCR job")
    parser.add_argument("--port", type=int, default=19270, help="for the OpenSearch that scripts/opensearch starts")
    parser.add_argument("--seed", type=int, default=1)
    options, met = parser.parse_args(), True
    for name in options.only:
        with TemporaryDirectory(prefix="pagedex-soak-") as folder:
            for figure in parts[name](Path(folder), options):
                print(figure, flush=True)
                met &= figure.met
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
