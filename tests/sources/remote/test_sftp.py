import os
import shutil
import subprocess
from contextlib import nullcontext

import paramiko
import pytest

from connector.errors import FileGoneError, SourceError
from connector.sources.base import Unreadable


def test_an_unknown_changed_or_revoked_host_key_is_refused(sftp):
    host, key = sftp.known_hosts.read_text().split(" ", 1)
    for known, message in [
        ("", "unknown host key SHA256:.*ssh-keyscan"),
        (f"{host} {sftp.stranger.with_suffix('.pub').read_text()}", "host key has changed"),
        (f"{host} {key}@revoked * {key}", "unknown host key"),
    ]:
        sftp.known_hosts.write_text(known)
        with pytest.raises(SourceError, match=message):
            list(sftp.source().walk())


def test_the_users_known_hosts_are_read_as_ssh_writes_them(sftp, tmp_path, monkeypatch):
    host, key = sftp.known_hosts.read_text().split(" ", 1)
    (tmp_path / ".ssh").mkdir()
    hashed = paramiko.HostKeys.hash_host(host)
    (tmp_path / ".ssh/known_hosts").write_text(f"# note\n\n@cert-authority *.example.org {key}{hashed} {key}")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PAGEDEX_SFTP_PASSPHRASE", sftp.options["passphrase"])
    assert list(sftp.source(options={"known_hosts": None, "passphrase": None}).walk()) == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"passphrase": "wrong"}, "login was refused"),
        ({"key_filename": None, "password": 1234}, "login was refused"),
        ({"key_filename": "/no/such/key"}, "check options.key_filename"),
    ],
)
def test_each_wrong_login_names_its_remedy(sftp, options, message):
    with pytest.raises(SourceError, match=message):
        list(sftp.source(options=options).walk())


def test_a_name_that_is_not_utf8_is_read_and_links_and_fifos_are_not(sftp, tmp_path):
    sftp.put(os.fsdecode(b"caf\xe9.txt"))
    (sftp.folder / "loop").symlink_to(".")
    os.mkfifo(sftp.folder / "fifo")
    source = sftp.source()
    (entry,) = source.walk()
    with source.fetch(entry, tmp_path) as copy:
        assert (entry.path, copy.read_bytes()) == (b"caf\xe9.txt", b"text")
    assert source.attributes(entry) == {"owner": str(os.getuid()), "group": str(os.getgid()), "permissions": 644}


@pytest.mark.parametrize("mode", [0o000, 0o444])
def test_a_closed_folder_is_unreadable_and_not_empty(sftp, mode):
    sftp.put("closed/a.txt")
    sftp.put("open.txt")
    (sftp.folder / "closed").chmod(mode)
    closed, entry = sftp.source().walk()
    (sftp.folder / "closed").chmod(0o755)
    assert (closed, entry.path) == (Unreadable(b"closed", "Permission denied"), b"open.txt")


@pytest.mark.parametrize("replaced", ["a", "a/b.txt"])
def test_a_link_that_replaces_a_file_or_its_folder_is_not_served(sftp, replaced):
    sftp.put("private/a/b.txt")
    sftp.put("public/a/b.txt")
    source = sftp.source("public")
    assert len(list(source.walk())) == 1
    link = sftp.folder / "public" / replaced
    shutil.move(link, sftp.folder / "old")
    link.symlink_to(sftp.folder / "private" / replaced)
    with pytest.raises(FileGoneError), source.open(b"a/b.txt"):
        pass


@pytest.mark.parametrize(
    ("lines", "accepted"),
    [
        (["{host} {key}", "{host} {other}"], True),
        (["{host} {other}", "{host} {key}"], True),
        (["[127.0.0.?]:* {key}"], True),
        (["files.example.org,127.0.* {key}"], True),
        (["|1|damaged|x {other}", "* {key}"], True),
        (["*,!{host},!127.0.0.1 {key}"], False),
        (["[127.0.0.2]:* {key}", "127.0.0.11 {key}"], False),
        (["{host} {other}", "127.0.0.1 {key}"], False),
    ],
)
def test_every_line_for_a_host_counts_as_it_does_for_ssh(sftp, lines, accepted):
    host, key = sftp.known_hosts.read_text().strip().split(" ", 1)
    other = sftp.stranger.with_suffix(".pub").read_text().strip()
    sftp.known_hosts.write_text("".join(line.format(host=host, key=key, other=other) + "\n" for line in lines))
    options = [f"UserKnownHostsFile={sftp.known_hosts}", "GlobalKnownHostsFile=none", "StrictHostKeyChecking=yes"]
    options += ["BatchMode=yes", "PubkeyAuthentication=no", f"Port={sftp.relay.port}"]
    argv = ["ssh", "-F", "none", *(f"-o{option}" for option in options), "127.0.0.1"]
    assert ("Permission denied" in subprocess.run(argv, capture_output=True, text=True).stderr) is accepted
    with nullcontext() if accepted else pytest.raises(SourceError, match="host key"):
        assert list(sftp.source().walk()) == []


def test_a_server_with_keys_of_several_types_is_asked_for_the_known_one(sftp):
    host = sftp.known_hosts.read_text().split()[0]
    sftp.known_hosts.write_text(f"{host} {sftp.stranger.with_name('host-rsa.pub').read_text()}")
    assert list(sftp.source().walk()) == []
