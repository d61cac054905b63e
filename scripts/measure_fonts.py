"""Print connector/parsers/office/word/widths.json: glyph widths of free fonts that share the metrics of common ones.

Usage: python scripts/measure_fonts.py FOLDER...

The folders must hold the files of Debian's fonts-crosextra-carlito, -crosextra-caladea, -liberation, -dejavu-core,
-urw-base35, -wine, -open-sans, -roboto-unhinted and -lato, and PDFs with text in Cambria and Aptos. No free font has
the widths of those two (Caladea's letters are 6% narrower), so they are read off the PDFs.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path
from statistics import median

import pymupdf

RANGES = ((0x20, 0x7E), (0xA0, 0xBF), (0x391, 0x3A1), (0x3A3, 0x3A9), (0x3B1, 0x3C9), (0x410, 0x44F))
CHARACTERS = "".join(chr(code) for first, last in RANGES for code in range(first, last + 1)) + "Æ×ØßæøıłŒœі–—‘’‚“”„•…€™"
# Regular, bold and, where its widths differ, italic.
FILES = {
    "calibri": ("Carlito-Regular", "Carlito-Bold", "Carlito-Italic"),
    "cambria": ("Caladea-Regular", "Caladea-Bold", "Caladea-Italic"),
    "aptos": ("Carlito-Regular", "Carlito-Bold"),
    "arial": ("LiberationSans-Regular", "LiberationSans-Bold"),
    "times": ("LiberationSerif-Regular", "LiberationSerif-Bold", "LiberationSerif-Italic"),
    "courier": ("LiberationMono-Regular", "LiberationMono-Bold"),
    "verdana": ("DejaVuSans", "DejaVuSans-Bold"),
    "tahoma": ("tahoma", "tahomabd"),
    "palatino": ("P052-Roman", "P052-Bold", "P052-Italic"),
    "schoolbook": ("C059-Roman", "C059-Bold"),
    "bookman": ("URWBookman-Light", "URWBookman-Demi"),
    "gothic": ("URWGothic-Book", "URWGothic-Demi"),
    "open sans": ("OpenSans-Regular", "OpenSans-Bold"),
    "roboto": ("Roboto-Regular", "Roboto-Bold"),
    "lato": ("Lato-Regular", "Lato-Bold"),
}
IN_PDFS = {"cambria": ("Cambria", "Cambria-Bold", "Cambria-Italic"), "aptos": ("Aptos", "Aptos-Bold")}


def widths(file: Path) -> list[int]:
    """In 1/2048 of the font size; 0 for a character that the font lacks."""
    font = pymupdf.Font(fontfile=str(file))
    return [round(font.glyph_advance(code) * 2048) if font.has_glyph(code) else 0 for code in map(ord, CHARACTERS)]


def printed_widths(pdfs: list[Path]) -> dict[str, dict[str, list[float]]]:
    """Every width at which each font shows each character."""
    seen: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for page in (page for pdf in pdfs for page in pymupdf.open(pdf).pages(0, 20)):
        for span in page.get_texttrace():
            for code, _, _, (left, _, right, _) in span["chars"]:
                seen[span["font"]][chr(code)].append((right - left) / span["size"] * 2048)
    return seen


def corrected(stand_in: list[int], printed: dict[str, list[float]]) -> list[int]:
    """A character that the PDFs lack keeps its stand-in's width, stretched as the others are."""
    pairs = list(zip(CHARACTERS, stand_in, strict=True))
    scale = median([median(printed[c]) / width for c, width in pairs if width and any(printed[c])] or [1])
    return [round(median(printed[c] or [0]) or width * scale) for c, width in pairs]


def main() -> None:
    files = {file.stem: file for folder in sys.argv[1:] for file in Path(folder).rglob("*.?tf")}
    printed = printed_widths(sorted(pdf for folder in sys.argv[1:] for pdf in Path(folder).rglob("*.pdf")))
    table = {family: [widths(files[name]) for name in names] for family, names in FILES.items()}
    for family, names in IN_PDFS.items():
        table[family] = [corrected(each, printed[name]) for each, name in zip(table[family], names, strict=True)]
    rows = (f'"{key}":{json.dumps(value, separators=",:")}' for key, value in {"": CHARACTERS, **table}.items())
    print("{\n" + ",\n".join(rows) + "\n}")


if __name__ == "__main__":
    main()
