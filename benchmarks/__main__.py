"""Measure Pagedex and each baseline in one run. Exits with 1 if a target is missed."""

import argparse
import compileall
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import connector
from benchmarks import file_speed, million_pages, permissions, ranking, search_speed, share, speed

BENCHMARKS = {
    function.__name__: function
    for function in (
        speed.manuals,
        share.share,
        speed.text_first,
        speed.splitting,
        speed.ocr,
        speed.server,
        file_speed.files,
        file_speed.members,
        speed.growth,
        file_speed.appends,
        search_speed.search,
        permissions.readers,
        permissions.permissions,
        ranking.ranking,
        file_speed.million,
        million_pages.million_pages,
    )
}


def main() -> int:
    listing = "\n".join(f"  {name:15}{function.__doc__}" for name, function in BENCHMARKS.items())
    parser = argparse.ArgumentParser(
        "python -m benchmarks",
        description=__doc__,
        epilog=listing,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("corpus", type=Path, help="a folder of PDFs with text")
    parser.add_argument("--only", nargs="+", choices=BENCHMARKS, default=list(BENCHMARKS), metavar="NAME")
    parser.add_argument("--url", help="a server without authentication, on which indexes are made and deleted")
    parser.add_argument("--share", type=Path, help="a folder of your own files, for `share` to use")
    parser.add_argument("--repeats", type=int, default=3, help="each figure is the median of this many runs")
    parser.add_argument("--scale", type=float, default=1, help="shrink the generated inputs, for a quick look")
    options = parser.parse_args()
    compileall.compile_dir(Path(connector.__file__).parent, quiet=1)  # as pip does when it installs
    met = True
    for name in options.only:
        with TemporaryDirectory(prefix="pagedex-benchmark-") as folder:
            bench = speed.Bench(
                options.corpus.resolve(), Path(folder), options.repeats, options.scale, options.url, options.share
            )
            for figure in BENCHMARKS[name](bench):
                print(figure, flush=True)
                met &= figure.met
    return 0 if met else 1


sys.exit(main())
