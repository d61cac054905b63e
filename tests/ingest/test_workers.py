"""What is indexed does not depend on how many workers there are."""

from tests.support.pdfs import new_pdf
from tests.support.syncing import archive, pages


def test_one_worker_and_four_give_the_same_export(workspace):
    long = new_pdf([f"Page {number} is divided among the workers" for number in range(130)]).tobytes()
    inner = archive({f"{number}.txt": pages(f"member {number}", "its second page") for number in range(12)})
    workspace.write("long.pdf", long)
    workspace.write("box.zip", archive({"long.pdf": long, "inner.zip": inner, "table.csv": "name,sum\nAcme,500"}))
    workspace.write("broken.pdf", b"%PDF-1.4\n" + bytes(100))
    for number in range(40):
        workspace.write(f"notes/{number}.txt", f"note {number % 30}")

    workspace.settings["workers"] = 1
    alone = workspace.fresh_export()
    workspace.settings["workers"] = 4
    assert workspace.fresh_export() == alone
    assert len(alone) > 2 * 130 + 2 * 12 + 40
