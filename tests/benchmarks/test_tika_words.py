import subprocess
import sys
from importlib.util import find_spec
from zipfile import ZipFile

import openpyxl
import pytest

from tests.support import needs
from tests.support.workspace import ROOT


@pytest.fixture(autouse=True)
def _tika():
    if not find_spec("iscc_tika"):
        needs.missing("Tika (pip install iscc-tika)")


def measure(*arguments):
    command = [sys.executable, "-m", "benchmarks.tika_words", *arguments]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def test_the_figure_is_a_mean_over_the_files_in_which_tika_finds_words(tmp_path):
    with ZipFile(tmp_path / "fruit.zip", "w") as archive:
        archive.writestr("basket.txt", "Plums and pears")
    book = openpyxl.Workbook()
    book.active.title = "Harvest"
    book.active.append(["Quinces"])
    book.save(tmp_path / "crops.xlsx")
    (tmp_path / "~$owner.txt").write_text("An owner file of Word is never indexed")
    (tmp_path / "blank.txt").write_text("\n")
    (tmp_path / "sources.tsv").write_text("Where the files come from")

    lines = measure(tmp_path, "--exclude", "*.tsv").stdout.splitlines()

    assert "blank.txt: not counted, as Tika finds no word" in lines
    assert [line.split()[:2] for line in lines[-4:-1]] == [[".txt", "0.000"], [".xlsx", "1.000"], [".zip", "1.000"]]
    assert lines[-1] == "0.667 of Tika's words, as the mean of 3 files of 3 formats"


def test_a_folder_without_words_gives_no_figure(tmp_path):
    done = measure(tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert "Tika finds no word" in done.stderr
