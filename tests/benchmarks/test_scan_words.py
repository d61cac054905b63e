import subprocess
import sys

from tests.support import needs
from tests.support.pdfs import make_scan
from tests.support.workspace import ROOT


def test_each_page_is_scored_by_itself_and_an_unread_file_scores_nothing(tmp_path):
    needs.program("tesseract", "tesseract-ocr")
    (text := tmp_path / "page.txt").write_text("The notice period is three whole calendar months")
    make_scan(tmp_path / "copies.pdf", [text.read_text(), "The notice period is"])
    (tmp_path / "torn.pdf").write_bytes(b"%PDF-1.7\n\0")

    command = [sys.executable, "-m", "benchmarks.scan_words", tmp_path, text]
    lines = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout.splitlines()

    assert "copies.pdf, page 2: 0.500, without calendar months three whole" in lines
    assert lines[-1] == "0.000 of 8 words on the worst of 3 pages, and 0.500 as their mean"
