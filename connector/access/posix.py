"""The rules in a file's owner, group, mode and POSIX ACL, as Linux applies them."""

import struct
from functools import lru_cache

from connector.access.principals import EVERYONE, SUPERUSER
from connector.access.rules import Rule, Rules

READ, SEARCH = 4, 1
ACL_ATTRIBUTE = "system.posix_acl_access"

_NAMED_USER, _OWNING_GROUP, _NAMED_GROUP = 2, 4, 8


@lru_cache(maxsize=1 << 14)
def posix_rules(uid: int, gid: int, mode: int, acl: bytes, right: int) -> Rules:
    """Who has `right`. `acl` is the value of `ACL_ATTRIBUTE`, or empty.

    With an ACL the mode's group bits are its mask, and Linux ignores an ACL whose mask is empty.
    """
    mask = mode >> 3 & 7
    entries = list(struct.iter_unpack("<HHI", acl[4:])) if acl and mask else [(_OWNING_GROUP, mask, gid)]
    users = [Rule(bool(bits & mask & right), f"uid:{number}") for tag, bits, number in entries if tag == _NAMED_USER]
    groups = [
        Rule(bool(bits & mask & right), f"gid:{gid if tag == _OWNING_GROUP else number}")
        for tag, bits, number in entries
        if tag in (_OWNING_GROUP, _NAMED_GROUP)
    ]
    owner, others = Rule(bool(mode >> 6 & right), f"uid:{uid}"), Rule(bool(mode & right), EVERYONE)
    # One group that allows is enough, whatever the reader's other groups say.
    return Rules.of([Rule(True, SUPERUSER), owner, *users, *sorted(groups, reverse=True), others])
