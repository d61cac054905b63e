"""The options that several commands share."""

import os
from typing import Annotated, Any

from typer import Option

from connector.api.advising import adviser
from connector.api.assembly import settings_of
from connector.cli import terminal
from connector.cli.terminal import set_up_logging
from connector.config import Settings

Config = Annotated[
    str | None, Option("--config", "-c", envvar="PAGEDEX_CONFIG", metavar="FILE", help="A configuration file.")
]
Data = Annotated[
    str | None,
    Option("--data", envvar="PAGEDEX_DATA", metavar="DIR", help="The folder for the ledger and the embedded index."),
]
Url = Annotated[
    str | None, Option("--url", envvar="PAGEDEX_URL", metavar="URL", help="Use this server, not the embedded index.")
]
IndexName = Annotated[str | None, Option("--index", envvar="PAGEDEX_INDEX", metavar="NAME", help="The index's name.")]
Verbose = Annotated[bool, Option("--verbose", help="Log details to standard error.")]
Reader = Annotated[str | None, Option("--as", metavar="USER", help="Show only what this user may open.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Workers = Annotated[
    int | None, Option("--workers", min=1, metavar="N", help="Worker processes; by default, one for each core.")
]
Cluster = Annotated[
    str | None, Option("--cluster", metavar="ADDRESS", help="Extract on the Dask cluster with this scheduler.")
]
ShardText = Annotated[
    str | None, Option("--shard", metavar="I/N", help="Be the I-th of N coordinators that share a server index.")
]
Strategy = Annotated[
    str | None, Option("--strategy", metavar="NAME", help="classic, supplement, fallback, best or fastest.")
]
DocxPages = Annotated[
    str | None, Option("--docx-pages", metavar="METHOD", help="auto, accurate, render, markers, sections or footers.")
]


def settings_from(
    config: str | None, data: str | None, url: str | None, index: str | None, verbose: bool, **more: Any
) -> Settings:
    """How a command starts."""
    set_up_logging(verbose)
    settings = layered(config, data, url, index, **more)
    terminal.advise = adviser(settings)
    return settings


def layered(config: str | None, data: str | None, url: str | None, index: str | None, **more: Any) -> Settings:
    """The configuration, with flags and variables laid over it."""
    api_key = os.environ.get("PAGEDEX_API_KEY") or None
    return settings_of(config or None).changed(
        data=data or None, url=url or None, index=index or None, api_key=api_key, **more
    )
