"""A server's own certificate authority."""

import ssl
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
import trustme
from cryptography import x509

from connector.errors import ConfigError, StoreError
from connector.index.server import ServerIndex
from tests.support.relay import Relay


def test_an_authority_without_key_usage_is_trusted_also_where_python_is_strict(server, tmp_path, monkeypatch):
    add, create = x509.CertificateBuilder.add_extension, ssl.create_default_context

    def all_but_key_usage(builder, extension, critical):
        return builder if isinstance(extension, x509.KeyUsage) else add(builder, extension, critical)

    def as_in_python_3_13(**options):
        context = create(**options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(x509.CertificateBuilder, "add_extension", all_but_key_usage)
    monkeypatch.setattr(ssl, "create_default_context", as_in_python_3_13)
    with closing(Relay(server, tmp_path)) as relay, ServerIndex(relay.settings) as index:
        assert index.stamp() is None


def test_another_authority_or_host_name_is_refused_without_asking_for_what_is_set(relay, tmp_path):
    trustme.CA().cert_pem.write_to_path(tmp_path / "other.pem")
    other_name = relay.settings.url.replace("127.0.0.1", "localhost")
    for change in ({"ca_certificate": str(tmp_path / "other.pem")}, {"url": other_name}):
        with ServerIndex(replace(relay.settings, **change)) as index, pytest.raises(StoreError, match="signed the"):
            index.stamp()


def test_a_file_without_a_certificate_is_named(relay):
    with pytest.raises(ConfigError, match="holds no PEM certificate"):
        ServerIndex(replace(relay.settings, ca_certificate=__file__)).stamp()


def test_an_authority_in_a_closed_folder_is_not_called_missing(relay):
    code = """
import os, sys
from connector.index.server.client import make_client
from connector.index.settings import ServerSettings
if os.geteuid() == 0:
    os.seteuid(65534)
try:
    make_client(ServerSettings(url=sys.argv[1], ca_certificate=sys.argv[2]))
except Exception as error:
    print(error)
"""
    folder = Path(relay.settings.ca_certificate).parent
    folder.chmod(0)
    try:
        command = [sys.executable, "-c", code, relay.settings.url, relay.settings.ca_certificate]
        said = subprocess.check_output(command, text=True, cwd=Path(__file__).parents[2])
    finally:
        folder.chmod(0o700)
    assert "ca.pem: Permission denied" in said
