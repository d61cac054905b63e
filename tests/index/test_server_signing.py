"""SigV4, through a relay on loopback that checks each request as it arrives with botocore's signer."""

import dataclasses
import json
import os
import re
from urllib.parse import parse_qsl

import pytest
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

from connector.errors import StoreError
from connector.index.server import ServerIndex
from tests.support.indexed import make_file, ranked, span

KEYS = Credentials("AKIDDUMMY", "dummy-secret", "dummy-session-token")


@pytest.fixture
def amazon(relay, monkeypatch):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(name, os.devnull)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", KEYS.access_key)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", KEYS.secret_key)
    monkeypatch.setenv("AWS_SESSION_TOKEN", KEYS.token)

    def answer(request):
        names, signature = re.search("SignedHeaders=(.*), Signature=(.*)", request.headers["authorization"]).groups()
        headers = {name: request.headers[name] for name in names.split(";")}
        query = parse_qsl(request.target.partition("?")[2], keep_blank_values=True)
        seen = AWSRequest(request.method, relay.settings.url + request.path, headers, request.body, query)
        seen.context["timestamp"] = headers["x-amz-date"]
        signer = SigV4Auth(KEYS, "es", "eu-west-1")
        canonical = signer.canonical_request(seen)
        expected = signer.signature(signer.string_to_sign(seen, canonical), seen)
        if (signature, headers["x-amz-content-sha256"]) != (expected, signer.payload(seen)) or "host" not in headers:
            return 403, json.dumps({"message": f"The signature does not match.\n\n{canonical}"}).encode()
        return (200, b'{"version": {"number": "8.19.0"}}') if request.path == "/" else relay.forward(request)

    monkeypatch.setattr(relay, "answer", answer)
    return dataclasses.replace(relay.settings, api_key=None, aws_region="eu-west-1")


@pytest.mark.parametrize("product", ["OpenSearch", "Elasticsearch"])
def test_every_kind_of_request_is_signed_as_it_is_sent(amazon, product):
    file = make_file("Ünï.pdf", "größer", "two")
    with ServerIndex(amazon) as index:
        index._connection._product = product  # the relay would always pass for Elasticsearch
        index.prepare()
        assert index.write([file]) == {}
        assert index.place([(file[0].placement, range(1, 3))]) == set()
        index.refresh()
        assert ranked(index, "größer") == ["Ünï.pdf:1"]
        index.delete([span(file)])
        index.finish_rebuild(index.start_rebuild())


def test_a_wrong_region_and_missing_credentials_are_named_without_the_token(amazon, monkeypatch):
    wrong = dataclasses.replace(amazon, aws_region="us-east-1")
    with ServerIndex(wrong) as index, pytest.raises(StoreError, match=r"does not match.*aws_region") as raised:
        index.stamp()
    assert KEYS.token not in str(raised.value)
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    with ServerIndex(amazon) as index, pytest.raises(StoreError, match="no AWS credentials"):
        index.stamp()
