import os
from contextlib import closing

from tests.support.daemon import Running

READER = {"Authorization": "Bearer hush", "X-Forwarded-User": "daemon"}


def test_a_change_of_permissions_at_any_height_is_noticed_between_listings(workspace, top):
    workspace.docs = top
    workspace.source |= {"url": str(top), "permissions": True, "interval": "1d"}
    workspace.settings |= {"access": {"user_header": "X-Forwarded-User"}, "daemon": {"token": "hush"}}
    file = workspace.write("sub/a.txt", "secret")
    os.chown(top.parent, 0, 0)
    with closing(Running(workspace)) as daemon:

        def finds(count):
            daemon.until(lambda: daemon.get("/api/search?q=secret", headers=READER).json().get("total_files") == count)

        finds(1)
        for path in (file, file.parent, top, top.parent):
            path.chmod(0o700)
            finds(0)
            path.chmod(0o755)
            finds(1)
        daemon.stop()
        assert sum(each["parsed"] for each in daemon.passes) == 1


def test_a_header_without_a_token_is_refused_at_the_start(workspace):
    workspace.settings["access"] = {"user_header": "X-Forwarded-User"}
    done = workspace.run("run", "--listen", "127.0.0.1:0")
    assert (done.returncode, "believed only together with the token" in done.stderr) == (2, True)
