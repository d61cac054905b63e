from functools import reduce
from itertools import combinations
from operator import and_
from random import Random

import pytest

from connector.access.principals import EVERYONE, account_of, fold, read_principals
from connector.access.rules import Rule, Rules
from connector.access.visibility import Visibility
from connector.access.windows import OPEN_TO_READ, read_descriptor, windows_rules
from tests.support.shares import ALLOW, DENY, FULL, SIDS, WORLD, descriptor, principals_of

NAMES = ["uid:1", "gid:1", "gid:2", "sid:S-1-5-21-1-1-1-7", "sid:S-1-5-21-2-2-2-7", "group:legal"]
ACCOUNTS = sorted(set(filter(None, map(account_of, NAMES))))


def subsets(items):
    return [frozenset(chosen) for size in range(len(items) + 1) for chosen in combinations(items, size)]


def passes(checks, principals):
    return all(next((allows for allows, who in check if who in principals), False) for check in checks)


@pytest.mark.parametrize("seed", range(60))
def test_rules_keep_their_meaning_and_their_lists_are_never_wider(seed):
    random = Random(seed)
    checks = [
        [Rule(random.random() < 0.7, random.choice([*NAMES, EVERYONE])) for _ in range(random.randint(1, 6))]
        for _ in range(random.randint(1, 3))
    ]
    rules = reduce(and_, map(Rules.of, checks))
    assert Rules.from_json(rules.as_json) == rules
    allow, deny, maybe = (set(rules.as_json[name]) for name in ("allow", "deny", "maybe"))
    for names in subsets(NAMES):
        for accounts in subsets(ACCOUNTS):
            principals = names | accounts | {EVERYONE}
            unknown = [name for name in NAMES if account_of(name) not in {*accounts, None}]
            admitted = rules.admits(principals)
            if not unknown:
                assert admitted == passes(checks, principals)
            if admitted:
                assert all(passes(checks, principals | more) for more in subsets(unknown))
                assert principals & (allow | maybe)
            else:
                assert principals & deny or not allow & Visibility(principals, frozenset(), frozenset()).allowing


def test_a_request_without_a_reader_passes_no_rules():
    assert not Rules.of([Rule(True, EVERYONE)]).admits(frozenset())


def test_principals_are_read_as_people_type_them():
    typed = ["Group: Legal ", {"user": "Ann"}, "Everyone", "group:s-1-5-21-1-2-3-4", "group:EXAMPLE\\Domain Users"]
    read = ("group:legal", "user:ann", "everyone", "sid:S-1-5-21-1-2-3-4", "group:example\\domain users")
    assert read_principals(typed) == read_principals(read) == read


@pytest.mark.parametrize("typed", ["legal", "group:", "uid:0", "account:posix", "group:a, user:b", 7])
def test_what_is_no_principal_is_refused(typed):
    with pytest.raises(ValueError, match=r"user:"):
        read_principals([typed])


def test_a_look_alike_letter_is_not_folded_into_another_name():
    assert fold("\N{KELVIN SIGN}im") != fold("Kim") == fold("kim")


@pytest.mark.parametrize(
    ("entries", "admitted"),
    [
        (None, True),
        ([], False),
        ([(9, 0, FULL, WORLD)], False),  # allowed on a condition
        ([(10, 0, FULL, SIDS["ann"]), (ALLOW, 0, FULL, WORLD)], False),  # denied on a condition
        ([(DENY, 0, FULL, "S-1-5-32-544"), (ALLOW, 0, FULL, WORLD)], False),  # members that the server does not tell
        ([(DENY, 0, FULL, "S-1-5-21-9-9-9-1000"), (ALLOW, 0, FULL, WORLD)], False),  # a group of another domain
        ([(DENY, 0, FULL, "S-1-5-7"), (ALLOW, 0, 0x80000000, WORLD)], True),
        ([(ALLOW, 0, FULL, "S-1-5-32-545")], False),
        ([(ALLOW, 0, FULL, "S-1-3-4")], True),
        ([(ALLOW, 0, 0x100089, WORLD)], True),  # an owner may read the descriptor
        ([(ALLOW, 0, 0x100089, WORLD), (ALLOW, 0, 0x1, "S-1-3-4")], False),  # unless Owner Rights says otherwise
    ],
)
def test_entries_that_samba_does_not_make(entries, admitted):
    rules = windows_rules(read_descriptor(descriptor(entries, SIDS["ann"])), OPEN_TO_READ, lambda sid: None)
    assert rules.admits(principals_of("ann")) == admitted


def test_a_cut_descriptor_is_refused():
    with pytest.raises(ValueError, match="damaged"):
        read_descriptor(descriptor([(ALLOW, 0, FULL, WORLD)])[:-4])
