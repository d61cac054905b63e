"""Opening password-protected OpenDocument packages (ODF 1.3, part 2, section 3.4)."""

import hashlib
import zlib
from base64 import b64decode
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from lxml import etree

from connector.errors import EncryptedError, TooLargeError
from connector.parsers.base import Input
from connector.parsers.markup.zipped import parse_xml

_MANIFEST = "META-INF/manifest.xml"
_WHOLE = "encrypted-package"  # since LibreOffice 24.8, one encrypted member holds the whole plain package
_MOST_ITERATIONS, _MOST_PASSES, _MOST_KIBIBYTES = 10_000_000, 100, 1 << 19


def is_encrypted(package: ZipFile) -> bool:
    return _MANIFEST in package.NameToInfo and b"encryption-data" in package.read(_MANIFEST)


@contextmanager
def decrypted_package(package: ZipFile, source: Input) -> Iterator[Path]:
    """A temporary plain copy of the package."""
    entries = parse_xml(package.read(_MANIFEST)).iterfind("{*}file-entry[{*}encryption-data]")
    manifest = {entry["file-entry.full-path"]: entry for entry in map(_parameters, entries)}
    manifest = {name: entry for name, entry in manifest.items() if name in package.NameToInfo}
    main = _WHOLE if _WHOLE in manifest else "content.xml"
    if main not in manifest or "key-derivation.salt" not in manifest[main]:
        raise _unknown_scheme()
    budget = source.limits.expansion_budget(source.path.stat().st_size)
    for password in source.passwords:
        if content := _decrypt(package.read(main), manifest[main], password, budget):
            break
    else:
        raise EncryptedError
    with TemporaryDirectory(prefix="pagedex-") as folder:
        plain = Path(folder, "plain")
        if main == _WHOLE:
            plain.write_bytes(content)
        else:
            with ZipFile(plain, "w") as target:
                for name, entry in manifest.items():
                    data = content if name == main else _decrypt(package.read(name), entry, password, budget)
                    target.writestr(name, data)
                    budget -= len(data)
        yield plain


def _parameters(entry: etree._Element) -> dict[str, str]:
    """The attributes in and under a manifest entry, as `element.attribute`."""
    return {
        f"{etree.QName(element).localname}.{etree.QName(name).localname}": str(value)
        for element in entry.iter("{*}*")
        for name, value in element.items()
    }


def _decrypt(data: bytes, parameters: dict[str, str], password: str, budget: int) -> bytes:
    """The member's bytes, or none if the password is wrong."""
    deflated = _decipher(data, parameters, _key(parameters, password))
    inflater = zlib.decompressobj(-zlib.MAX_WBITS)
    try:
        plain = inflater.decompress(deflated, budget + 1)
    except zlib.error:
        return b""
    if len(plain) > budget:
        raise TooLargeError("it unpacks to more than the limit", limits=["max_expansion_ratio"])
    # Noise can pass for a short deflate stream, but not for one of the stated size.
    return plain if inflater.eof and len(plain) == int(parameters.get("file-entry.size", len(plain))) else b""


def _key(parameters: dict[str, str], password: str) -> bytes:
    digest = (
        "sha256" if parameters.get("start-key-generation.start-key-generation-name", "").endswith("256") else "sha1"
    )
    start = hashlib.new(digest, password.encode()).digest()
    salt, size = b64decode(parameters["key-derivation.salt"]), int(parameters.get("key-derivation.key-size", 16))
    if "key-derivation.argon2-memory" in parameters:
        from cryptography.hazmat.primitives.kdf.argon2 import Argon2id

        passes, memory, lanes = (
            int(parameters[f"key-derivation.argon2-{n}"]) for n in ("iterations", "memory", "lanes")
        )
        if passes > _MOST_PASSES or memory > _MOST_KIBIBYTES:
            raise _unknown_scheme()
        return Argon2id(salt=salt, length=size, iterations=passes, lanes=lanes, memory_cost=memory).derive(start)
    if not 0 < (iterations := int(parameters.get("key-derivation.iteration-count", 0))) <= _MOST_ITERATIONS:
        raise _unknown_scheme()
    return hashlib.pbkdf2_hmac("sha1", start, salt, iterations, size)


def _decipher(data: bytes, parameters: dict[str, str], key: bytes) -> bytes:
    from cryptography.exceptions import InvalidTag
    from cryptography.hazmat.primitives.ciphers import Cipher, aead, algorithms, modes

    name, vector = parameters["algorithm.algorithm-name"], b64decode(parameters["algorithm.initialisation-vector"])
    if name.endswith("-cbc"):
        return Cipher(algorithms.AES(key), modes.CBC(vector)).decryptor().update(data)
    if name.endswith("-gcm"):
        try:
            return aead.AESGCM(key).decrypt(vector, data[len(vector) :], None)
        except InvalidTag:
            return b""
    raise _unknown_scheme()


def _unknown_scheme() -> EncryptedError:
    return EncryptedError("the file is encrypted in a way that cannot be opened here", "save it again with LibreOffice")
