"""`convert-config`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument

from connector.cli import options
from connector.cli.terminal import complain


def convert_config(
    kind: Annotated[Literal["fscrawler", "tika"], Argument(metavar="fscrawler|tika")],
    file: Annotated[Path, Argument(metavar="FILE", help="An FSCrawler job or its settings, or Tika's XML or JSON.")],
    config: options.Config = None,
    data: options.Data = None,
    url: options.Url = None,
    index_name: options.IndexName = None,
) -> None:
    """Print the equivalent config.yaml, and warn of each setting that is left out."""
    from connector.cli.convert import convert_file

    converted = convert_file(kind, file)
    for warning in converted.warnings:
        complain(f"warning: {warning}")
    sys.stdout.buffer.write(converted.yaml.encode())
