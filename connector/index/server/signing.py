"""Signing requests for Amazon OpenSearch Service, with botocore's signer and its search for credentials."""

from collections.abc import Mapping
from hashlib import sha256
from threading import Lock
from typing import Any
from urllib.parse import parse_qsl

from connector.errors import ConfigError, StoreUnavailableError

_SERVICE = "es"
_REMEDY = "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or elasticsearch.aws_profile, or give this machine a role"


class Signer:
    """Temporary credentials are renewed by botocore before they expire."""

    def __init__(self, region: str, profile: str | None) -> None:
        try:
            from botocore.session import Session
        except ImportError:
            raise ConfigError("elasticsearch.aws_region needs botocore", "pip install 'pagedex[aws]'") from None
        self._region = region
        self._session = Session(profile=profile)
        self._lock = Lock()

    def headers(self, method: str, url: str, body: bytes | None) -> Mapping[str, str]:
        from botocore.auth import SigV4Auth
        from botocore.awsrequest import AWSRequest

        place, _, query = url.partition("?")  # given apart, the parameters are encoded as the signature wants them
        payload = {"X-Amz-Content-SHA256": sha256(body or b"").hexdigest()}
        request = AWSRequest(method, place, payload, params=parse_qsl(query, keep_blank_values=True))
        SigV4Auth(self._credentials(), _SERVICE, self._region).add_auth(request)
        return dict(request.headers)

    def _credentials(self) -> Any:
        from botocore.exceptions import BotoCoreError, ClientError

        try:
            with self._lock:
                if found := self._session.get_credentials():
                    return found.get_frozen_credentials()
        except (BotoCoreError, ClientError, RuntimeError) as error:
            raise StoreUnavailableError(f"the AWS credentials cannot be had: {error}", _REMEDY) from None
        raise StoreUnavailableError("no AWS credentials were found", _REMEDY)
