"""`index`."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Annotated

from typer import Argument, Exit, Option

from connector.api.assembly import destination_of, index_of, source_list_of
from connector.api.requests import IndexRequest, run_request
from connector.cli import options
from connector.cli.terminal import complain, counted, duration, explained, inert, interruptible, json_line
from connector.config import Settings
from connector.daemon import control
from connector.ingest.sync.report import FILE_COUNTS, Options, Report
from connector.sources.opening import normalize_url

_SHOWN_FILES = 20


def index(
    sources: Annotated[
        list[str] | None, Argument(metavar="[SOURCE]...", help="Folders, files or URLs; by default, all known sources.")
    ] = None,
    name: Annotated[
        str | None, Option("--name", metavar="NAME", help="The source's name; by default, the folder's.")
    ] = None,
    workers: options.Workers = None,
    strategy: options.Strategy = None,
    docx_pages: options.DocxPages = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Say what would change, and change nothing.")] = False,
    rebuild: Annotated[bool, Option("--rebuild", help="Fill a new index, then swap it in.")] = False,
    retry_failed: Annotated[bool, Option("--retry-failed", help="Parse failed files again.")] = False,
    reparse_outdated: Annotated[
        bool, Option("--reparse-outdated", help="Parse files again whose parser has a newer version.")
    ] = False,
    allow_mass_delete: Annotated[
        bool, Option("--allow-mass-delete", help="Carry out deletions that were held back.")
    ] = False,
    text_only: Annotated[
        bool, Option("--text-only", help="Leave OCR, paging by LibreOffice and embeddings for another pass.")
    ] = False,
    cluster: options.Cluster = None,
    shard: options.ShardText = None,
    json: options.Json = False,
    config: options.Config = None,
    data: options.Data = None,
    url: options.Url = None,
    index_name: options.IndexName = None,
    verbose: options.Verbose = False,
) -> None:
    """Bring the index in line with the sources, once."""
    settings = options.settings_from(
        config, data, url, index_name, verbose, workers=workers, docx_pages=docx_pages, cluster=cluster, shard=shard
    )
    asked = Options(
        dry_run=dry_run,
        rebuild=rebuild,
        retry_failed=retry_failed,
        reparse_outdated=reparse_outdated,
        allow_mass_delete=allow_mass_delete,
        text_only=text_only,
    )
    request, report = IndexRequest(sources=sources or (), name=name, strategy=strategy, options=asked), Report()
    if dry_run and not json:
        report.on_change = lambda change, path: print(f"{change:8} {inert(path)}")
    overrides = [flag for flag, value in {"--docx-pages": docx_pages, "--cluster": cluster}.items() if value]
    with interruptible(), _progress_bar(report):
        if dry_run or not _handed_over(settings, request, overrides, report):
            with index_of(settings) as opened:
                run_request(settings, opened, request, report)
    _list_problems(report)
    if json:
        json_line(report.counts())
    else:
        print(_summary(report, dry_run))
    raise Exit(report.exit_code)


def _handed_over(settings: Settings, request: IndexRequest, overrides: list[str], report: Report) -> bool:
    """Have a running daemon carry out the request. `overrides` are the flags that it could not follow.

    Its current folder is another, so it is sent the names of sources and absolute paths only.
    """
    names = {source.name for source in source_list_of(settings).sources() if not os.path.lexists(source.name)}
    message = {
        "command": "index",
        "config": settings.file and str(settings.file.resolve()),
        "overrides": overrides,
        "request": {
            "sources": [given if given in names else normalize_url(given) for given in request.sources],
            "name": request.name,
            "strategy": request.strategy,
        },
        "options": asdict(request.options),
    }
    try:
        control.ask(destination_of(settings).folder, message, report)
    except control.NoDaemonError:
        return False
    return True


@contextmanager
def _progress_bar(report: Report) -> Iterator[None]:
    if not sys.stderr.isatty() or report.on_change:
        yield
        return
    from rich.console import Console, RenderableType
    from rich.live import Live
    from rich.progress_bar import ProgressBar
    from rich.table import Table

    def render() -> RenderableType:
        line = Table.grid(padding=(0, 1))
        if report.listing:
            line.add_row("Listing", ProgressBar(total=None, width=30), f"{counted(report.planned, 'file')} to look at")
        elif stage := report.stage:
            left = f", about {duration(seconds)} left" if (seconds := report.stage_seconds_left) else ""
            bar = ProgressBar(total=report.stage_pages, completed=report.stage_done, width=30)
            line.add_row(
                f"Pending {stage}", bar, f"{report.stage_done:,} of {counted(report.stage_pages, 'page')}{left}"
            )
        else:
            bar = ProgressBar(total=report.planned or 1, completed=report.visited, width=30)
            line.add_row(
                "Indexing",
                bar,
                f"{report.visited:,} of {counted(report.planned, 'file')}, {counted(report.pages, 'page')}",
            )
        return line

    with Live(
        get_renderable=render, console=Console(stderr=True), transient=True, refresh_per_second=5, redirect_stdout=False
    ):
        yield


def _list_problems(report: Report) -> None:
    of_sources = [problem for problem in report.problems if problem.status in {"held", "unlisted"}]
    files = [problem for problem in report.problems if problem not in of_sources][:_SHOWN_FILES]
    for problem in files:
        complain(explained(problem.path, problem.error, problem.remedy))
    if more := sum(report.failures.values()) - len(of_sources) - len(files):
        complain(f"and {more:,} more (see: pagedex status --failed)")
    for problem in of_sources:
        complain(explained(f"source {problem.source}", problem.error, problem.remedy))


def _summary(report: Report, dry_run: bool) -> str:
    counts = report.counts()
    files = ", ".join(f"{counts[kind]:,} {kind}" for kind in FILE_COUNTS if counts[kind]) or "none"
    if dry_run:
        return f"Dry run, nothing was written. Files: {files}."
    work = f"Parsed {counted(report.parsed, 'file')} and wrote {counted(report.pages, 'page')}"
    return f"Files: {files}. {work} in {report.seconds:.1f} s."
