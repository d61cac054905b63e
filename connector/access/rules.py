"""Who may open a file, in one form for POSIX permissions, Windows descriptors and a source's `readers`."""

import json
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby
from typing import Any, NamedTuple, TypeAlias

from connector.access.principals import EVERYONE, account_of


class Rule(NamedTuple):
    allows: bool
    principal: str


Check: TypeAlias = tuple[Rule, ...]
"""The first rule that names one of a reader's principals decides. If none does, the reader is refused."""


@dataclass(frozen=True)
class Rules:
    """A reader must pass every check. Make them with `Rules.of` and `&`, which give equal rules an equal form."""

    checks: frozenset[Check]

    @classmethod
    def of(cls, *checks: Iterable[Rule]) -> "Rules":
        shortened = [_shortened(check) for check in checks]
        return _joined([*shortened, *(more for check in shortened for more in _accounts_needed(check))])

    @classmethod
    def only(cls, principals: Iterable[str]) -> "Rules":
        return cls.of(Rule(True, principal) for principal in principals)

    def __and__(self, other: "Rules") -> "Rules":
        return _both(self, other)

    def admits(self, principals: Set[str]) -> bool:
        return admits(self.text, principals)

    @cached_property
    def text(self) -> str:
        checks = sorted([("+" if allows else "-") + who for allows, who in check] for check in self.checks)
        return json.dumps(checks, separators=(",", ":"))

    @cached_property
    def id(self) -> str:
        from hashlib import blake2b

        return blake2b(self.text.encode(), digest_size=12).hexdigest()

    @cached_property
    def as_json(self) -> dict[str, Any]:
        """A document's `access`.

        Whoever has a principal in `allow`, with its account, and none in `deny` is admitted. Every other reader who
        is admitted has one in `allow` or in `maybe`.
        """
        allowed = [_allowed(check) for check in self.checks] or [{EVERYONE}]
        allow = {
            who
            for who in set().union(*allowed)
            if not any(each.isdisjoint((who, account_of(who), EVERYONE)) for each in allowed)
        }
        maybe = min((sorted(each - allow) for each in allowed), key=lambda rest: (_breadth(rest), rest))
        deny = {who for check in self.checks for allows, who in check if not allows}
        return {"id": self.id, "rules": self.text, "allow": sorted(allow), "deny": sorted(deny), "maybe": maybe}

    @staticmethod
    def from_json(access: Mapping[str, Any]) -> "Rules":
        return Rules.from_text(access["rules"])

    @staticmethod
    @lru_cache(maxsize=1 << 14)
    def from_text(text: str) -> "Rules":
        return Rules(frozenset(tuple(Rule(rule[0] == "+", rule[1:]) for rule in check) for check in json.loads(text)))


NOBODY = Rules(frozenset({()}))
ANY_READER = Rules(frozenset())


def admits(text: str, principals: Set[str]) -> bool:
    """By `Rules.text`. One search may ask this of thousands, and building each `Rules` would take most of its time."""
    for check in json.loads(text):
        for rule in check:
            if rule[1:] in principals:
                break
        else:
            return False
        if rule[0] != "+":
            return False
    return EVERYONE in principals


def _allowed(check: Check) -> set[str]:
    return {who for allows, who in check if allows}


def _breadth(principals: list[str]) -> tuple[bool, int]:
    return any(who.startswith((EVERYONE, "account:")) for who in principals), len(principals)


def _shortened(check: Iterable[Rule]) -> Check:
    """Without the rules that decide nothing, and with neighbours of the same effect in order."""
    first: dict[str, bool] = {}
    for allows, who in check:
        first.setdefault(who, allows)
        if who == EVERYONE:
            break
    runs = [(allows, sorted(run)) for allows, run in groupby(first, key=first.__getitem__)]
    if runs and not runs[-1][0]:
        runs.pop()
    elif first.get(EVERYONE):
        runs[-1] = (True, [EVERYONE])
    return tuple(Rule(allows, who) for allows, run in runs for who in run)


def _accounts_needed(check: Check) -> Iterable[Check]:
    """A reader whose groups in a domain are unknown may be the one who is denied, and so gets past no denial there."""
    seen = set()
    for at, (allows, who) in enumerate(check):
        if not allows and (account := account_of(who)) and account not in seen:
            seen.add(account)
            yield _shortened([*check[:at], Rule(True, account)])


@lru_cache(maxsize=1 << 14)
def _both(one: Rules, other: Rules) -> Rules:
    return _joined(one.checks | other.checks)


def _joined(checks: Iterable[Check]) -> Rules:
    """Without the checks that whoever passes the others must pass too."""
    kept = set(checks) - {(Rule(True, EVERYONE),)}
    if () in kept:
        return NOBODY
    allowed = {check: _allowed(check) for check in kept}
    plain = (check for check in kept if len(allowed[check]) == len(check))
    needless = {check for check in plain if any(allowed[other] <= allowed[check] for other in kept - {check})}
    return Rules(frozenset(kept - needless))
