"""The rules in a Windows security descriptor ([MS-DTYP] 2.4.6), as its access check applies them (2.5.3.2)."""

import struct
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from connector.access.principals import EVERYONE, is_domain_sid
from connector.access.rules import ANY_READER, Rule, Rules

READ_DATA, TRAVERSE, READ_CONTROL = 0x1, 0x20, 0x20000
OPEN_TO_READ = 0x120089
"""What programs ask for: the data, both kinds of attributes, the descriptor, and the right to wait for the file."""

Members: TypeAlias = Callable[[str], Sequence[str] | None]
"""What one of the server's own SIDs stands for: a group's SIDs, or a principal. `None` for any other, or if unknown."""

_GENERIC = {0x80000000: OPEN_TO_READ, 0x40000000: 0x120116, 0x20000000: 0x1200A0, 0x10000000: 0x1F01FF}
_DACL_PRESENT, _INHERIT_ONLY = 0x4, 0x8
_ALLOW, _DENY, _DENY_OBJECT, _DENY_IF, _DENY_OBJECT_IF = 0, 1, 6, 10, 12
_WORLD, _OWNER_RIGHTS = "S-1-1-0", "S-1-3-4"
_EVERY_READER = {_WORLD, "S-1-5-2", "S-1-5-11"}  # Everyone, Network, Authenticated Users
# The creator placeholders, services, and the ways to sign in other than by name over the network.
_NO_READER = {"S-1-0-0", "S-1-2-0", "S-1-2-1", "S-1-3-0", "S-1-3-1"} | {
    f"S-1-5-{number}" for number in (1, 3, 4, 6, 7, 9, 13, 14, 17, 18, 19, 20)
}
_NO_READER_PREFIXES = ("S-1-5-80-", "S-1-15-", "S-1-5-88-")  # services, apps, and the mode bits of NFS


class Ace(NamedTuple):
    allows: bool
    mask: int
    sid: str


class Descriptor(NamedTuple):
    """`entries` are those that apply to the object itself. Without a list, there are no limits."""

    owner: str | None
    entries: tuple[Ace, ...] | None


def read_sid(data: bytes, at: int = 0) -> str:
    revision, count, authority = struct.unpack_from("BB6s", data, at)
    parts = struct.unpack_from(f"<{count}I", data, at + 8)
    return "-".join(map(str, ("S", revision, int.from_bytes(authority), *parts)))


def sid_bytes(sid: str) -> bytes:
    revision, authority, *parts = map(int, sid.split("-")[1:])
    return struct.pack(f"<BB6s{len(parts)}I", revision, len(parts), authority.to_bytes(6), *parts)


def read_descriptor(data: bytes) -> Descriptor:
    """Raises `ValueError` if it is damaged."""
    try:
        control, owner, dacl = struct.unpack_from("<2xHI8xI", data)
        entries = tuple(_entries(data, dacl)) if control & _DACL_PRESENT and dacl else None
        return Descriptor(read_sid(data, owner) if owner else None, entries)
    except struct.error:
        raise ValueError("its security descriptor is damaged") from None


def _entries(data: bytes, dacl: int) -> Iterator[Ace]:
    """An entry with a condition, which only the server can evaluate, is taken to deny and never to allow."""
    at = dacl + 8
    for _ in range(struct.unpack_from("<H", data, dacl + 4)[0]):
        kind, flags, size, mask = struct.unpack_from("<BBHI", data, at)
        for generic, specific in _GENERIC.items():
            mask |= specific if mask & generic else 0
        if not flags & _INHERIT_ONLY:
            if kind in (_ALLOW, _DENY, _DENY_IF):
                yield Ace(kind == _ALLOW, mask, read_sid(data, at + 8))
            elif kind in (_DENY_OBJECT, _DENY_OBJECT_IF):
                yield Ace(False, mask, _WORLD)
        at += size


def windows_rules(descriptor: Descriptor, rights: int, members: Members) -> Rules:
    """Who has all of `rights`. Each right is settled by the first entry that names both it and the reader."""
    owner, entries = descriptor
    if entries is None:
        return ANY_READER
    entries = _with_posix_denials(entries)
    if owner and all(entry.sid != _OWNER_RIGHTS for entry in entries):
        entries = (Ace(True, READ_CONTROL, owner), *entries)
    rules = [
        (mask, Rule(allows, who))
        for allows, mask, sid in entries
        if mask & rights
        for who in _principals(owner if owner and sid == _OWNER_RIGHTS else sid, allows, members, ())
    ]
    bits = (1 << at for at in range(32) if rights >> at & 1)
    return Rules.of(*{tuple(rule for mask, rule in rules if mask & bit) for bit in bits})


def _with_posix_denials(entries: tuple[Ace, ...]) -> tuple[Ace, ...]:
    """Samba shows a mode such as 0604 as an entry that allows the group nothing, but the kernel then refuses it."""
    denials = [Ace(False, ~0, sid) for allows, mask, sid in entries if allows and not mask and sid != _WORLD]
    world = next((at for at, entry in enumerate(entries) if entry.allows and entry.sid == _WORLD), len(entries))
    return (*entries[:world], *denials, *entries[world:])


def _principals(sid: str, allows: bool, members: Members, above: tuple[str, ...]) -> list[str]:
    """Whom an entry is about. A group whose members are unknown allows nobody, and denies everyone."""
    if ":" in sid:  # already a principal
        return [sid]
    if sid in _EVERY_READER:
        return [EVERYONE]
    if sid in _NO_READER or sid.startswith(_NO_READER_PREFIXES) or sid in above:
        return []
    if (inside := members(sid)) is not None:
        return [who for member in inside for who in _principals(member, allows, members, (*above, sid))]
    if is_domain_sid(sid):
        return [f"sid:{sid}"]
    return [] if allows else [EVERYONE]
