"""`copy`."""

import sys
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict
from typing import Annotated

from typer import Option

from connector.api import copying
from connector.api.advising import adviser
from connector.api.assembly import settings_of
from connector.cli import options
from connector.cli.terminal import counted, inert, interruptible, json_line
from connector.ingest.copying import CopyReport


def copy(
    to_url: Annotated[str | None, Option("--to-url", metavar="URL", help="Copy to this server.")] = None,
    to_index: Annotated[str | None, Option("--to-index", metavar="NAME", help="By default, the same name.")] = None,
    to_data: Annotated[
        str | None,
        Option("--to-data", metavar="DIR", help="The copy's data folder. Without --to-url, it holds the index too."),
    ] = None,
    to_config: Annotated[
        str | None, Option("--to-config", metavar="FILE", help="Copy to the index that this configuration names.")
    ] = None,
    json: options.Json = False,
    config: options.Config = None,
    data: options.Data = None,
    url: options.Url = None,
    index_name: options.IndexName = None,
    verbose: options.Verbose = False,
) -> None:
    """Copy the index with its ledger and sources, to move it or to back it up. Nothing is parsed."""
    settings, report = options.settings_from(config, data, url, index_name, verbose), CopyReport()
    if to_config:
        target = settings_of(to_config).changed(url=to_url or None, index=to_index or None, data=to_data or None)
    else:
        target = copying.target_of(settings, to_url or None, to_index or None, to_data or None)
    with interruptible(), _progress_bar(report):
        copying.copy(settings, target, report)
    if json:
        json_line(asdict(report))
        return
    present = f", of which {report.pages - report.written:,} were there already" * (report.written < report.pages)
    print(f"Copied {counted(report.pages, 'page')}{present}.")
    if report.unfinished:
        files = counted(report.unfinished, "file")
        print(f"Its next pass reads {files} again, which the ledger did not have as finished.")
    print(inert(adviser(target)("To look at the copy, run: pagedex status")))


def _progress_bar(report: CopyReport) -> AbstractContextManager[object]:
    if not sys.stderr.isatty():
        return nullcontext()
    from rich.console import Console
    from rich.live import Live
    from rich.progress_bar import ProgressBar
    from rich.table import Table

    def render() -> Table:
        line, bar = Table.grid(padding=(0, 1)), ProgressBar(report.total or None, report.pages, width=30)
        line.add_row("Copying", bar, f"{report.pages:,} of {counted(report.total, 'page')}")
        return line

    return Live(get_renderable=render, console=Console(stderr=True), transient=True, redirect_stdout=False)
