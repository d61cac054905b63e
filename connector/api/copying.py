"""Which index a copy goes to."""

from dataclasses import replace

from connector.api import assembly
from connector.api.upgrading import upgrade_if_outdated
from connector.config import Settings
from connector.errors import ConfigError
from connector.index.settings import ServerSettings
from connector.ingest.copying import CopyReport, Side, copy_index


def target_of(settings: Settings, url: str | None, index: str | None, data: str | None) -> Settings:
    """A `data` folder without a `url` means its embedded index. One server's credentials never go to another."""
    if not (url or index or data):
        raise ConfigError("it is not clear where the copy should go", "pass --to-data DIR, or --to-url URL")
    server, target = settings.elasticsearch, settings.changed(url=url, index=index, data=data)
    if server.configured and (target.elasticsearch.address != server.address or (data and not url)):
        plain = ServerSettings(index=target.elasticsearch.index, language=server.language)
        return replace(target, elasticsearch=plain).changed(url=url)
    return target


def copy(settings: Settings, target: Settings, report: CopyReport) -> None:
    if settings.shard or target.shard:
        raise ConfigError("a shard's ledger knows only some of the files", "use the server's snapshots instead")
    with assembly.index_of(settings) as old, assembly.index_of(target) as new:
        source = Side(assembly.destination_of(settings), old)
        upgrade_if_outdated(source.destination, old)
        copy_index(source, Side(assembly.destination_of(target), new), report)
