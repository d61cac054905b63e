"""A real Samba file server with Windows ACLs and several users, who exist only for it (through nss_wrapper)."""

import os
import signal
import struct
import subprocess
from contextlib import suppress
from uuid import uuid4

import pytest

from connector.access.principals import EVERYONE, account_of
from connector.access.windows import OPEN_TO_READ, sid_bytes
from connector.sources.settings import SourceSettings
from tests.support import needs
from tests.support.smb_config import smb_server_lines
from tests.support.stores import SECRET, free_port, home, serving

DOMAIN = "S-1-5-21-100-200-300"
GROUPS = {"legal": ["ann", "bob"], "sales": ["bob", "cy"], "staff": ["ann", "bob", "cy", "di"]}
USERS = ["ann", "bob", "cy", "di"]
SIDS = {name: f"{DOMAIN}-{5000 + at}" for at, name in enumerate([*USERS, *GROUPS, "locals"])}
WORLD, AUTHENTICATED, BUILTIN_USERS = "S-1-1-0", "S-1-5-11", "S-1-5-32-545"
ALLOW, DENY, INHERIT_ONLY, INHERITED, FULL = 0, 1, 0x8, 0x10, 0x1F01FF
SHARES = ["acls", "windows", "limited", "modes"]


def descriptor(entries, owner=SIDS["di"]):
    """`entries` are (kind, flags, mask, SID), or `None` for no list at all."""
    aces = [struct.pack("<BBHI", k, f, 8 + len(sid_bytes(s)), m) + sid_bytes(s) for k, f, m, s in entries or ()]
    acl = b"" if entries is None else struct.pack("<BxHH2x", 2, 8 + sum(map(len, aces)), len(aces)) + b"".join(aces)
    header = struct.pack("<BxHIIII", 1, 0x9004, 20, 0, 0, 20 + len(sid_bytes(owner)) if acl else 0)
    return header + sid_bytes(owner) + acl


def principals_of(user):
    """What a directory would say of the user."""
    sids = [f"sid:{SIDS[name]}" for name in (user, *(group for group, users in GROUPS.items() if user in users))]
    return frozenset({EVERYONE, account_of(sids[0]), *sids})


class FileServer:
    """The share `windows` lets users through closed folders, as Windows does, and `modes` has no Windows ACLs."""

    def __init__(self, folder, port, run):
        self.folder, self.port, self.run = folder, port, run
        self._sessions = {}

    def new_folder(self, share):
        made = self.folder / share / f"docs-{uuid4().hex[:8]}"
        made.mkdir()
        made.chmod(0o755)
        return made

    def settings(self, folder, user="root", **options):
        url = f"smb://127.0.0.1:{self.port}/{folder.relative_to(self.folder)}"
        options |= {"username": user, "password": SECRET}
        return SourceSettings(url=url, name="share", permissions=True, options=options)

    def _open(self, user, path, access):
        import smbclient

        unc = "\\\\127.0.0.1\\" + str(path.relative_to(self.folder)).replace("/", "\\")
        login = {"username": user, "password": SECRET, "connection_cache": self._sessions.setdefault(user, {})}
        kind = "dir" if path.is_dir() else "file"
        return smbclient.open_file(
            unc, "rb", 0, share_access="rwd", desired_access=access, file_type=kind, port=self.port, **login
        )

    def opens(self, user, path):
        try:
            self._open(user, path, OPEN_TO_READ).close()
        except OSError as error:
            if error.ntstatus != 0xC0000022:
                raise
            return False
        return True

    def set(self, path, entries, owner=SIDS["di"]):
        from smbprotocol.open import SMB2SetInfoRequest

        with self._open("root", path, 0xE0000) as opened:
            request, tree = SMB2SetInfoRequest(), opened.fd.tree_connect
            request["info_type"], request["additional_information"] = 3, 5  # security: the owner and the list
            request["file_id"], request["buffer"] = opened.fd.file_id, descriptor(entries, owner)
            connection = opened.fd.connection
            connection.receive(connection.send(request, tree.session.session_id, tree.tree_connect_id))

    def set_share(self, share, *entries):
        """`entries` are as `sharesec` takes them, such as S-1-1-0:ALLOWED/0/FULL."""
        self.run("sharesec", share, "--replace", ",".join(entries))
        self.hang_up()

    def hang_up(self):
        """A share's permissions and a user's groups are checked when they connect."""
        for connection in (each for cache in self._sessions.values() for each in cache.values()):
            with suppress(OSError):
                connection.disconnect(close=False)
        self._sessions.clear()


def _accounts(folder):
    ids = {"root": 0, "nobody": 65534} | {name: 61000 + at for at, name in enumerate(USERS)}
    (folder / "passwd").write_text("".join(f"{name}:x:{uid}:{uid}::/:/bin/false\n" for name, uid in ids.items()))
    lines = [f"own-{name}:x:{uid}:\n" for name, uid in ids.items()]
    lines += [f"{name}:x:{62000 + at}:{','.join(users)}\n" for at, (name, users) in enumerate(GROUPS.items())]
    (folder / "group").write_text("".join([*lines, "locals:x:62100:\n", "builtin:x:62101:\n"]))
    files = {"NSS_WRAPPER_PASSWD": str(folder / "passwd"), "NSS_WRAPPER_GROUP": str(folder / "group")}
    return os.environ | files | {"LD_PRELOAD": "libnss_wrapper.so", "TDB_NO_FSYNC": "1"}


@pytest.fixture(scope="session")
def file_server():
    """Its own groups are `locals`, which holds `sales`, and BUILTIN\\Users, which holds `legal` and di."""
    if os.getuid():
        needs.missing("root, to run a file server for several users")
    port = free_port()
    with home() as folder:
        folder.chmod(0o755)
        environment, config = _accounts(folder), folder / "smb.conf"

        def run(program, *arguments, **more):
            argv = [needs.program(program, "samba"), f"--configfile={config}", *arguments]
            done = subprocess.run(argv, env=environment, capture_output=True, text=True, **more)
            assert done.returncode == 0, done.stdout + done.stderr

        lines = [
            *smb_server_lines(folder, port),
            "netbios name = FILES",
            "read only = no",
        ]
        for share in SHARES:
            (folder / share).mkdir()
            (folder / share).chmod(0o755)
            lines += [f"[{share}]", f"path = {folder / share}"] + ["vfs objects = acl_xattr"] * (share != "modes")
            lines += ["acl_xattr:ignore system acls = yes"] * (share == "windows")
        config.write_text("\n".join(lines))
        run("net", "setlocalsid", DOMAIN)
        for at, user in enumerate(["root", *USERS]):
            sid = SIDS[user] if at else f"{DOMAIN}-500"
            run("pdbedit", "-a", "-t", "-u", user, "-U", sid, input=f"{SECRET}\n{SECRET}\n")
        for group in GROUPS:
            run("net", "groupmap", "add", f"sid={SIDS[group]}", f"unixgroup={group}", "type=domain")
        run("net", "groupmap", "add", f"sid={SIDS['locals']}", "unixgroup=locals", "type=local")
        run("net", "groupmap", "add", f"sid={BUILTIN_USERS}", "unixgroup=builtin", "ntgroup=Users", "type=builtin")
        for group, member in ((SIDS["locals"], "sales"), (BUILTIN_USERS, "legal"), (BUILTIN_USERS, "di")):
            run("net", "groupmap", "addmem", group, SIDS[member])
        argv = [needs.program("smbd", "samba"), "-F", "--no-process-group", f"--configfile={config}", "-l", folder]
        server = FileServer(folder, port, run)
        with serving(argv, port, env=environment):
            try:
                yield server
            finally:
                server.hang_up()
                with suppress(FileNotFoundError, ProcessLookupError):  # smbd starts it on demand, in its own group
                    os.killpg(int((folder / "samba-dcerpcd.pid").read_text()), signal.SIGKILL)


def random_entries(random, folder=False):
    """In any order, as tools other than Explorer leave them. The crawler, root, comes first."""
    sids = [*SIDS.values(), SIDS["staff"], WORLD, AUTHENTICATED, BUILTIN_USERS, "S-1-3-0", "S-1-5-18"]
    allowed = [FULL, 0x1301BF, 0x1200A9] + ([] if folder else [OPEN_TO_READ, 0x100116, 0x100081, 0x120088, 0x1])
    denied = [FULL, 0x200A9, 0x116, 0x10000] + ([] if folder else [0x1, 0x8, 0x20000])
    entries = [(ALLOW, 0, FULL, f"{DOMAIN}-500")]
    for _ in range(random.randint(1, 6)):
        kind, flags = random.choice([ALLOW, ALLOW, DENY]), random.choice([0, 0, 0, INHERITED, INHERIT_ONLY | 3])
        entries.append((kind, flags, random.choice(denied if kind else allowed), random.choice(sids)))
    return entries
