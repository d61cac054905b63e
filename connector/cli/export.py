"""`export`."""

from connector.api.client import Pagedex
from connector.cli import options
from connector.cli.terminal import json_line


def export(
    config: options.Config = None,
    data: options.Data = None,
    url: options.Url = None,
    index_name: options.IndexName = None,
    verbose: options.Verbose = False,
    reader: options.Reader = None,
) -> None:
    """Print every page document as JSON lines, by file.id and page. A blank page has no content."""
    with Pagedex(options.settings_from(config, data, url, index_name, verbose)) as pagedex:
        for document in pagedex.export(reader=reader):
            json_line(document)
