import re
import subprocess
import sys
from pathlib import Path

import pytest

from connector import ConfigError, Fallback, parse
from tests.support.pdfs import make_pdf
from tests.support.workspace import environment

DOCS = Path(__file__).parents[2] / "docs"


def run_snippets(manual, folder):
    code = "\n".join(re.findall(r"```python\n(.*?)```", (DOCS / manual).read_text(encoding="utf-8"), re.DOTALL))
    done = subprocess.run([sys.executable, "-c", code], cwd=folder, env=environment(), capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()


def test_the_code_in_the_python_manual_runs(tmp_path):
    (tmp_path / "reports").mkdir()
    make_pdf(tmp_path / "reports" / "annual.pdf", ["Contents", "The budget was approved."])
    lines = run_snippets("python.md", tmp_path)
    assert lines[:2] == ["1 files, 2 pages", "annual.pdf, page 2 The budget was approved."]
    link = f"[annual.pdf, page 2]({tmp_path.as_uri()}/reports/annual.pdf#page=2)"
    assert lines[2:5] == [link, "", "The budget was approved."]
    assert lines[-1] == "{1: 'one', 2: 'two'}"


def test_the_code_in_the_strategies_manual_runs(tmp_path):
    make_pdf(tmp_path / "report.pdf", ["The budget was approved."])
    assert run_snippets("strategies.md", tmp_path) == []


@pytest.mark.parametrize("argument", ["parser", "strategy"])
def test_a_class_in_place_of_a_parser_is_the_callers_fault_and_not_the_files(argument):
    with pytest.raises(ConfigError, match=r"write Fallback\(\)"):
        parse(__file__, **{argument: Fallback})
