"""A share of PDF, Office and mail files, from crawl to searchable index, beside Tika's extraction alone.

OCR is off on both sides. Tika builds no index, so its time to all text is that until it has extracted the last file.

`iscc-tika` sets Tika up again for each file, which a Tika server does not. So it is also given the whole share as one
TAR file, for which it is set up once.
"""

import json
import re
import shutil
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from threading import Event

from benchmarks import inputs
from benchmarks.found_words import printed
from benchmarks.measuring import Command, Cost, Figure, baseline, ratio, run
from benchmarks.share_inputs import MIX, office_share
from benchmarks.speed import Bench
from connector import Pagedex, PagedexError

FILES = 600
TARGET = 2
LEAST_COMMON_WORDS = 0.85  # Tika keeps the headers of a mail out of its text
_POLL_SECONDS = 0.05


def share(bench: Bench) -> Iterator[Figure]:
    """600 PDF, Office and mail files, or the folder of --share, beside Tika: CPU, the first hit and all text."""
    if not find_spec("iscc_tika"):
        print("share: skipped, as iscc-tika is not installed", file=sys.stderr)
        return
    folder = bench.share or office_share(bench.corpus, bench.folder / "share", bench.sized(FILES))
    archive = Path(shutil.make_archive(str(bench.folder / "packed" / "share"), "tar", folder))
    tika, packed, ours, first_hits = [], [], [], []
    for _ in range(bench.repeats):
        tika.append(run(baseline("tika_share", folder)))
        packed.append(run(baseline("tika_share", archive.parent)))
        texts = dict(map(json.loads, tika[-1].output.splitlines()))
        cost, first_hit = _run_and_search(bench.first_pass(folder, "--text-only"), bench.data, _common_word(texts))
        ours.append(cost)
        first_hits.append(first_hit)
    if len(packed[-1].output) < LEAST_COMMON_WORDS * len(tika[-1].output):
        sys.exit("Tika gave up on the TAR file: take the file that it cannot read out of the share")
    our_cpu, tika_cpu, packed_cpu = (median(cost.cpu for cost in costs) for costs in (ours, tika, packed))
    our_wall, tika_wall, packed_wall = (median(cost.wall for cost in costs) for costs in (ours, tika, packed))
    yield ratio("share: files per CPU-second, to iscc-tika", tika_cpu, our_cpu, TARGET, at_least=True)
    yield ratio("  the same, with Tika set up once", packed_cpu, our_cpu)
    yield ratio("share: wall time to all text, to iscc-tika", our_wall, tika_wall)
    yield ratio("  the same, with Tika set up once", our_wall, packed_wall)
    pages = json.loads(ours[-1].output)["pages"]
    yield Figure("share: seconds to the first hit", median(first_hits), f"{len(texts)} files, {pages} pages")
    yield from _agreement(texts, bench.data, None if bench.share else LEAST_COMMON_WORDS)


def _common_word(texts: dict[str, str]) -> str:
    """The word of four letters or more that is in the most files."""
    counts = Counter(word for text in texts.values() for word in set(re.findall(r"\b[^\W\d_]{4,}\b", text.lower())))
    return max(sorted(counts), key=counts.__getitem__)


def _run_and_search(command: Command, data: Path, word: str) -> tuple[Cost, float]:
    """The command's cost, and the seconds from its start until a search from this process finds the word."""
    started, ended = time.perf_counter(), Event()

    def wait_for_hit() -> float:
        while True:
            is_last_try = ended.wait(_POLL_SECONDS)
            with suppress(PagedexError), Pagedex(data=data) as pagedex:  # at first there is no index
                if pagedex.search(word).files:
                    return time.perf_counter() - started
            if is_last_try:
                sys.exit(f"the finished index does not find {word!r}")

    with ThreadPoolExecutor(1) as pool:
        first_hit = pool.submit(wait_for_hit)
        try:
            cost = run(command)
        finally:
            ended.set()
        return cost, first_hit.result()


def _agreement(tika_texts: dict[str, str], data: Path, target: float | None) -> Iterator[Figure]:
    """Neither side may be fast by leaving text out. Each file's distinct words count, with those of its attachments."""
    our_words: dict[str, set[str]] = defaultdict(set)
    with Pagedex(data=data) as pagedex:
        for document in pagedex.export():
            our_words[document["path"]["relative"]].update(*map(inputs.vocabulary, printed(document)))
    ours_only = sum(bool(our_words[path]) and not text.strip() for path, text in tika_texts.items())
    tikas_only = sum(bool(text.strip()) and not our_words[path] for path, text in tika_texts.items())
    most = None if target is None else 0
    yield Figure("  files in which only Pagedex finds text", ours_only, "", most)
    yield Figure("  files in which only Tika finds text", tikas_only, "", most)
    for kind in MIX:
        pairs = [
            (our_words[path], inputs.vocabulary(text))
            for path, text in tika_texts.items()
            if path.lower().endswith(f".{kind}") and text.strip() and our_words[path]
        ]
        if pairs:
            common = sum(len(ours & theirs) for ours, theirs in pairs)
            ours, theirs = (sum(map(len, side)) for side in zip(*pairs, strict=True))
            basis = f"{common:,} of Pagedex's {ours:,} and Tika's {theirs:,}"
            value = common / max(ours, theirs, 1)
            yield Figure(f"  words of {len(pairs)} {kind} files that both find", value, basis, target, at_least=True)
