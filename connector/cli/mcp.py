"""`mcp`."""

import os
import signal
from contextlib import closing

from connector.api import assembly
from connector.api.retrieval import Retriever
from connector.cli import options
from connector.mcp import require_sdk


def mcp(
    config: options.Config = None,
    data: options.Data = None,
    url: options.Url = None,
    index_name: options.IndexName = None,
    verbose: options.Verbose = False,
    reader: options.Reader = None,
) -> None:
    """Let an assistant search and read the index, by MCP on standard input and output."""
    settings = options.settings_from(config, data, url, index_name, verbose)
    require_sdk()
    from connector.mcp.server import create_server
    from connector.mcp.tools import Tools

    with assembly.index_of(settings) as index, closing(Retriever(settings, index)) as retriever:
        retriever.for_reader(reader)  # refuses an unknown name at once

        def stop(*_: object) -> None:
            """The thread that waits for standard input cannot be interrupted."""
            retriever.close()
            os._exit(0)

        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, stop)
        create_server(lambda: Tools(retriever.for_reader(reader))).run()
