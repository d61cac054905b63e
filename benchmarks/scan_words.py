"""The share of a page's distinct words that Pagedex indexes from each scan of it.

    python -m benchmarks.scan_words FOLDER TEXT

Every page of the PDFs and pictures in FOLDER is a scan of the same page, and the UTF-8 file TEXT has its text. A file
that Pagedex cannot read counts as one page without words.
"""

import argparse
import mimetypes
from pathlib import Path
from statistics import fmean

from benchmarks.found_words import indexed_pages, printed, recall
from benchmarks.inputs import vocabulary


def is_scan(path: Path) -> bool:
    return (mimetypes.guess_type(path)[0] or "").startswith(("image/", "application/pdf"))


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    arguments.add_argument("folder", type=Path)
    arguments.add_argument("text", type=Path)
    options = arguments.parse_args()
    if not (wanted := vocabulary(options.text.read_text(encoding="utf-8"))):
        arguments.error(f"{options.text} has no words")
    if not (scans := sorted(filter(is_scan, options.folder.rglob("*")))):
        arguments.error(f"{options.folder} holds no PDF and no picture")
    pages = indexed_pages(options.folder, ocr=True)
    shares = []
    for name in (str(scan.relative_to(options.folder)) for scan in scans):
        for number, texts in enumerate([*map(printed, pages.get(name, ()))] or [[]], start=1):
            share, missing = recall(wanted, texts)
            print(f"{name}, page {number}: {share:.3f}, without {' '.join(missing) or 'loss':.80}")
            shares.append(share)
    print(
        f"{min(shares):.3f} of {len(wanted):,} words on the worst of {len(shares)} pages, "
        f"and {fmean(shares):.3f} as their mean"
    )


if __name__ == "__main__":
    main()
