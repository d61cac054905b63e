"""From a source to what reads its permissions."""

import sys

from connector.errors import ConfigError
from connector.sources.base import Source
from connector.sources.locations import scheme_of
from connector.sources.permissions.base import Permissions


def open_permissions(source: Source) -> Permissions | None:
    """`None` for a source without restrictions."""
    settings = source.settings
    if not settings.permissions:
        return Permissions(settings.readers) if settings.restricted else None
    if scheme_of(settings.url):
        from connector.sources.permissions.smb import SmbPermissions
        from connector.sources.remote.smb import SmbSource

        assert isinstance(source, SmbSource)  # the settings refuse every other store
        return SmbPermissions(source)
    if sys.platform != "linux":
        raise ConfigError(
            f"{settings.url}: the ACLs of local files can be read only on Linux",
            "replace permissions: true with readers",
        )
    from connector.sources.permissions.local import LocalPermissions

    return LocalPermissions(source)
