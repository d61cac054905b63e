import hashlib
import zlib
from base64 import b64encode
from zipfile import ZipFile

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id

from connector.parsers.office.documents import OdtParser
from tests.support.office import odf, texts
from tests.support.parsing import run

SALT, NONCE = b"s" * 16, b"n" * 12


def wholly_encrypted(tmp_path, memory=64):
    """A package as LibreOffice 24.8 and later encrypt it."""
    plain = odf(tmp_path / "plain.odt", "<office:text><text:p>inside</text:p></office:text>").read_bytes()
    key = Argon2id(salt=SALT, length=32, iterations=3, lanes=4, memory_cost=64).derive(
        hashlib.sha256(b"sesame").digest()
    )
    manifest = f"""<manifest><file-entry full-path="encrypted-package" size="{len(plain)}"><encryption-data>
    <algorithm algorithm-name="http://www.w3.org/2009/xmlenc11#aes256-gcm"
      initialisation-vector="{b64encode(NONCE).decode()}"/>
    <start-key-generation start-key-generation-name="http://www.w3.org/2001/04/xmlenc#sha256"/>
    <key-derivation argon2-iterations="3" argon2-memory="{memory}" argon2-lanes="4" key-size="32"
      salt="{b64encode(SALT).decode()}"/></encryption-data></file-entry></manifest>"""
    with ZipFile(path := tmp_path / "locked.odt", "w") as package:
        package.writestr("META-INF/manifest.xml", manifest)
        package.writestr("encrypted-package", NONCE + AESGCM(key).encrypt(NONCE, zlib.compress(plain, wbits=-15), None))
    return path


def test_a_wholly_encrypted_package_opens_with_its_password_only(tmp_path):
    path = wholly_encrypted(tmp_path)
    assert run(OdtParser(), path, passwords=("wrong",)).failure.status == "encrypted"
    assert texts(run(OdtParser(), path, passwords=("wrong", "sesame"))) == ["inside"]


def test_a_key_that_would_take_all_memory_is_not_derived(tmp_path):
    failure = run(OdtParser(), wholly_encrypted(tmp_path, memory=1 << 30), passwords=("sesame",)).failure
    assert (failure.status, "cannot be opened here" in failure.message) == ("encrypted", True)
