import os
from contextlib import closing
from random import Random

import pytest

from connector.access.principals import EVERYONE
from connector.errors import SourceError
from connector.sources.opening import open_source
from connector.sources.permissions import smb_rpc
from connector.sources.permissions.opening import open_permissions
from tests.support.shares import ALLOW, DENY, DOMAIN, FULL, GROUPS, SIDS, USERS, WORLD, principals_of, random_entries
from tests.support.trees import grow


def rules_of(settings, folder):
    with closing(open_source(settings)) as source:
        permissions = open_permissions(source)
        return {folder / entry.path.decode(): permissions.read(entry.path).rules for entry in source.walk()}


def admitted(rules):
    return {user for user in USERS if rules.admits(principals_of(user))}


@pytest.mark.parametrize("seed", range(3))
def test_the_rules_admit_exactly_whom_samba_does(file_server, seed):
    random, folder = Random(seed), file_server.new_folder("windows")
    folders, files = grow(random, folder, 3, 25)
    for path in (*files, *folders[1:]):
        file_server.set(path, random_entries(random, path.is_dir()), random.choice([SIDS[user] for user in USERS]))
    rules = rules_of(file_server.settings(folder, bypass_traverse_checking=True), folder)
    opened = {path: {user for user in USERS if file_server.opens(user, path)} for path in files}
    assert {path: admitted(rules[path]) for path in files} == opened
    assert any(opened.values())


def test_a_servers_own_accounts_are_readers_by_name_only_if_the_source_says_so(file_server):
    random, folder = Random(3), file_server.new_folder("windows")
    _, files = grow(random, folder, 0, 15)
    for path in files:
        file_server.set(path, random_entries(random))
    names = {
        user: {EVERYONE, f"user:{user}", *(f"group:{group}" for group in GROUPS if user in GROUPS[group])}
        for user in USERS
    }
    opened = {(path, user) for path in files for user in USERS if file_server.opens(user, path)}
    found = []
    for local_accounts in (True, False):
        rules = rules_of(file_server.settings(folder, local_accounts=local_accounts), folder)
        found.append({(path, user) for path in files for user in USERS if rules[path].admits(names[user])})
    assert found[0] == opened > found[1]


def test_a_unix_group_of_a_server_with_local_accounts_is_known_by_its_name(file_server):
    folder = file_server.new_folder("modes")
    (folder / "a.txt").touch(0o640)
    os.chown(folder / "a.txt", 0, 61001)
    [rules] = rules_of(file_server.settings(folder, local_accounts=True), folder).values()
    assert (rules.admits({EVERYONE, "group:own-bob"}), rules.admits({EVERYONE, "user:own-bob"})) == (True, False)


def test_a_closed_folder_hides_what_is_in_it(file_server):
    folder = file_server.new_folder("acls")
    (folder / "a.txt").write_text("a")
    file_server.set(folder / "a.txt", [(ALLOW, 0, FULL, WORLD)])
    file_server.set(folder, [(ALLOW, 0, FULL, f"{DOMAIN}-500"), (ALLOW, 0, FULL, SIDS["legal"])], SIDS["ann"])
    [rules] = rules_of(file_server.settings(folder), folder).values()
    assert admitted(rules) == {user for user in USERS if file_server.opens(user, folder / "a.txt")} == {"ann", "bob"}


def test_the_shares_own_permissions_narrow_those_of_its_files_where_they_can_be_read(file_server, monkeypatch, caplog):
    def untold(*_):
        raise smb_rpc.NoAnswerError

    def readers():
        return admitted(rules_of(file_server.settings(folder), folder)[folder / "a.txt"])

    folder = file_server.new_folder("limited")
    (folder / "a.txt").write_text("a")
    file_server.set(folder / "a.txt", [(ALLOW, 0, FULL, WORLD)])
    file_server.set_share("limited", f"{SIDS['sales']}:DENIED/0/FULL", f"{WORLD}:ALLOWED/0/READ")
    with monkeypatch.context() as patch:
        patch.setattr(smb_rpc, "share_descriptor", untold)
        assert readers() == set(USERS)
    assert "shows no permissions for its share limited" in caplog.text
    assert readers() == {user for user in USERS if file_server.opens(user, folder / "a.txt")} == {"ann", "di"}
    monkeypatch.setattr(smb_rpc, "share_descriptor", untold)
    assert readers() == {"ann", "di"}


def test_a_mode_that_shuts_out_a_group_is_not_taken_for_open_to_everyone(file_server):
    folder = file_server.new_folder("modes")
    (folder / "a.txt").write_text("a")
    os.chown(folder / "a.txt", 0, 62001)
    (folder / "a.txt").chmod(0o604)
    [rules] = rules_of(file_server.settings(folder), folder).values()
    assert admitted(rules) == {user for user in USERS if file_server.opens(user, folder / "a.txt")} == {"ann", "di"}


def test_a_reader_whose_sids_are_unknown_gets_past_no_denial(file_server):
    folder = file_server.new_folder("windows")
    for name, entries in (("open", []), ("denied", [(DENY, 0, FULL, SIDS["cy"])])):
        (folder / name).write_text(name)
        file_server.set(folder / name, [*entries, (ALLOW, 0, FULL, WORLD)])
    rules = rules_of(file_server.settings(folder), folder)
    assert [path.name for path in rules if rules[path].admits({EVERYONE, "user:cy"})] == ["open"]


def test_a_descriptor_that_cannot_be_read_is_an_error(file_server):
    folder = file_server.new_folder("windows")
    (folder / "a.txt").write_text("a")
    file_server.set(folder / "a.txt", [(ALLOW, 0, 0x1, WORLD)])
    with pytest.raises(SourceError, match="permissions cannot be read, so it is hidden"):
        rules_of(file_server.settings(folder, user="ann"), folder)
