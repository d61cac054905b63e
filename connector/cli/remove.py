"""`remove`."""

from typing import Annotated

from typer import Argument

from connector.api.assembly import destination_of, source_list_of
from connector.api.client import Pagedex
from connector.cli import options
from connector.cli.terminal import counted, interruptible
from connector.daemon import control


def remove(
    source: Annotated[str, Argument(metavar="SOURCE", help="The source's name, folder or URL.")],
    shard: options.ShardText = None,
    config: options.Config = None,
    data: options.Data = None,
    url: options.Url = None,
    index_name: options.IndexName = None,
    verbose: options.Verbose = False,
) -> None:
    """Forget a source and delete its pages. The files themselves are not touched."""
    settings = options.settings_from(config, data, url, index_name, verbose, shard=shard)
    known = source_list_of(settings).find(source)
    with interruptible():
        try:
            request = {"command": "remove", "source": known.name if known else source}
            removed = control.ask(destination_of(settings).folder, request)
        except control.NoDaemonError:
            with Pagedex(settings) as pagedex:
                removed = pagedex.remove(source)
    print(f"Removed {counted(removed, 'file')} from the index.")
