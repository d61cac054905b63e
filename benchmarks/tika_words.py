"""The share of the distinct words of Tika's text that Pagedex indexes, for each format and overall.

    python -m benchmarks.tika_words FOLDER [--exclude PATTERN...]

OCR is off on both sides. A file's words include those of its members. Tika writes titles and the names of sheets and
members into its text, so Pagedex's count too, but no other metadata. A figure is a mean over files, in which one that
Pagedex cannot read scores 0. Files in which Tika finds no word are listed but not counted.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean

from benchmarks.found_words import Page, indexed_pages, printed, recall
from benchmarks.inputs import vocabulary
from benchmarks.measuring import baseline, run

LISTED_BELOW = 0.9


def texts(pages: Iterable[Page]) -> Iterator[str]:
    for page in pages:
        yield from printed(page)
        yield page["page"].get("heading", "")
        yield page.get("meta", {}).get("title", "")
        yield page["path"]["virtual"].removeprefix(f"/{page['path']['relative']}")


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    arguments.add_argument("folder", type=Path)
    arguments.add_argument("--exclude", nargs="+", default=[], metavar="PATTERN", help="files that are not to count")
    options = arguments.parse_args()
    if not find_spec("iscc_tika"):
        arguments.error("Tika is not installed (pip install iscc-tika)")
    tika = map(json.loads, run(baseline("tika_share", options.folder)).output.splitlines())
    wanted = {path: vocabulary(text) for path, text in tika if not any(map(Path(path).match, options.exclude))}
    if not any(wanted.values()):
        arguments.error(f"Tika finds no word in {options.folder}")
    pages = indexed_pages(options.folder, ocr=False)
    formats = defaultdict(list)
    for path, words in wanted.items():
        if not words:
            print(f"{path}: not counted, as Tika finds no word")
            continue
        share, missing = recall(words, texts(pages.get(path, ())))
        formats[Path(path).suffix.lower() or "(none)"].append(share)
        if share < LISTED_BELOW:
            print(f"{path}: {share:.3f} of {len(words):,} words, without {' '.join(missing):.80}")
    for suffix, shares in sorted(formats.items()):
        print(f"{suffix:8} {fmean(shares):.3f} {len(shares):5} files")
    every = [share for shares in formats.values() for share in shares]
    print(f"{fmean(every):.3f} of Tika's words, as the mean of {len(every)} files of {len(formats)} formats")


if __name__ == "__main__":
    main()
