"""The limits on members, and parsers that a machine lacks, through whole passes."""

import gzip
import os
from io import BytesIO
from zipfile import ZipFile

import docx
import pytest

from connector.ingest.extract.members import MOST_REFUSED_ARCHIVES
from connector.model import MB
from tests.support.archives import rar4, rar5, seven_zip
from tests.support.needs import program
from tests.support.pst import ATTACHED_DATA, pst

LARGE = gzip.compress(bytes(3 * MB))


def zipped(files):
    with ZipFile(buffer := BytesIO(), "w") as archive:
        for name, data in files:
            archive.writestr(name, data)
    return buffer.getvalue()


def word(text):
    document = docx.Document()
    document.add_paragraph(text)
    document.save(buffer := BytesIO())
    return buffer.getvalue()


def statuses(workspace):
    return {each["path"]["virtual"]: each["parse"]["status"] for each in workspace.export()}


@pytest.mark.parametrize("workers", [1, 4])
def test_one_member_past_the_limit_costs_only_that_member(workspace, workers):
    others = [*((f"{number}.docx", word(f"letter {number}")) for number in range(12)), ("a.gz", gzip.compress(b"pear"))]
    workspace.settings |= {"workers": workers, "limits": {"max_expanded_bytes": 2 * MB}}
    workspace.write("a.zip", zipped([("large.gz", LARGE), *others]))
    workspace.index()
    assert statuses(workspace) == {
        "/a.zip": "ok",
        "/a.zip!/large.gz": "too_large",
        "/a.zip!/a.gz!/a": "ok",
        **{f"/a.zip!/{name}": "ok" for name, _ in others},
    }


def test_what_is_left_once_the_limit_is_reached_does_not_depend_on_the_workers(workspace):
    packed = [(f"{number}.gz", gzip.compress(f"{number} ".encode() * 4000)) for number in range(10)]
    workspace.settings |= {"workers": 4, "limits": {"max_expanded_bytes": 30_000}}
    workspace.write("a.zip", zipped(packed))
    workspace.index()
    assert [statuses(workspace)[f"/a.zip!/{name}"] for name, _ in packed] == ["ok"] * 3 + ["too_large"] * 7
    workspace.settings["workers"] = 1
    workspace.assert_fresh()


def test_after_many_archives_past_the_limit_only_the_other_files_are_read(workspace):
    large = [(f"{number}.gz", LARGE) for number in range(MOST_REFUSED_ARCHIVES)]
    workspace.settings["limits"] = {"max_expanded_bytes": MB}
    workspace.write("a.zip", zipped([*large, ("late.gz", gzip.compress(b"pear")), ("late.txt", "plum")]))
    workspace.index()
    found = {each["file"]["filename"]: each["parse"] for each in workspace.export()}
    assert (found["late.txt"]["status"], found["late.gz"]["status"]) == ("ok", "too_large")
    assert "20 archives before it" in found["late.gz"]["error"]


def test_archives_and_mailboxes_are_known_by_their_content_and_open_inside_each_other(workspace):
    attachment = {0x3707: "inner", ATTACHED_DATA: rar5([("deep", rar4([("a.txt", b"quince")]))])}
    mailbox = pst([("Inbox", [{0x0037: "Fruit", "attachments": [attachment]}])])
    workspace.write("backup", seven_zip([("mail", mailbox)]))
    workspace.index()
    assert workspace.find("quince") == [("/backup!/mail!/Inbox/Fruit.msg!/inner!/deep!/a.txt", 1)]


def test_a_file_whose_program_is_missing_is_unsupported_until_that_is_installed(workspace, tmp_path):
    installed = program("wpd2raw", "libwpd-tools")
    (programs := tmp_path / "bin").mkdir()
    workspace.write("letter.wpd", b"\xffWPC\x10\0\0\0\x01\x0a\0\x01\0\0\0\0Dear quince")
    assert workspace.run("index", env={"PATH": str(programs)}).returncode == 0
    [document] = workspace.export()
    assert (document["parse"]["status"], "libwpd-tools" in document["parse"]["remedy"]) == ("unsupported", True)
    assert "libwpd-tools" in workspace.run("doctor", env={"PATH": str(programs)}).stdout
    os.symlink(installed, programs / "wpd2raw")
    workspace.run("index", env={"PATH": str(programs)})
    assert workspace.find("quince") == [("/letter.wpd", 1)]
