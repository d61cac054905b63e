"""What an SMB server tells only by remote procedure calls: a share's permissions, and its own accounts and groups.

smbprotocol has no DCE/RPC, and these few calls ([MS-SRVS], [MS-SAMR], [MS-LSAT]) need only its simplest form.
"""

import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from uuid import UUID

import smbclient

from connector.access.windows import read_sid, sid_bytes

_SRVSVC = UUID("4b324fc8-1670-01d3-1278-5a47bf6ee188").bytes_le + struct.pack("<I", 3)
_SAMR = UUID("12345778-1234-abcd-ef00-0123456789ac").bytes_le + struct.pack("<I", 1)
_LSARPC = UUID("12345778-1234-abcd-ef00-0123456789ab").bytes_le + struct.pack("<I", 0)
_NDR = UUID("8a885d04-1ceb-11c9-9fe8-08002b104860").bytes_le + struct.pack("<I", 2)
_REQUEST, _RESPONSE, _FAULT, _BIND, _BIND_ACK = 0, 2, 3, 11, 12
_FIRST, _LAST = 1, 2
_FRAGMENT = 4280
_NULL = bytes(4)
_ACCESS_DENIED = (5, 0xC0000022)
_NOT_THERE = (50, 124, 0xC00000BB, 0xC00000DF, 0xC0000151, 0xC0000073)  # no such call, level, domain, group or SID
_DOMAIN_CONTROLLER = 0x18


class NoAnswerError(Exception):
    """The server will not or cannot tell. Any other error is a fault, which may pass."""


class _Pipe:
    def __init__(self, stream: Any, interface: bytes) -> None:
        self._stream = stream
        self._send(_BIND, struct.pack("<HHIIHH", _FRAGMENT, _FRAGMENT, 0, 1, 0, 1) + interface + _NDR)
        if self._stream.read(_FRAGMENT)[2] != _BIND_ACK:
            raise NoAnswerError

    def _send(self, kind: int, body: bytes) -> None:
        self._stream.write(struct.pack("<BBBBIHHI", 5, 0, kind, _FIRST | _LAST, 0x10, 16 + len(body), 0, 1) + body)

    def call(self, operation: int, arguments: bytes) -> bytes:
        """The results, without the status that ends them."""
        self._send(_REQUEST, struct.pack("<IHH", len(arguments), 0, operation) + arguments)
        answer, flags, kind = b"", 0, _RESPONSE
        while not flags & _LAST:
            fragment = self._stream.read(_FRAGMENT)
            kind, flags = struct.unpack_from("BB", fragment, 2)
            answer += fragment[24:]
        (status,) = struct.unpack("<I", answer[:4] if kind == _FAULT else answer[-4:])
        if status in _ACCESS_DENIED or status in _NOT_THERE:
            raise NoAnswerError
        if status or kind != _RESPONSE:
            raise ConnectionError(f"the server answered a question about permissions with status {status:#x}")
        return answer[:-4]


@contextmanager
def _pipe(server: str, session: dict[str, Any], name: str, interface: bytes) -> Iterator[_Pipe]:
    try:
        stream = smbclient.open_file(f"\\\\{server}\\IPC$\\{name}", "r+b", 0, file_type="pipe", **session)
    except OSError as error:
        if getattr(error, "ntstatus", None) in (0xC0000022, 0xC0000034):  # access denied, or no such pipe
            raise NoAnswerError from None
        raise
    with stream:
        yield _Pipe(stream, interface)


def _text(text: str) -> bytes:
    data = f"{text}\0".encode("utf-16-le")
    return struct.pack("<III", len(data) // 2, 0, len(data) // 2) + data + bytes(-len(data) % 4)


def _read_text(answer: bytes, at: int) -> tuple[str, int]:
    """The text, and where the next value starts."""
    size = struct.unpack_from("<I", answer, at + 8)[0] * 2
    return answer[at + 12 : at + 12 + size].decode("utf-16-le", "replace"), at + 12 + size + -size % 4


def share_descriptor(server: str, session: dict[str, Any], share: str) -> bytes:
    """By NetrShareGetInfo at level 502.

    Samba gives none, and no error, to a user who cannot open its database. That is anyone but root, unless root has
    just asked.
    """
    with _pipe(server, session, "srvsvc", _SRVSVC) as pipe:
        answer = pipe.call(16, _NULL + _text(share) + struct.pack("<I", 502))
    name, _, remark, _, _, _, path, password, _, descriptor = struct.unpack_from("<10I", answer, 8)
    if not descriptor:
        raise NoAnswerError
    at = 48
    for _ in filter(None, (name, remark, path, password)):
        _, at = _read_text(answer, at)
    return answer[at + 4 : at + 4 + struct.unpack_from("<I", answer, at)[0]]


def is_own_domain(server: str, session: dict[str, Any], sid: str) -> bool:
    """Whether the SID is one of the server's own accounts. A domain controller has none but the domain's."""
    with suppress(NoAnswerError):
        with _pipe(server, session, "samr", _SAMR) as pipe:
            _open_domain(pipe, sid)
        with _pipe(server, session, "srvsvc", _SRVSVC) as pipe:  # NetrServerGetInfo
            return (
                not struct.unpack_from("<I", pipe.call(21, _NULL + struct.pack("<I", 101)), 24)[0] & _DOMAIN_CONTROLLER
            )
    return False


def _open_domain(pipe: _Pipe, sid: str) -> bytes:
    """By SamrConnect and SamrOpenDomain, with the rights to look up. Closing the pipe frees the handles."""
    domain = sid.rpartition("-")[0]
    server = pipe.call(0, _NULL + struct.pack("<I", 0x21))
    return pipe.call(7, server + struct.pack("<II", 0x200, domain.count("-") - 2) + sid_bytes(domain))


def group_members(server: str, session: dict[str, Any], sid: str) -> list[str]:
    """By SamrOpenAlias, with the right to list members, and SamrGetMembersInAlias."""
    with _pipe(server, session, "samr", _SAMR) as pipe:
        group = pipe.call(27, _open_domain(pipe, sid) + struct.pack("<II", 0x4, int(sid.rpartition("-")[2])))
        answer = pipe.call(33, group)
    (count,) = struct.unpack_from("<I", answer)
    at, members = 12 + 4 * count, []
    for _ in range(count):
        members.append(read_sid(answer, at + 4))
        at += 12 + 4 * answer[at + 5]
    return members


def account_name(server: str, session: dict[str, Any], sid: str) -> tuple[str, str]:
    """`user` or `group`, and the name without its domain. By LsarOpenPolicy2 and LsarLookupSids."""
    one_sid = struct.pack("<5I", 1, 1, 1, 2, sid.count("-") - 2) + sid_bytes(sid)
    with _pipe(server, session, "lsarpc", _LSARPC) as pipe:
        policy = pipe.call(44, _NULL + struct.pack("<I20xI", 24, 0x800))  # with the right to look up names
        answer = pipe.call(15, policy + one_sid + struct.pack("<4I", 0, 0, 1, 0))
    _, at = _read_text(answer, 32)  # the one domain's name, and after it its SID
    at += 12 + 4 * answer[at + 5]
    return "user" if answer[at + 12] == 1 else "group", _read_text(answer, at + 28)[0]
