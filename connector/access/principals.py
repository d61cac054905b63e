"""Principals: the names under which rules know readers. Each starts with its kind, so that two kinds never collide.

`user:NAME` and `group:NAME` come from the settings, `uid:N` and `gid:N` are this machine's, and `sid:S-1-...` are
Windows's. A reader has `account:posix` or `account:DOMAIN-SID` if all their groups there are known.
"""

import re

EVERYONE = "everyone"
"""Every reader who has a name."""

POSIX_ACCOUNT = "account:posix"
SUPERUSER = "uid:0"

_DOMAIN_SID = re.compile(r"(S-1-5-21-[0-9]+-[0-9]+-[0-9]+)-[0-9]+")


def fold(name: str) -> str:
    """In lower case, except for look-alikes such as the Kelvin sign, which would turn into another person's name."""
    return "".join(each.lower() if each.lower().upper() == each else each for each in name.strip())


def is_domain_sid(text: str) -> bool:
    return bool(_DOMAIN_SID.fullmatch(text))


def named(kind: str, name: str) -> str:
    """The principal of a user or a group, which may be named by its SID."""
    sid = name.strip().upper()
    return f"sid:{sid}" if is_domain_sid(sid) else f"{kind}:{fold(name)}"


def account_of(principal: str) -> str | None:
    """What a reader must have before we can tell that they are not this principal."""
    kind, _, name = principal.partition(":")
    if kind in ("uid", "gid"):
        return POSIX_ACCOUNT
    found = _DOMAIN_SID.fullmatch(name) if kind == "sid" else None
    return f"account:{found[1]}" if found else None


def read_principals(typed: object) -> tuple[str, ...]:
    """The list in a setting such as `readers`."""
    return tuple(_read_principal(each) for each in (typed if isinstance(typed, list | tuple) else [typed]))


def _read_principal(typed: object) -> str:
    if isinstance(typed, dict) and len(typed) == 1:  # YAML reads `group: legal` as a mapping
        typed = "{}:{}".format(*next(iter(typed.items())))
    kind, _, name = str(typed).partition(":")
    kind = kind.strip().lower()
    if kind == EVERYONE and not name:
        return EVERYONE
    if not name.strip() or not (kind in ("user", "group") or (kind == "sid" and is_domain_sid(name))):
        raise ValueError(f"{str(typed)!r} should be user:NAME, group:NAME or everyone")
    if re.search(r"[,;\s]\s*(user|group)\s*:", name, re.IGNORECASE):
        raise ValueError(f'{str(typed)!r} names several: write a list, such as ["group:legal", "user:audit"]')
    return named(kind, name)
