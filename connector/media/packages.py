"""Telling ZIP and OLE files apart by what they hold."""

import re
from pathlib import Path
from zipfile import ZipFile

from connector.media.known import DOCX, OLE, PACKAGES, PPTX, PROTECTED_OOXML, XLSX, XPS, ZIP

_PACKAGES = frozenset(entry.name for entry in PACKAGES)
_PART_BYTES = 4 << 20
_MAIN_PART = re.compile(r"""contenttype\s*=\s*["']([^"']+?)\.main(?:\+xml)?["']""")
_TELLING_PARTS = {
    "word/document.xml": DOCX,
    "xl/workbook.xml": XLSX,
    "xl/workbook.bin": "application/vnd.ms-excel.sheet.binary.macroenabled.12",
    "ppt/presentation.xml": PPTX,
    "meta-inf/container.xml": "application/epub+zip",
    "index/document.iwa": "application/vnd.apple.iwork",
    "androidmanifest.xml": "application/vnd.android.package-archive",
    "meta-inf/manifest.mf": "application/java-archive",
}
_TELLING_STREAMS = {
    "encryptedpackage": PROTECTED_OOXML,
    "worddocument": "application/msword",
    "powerpoint document": "application/vnd.ms-powerpoint",
    "workbook": "application/vnd.ms-excel",
    "book": "application/vnd.ms-excel",
    "__properties_version1.0": "application/vnd.ms-outlook",
    "__nameid_version1.0": "application/vnd.ms-outlook",
    "visiodocument": "application/vnd.visio",
    "quill": "application/x-mspublisher",
}


def zip_type(path: Path) -> str | None:
    """What a ZIP file is, or `None` if it is too damaged to tell."""
    try:
        with ZipFile(path) as package:
            names = {name.lower().replace("\\", "/"): name for name in package.namelist()}
            if "mimetype" in names and (stated := _read(package, names["mimetype"]).strip()) in _PACKAGES:
                return stated
            content_types = names.get("[content_types].xml")
            for main in _MAIN_PART.findall(_read(package, content_types)) if content_types else ():
                # The main part's type is the file's, without the ".12" of those that allow macros.
                main = main.replace("macroenabledtemplate", "macroenabled")
                if stated := next((name for name in (main, f"{main}.12") if name in _PACKAGES), ""):
                    return stated
    except Exception:  # zipfile raises errors of many unrelated classes for a damaged file
        return None
    if any(name.startswith("_rels/.rels") for name in names) and any(".fdseq" in name for name in names):
        return XPS  # a printer driver may write each part in pieces, as `part/[0].piece`
    return next((found for part, found in _TELLING_PARTS.items() if part in names), ZIP)


def ole_type(path: Path) -> str | None:
    """What an OLE compound file is, by the streams at its root, or `None` if it is too damaged to tell."""
    import olefile

    try:
        with path.open("rb") as stream, olefile.OleFileIO(stream) as storage:
            names = {entry.name.lower() for entry in storage.root.kids}
    except Exception:  # as does olefile
        return None
    return next((found for name, found in _TELLING_STREAMS.items() if name in names), OLE) if names else None


def _read(package: ZipFile, name: str) -> str:
    if package.getinfo(name).flag_bits & 1:  # encrypted
        return ""
    with package.open(name) as part:
        return part.read(_PART_BYTES).replace(b"\0", b"").decode("latin-1").lower()
