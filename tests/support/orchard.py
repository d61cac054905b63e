"""The files that the browser tests search. Each test has words of its own."""

import io
import os
from datetime import UTC, datetime
from email.message import EmailMessage

import docx
import openpyxl
import pptx
import pymupdf

from tests.support.pdfs import draw_glyphs, make_pdf, new_pdf
from tests.support.web import zipped

MARKUP = "<img src=x onerror=document.title=1>"
FILES = 72
LEDGER_PAGES = 260
FILLER = "\n".join(f"Line {number} says little." for number in range(70))


def plant(workspace):
    docs, write = workspace.docs, workspace.write
    workspace.source["tags"] = {"farm": "hillside"}
    pages = ["Quince blossom", "Nothing here", "Walnuts ripen late", *(f"Harvest of year {n}" for n in range(5))]
    write("z/copy.pdf", make_pdf(docs / "almanac.pdf", pages).read_bytes())
    for number in range(12):
        write(f"plums/{number:02}.txt", f"🙂 Plums from tree {number}")
    write("plums/jam.md", "Jam of plums")
    write(f"{MARKUP}.txt", f"Literal {MARKUP} and <b>bold")
    write(f"{MARKUP}.docx", b"PK\x03\x04 cut short")
    write("page.html", "<html><body><p>hypertext</p><script>document.title = 1</script></body></html>")
    for number in range(35):
        write(f"clients/c{number:02}/bill{number:02}.txt", f"Invoice number {number}")
    write(
        "de/birnen.txt", "Die Birnen werden im Herbst geerntet und danach in einem kühlen Keller gelagert. Obstgarten"
    )
    late = write("en/pears.txt", "The pears are picked in autumn and are then stored in a cool cellar. Obstgarten")
    os.utime(late, (moment := datetime(2023, 12, 31, 23, 30, tzinfo=UTC).timestamp(), moment))
    write("long.txt", f"A gooseberry first.\n{FILLER}\nThen gooseberry and currant.\n{FILLER}\nA gooseberry last.")
    write("program.bin", bytes(range(256)) * 8)
    new_pdf(["Sealed"]).save(docs / "locked.pdf", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="other")
    _pdfs(docs)
    _office_files(docs)
    write("mail.eml", _mail())


def _pdfs(docs):
    make_pdf(docs / "ledger.pdf", [f"Bushels {'x' * (n % 7 + 1)} counted on day {n}" for n in range(LEDGER_PAGES)])
    make_pdf(docs / "lease.pdf", ["The tenant gives three", "months notice of any inter-", "national journey"])
    with new_pdf(["A plain paragraph"]) as document:
        document[0].add_text_annot((300, 400), "Ask the beekeeper")
        document.set_metadata({"title": "Apiary"})
        document.save(docs / "commented.pdf")
    with new_pdf(["Greeting"]) as document:
        draw_glyphs(document[0], ["م", "لا", "س", " ", "ر", "ا", "د"])
        document.save(docs / "arabic.pdf")
    for word, key, value in ("Damson", "UserUnit", "2"), ("Bullace", "CropBox", "[-100 -60 700 900]"):
        with new_pdf([word], size=30) as document:
            document.xref_set_key(document[0].xref, key, value)
            document.xref_set_key(document[0].xref, "Rotate", "90")
            document.save(docs / f"{key}.pdf")


def _office_files(docs):
    book = openpyxl.Workbook()
    book.active.title = "Sales"
    for row in [("Fruit", "Spring", "Autumn"), *((f"Sort {n}", n, 2 * n) for n in range(600)), ("Loquat", None, 77)]:
        book.active.append(row)
    book.create_sheet("Costs").append(("Ladders", 3))
    book.save(docs / "book.xlsx")

    text = docx.Document()
    text.add_heading("Grafting", 1)
    text.add_paragraph(f"Cut the scion {MARKUP}")
    for item in "Bind it", "Seal it":
        text.add_paragraph(item, style="List Number")
    table = text.add_table(3, 3)
    for row, cells in zip(
        table.rows, [("Stock", "Age", "Yield"), ("🙂 Old", "9", "4"), ("Scion", "", "12")], strict=True
    ):
        for cell, value in zip(row.cells, cells, strict=True):
            cell.text = value
    text.save(docs / "guide.docx")

    deck = pptx.Presentation()
    for title in "Welcome", "Withheld", "Espalier methods":
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text = title
    deck.slides[1].element.set("show", "0")
    slide.placeholders[1].text = "Train the branches flat"
    slide.notes_slide.notes_text_frame.text = "Mention the espalier at Versailles"
    deck.save(docs / "talk.pptx")


def _mail():
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "a@example.org", "b@example.org", "Papers"
    mail.set_content("Enclosures follow")
    mail.add_attachment(
        zipped({"a/first.txt": "An easement", "second.txt": "A covenant"}), "application", "zip", filename="papers.zip"
    )
    unnamed, text = io.BytesIO(), docx.Document()
    text.add_paragraph("Nameless rider")
    text.save(unnamed)
    mail.add_attachment(unnamed.getvalue(), "application", "octet-stream")
    return mail.as_bytes()
