"""Inputs made from the corpus, the same in every run."""

import random
import re
from email.message import EmailMessage
from functools import cache
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pymupdf

_FILES_IN_A_FOLDER = 100
_MEMBERS_IN_A_FILE = 1000
_SCAN_DPI = 300


def pdfs(corpus: Path) -> list[Path]:
    return sorted(corpus.rglob("*.pdf"))


def longest_pdf(corpus: Path) -> Path:
    return max(pdfs(corpus), key=lambda path: pymupdf.open(path).page_count)


@cache
def words(corpus: Path) -> list[str]:
    """Running text from the longest PDF."""
    document = pymupdf.open(longest_pdf(corpus))
    return [word for number in range(min(document.page_count, 400)) for word in document[number].get_text().split()]


def passage(corpus: Path, chance: random.Random, length: int) -> str:
    start = chance.randrange(len(words(corpus)) - length)
    return " ".join(words(corpus)[start : start + length])


def small_files(corpus: Path, folder: Path, count: int, length: int = 150) -> Path:
    """Distinct text files of `length` words, which is about 1 KB."""
    chance = random.Random(count)
    for number in range(count):
        directory = folder / f"{number // _FILES_IN_A_FOLDER**2:03}" / f"{number // _FILES_IN_A_FOLDER % 100:02}"
        if number % _FILES_IN_A_FOLDER == 0:
            directory.mkdir(parents=True)
        (directory / f"note-{number}.txt").write_text(f"Note {number}\n{passage(corpus, chance, length)}\n")
    return folder


def mail(number: int, text: str) -> EmailMessage:
    message = EmailMessage()
    message["From"], message["To"] = f"Ann Archer <ann{number % 97}@example.org>", f"bob{number % 89}@example.org"
    message["Subject"], message["Date"] = f"Note {number}", "Mon, 05 Jan 2026 09:00:00 +0000"
    message["Message-ID"] = f"<{number}@example.org>"
    message.set_content(text)
    return message


def mailbox_entry(message: EmailMessage) -> str:
    escaped = message.as_string().replace("\nFrom ", "\n>From ")
    return f"From ann@example.org Mon Jan  5 09:00:00 2026\n{escaped}\n"


def packed_texts(corpus: Path, folder: Path, count: int) -> dict[str, Path]:
    """A folder for each form in which the same texts of about 1 KB are stored."""
    loose, zipped, mails, mailboxes = (folder / name for name in ("loose", "zipped", "mails", "mailboxes"))
    chance = random.Random(count)
    for start in range(0, count, _MEMBERS_IN_A_FILE):
        for each in (loose / str(start), zipped, mails / str(start), mailboxes):
            each.mkdir(parents=True, exist_ok=True)
        with (
            ZipFile(zipped / f"{start}.zip", "w", ZIP_DEFLATED) as archive,
            (mailboxes / f"{start}.mbox").open("w") as box,
        ):
            for number in range(start, min(start + _MEMBERS_IN_A_FILE, count)):
                text = f"Note {number}\n{passage(corpus, chance, 150)}\n"
                message = mail(number, text)
                (loose / str(start) / f"note-{number}.txt").write_text(text)
                archive.writestr(f"note-{number}.txt", text)
                (mails / str(start) / f"note-{number}.eml").write_bytes(message.as_bytes())
                box.write(mailbox_entry(message))
    return {"a loose file": loose, "a ZIP member": zipped, "a loose mail": mails, "a mail in a mailbox": mailboxes}


def scan(corpus: Path, path: Path, pages: int) -> list[set[str]]:
    """Colour pictures of well-filled pages of the longest PDF. Returns the words on each."""
    original, scanned, truth = pymupdf.open(longest_pdf(corpus)), pymupdf.open(), []
    filled = (page for page in original.pages(original.page_count // 10) if len(page.get_text()) > 1500)
    for page, _ in zip(filled, range(pages), strict=False):
        picture = page.get_pixmap(dpi=_SCAN_DPI).tobytes("jpeg", jpg_quality=80)
        scanned.new_page(width=page.rect.width, height=page.rect.height).insert_image(page.rect, stream=picture)
        truth.append(vocabulary(page.get_text(flags=0)))
    scanned.save(path)
    return truth


def vocabulary(text: str) -> set[str]:
    """Hyphens between letters do not count, also at a line end: Pagedex joins divided words, and Tesseract does not."""
    return set(re.findall(r"[^\W_]+", re.sub(r"(?<=[^\W\d])-\n*(?=[^\W\d])", "", text).casefold()))


def long_pdf(corpus: Path, path: Path, pages: int) -> Path:
    """The first thousand pages of the longest PDF, over and over."""
    document = pymupdf.open()
    while document.page_count < pages:
        original = pymupdf.open(longest_pdf(corpus))
        last = min(original.page_count, 1000, pages - document.page_count) - 1
        document.insert_pdf(original, to_page=last, links=False)
    document.save(path)
    return path


def sheet(corpus: Path, path: Path, rows: int) -> Path:
    chance, book = random.Random(rows), openpyxl.Workbook(write_only=True)
    table = book.create_sheet("Orders")
    for number in range(rows):
        table.append([number, passage(corpus, chance, 4), chance.random() * 1000, f"item {number % 500}", number % 7])
    book.save(path)
    return path
