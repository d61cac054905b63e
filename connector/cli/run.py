"""`run`."""

import os
import signal
from dataclasses import replace
from typing import Annotated, Literal

from typer import Argument, Option

from connector.cli import options
from connector.cli.terminal import inert
from connector.config import Settings


def run(
    sources: Annotated[
        list[str] | None, Argument(metavar="[SOURCE]...", help="Folders, files or URLs; by default, all known sources.")
    ] = None,
    listen: Annotated[
        str | None, Option("--listen", envvar="PAGEDEX_LISTEN", metavar="HOST:PORT", help="By default 127.0.0.1:8480.")
    ] = None,
    log_format: Annotated[Literal["text", "json"] | None, Option("--log-format", help="By default text.")] = None,
    workers: options.Workers = None,
    docx_pages: options.DocxPages = None,
    cluster: options.Cluster = None,
    shard: options.ShardText = None,
    config: options.Config = None,
    data: options.Data = None,
    url: options.Url = None,
    index_name: options.IndexName = None,
    verbose: options.Verbose = False,
) -> None:
    """Keep the index in line with the sources, and serve the web page and the API. SIGHUP reloads the configuration."""
    for number in (signal.SIGTERM, signal.SIGINT):  # until the daemon has started, there is nothing to put in order
        signal.signal(number, lambda *_: os._exit(0))
    signal.signal(signal.SIGHUP, signal.SIG_IGN)

    def read() -> Settings:
        settings = options.layered(
            config, data, url, index_name, workers=workers, docx_pages=docx_pages, cluster=cluster, shard=shard
        )
        daemon = replace(
            settings.daemon,
            listen=listen or settings.daemon.listen,
            log_format=log_format or settings.daemon.log_format,
            token=os.environ.get("PAGEDEX_TOKEN") or settings.daemon.token,
        )
        return settings.changed(daemon=daemon)

    settings = read()
    from connector.daemon import logs, process

    logs.set_up(settings.daemon.log_format, verbose, inert)
    process.run(settings, read, sources or ())
