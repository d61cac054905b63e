"""SFTP servers, whose host keys must be known."""

import logging
import os
from contextlib import suppress
from pathlib import Path
from stat import S_ISDIR, S_ISREG
from typing import Any

import paramiko
from fsspec.implementations.sftp import SFTPFileSystem
from paramiko.sftp import CMD_CLOSE, CMD_OPENDIR, CMD_READDIR

from connector.errors import SourceError
from connector.sources.base import Entry, permissions
from connector.sources.locations import parse_address
from connector.sources.remote.folders import FolderSource
from connector.sources.remote.known_hosts import host_keys
from connector.sources.remote.options import read_options
from connector.sources.remote.store import Kind, Listed
from connector.sources.settings import SourceSettings

_OPTIONS = ("username", "password", "key_filename", "passphrase", "known_hosts", "allow_agent", "look_for_keys")
_KNOWN_HOSTS = ("~/.ssh/known_hosts", "/etc/ssh/ssh_known_hosts")

# paramiko logs a traceback for each fault that it also raises.
_QUIET = logging.getLogger(f"{__name__}.paramiko")
_QUIET.setLevel(logging.CRITICAL)


class _UnknownHostError(Exception):
    pass


class _AcceptOnly(paramiko.MissingHostKeyPolicy):  # type: ignore[misc]
    """paramiko's own check knows one key of each type for a host, and no patterns."""

    def __init__(self, keys: list[Any]) -> None:
        self._keys = keys

    def missing_host_key(self, client: Any, hostname: str, key: Any) -> None:
        if not self._keys:
            raise _UnknownHostError(key.fingerprint)
        if key not in self._keys:
            raise paramiko.BadHostKeyException(hostname, key, self._keys[0])

    def transport(self, *arguments: Any, **options: Any) -> Any:
        """One that asks the server first for a key of a known type."""
        transport, known = paramiko.Transport(*arguments, **options), {key.get_name() for key in self._keys}
        security = transport.get_security_options()
        security.key_types = sorted(
            security.key_types, key=lambda name: ("ssh-rsa" if name.startswith("rsa-") else name) not in known
        )
        return transport


class _FileSystem(SFTPFileSystem):  # type: ignore[misc]
    """fsspec's own connection reads no known hosts, trusts any key, and waits for an answer without end."""

    cachable = False

    def _connect(self) -> None:
        given = dict(self.ssh_kwargs)
        self.client = paramiko.SSHClient()
        self.client.set_log_channel(_QUIET.name)
        policy = _AcceptOnly(given.pop("host_keys"))
        self.client.set_missing_host_key_policy(policy)
        limits = dict.fromkeys(("banner_timeout", "auth_timeout", "channel_timeout"), given["timeout"])
        try:
            self.client.connect(self.host, **given, **limits, transport_factory=policy.transport)
            channel = self.client.get_transport().open_session()
            channel.settimeout(given["timeout"])
            channel.invoke_subsystem("sftp")
            self.ftp = paramiko.SFTPClient(channel)
        except BaseException as error:
            transport = self.client.get_transport()
            refused = (
                transport and transport.is_active() and transport.initial_kex_done and not transport.is_authenticated()
            )
            self.client.close()
            # After a refused key, paramiko reads the key file as every other kind of key and raises the last failure.
            if refused and type(error) in (paramiko.SSHException, ValueError):
                raise paramiko.AuthenticationException from None
            raise


def _listed(name: bytes, found: Any) -> Listed:
    mode, modified = found.st_mode or 0, (found.st_mtime or 0) * 10**9
    kind: Kind = "folder" if S_ISDIR(mode) else "file" if S_ISREG(mode) else "other"
    version = f"{found.st_uid}:{found.st_gid}:{permissions(mode)}"
    return Listed(name, kind, found.st_size or 0, modified, version, modified)


def _on_server(place: bytes) -> bytes:
    """SFTP takes a relative path from the user's home."""
    return b"." + place[1:] if place.partition(b"/")[0] == b"~" else b"/" + place


class SftpSource(FolderSource):
    """Paths go to the server as bytes, past fsspec's handling of them, which ends a name at `#` or `?`."""

    access_remedy = "let the source's user read it"

    def __init__(self, settings: SourceSettings) -> None:
        self._address = address = parse_address(settings.url)
        typed = {"username": address.user, "password": address.password}
        variables = {name: os.environ.get(f"PAGEDEX_SFTP_{name.upper()}") for name in (*typed, "passphrase")}
        options = read_options(settings, _OPTIONS, typed, variables)
        super().__init__(settings, options, f"{address.origin}/", os.fsencode(address.path))

    def _file_option(self, name: str) -> Path:
        file = Path(self.options.client[name]).expanduser()
        if not file.is_file() or not os.access(file, os.R_OK):
            raise SourceError(f"{self._address.origin}: cannot read {file}", f"check options.{name}")
        return file

    def _arguments(self) -> dict[str, Any]:
        given = dict(self.options.client)
        if given.pop("known_hosts", None):
            files = [self._file_option("known_hosts")]
        else:
            files = [file for name in _KNOWN_HOSTS if os.access(file := Path(name).expanduser(), os.R_OK)]
        if "key_filename" in given:
            given["key_filename"] = str(self._file_option("key_filename"))
        unnamed = given.keys().isdisjoint({"password", "key_filename"})
        defaults = {"allow_agent": unnamed, "look_for_keys": unnamed, "port": self._address.port or 22}
        keys = host_keys(files, self._address.host.strip("[]"), self._address.port or 22)
        return defaults | given | {"host_keys": keys, "timeout": self.options.timeout}

    def _connect(self) -> Any:
        host, origin = self._address.host.strip("[]"), self._address.origin
        arguments = self._arguments()
        try:
            return _FileSystem(host, **arguments)
        except _UnknownHostError as error:
            file = self.options.client.get("known_hosts", _KNOWN_HOSTS[0])
            remedy = f"if that is the server's key, run: ssh-keyscan -p {arguments['port']} {host} >> {file}"
            raise SourceError(f"{origin}: unknown host key {error}", remedy) from None
        except paramiko.BadHostKeyException as error:
            remedy = "if the server was given a new key, replace its line in known_hosts"
            raise SourceError(f"{origin}: the host key has changed to {error.key.fingerprint}", remedy) from None
        except paramiko.AuthenticationException:
            remedy = "check options.username, and options.key_filename with passphrase, or options.password"
            raise SourceError(f"{origin}: the login was refused", remedy) from None

    def _disconnect(self, fs: Any) -> None:
        fs.client.close()

    def _top(self, fs: Any, place: bytes) -> Listed:
        return _listed(b"", fs.ftp.stat(_on_server(place)))

    def _describe(self, fs: Any, place: bytes) -> Listed:
        return _listed(place.rpartition(b"/")[2], fs.ftp.lstat(_on_server(place)))

    def _list(self, fs: Any, place: bytes) -> list[Listed]:
        """By the protocol's own requests: paramiko's listings fail whole at one name that is not UTF-8."""
        request, names = fs.ftp._request, {}
        handle = request(CMD_OPENDIR, _on_server(place))[1].get_binary()
        with suppress(EOFError):
            while True:
                reply = request(CMD_READDIR, handle)[1]
                for _ in range(reply.get_int()):
                    name, _long_name = reply.get_binary(), reply.get_binary()
                    names[name] = _listed(name, paramiko.SFTPAttributes._from_msg(reply))
        request(CMD_CLOSE, handle)  # fails if what ended the listing was the end of the connection
        if not names:  # not even ".": OpenSSH leaves out what it cannot stat, as in a folder that may not be entered
            with suppress(FileNotFoundError):
                fs.ftp.lstat(_on_server(place) + b"/.")
        return [listed for name, listed in names.items() if name not in (b"", b".", b"..") and b"/" not in name]

    def _stream(self, fs: Any, place: bytes) -> Any:
        return fs.ftp.open(_on_server(place), "rb")

    def _read(self, stream: Any, offset: int, size: int) -> bytes:
        """`readv` keeps many requests under way, where `read` waits for each 32 KB."""
        if size <= stream.MAX_REQUEST_SIZE:
            return bytes(stream.read(size))
        return b"".join(stream.readv([(offset, size)]))

    def attributes(self, entry: Entry) -> dict[str, Any]:
        """SFTP gives owners as numbers."""
        with self._reading(entry.path) as place:
            found = self.connections.call(lambda fs: fs.ftp.lstat(_on_server(place)))
        owners = {} if found.st_uid is None else {"owner": str(found.st_uid), "group": str(found.st_gid)}
        return {**owners, "permissions": permissions(found.st_mode or 0)}
