"""Opening password-protected Microsoft Office files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from connector.content.metadata import Metadata
from connector.errors import EncryptedError, ParseError
from connector.parsers.base import Input

# Excel and PowerPoint encrypt a file that is only protected against changes with these, and open it without asking.
_BUILT_IN_PASSWORDS = ("VelvetSweatshop", "/01Hannes Ruescher/01")


@contextmanager
def decrypted(source: Input, metadata: Metadata | None = None) -> Iterator[Path]:
    """A temporary plain copy of a file that is known to be encrypted."""
    with TemporaryDirectory(prefix="pagedex-") as folder:
        plain = Path(folder, "plain")
        if not any(_decrypt(source.path, password, plain) for password in (*source.passwords, *_BUILT_IN_PASSWORDS)):
            raise EncryptedError
        if metadata is not None:
            metadata.add("encrypted", "true")
        yield plain


def _decrypt(path: Path, password: str, plain: Path) -> bool:
    import msoffcrypto
    from msoffcrypto.exceptions import InvalidKeyError

    if not password:
        return False
    with path.open("rb") as stream, plain.open("wb") as target:
        try:
            file = msoffcrypto.OfficeFile(stream)
            file.load_key(password=password, **({"verify_password": True} if file.format == "ooxml" else {}))
            file.decrypt(target)
        except InvalidKeyError:
            return False
        except (MemoryError, OSError, ParseError):
            raise
        except Exception as error:  # msoffcrypto meets an unknown scheme with an assertion or a bare Exception
            raise EncryptedError(
                "the file is encrypted in a way that cannot be opened here", "save a copy without the protection"
            ) from error
    return True
