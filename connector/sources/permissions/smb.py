"""The permissions of files on an SMB server: their descriptors, those of the folders above, and the share's."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from threading import Lock
from typing import Any, TypeVar

import smbclient
from cachetools import TTLCache
from smbprotocol.file_info import InfoType
from smbprotocol.open import SMB2QueryInfoRequest, SMB2QueryInfoResponse

from connector.access.principals import fold, is_domain_sid
from connector.access.rules import ANY_READER, Rules
from connector.access.windows import OPEN_TO_READ, READ_CONTROL, READ_DATA, TRAVERSE, read_descriptor, windows_rules
from connector.errors import FileGoneError, SourceError
from connector.model import display_path
from connector.sources.permissions import smb_rpc
from connector.sources.permissions.base import UNKNOWN, Permissions, Reading
from connector.sources.remote.smb import SmbSource

log = logging.getLogger(__name__)

T = TypeVar("T")

_KEPT_SECONDS = 5  # for what many files share: a folder's rules, the share's, a group's members
_BUILT_IN = "S-1-5-32"
_UNIX_USERS_AND_GROUPS = ("S-1-22-1", "S-1-22-2")  # as Samba shows them
_NEEDED = {"file": OPEN_TO_READ, "dir": TRAVERSE}
_OWNER_AND_DACL = 0x1 | 0x4

_share_descriptors: dict[tuple[str, int, str], bytes] = {}


class SmbPermissions(Permissions):
    """A change of permissions moves no time stamp, so every listing reads every descriptor."""

    def __init__(self, source: SmbSource) -> None:
        super().__init__(source.settings.readers)
        self._source = source
        self._kept: TTLCache[object, Any] = TTLCache(4096, _KEPT_SECONDS)
        self._lock = Lock()

    def read(self, path: bytes) -> Reading:
        try:
            rules = self.limit & self._source.ask(path, self._file)
        except FileGoneError:
            raise
        except SourceError as error:
            raise SourceError(
                f"its permissions cannot be read, so it is hidden: {error.message}", error.remedy
            ) from None
        return Reading(rules, rules.id)

    def _start_listing(self) -> None:
        with self._lock:
            self._kept.clear()

    def _listed_version(self, path: bytes) -> str:
        try:
            return self.read(path).version
        except SourceError:
            with suppress(FileGoneError):
                self._source.stat(path)  # ends the listing if the fault is the server's
            return UNKNOWN

    def _keep(self, key: object, make: Callable[[], T]) -> T:
        with self._lock, suppress(KeyError):
            kept: T = self._kept[key]
            return kept
        made = make()
        with self._lock:
            self._kept[key] = made
        return made

    def _file(self, fs: Any, place: bytes) -> Rules:
        rules, folder = self._own(fs, place, "file"), place
        while not self._source.bypasses_traverse_checking and (folder := folder.rpartition(b"/")[0]):
            try:
                rules &= self._keep(folder, partial(self._own, fs, folder, "dir"))
            except PermissionError:
                remedy = (
                    "let the source's user read its permissions, or on Windows set options.bypass_traverse_checking"
                )
                raise SourceError(f"access to the folder {display_path(folder)} above it is denied", remedy) from None
        return rules

    def _own(self, fs: Any, place: bytes, kind: str) -> Rules:
        """With the rules of the share that it is really in, which DFS may have chosen."""
        with (
            fs.reaching(place) as path,
            smbclient.open_file(
                path, "rb", 0, share_access="rwd", desired_access=READ_CONTROL, file_type=kind, **fs.session
            ) as opened,
        ):
            data = _descriptor(opened.fd)
            server, share = opened.fd.tree_connect.share_name.strip("\\").split("\\")
        own = self._keep((server, data, kind), lambda: self._rules(fs, server, data, _NEEDED[kind]))
        return own & self._keep((server, share), lambda: self._share(fs, server, share))

    def _share(self, fs: Any, server: str, share: str) -> Rules:
        """A server that stops telling widens nothing: its last answer stands for as long as this process runs."""
        key = (server, fs.port, share)
        try:
            _share_descriptors[key] = smb_rpc.share_descriptor(server, fs.session, share)
        except smb_rpc.NoAnswerError:
            if key not in _share_descriptors:
                _warn_once(server, share)
                return ANY_READER
        return self._rules(fs, server, _share_descriptors[key], READ_DATA)

    def _rules(self, fs: Any, server: str, data: bytes, rights: int) -> Rules:
        def members(sid: str) -> list[str] | None:
            return self._keep((server, "members", sid), lambda: self._members(fs, server, sid))

        try:
            descriptor = read_descriptor(data)
        except ValueError as error:
            raise SourceError(str(error), "set its permissions anew") from None
        return windows_rules(descriptor, rights, members)

    def _members(self, fs: Any, server: str, sid: str) -> list[str] | None:
        """A domain's groups are left to the directory, which knows of a change sooner than a listing does."""
        domain = sid.rpartition("-")[0]
        own = is_domain_sid(sid) and self._keep(
            (server, "owns", domain), lambda: smb_rpc.is_own_domain(server, fs.session, sid)
        )
        if own or domain == _BUILT_IN:
            with suppress(smb_rpc.NoAnswerError):
                return smb_rpc.group_members(server, fs.session, sid)
        if self._source.has_local_accounts and (own or domain in _UNIX_USERS_AND_GROUPS):
            with suppress(smb_rpc.NoAnswerError):
                kind, name = smb_rpc.account_name(server, fs.session, sid)
                return [f"{kind}:{fold(name)}"]
        return None


@cache
def _warn_once(server: str, share: str) -> None:
    message = "%s shows no permissions for its share %s, so only those of its files count (%s)"
    log.warning(message, server, share, "if the share shuts anyone out, list who may use it in the source's readers")


def _descriptor(opened: Any) -> bytes:
    request, answer = SMB2QueryInfoRequest(), SMB2QueryInfoResponse()
    request["info_type"] = InfoType.SMB2_0_INFO_SECURITY
    request["additional_information"] = _OWNER_AND_DACL
    request["output_buffer_length"] = 65536
    request["file_id"] = opened.file_id
    tree = opened.tree_connect
    sent = opened.connection.send(request, tree.session.session_id, tree.tree_connect_id)
    answer.unpack(opened.connection.receive(sent)["data"].get_value())
    return bytes(answer["buffer"].get_value())
