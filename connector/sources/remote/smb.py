"""Windows and Samba shares."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from importlib.util import find_spec
from stat import S_ISDIR
from typing import Any
from uuid import uuid4

import smbclient.path
from fsspec.implementations.smb import SMBFileSystem
from smbprotocol.connection import Connection
from smbprotocol.exceptions import BadNetworkName, SMBAuthenticationError, SMBException, SMBResponseException
from smbprotocol.file_info import FileAttributes, FileInformationClass
from smbprotocol.header import NtStatus
from smbprotocol.reparse_point import ReparseTags

from connector.errors import ConfigError, SourceError
from connector.sources.locations import parse_address
from connector.sources.remote.connections import is_gone
from connector.sources.remote.folders import FolderSource
from connector.sources.remote.options import read_options
from connector.sources.remote.store import Kind, Listed
from connector.sources.settings import SourceSettings

_OWN_OPTIONS = ("bypass_traverse_checking", "local_accounts")  # for `permissions`, not for the client
_OPTIONS = ("username", "password", "domain", "encrypt", "require_signing", "auth_protocol", *_OWN_OPTIONS)
_LINKS = (ReparseTags.IO_REPARSE_TAG_SYMLINK, ReparseTags.IO_REPARSE_TAG_MOUNT_POINT)
_INSTALL_KERBEROS = "pip install 'pagedex[kerberos]'; on Linux, first: apt install gcc python3-dev libkrb5-dev"
_LISTED_FIELDS = ("file_name", "file_attributes", "ea_size", "end_of_file", "last_write_time", "change_time", "file_id")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class _Connection(Connection):  # type: ignore[misc]
    """smbprotocol waits twenty minutes for a server that has stopped answering."""

    def receive(self, request: Any, wait: bool = True, timeout: float | None = None, **rest: Any) -> Any:
        return super().receive(request, wait, timeout or self.transport.timeout, **rest)


class _FileSystem(SMBFileSystem):  # type: ignore[misc]
    """fsspec's own shares one connection in the process, and with it the first login made to the server."""

    cachable = False

    def __init__(self, host: str, port: int, timeout: float, login: dict[str, Any]) -> None:
        self.login = login
        super().__init__(host, port, timeout=timeout)

    def _connect(self) -> None:
        login = self.login
        self.connection = _Connection(uuid4(), self.host, self.port, require_signing=login.get("require_signing", True))
        self.cache = {f"{self.host}:{self.port}": self.connection}
        self.session = login | {"port": self.port, "connection_timeout": self.timeout, "connection_cache": self.cache}
        try:
            self.connection.connect(timeout=self.timeout)
            smbclient.register_session(self.host, **self.session)
        except BaseException:
            self.disconnect()
            raise

    def disconnect(self) -> None:
        for connection in self.cache.values():
            connection.disconnect(close=False)

    @contextmanager
    def reaching(self, place: bytes) -> Iterator[str]:
        """The place's UNC path. The errors that are a server's plain answer become the built-in ones."""
        if not self.connection.transport.connected:
            raise ConnectionError("the server closed the connection")
        path = "\\".join(["\\", self.host, *place.decode().rstrip("/").split("/")])
        try:
            yield path
        except SMBException as error:
            status = getattr(error, "ntstatus", None) or getattr(error, "status", None)
            if isinstance(error, BadNetworkName) or status == NtStatus.STATUS_DELETE_PENDING:
                raise FileNotFoundError from None
            if status == NtStatus.STATUS_SHARING_VIOLATION:
                raise SourceError(f"{path}: locked by another program", "run again once it is closed") from None
            if status == NtStatus.STATUS_ACCESS_DENIED:
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES)) from None
            raise


def _nanoseconds(moment: datetime) -> int:
    return (moment.replace(tzinfo=UTC) - _EPOCH) // timedelta(microseconds=1) * 1000


def _identity(file_id: int, modified_ns: int) -> str:
    """The id alone would not do: the top folders of the disks in one share may have the same."""
    return f"{file_id}:{modified_ns // 1000}" if file_id else ""


def _listed(found: Any) -> Listed:
    """For a reparse point, the field `ea_size` holds its tag."""
    info = {name: found[name].get_value() for name in _LISTED_FIELDS}
    kind: Kind = "folder" if info["file_attributes"] & FileAttributes.FILE_ATTRIBUTE_DIRECTORY else "file"
    if info["file_attributes"] & FileAttributes.FILE_ATTRIBUTE_REPARSE_POINT and info["ea_size"] in _LINKS:
        kind = "other"
    modified, changed = _nanoseconds(info["last_write_time"]), _nanoseconds(info["change_time"])
    version, identity = f"{changed}:{info['file_id']}", _identity(info["file_id"], modified)
    name = info["file_name"].decode("utf-16-le").encode()
    return Listed(name, kind, info["end_of_file"], modified, version, max(modified, changed), identity)


def _scan(path: str, pattern: str, session: dict[str, Any]) -> list[Listed]:
    """`smbclient.scandir` connects to the targets of the DFS links in a folder, and fails whole if one is down."""
    with smbclient.open_file(path, "rb", buffering=0, share_access="rwd", file_type="dir", **session) as folder:
        found = folder.query_directory(pattern, FileInformationClass.FILE_ID_FULL_DIRECTORY_INFORMATION)
        return [listed for listed in map(_listed, found) if listed.name not in (b".", b"..")]


class SmbSource(FolderSource):
    """Sizes and times come with a folder's listing, where fsspec's `ls` would open every file."""

    access_remedy = "let the source's user read it"

    def __init__(self, settings: SourceSettings) -> None:
        self._address = address = parse_address(settings.url)
        if not address.path:
            raise ConfigError(f"{address.origin} names no share", f"write it as {address.origin}/share/folder")
        typed = {"username": address.user.replace(";", "\\"), "password": address.password}
        variables = {name: os.environ.get(f"PAGEDEX_SMB_{name.upper()}") for name in typed}
        options = read_options(settings, _OPTIONS, typed, variables)
        if options.client.get("auth_protocol") == "kerberos" and not (find_spec("gssapi") and find_spec("krb5")):
            raise ConfigError(f"{address.origin}: Kerberos needs the packages gssapi and krb5", _INSTALL_KERBEROS)
        flags = {name: str(options.client.pop(name, False)).lower() for name in _OWN_OPTIONS}
        if wrong := next((name for name, value in flags.items() if value not in ("true", "false")), None):
            raise ConfigError(f"{address.origin}: options.{wrong}: should be true or false")
        self.bypasses_traverse_checking, self.has_local_accounts = (value == "true" for value in flags.values())
        super().__init__(settings, options, f"{address.origin}/", address.path.encode())

    def _connect(self) -> Any:
        login, address = dict(self.options.client), self._address
        if (domain := login.pop("domain", None)) and "username" in login:
            login["username"] = f"{domain}\\{login['username']}"
        try:
            return _FileSystem(address.host.strip("[]"), address.port or 445, self.options.timeout, login)
        except SMBException as error:
            if not isinstance(error, SMBAuthenticationError | SMBResponseException) and "guest" not in str(error):
                raise
            remedy = "check options.username and options.password, or PAGEDEX_SMB_USERNAME and PAGEDEX_SMB_PASSWORD"
            raise SourceError(f"{address.origin}: the login was refused", remedy) from None

    def _disconnect(self, fs: Any) -> None:
        fs.disconnect()

    def _top(self, fs: Any, place: bytes) -> Listed:
        with fs.reaching(place) as path:
            found = smbclient.stat(path, **fs.session)
        kind: Kind = "folder" if S_ISDIR(found.st_mode) else "file"
        return Listed(b"", kind, identity=_identity(found.st_ino, found.st_mtime_ns))

    def _list(self, fs: Any, place: bytes, pattern: str = "*") -> list[Listed]:
        """A DFS link whose target is down is "not found" too, but the folder above still lists it."""
        try:
            with fs.reaching(place) as path:
                names = _scan(path, pattern, fs.session)
                if not names:  # Samba shows a folder that may not be entered as empty, but denies any name in it
                    smbclient.path.exists(f"{path}\\any", **fs.session)
        except Exception as error:
            above, _, name = place.rstrip(b"/").rpartition(b"/")
            if is_gone(error) and above and any(each.kind == "folder" for each in self._list(fs, above, name.decode())):
                message = "the folder is listed but cannot be opened, as when its DFS target is down"
                raise SourceError(message, "check the server that it links to") from None
            raise
        return names

    def _describe(self, fs: Any, place: bytes) -> Listed:
        """From the folder's listing: on NTFS, that lags behind what an open file says of itself."""
        folder, _, name = place.rpartition(b"/")
        for listed in self._list(fs, folder, name.decode()):
            if listed.name == name or self._only:  # the name in a source's URL may be typed in any case
                return listed._replace(name=name)
        raise FileNotFoundError

    def _steps(self, path: bytes) -> list[bytes]:
        super()._steps(path.replace(b"\\", b"/"))
        return super()._steps(path)

    def _stream(self, fs: Any, place: bytes) -> Any:
        """Shared in every way, so that reading never keeps anyone from saving the file."""
        with fs.reaching(place) as path:
            return smbclient.open_file(path, "rb", share_access="rwd", **fs.session)
