import socket
from contextlib import closing

import pytest
import trustme

from connector.errors import ConfigError
from connector.execution.dask.client import scheduler_address
from tests.support.clusters import Cluster
from tests.support.stores import free_port
from tests.support.workspace import ROOT


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        ("tcp://scheduler:8786", "tcp://scheduler:8786"),
        (" TLS://scheduler:9000/ ", "tls://scheduler:9000"),
        ("scheduler:9000", "tcp://scheduler:9000"),
        ("scheduler", "tcp://scheduler:8786"),
        ("[::1]:8786", "tcp://[::1]:8786"),
    ],
)
def test_an_address_is_read_as_people_type_it(typed, address):
    assert scheduler_address(typed) == address


@pytest.mark.parametrize("typed", ["http://scheduler:8787", "tcp://scheduler:99999", "tcp://", "tcp://a:hush@b:1"])
def test_a_wrong_address_is_refused_without_being_repeated(typed):
    with pytest.raises(ConfigError, match=r"^the cluster's address cannot be read \(write tcp://HOST:8786"):
        scheduler_address(typed)


def test_an_unreachable_scheduler_gets_one_line(workspace):
    address = f"tcp://127.0.0.1:{free_port()}"
    done = workspace.run("index", "--cluster", address)
    [line] = done.stderr.splitlines()
    assert done.returncode == 1
    assert f"the scheduler at {address} cannot be reached" in line
    assert "dask scheduler" in line


def test_a_port_that_stays_silent_gets_one_line(workspace):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        [line] = workspace.run("index", "--cluster", f"127.0.0.1:{silent.getsockname()[1]}").stderr.splitlines()
    assert "cannot be reached: no answer" in line


def test_a_missing_extra_gets_one_line(workspace, tmp_path):
    (tmp_path / "distributed.py").write_text("raise ModuleNotFoundError")
    argv = ["--cluster", f"tcp://127.0.0.1:{free_port()}"]
    [line] = workspace.run("index", *argv, env={"PYTHONPATH": f"{ROOT}:{tmp_path}"}).stderr.splitlines()
    assert "pip install 'pagedex[cluster]'" in line


def test_tls_is_set_up_by_dasks_own_settings(workspace, tmp_path):
    authority, prefix = trustme.CA(), "DASK_DISTRIBUTED__COMM__"
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "node.pem")
    env = {f"{prefix}TLS__{role}__CERT": str(tmp_path / "node.pem") for role in ("SCHEDULER", "WORKER", "CLIENT")}
    env |= {f"{prefix}TLS__CA_FILE": str(tmp_path / "ca.pem"), f"{prefix}REQUIRE_ENCRYPTION": "True"}
    workspace.write("a.txt", "Sent under seal")
    with closing(Cluster(tmp_path / "cluster", env, "tls")) as cluster:
        cluster.add_worker()
        [line] = workspace.run("index", "--cluster", cluster.address).stderr.splitlines()
        assert "distributed.comm.tls" in line
        assert workspace.run("index", "--cluster", cluster.address, env=env).returncode == 0
    assert workspace.find("seal") == [("/a.txt", 1)]
