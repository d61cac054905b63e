"""Making PDFs and scans."""

import io

import pymupdf
from PIL import Image

TEXT_AREA = pymupdf.Rect(72, 100, 540, 740)


def new_pdf(pages, size=11):
    """An open document with one page for each text, in Latin script."""
    document = pymupdf.open()
    for text in pages:
        spare = document.new_page().insert_textbox(TEXT_AREA, text, fontsize=size)
        assert spare >= 0, "the text does not fit on a page"
    return document


def make_pdf(path, pages, **save_options):
    with new_pdf(pages) as document:
        document.save(path, **save_options)
    return path


def picture_of(text, dpi=150):
    """A grey picture of a page with this text."""
    with new_pdf([text], size=16) as document:
        return document[0].get_pixmap(dpi=dpi, colorspace="gray").pil_image()


def png(picture: Image.Image):
    data = io.BytesIO()
    picture.save(data, "PNG")
    return data.getvalue()


def make_scan(path, pages):
    """A PDF whose pages are pictures of the texts, without a text layer."""
    with pymupdf.open() as document:
        for text in pages:
            page = document.new_page()
            page.insert_image(page.rect, stream=png(picture_of(text)))
        document.save(path, deflate=True)
    return path


def unreadable_by_pymupdf(path, text="Only the second engine reads this page"):
    """A PDF whose page tree declares no pages although it has one. pdfium counts them, and MuPDF believes it."""
    with new_pdf([text]) as document:
        path.write_bytes(document.tobytes().replace(b"/Count 1", b"/Count 0"))
    return path


def draw_glyphs(page, glyphs, top=200):
    """Draw one glyph for each entry, from left to right, in a font that says that the glyph means that text."""
    document = page.parent
    codes = {text: code for code, text in enumerate(dict.fromkeys(glyphs), start=65)} | {" ": 32}
    pairs = "\n".join(f"<{code:02x}> <{text.encode('utf-16-be').hex()}>" for text, code in codes.items())
    table = add_stream(
        document,
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap /CMapName /Made def /CMapType 2 def\n"
        f"1 begincodespacerange <00> <ff> endcodespacerange {len(codes)} beginbfchar\n{pairs}\nendbfchar\n"
        "endcmap CMapName currentdict /CMap defineresource pop end end".encode(),
    )
    font = f"<</Type/Font/Subtype/Type1/BaseFont/Courier/ToUnicode {table} 0 R>>"
    shown = bytes(codes[text] for text in glyphs).hex()
    commands = add_stream(document, f"BT /Made{table} 12 Tf 72 {page.rect.height - top} Td <{shown}> Tj ET".encode())
    resources = int(document.xref_get_key(page.xref, "Resources")[1].split()[0])
    document.xref_set_key(resources, f"Font/Made{table}", font)
    contents = " ".join(f"{number} 0 R" for number in (*page.get_contents(), commands))
    document.xref_set_key(page.xref, "Contents", f"[{contents}]")


def add_stream(document, data):
    """The number of a new stream object."""
    number = document.get_new_xref()
    document.update_object(number, "<<>>")
    document.update_stream(number, data)
    return number


def write(page, text, left=72, baseline=200, size=11, font="helv", **options):
    """Draw text, and return where it ends."""
    page.insert_text((left, baseline), text, fontsize=size, fontname=font, **options)
    return left + pymupdf.get_text_length(text, font, size)


def write_spaced(page, text, tracking, left=72, baseline=200, size=12, **options):
    """Draw each letter by itself, with `tracking` ems after it."""
    for letter in text:
        left = write(page, letter, left, baseline, size, **options) + tracking * size
    return left


def write_in_made_font(page, codes, meanings, widths, baseline=200, name="Made"):
    """Draw a line of single-byte `codes` in a font with these meanings and widths (in 1/1000 em) for some of them."""
    document = page.parent
    known = {code: chr(code) for code in range(32, 127)} | meanings
    pairs = "\n".join(f"<{code:02x}> <{text.encode('utf-16-be').hex()}>" for code, text in known.items())
    table = add_stream(
        document,
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap /CMapName /Made def /CMapType 2 def\n"
        f"1 begincodespacerange <00> <ff> endcodespacerange {len(known)} beginbfchar\n{pairs}\nendbfchar\n"
        "endcmap CMapName currentdict /CMap defineresource pop end end".encode(),
    )
    listed = " ".join(str(widths.get(code, 500)) for code in range(256))
    entries = f"/BaseFont/{name}/FirstChar 0/LastChar 255/Widths[{listed}]/ToUnicode {table} 0 R"
    font = f"<</Type/Font/Subtype/Type1{entries}>>"
    resources = int(document.xref_get_key(page.xref, "Resources")[1].split()[0])
    document.xref_set_key(resources, f"Font/Made{table}", font)
    add_commands(page, f"BT /Made{table} 11 Tf 72 {page.rect.height - baseline} Td <{codes.hex()}> Tj ET")


def add_commands(page, commands):
    numbers = (*page.get_contents(), add_stream(page.parent, commands.encode()))
    page.parent.xref_set_key(page.xref, "Contents", f"[{' '.join(f'{number} 0 R' for number in numbers)}]")


def write_ruled_table(page, rows):
    """Its texts are drawn column by column, so that only the rules tell what a row is."""
    for column, texts in enumerate(zip(*rows, strict=True)):
        for row, text in enumerate(texts):
            cell = pymupdf.Rect(72 + 100 * column, 200 + 40 * row, 172 + 100 * column, 240 + 40 * row)
            page.draw_rect(cell, width=0.5)
            page.insert_text(cell.tl + pymupdf.Point(4, 14), text)
