"""An office share made from the corpus, the same in every run.

By count it is 35% PDF, 25% DOCX, 15% XLSX, 5% PPTX and 20% mail, and a quarter of the mails have an attachment.
Sizes are log-normal, as those of real files are: most are short, and a few are many times the median.
"""

import html
import io
import random
from datetime import UTC, date, datetime, timedelta
from email.message import EmailMessage
from email.utils import format_datetime
from pathlib import Path

import docx
import pptx
import pymupdf
import xlsxwriter
from pptx.util import Cm

from benchmarks import inputs

MIX = {"pdf": 35, "docx": 25, "xlsx": 15, "pptx": 5, "eml": 20}
_ATTACHED = {"pdf": 60, "docx": 25, "xlsx": 15}
_SHARE_WITH_ATTACHMENT = 0.25
_MEDIAN_PAGES, _MEDIAN_ROWS, _MEDIAN_SLIDES, _MEDIAN_MAIL_PARAGRAPHS = 4, 200, 15, 4
_DEPARTMENTS = ("finance", "legal", "people", "projects", "sales")
_FIRST_DAY = date(2020, 1, 1)
_WORD_STYLES = ("Normal", "Default", "No List", "Title", "Heading", "Header", "Footer", "List", "Table Grid")


def office_share(corpus: Path, folder: Path, count: int) -> Path:
    maker = _Maker(corpus, random.Random(count))
    kinds = [kind for kind, percent in MIX.items() for _ in range(max(1, count * percent // 100))]
    maker.chance.shuffle(kinds)
    for number, kind in enumerate(kinds):
        directory = folder / maker.chance.choice(_DEPARTMENTS) / str(maker.day().year)
        directory.mkdir(parents=True, exist_ok=True)
        (directory / f"file-{number}.{kind}").write_bytes(maker.file(kind))
    return folder


class _Maker:
    def __init__(self, corpus: Path, chance: random.Random) -> None:
        self.corpus, self.chance = corpus, chance
        self.manuals = [pymupdf.open(path) for path in inputs.pdfs(corpus)]

    def file(self, kind: str) -> bytes:
        return {"pdf": self.pdf, "docx": self.report, "xlsx": self.book, "pptx": self.deck, "eml": self.mail}[kind]()

    def pdf(self) -> bytes:
        """A run of pages from any place in the corpus, with their fonts and drawings."""
        [manual] = self.chance.choices(self.manuals, [manual.page_count for manual in self.manuals])
        pages = min(self.size(_MEDIAN_PAGES), manual.page_count)
        first, part = self.chance.randrange(manual.page_count - pages + 1), pymupdf.open()
        part.insert_pdf(manual, from_page=first, to_page=first + pages - 1, links=False)
        part.set_metadata({"title": self.text(3, 6)})
        return part.tobytes(garbage=1, deflate=True, no_new_id=True)

    def report(self) -> bytes:
        """Each section fills about a page. Every second one has a list, and every third a table."""
        document = docx.Document()
        for style in list(document.styles):  # Word saves the styles in use, and this template has 160
            if not style.name.startswith(_WORD_STYLES):
                style.delete()
        document.core_properties.title = document.add_heading(self.text(3, 6), 0).text
        document.sections[0].header.paragraphs[0].text = self.text(3, 6)
        document.sections[0].footer.paragraphs[0].text = self.text(2, 4)
        for section in range(self.size(_MEDIAN_PAGES)):
            document.add_heading(self.text(2, 6), 2 if section % 3 else 1)
            for _ in range(5):
                paragraph = document.add_paragraph(self.text(20, 50) + " ")
                paragraph.add_run(self.text(1, 4)).bold = True
                paragraph.add_run(" " + self.text(10, 40))
            for _ in range(5 if section % 2 else 0):
                document.add_paragraph(self.text(5, 15), "List Bullet" if section % 4 == 1 else "List Number")
            if section % 3 == 1:
                table = document.add_table(0, 4, "Table Grid")
                for values in self.table(self.chance.randint(4, 14)):
                    for cell, value in zip(table.add_row().cells, values, strict=True):
                        cell.text = value
        document.save(saved := io.BytesIO())
        return saved.getvalue()

    def book(self) -> bytes:
        """A list of orders with dates, amounts and a formula. Every second workbook also has a short summary."""
        chance, book = self.chance, xlsxwriter.Workbook(saved := io.BytesIO(), {"strings_to_urls": False})
        bold, day, money, percent = (
            book.add_format(style)
            for style in ({"bold": True}, {"num_format": "dd/mm/yyyy"}, {"num_format": "#,##0.00"}, {"num_format": 9})
        )
        sheet, customers = book.add_worksheet("Orders"), [self.text(2, 3) for _ in range(40)]
        sheet.write_string(0, 0, self.text(3, 6), bold)
        sheet.write_row(2, 0, ("Order", "Date", "Customer", "Item", "Quantity", "Price", "Discount", "Total"), bold)
        for row in range(3, 3 + self.size(_MEDIAN_ROWS)):
            quantity, price = chance.randint(1, 200), chance.randint(100, 99_999) / 100
            sheet.write_number(row, 0, 10_000 + row)
            sheet.write_datetime(row, 1, self.day(), day)
            sheet.write_string(row, 2, chance.choice(customers))
            sheet.write_string(row, 3, self.text(2, 8))
            sheet.write_number(row, 4, quantity)
            sheet.write_number(row, 5, price, money)
            sheet.write_number(row, 6, chance.randint(0, 30) / 100, percent)
            sheet.write_formula(row, 7, f"=E{row + 1}*F{row + 1}", money, quantity * price)
        if chance.random() < 0.5:
            summary = book.add_worksheet("Summary")
            for row, values in enumerate(self.table(12)):
                for column, value in enumerate(values):
                    summary.write_string(row, column, value, None if row else bold)
        book.close()
        return saved.getvalue()

    def deck(self) -> bytes:
        """Slides of bullets. Every fifth has a table instead, and every third has notes."""
        deck = pptx.Presentation()
        for number in range(self.size(_MEDIAN_SLIDES, spread=0.6)):
            has_table = number % 5 == 4
            slide = deck.slides.add_slide(deck.slide_layouts[5 if has_table else 1])
            slide.shapes.title.text = self.text(2, 6)
            if has_table:
                table = slide.shapes.add_table(6, 4, Cm(1), Cm(4), Cm(23), Cm(10)).table
                for row, values in zip(table.rows, self.table(5), strict=True):
                    for cell, value in zip(row.cells, values, strict=True):
                        cell.text = value
            else:
                slide.placeholders[1].text = "\n".join(self.text(4, 12) for _ in range(self.chance.randint(3, 6)))
            if number % 3 == 2:
                slide.notes_slide.notes_text_frame.text = self.text(20, 60)
        deck.save(saved := io.BytesIO())
        return saved.getvalue()

    def mail(self) -> bytes:
        """Plain text with HTML beside it, as mail programs send it."""
        chance, message = self.chance, EmailMessage()
        people = [f"Person {number} <person{number}@example.org>" for number in chance.sample(range(50), 4)]
        message["From"], message["To"], message["Cc"] = people[0], ", ".join(people[1:3]), people[3]
        message["Date"] = format_datetime(datetime.fromordinal(self.day().toordinal()).replace(tzinfo=UTC))
        message["Subject"], message["Message-ID"] = self.text(3, 8), f"<{chance.getrandbits(64):x}@example.org>"
        paragraphs = [self.text(15, 60) for _ in range(self.size(_MEDIAN_MAIL_PARAGRAPHS))]
        message.set_content("\n\n".join(paragraphs))
        body = "".join(f'<p class="Normal"><span lang="en">{html.escape(text)}</span></p>\n' for text in paragraphs)
        style = "<style>p.Normal {margin: 0; font: 11pt sans-serif}</style>"
        message.add_alternative(f"<html><head>{style}</head><body><div>{body}</div></body></html>", subtype="html")
        if chance.random() < _SHARE_WITH_ATTACHMENT:
            [kind] = chance.choices(list(_ATTACHED), list(_ATTACHED.values()))
            message.add_attachment(self.file(kind), "application", "octet-stream", filename=f"attachment.{kind}")
        return message.as_bytes()

    def table(self, rows: int) -> list[tuple[str, ...]]:
        values = (
            (self.text(1, 3), self.text(3, 10), str(self.day()), f"{self.chance.uniform(1, 9999):,.2f}")
            for _ in range(rows)
        )
        return [("Item", "Description", "Due", "Amount"), *values]

    def text(self, least: int, most: int) -> str:
        words = inputs.passage(self.corpus, self.chance, self.chance.randint(least, most))
        return "".join(filter(str.isprintable, words))  # XML forbids control characters

    def day(self) -> date:
        return _FIRST_DAY + timedelta(self.chance.randrange(5 * 365))

    def size(self, median: int, spread: float = 1) -> int:
        return max(1, round(median * self.chance.lognormvariate(0, spread)))
