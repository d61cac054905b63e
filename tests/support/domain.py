"""A real Samba domain controller that serves LDAP on a loopback address of its own, from a folder of its own.

Provisioning takes most of a minute, so it is done once for a run, whose processes each start a copy. Set
PAGEDEX_TEST_DOMAIN to a folder to keep the provisioned domain between runs.
"""

import os
import shutil
import ssl
import subprocess
from pathlib import Path
from uuid import uuid4

import pytest
from filelock import FileLock

from connector.access.settings import LdapSettings
from connector.access.windows import read_sid
from tests.support import needs
from tests.support.stores import home, serving

BASE = "DC=example,DC=org"
PASSWORD = "Grüße 4 (all)*"
_ADMIN_PASSWORD = "Hush-4-hush"


def _provision(folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    (folder / "smb.conf").touch()
    argv = [needs.program("samba-tool", "samba-ad-dc"), "domain", "provision", f"--targetdir={folder}"]
    argv += [f"--configfile={folder}/smb.conf", "--realm=EXAMPLE.ORG", "--domain=EXAMPLE", "--server-role=dc"]
    argv += ["--dns-backend=NONE", "--host-name=dc", "--host-ip=127.0.0.1", f"--adminpass={_ADMIN_PASSWORD}"]
    argv += ["--option=interfaces=127.0.0.1", "--option=bind interfaces only=yes", f"--option=log file={folder}/log"]
    done = subprocess.run(argv, capture_output=True, text=True, env=os.environ | {"TDB_NO_FSYNC": "1"})
    assert done.returncode == 0, done.stderr
    (folder / "ready").touch()


class Domain:
    """Changes are made as the domain's administrator. Pagedex itself signs in as the plain user `pagedex`."""

    def __init__(self, address, authority):
        import ldap3

        self.address, self.authority = address, authority
        tls = ldap3.Tls(validate=ssl.CERT_REQUIRED, ca_certs_file=authority, valid_names=["dc.example.org"])
        server = ldap3.Server(address, use_ssl=True, tls=tls, get_info=ldap3.NONE)
        self.admin = ldap3.Connection(server, "Administrator@example.org", _ADMIN_PASSWORD, True, raise_exceptions=True)
        self._add_user("pagedex")

    def options(self, **changes):
        url = f"ldaps://{self.address}"
        login = {"username": "pagedex", "password": PASSWORD}
        return {"url": url, "base": BASE, "ca_certificate": self.authority} | login | changes

    def settings(self, **changes):
        return LdapSettings(**self.options(**changes))

    def dn(self, name):
        return f"CN={name},CN=Users,{BASE}"

    def user(self, name, **attributes):
        """The name of a new user, which starts with `name`."""
        return self._add_user(f"{name}{uuid4().hex[:6]}", **attributes)

    def _add_user(self, name, **attributes):
        password = f'"{PASSWORD}"'.encode("utf-16-le")
        fields = {"sAMAccountName": name, "unicodePwd": password, "userAccountControl": 512}
        self.admin.add(self.dn(name), "user", fields | attributes)
        return name

    def group(self, name, *members, **attributes):
        name = f"{name}{uuid4().hex[:6]}"
        listed = {"member": [self.dn(member) for member in members]} if members else {}
        self.admin.add(self.dn(name), "group", {"sAMAccountName": name} | listed | attributes)
        return name

    def change(self, name, **attributes):
        self.admin.modify(self.dn(name), {key: [("MODIFY_REPLACE", values)] for key, values in attributes.items()})

    def sid(self, name):
        self.admin.search(self.dn(name), "(objectClass=*)", "BASE", attributes=["objectSid"])
        return read_sid(self.admin.response[0]["raw_attributes"]["objectSid"][0])


@pytest.fixture(scope="session")
def domain(tmp_path_factory):
    import trustme

    samba = needs.program("samba", "samba-ad-dc")
    if os.getuid():
        needs.missing("root, to run a domain controller")
    run = tmp_path_factory.getbasetemp()
    shared = run.parent if os.environ.get("PYTEST_XDIST_WORKER") else run
    provisioned = Path(os.environ.get("PAGEDEX_TEST_DOMAIN") or shared / "domain")
    with FileLock(f"{provisioned}.lock"):
        if not (provisioned / "ready").exists():
            _provision(provisioned)
    address = "127.{}.{}.{}".format(*(os.getpid() + (64 << 16)).to_bytes(3))  # Samba's LDAP ports cannot be changed
    with home() as folder:
        shutil.copytree(provisioned / "private", folder / "private")
        authority = trustme.CA(key_type=trustme.KeyType.RSA)
        certificate = authority.issue_cert(address, "dc.example.org", key_type=trustme.KeyType.RSA)
        authority.cert_pem.write_to_path(folder / "ca.pem")
        certificate.cert_chain_pems[0].write_to_path(folder / "cert.pem")
        certificate.private_key_pem.write_to_path(folder / "key.pem")
        (folder / "key.pem").chmod(0o600)
        folders = ("lock directory", "state directory", "cache directory", "pid directory", "binddns dir")
        lines = [
            "[global]",
            *(f"{setting} = {folder}" for setting in folders),
            f"private dir = {folder}/private",
            f"ncalrpc dir = {folder}/rpc",
            f"log file = {folder}/log",
            *(f"tls {setting}file = {folder}/{setting}.pem" for setting in ("ca", "cert", "key")),
            f"interfaces = {address}/8",
            "bind interfaces only = yes",
            "server role = active directory domain controller",
            "server services = ldap",
            "netbios name = DC",
            "realm = EXAMPLE.ORG",
            "workgroup = EXAMPLE",
        ]
        (folder / "smb.conf").write_text("\n".join(lines))
        argv = [samba, "-i", "-M", "single", "--no-process-group", f"--configfile={folder}/smb.conf"]
        with serving(argv, 636, address, env=os.environ | {"TDB_NO_FSYNC": "1"}):
            yield Domain(address, str(folder / "ca.pem"))
