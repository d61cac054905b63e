"""A folder of documents that keeps changing, and how an index of it differs from a fresh one."""

import io
import json
import random
import shutil
import subprocess
import time
import zipfile
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pymupdf

from benchmarks.measuring import Command, pagedex

_FOLDERS = 12
_SUFFIXES = {".txt": 30, ".pdf": 20, ".zip": 10, ".png": 1, ".rtf": 0.3}  # the last two need Tesseract and LibreOffice
_CHANGES = {"size": 8, "edit": 8, "grow": 4, "rename": 3, "swap": 2, "touch": 1, "folder": 0.5, "storm": 0.05}


class Churn:
    """It stays at about `size` files. Files are written in place, so a reader may find one half written."""

    def __init__(self, root: Path, size: int, seed: int) -> None:
        self.root = root
        self.changes = 0
        self._size = size
        self._random = random.Random(seed)
        self._folders = [root / self._name() for _ in range(_FOLDERS)]
        for folder in self._folders:
            folder.mkdir(parents=True)
        for _ in range(size):
            self._write(self._new_path())

    def change(self) -> None:
        """Create, delete, rewrite, append to, rename, swap, copy or touch a file, or rename a folder or most files."""
        files = sorted(path for folder in self._folders for path in folder.iterdir())
        file, other = self._random.sample(files, 2)
        kind = self._random.choices(list(_CHANGES), list(_CHANGES.values()))[0]
        self.changes += 1
        if kind == "size" and self._random.random() < len(files) / self._size - 0.5:
            file.unlink()
        elif kind == "size" and self._random.random() < 0.3:
            shutil.copy2(file, self._new_path(file.suffix))
        elif kind in {"size", "edit"}:
            self._write(file if kind == "edit" else self._new_path())
        elif kind == "rename":
            file.rename(self._new_path(file.suffix))
        elif kind == "swap":
            aside = file.rename(self._new_path(file.suffix))
            other.rename(file)
            aside.rename(other)
        elif kind == "grow":
            self._grow()
        elif kind == "storm":
            self._rename_again_and_again(files[len(files) // 8 :])
        elif kind == "touch":
            file.touch()
        else:
            self._folders[self._folders.index(file.parent)] = file.parent.rename(self.root / self._name())

    def _grow(self) -> None:
        """A log or a mailbox, which is started afresh once it is long."""
        path = self.root / self._random.choice(["app.log", "inbox.mbox"])
        text = " ".join(self._name() for _ in range(40))
        mail = f"From a@example.org Mon Jan  5 09:00:00 2026\nFrom: a@example.org\nSubject: {self._name()}\n\n{text}\n"
        with path.open("w" if path.exists() and path.stat().st_size > 20_000 else "a") as file:
            print(mail if path.suffix == ".mbox" else text, file=file)

    def _rename_again_and_again(self, files: list[Path]) -> None:
        for pause in (0.3, 1, 0.3, 0):
            files = [file.rename(self._new_path(file.suffix)) for file in files]
            time.sleep(pause)

    def _name(self) -> str:
        return f"{self._random.getrandbits(48):012x}"

    def _new_path(self, suffix: str | None = None) -> Path:
        suffix = suffix or self._random.choices(list(_SUFFIXES), list(_SUFFIXES.values()))[0]
        return self._random.choice(self._folders) / (self._name() + suffix)

    def _write(self, path: Path) -> None:
        pages = [" ".join(self._name() for _ in range(40)) for _ in range(self._random.randint(1, 8))]
        path.write_bytes(
            {".txt": _text, ".pdf": _pdf, ".zip": _archive, ".png": _scan, ".rtf": _rtf}[path.suffix](pages)
        )


def _text(pages: list[str]) -> bytes:
    return "\n\f".join(pages).encode()


def _pdf(pages: list[str]) -> bytes:
    with pymupdf.open() as document:
        for text in pages:
            document.new_page().insert_textbox((72, 72, 540, 740), text)
        return bytes(document.tobytes())


def _scan(pages: list[str]) -> bytes:
    with pymupdf.open(stream=_pdf([f"The harbour report, part {len(pages)}: {pages[0][:12]}"])) as document:
        return bytes(document[0].get_pixmap(dpi=150, clip=(60, 60, 400, 110), colorspace="gray").tobytes())


def _rtf(pages: list[str]) -> bytes:
    return ("{\\rtf1 " + "\\par ".join(pages * 3) + "}").encode()


def _archive(pages: list[str]) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for number, text in enumerate(pages):
            archive.writestr(f"{number}.txt", text)
    return data.getvalue()


def index_once(root: Path, *flags: str | Path, prefix: Command = ()) -> None:
    """Status 3 says that a file could not be parsed, as a PDF that was swapped with an archive may not be."""
    done = subprocess.run([*prefix, *pagedex("index", root, *flags)], capture_output=True, text=True)
    if done.returncode not in {0, 3}:
        raise SystemExit(f"pagedex index ended with {done.returncode}:\n{done.stderr}")


def differences(root: Path, *flags: str | Path, prefix: Command = ()) -> Counter[str]:
    """How many pages were `compared` with a new embedded index, and how many are `lost`, `stale` or `duplicate`."""
    with TemporaryDirectory() as data:
        index_once(root, "--data", data, prefix=prefix)
        fresh = dict(_pages("--data", data))
    pages = _pages(*flags)
    found = dict(pages)
    return Counter(
        compared=len(fresh),
        lost=len(fresh.keys() - found.keys()),
        stale=sum(fresh.get(place) != page for place, page in found.items()),
        duplicate=len(pages) - len(found),
    )


def _pages(*flags: str | Path) -> list[tuple[tuple[str, int], dict[str, Any]]]:
    lines = subprocess.run(pagedex("export", *flags), stdout=subprocess.PIPE, check=True).stdout.splitlines()
    pages = [json.loads(line) for line in lines]
    for page in pages:
        del page["file"]["indexing_date"]
    return [((page["path"]["virtual"], page["page"]["number"]), page) for page in pages]
