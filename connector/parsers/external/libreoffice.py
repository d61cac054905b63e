"""Laying a text document or a presentation out as PDF, with LibreOffice."""

import os
import re
import shutil
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from connector.errors import ParseError
from connector.parsers.base import Input

INSTALL = (
    "install LibreOffice: apt install libreoffice-writer fonts-crosextra-carlito fonts-crosextra-caladea "
    "fonts-liberation"
)

_MAC_PROGRAM = "/Applications/LibreOffice.app/Contents/MacOS/soffice"
_SHARE_OF_TIME_LIMIT = 0.75
_TERMINATED = 255  # its exit status after SIGTERM
# Word exports the blank pages that odd and even section breaks add; LibreOffice leaves them out unless told.
TEXT = 'pdf:writer_pdf_Export:{"IsSkipEmptyPages":{"type":"boolean","value":"false"}}'
SLIDES = 'pdf:impress_pdf_Export:{"ExportHiddenSlides":{"type":"boolean","value":"true"}}'
_PROVIDERS = "ucb.Configuration/ContentProviders/Local/SecondaryKeys/Office/ProviderData/Provider"
_REMOTE_PROVIDERS = ("3", "4", "4a", "6", "12", "12a", "12b", "43", "999")  # HTTP, WebDAV, FTP, CMIS and GIO
_SETTINGS = (
    # The DOC reader fetches linked pictures in spite of the other settings, so no remote scheme has a handler.
    *((_PROVIDERS + number, "URLTemplate", "disabled") for number in _REMOTE_PROVIDERS),
    ("Office.Common/Security/Scripting", "DisableMacrosExecution", "true"),
    ("Office.Common/Security/Scripting", "MacroSecurityLevel", "3"),
    ("Office.Common/Security/Scripting", "DisableActiveContent", "true"),
    ("Office.Common/Security/Scripting", "BlockUntrustedRefererLinks", "true"),
    ("Office.Writer/Content/Update", "Link", "2"),  # never
    ("Office.Common/Misc", "UseLocking", "false"),
    ("Setup/Office", "ooSetupInstCompleted", "true"),
)


def unavailable() -> str | None:
    """`None` if LibreOffice is installed; otherwise how to install it."""
    return None if _program() else INSTALL


def has_impress() -> bool:
    """Linux distributions pack each of LibreOffice's programs by itself, and each comes with a launcher."""
    if not (program := _program()):
        return False
    folder = Path(program).resolve().parent
    return (folder / "simpress").exists() or not (folder / "swriter").exists()


@contextmanager
def to_pdf(source: Input, suffix: str, target: str = TEXT) -> Iterator[Path]:
    """The file as a temporary PDF. `suffix` names its format, such as `.docx`.

    LibreOffice gets a copy of the file and a private profile that runs no macro and follows no link. It is stopped
    before the worker's time limit, so that the caller can still read the file another way.
    """
    from connector.parsers.external.programs import describe_failure, raise_if_killed, run_program

    program = _program()
    if not program:
        raise ParseError("LibreOffice is not installed", INSTALL)
    with TemporaryDirectory(prefix="pagedex-render-") as folder:
        copy = Path(folder, f"document.{suffix.lstrip('.')}")
        copy.write_bytes(_without_rtf_links(source.path.read_bytes()))
        profile = f"-env:UserInstallation={_profile().as_uri()}"
        finished = run_program(
            [program, profile, "--headless", "--norestore", "--convert-to", target, "--outdir", folder, copy],
            seconds=source.limits.parse_seconds * _SHARE_OF_TIME_LIMIT,
            env={"PATH": os.environ.get("PATH", os.defpath), "HOME": str(Path.home()), "TMPDIR": folder},
            check=False,
        )
        if status := finished.status:
            _profile_folder.cache_clear()  # a LibreOffice that outlives its launcher still holds the profile
            raise_if_killed("LibreOffice", -signal.SIGTERM if status == _TERMINATED else status)
            raise ParseError(describe_failure("LibreOffice", finished), "check that LibreOffice can read the file")
        pdf = copy.with_suffix(".pdf")
        if not pdf.exists():
            raise ParseError("LibreOffice cannot open the file", "check that it opens in its own program")
        yield pdf


def _without_rtf_links(data: bytes) -> bytes:
    """The RTF reader loads `INCLUDEPICTURE` whatever the settings, and RTF can spell that word in many ways.

    So every field but a page number loses its instruction, and keeps its saved result.
    """
    if b"{\\rt" not in data[:256]:
        return data
    page_number = rb"(?:[\s{]|\\(?!u-?\d|bin)[a-z]+-?\d*){0,100}+(?:NUM|SECTION)?PAGES?\b"
    return re.sub(rb"\\fldinst(?!" + page_number + rb")", rb"\\*\\fldno", data)


def _program() -> str | None:
    return shutil.which("soffice") or shutil.which("libreoffice") or shutil.which(_MAC_PROGRAM)


def _profile() -> Path:
    """This thread's profile. Two conversions cannot share one, and a new one costs as much as a conversion."""
    from threading import get_ident

    profile = Path(_profile_folder(os.getpid(), get_ident()).name)
    items = "".join(
        f'<item oor:path="/org.openoffice.{path}"><prop oor:name="{name}"><value>{value}</value></prop></item>'
        for path, name, value in _SETTINGS
    )
    settings = profile / "user" / "registrymodifications.xcu"
    if not settings.exists():
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text(f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>')
    return profile


@cache
def _profile_folder(process: int, thread: int) -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="pagedex-libreoffice-", ignore_cleanup_errors=True)
