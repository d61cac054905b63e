import pytest

from connector.access.directory import Directory
from connector.access.readers import Readers
from connector.access.sessions import GUESS_SECONDS, GUESSES_PER_ACCOUNT, Passwords
from connector.access.settings import AccessSettings
from connector.errors import AccessError, DirectoryError, ThrottledError
from tests.support.domain import PASSWORD


def readers(domain, groups_seconds=60, **changes):
    return Readers(AccessSettings(ldap=domain.settings(**changes), groups_seconds=groups_seconds))


def test_a_reader_has_their_nested_and_primary_groups_and_no_others(domain):
    user = domain.user("Ann")
    inner = domain.group("inner", user)
    outer, other = domain.group("Outer", domain.group("middle", inner)), domain.group("other")
    principals = readers(domain).named(user).principals
    names = [inner, outer, f"example\\{outer}", f"{outer}@example.org", domain.dn(outer), "domain users"]
    assert principals >= {f"group:{name.lower()}" for name in names}
    assert principals >= {f"sid:{domain.sid(name)}" for name in (user, inner, outer, "Domain Users")}
    assert principals.isdisjoint({f"group:{other}", f"sid:{domain.sid(other)}", "sid:S-1-5-32-545", "group:users"})


def test_every_spelling_of_a_name_is_one_reader_and_another_domains_is_none(domain):
    user, found = domain.user("ann", userPrincipalName="a.n@mail.example.com"), readers(domain)
    for name in (user.upper(), f"EXAMPLE\\{user}", f"{user}@Example.org", "a.n@mail.example.com", domain.sid(user)):
        assert found.named(name) == found.named(user)
    for name in (f"OTHER\\{user}", f"{user}@other.org", f"{user[:-1]}*", "*", f"{user})(cn=*", "DC$", "root"):
        with pytest.raises(AccessError, match="no active account"):
            found.named(name)


@pytest.mark.parametrize("change", [{"userAccountControl": [514]}, {"accountExpires": [130_000_000_000_000_000]}])
def test_a_disabled_or_expired_account_is_no_reader(domain, change):
    user = domain.user("ann")
    domain.change(user, **change)
    with pytest.raises(AccessError):
        readers(domain).named(user)


def test_a_directory_account_is_not_the_local_account_of_its_name(domain):
    assert "uid:1" not in readers(domain).named(domain._add_user("daemon")).principals
    assert "uid:1" not in readers(domain).named(domain.user("ann", uidNumber=1)).principals
    user = domain.user("bob", uidNumber=61001, gidNumber=62001)
    domain.group("outer", domain.group("inner", user), gidNumber=62002)
    assert readers(domain).named(user).principals >= {"uid:61001", "gid:62001", "gid:62002", "account:posix"}


def test_groups_are_kept_for_the_stated_time_and_no_longer(domain):
    user = domain.user("ann")
    group, kept, fresh = domain.group("legal", user), readers(domain), readers(domain, 0)
    assert f"group:{group}" in kept.named(user).principals & fresh.named(user).principals
    domain.change(group, member=[])
    assert f"group:{group}" in kept.named(user).principals - fresh.named(user).principals


def test_a_directory_that_is_not_active_directory_is_followed_through_its_members(domain, monkeypatch):
    monkeypatch.setattr("connector.access.directory._ACTIVE_DIRECTORY", "another")
    user = domain.user("ann", uid="ann.posix")
    inner, listed = domain.group("inner", user), domain.group("listed", memberUid="ann.posix")
    outer = domain.group("outer", inner)
    domain.change(inner, member=[domain.dn(user), domain.dn(outer)])  # a circle
    principals = readers(domain, username=domain.dn("pagedex")).named("ann.posix").principals
    assert principals >= {"user:ann.posix", f"group:{inner}", f"group:{outer}", f"group:{listed}"}


def test_a_plain_url_is_upgraded_to_tls(domain):
    assert readers(domain, url=f"ldap://{domain.address}").named("pagedex").name == "pagedex"


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"ca_certificate": None}, "certificate is not trusted"),
        ({"password": "hush-wrong"}, "refused Pagedex's login"),
        ({"base": "OU=none,DC=example,DC=org"}, "noSuchObject"),
        ({"url": "ldaps://{}:6360"}, "cannot be asked"),
    ],
)
def test_a_directory_that_cannot_be_asked_gives_no_reader(domain, changes, cause):
    changes = {key: value and value.format(domain.address) for key, value in changes.items()}
    with pytest.raises(DirectoryError, match=cause) as raised:
        readers(domain, **changes).named("pagedex")
    assert "hush" not in str(raised.value)


def test_only_the_right_password_is_accepted(domain):
    directory = Directory(domain.settings())
    account = directory.find(domain.user("ann"))
    assert [directory.accepts(account, each) for each in (PASSWORD, PASSWORD + " ", "")] == [True, False, False]


def test_guesses_at_an_account_are_throttled_under_all_its_spellings(domain):
    user, other, now = domain.user("ann"), domain.user("bob"), [0]
    passwords = Passwords(readers(domain), lambda: now[0])
    for number in range(GUESSES_PER_ACCOUNT):
        assert passwords.check([user, f"EXAMPLE\\{user}"][number % 2], "wrong", f"10.0.0.{number}") is None
    with pytest.raises(ThrottledError):
        passwords.check(f"{user}@example.org", PASSWORD, "10.0.1.1")
    assert passwords.check(other.upper(), PASSWORD, "10.0.0.1") == other
    now[0] = GUESS_SECONDS + 1
    assert passwords.check(user, PASSWORD, "10.0.0.1") == user
