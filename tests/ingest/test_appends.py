"""A file that grows has only its new members extracted and written."""

import json
from email.message import EmailMessage

from tests.support.syncing import archive, changes, parses  # noqa: F401


def mail(number):
    message = EmailMessage()
    message["From"], message["Subject"] = "ann@example.org", f"Note {number}"
    message.set_content(f"body{number}")
    if number % 2:
        message.add_attachment(archive({"inner.txt": f"inner{number}"}), "application", "zip", filename="sent.zip")
    return b"From ann@example.org Mon Jan  5 09:00:00 2026\n" + bytes(message) + b"\n"


def test_one_more_mail_is_all_that_is_parsed_and_written(any_workspace, parses):  # noqa: F811
    mails = b"".join(map(mail, range(6)))
    any_workspace.write("inbox.mbox", mails)
    any_workspace.index()
    parses.clear()
    any_workspace.write("inbox.mbox", mails + mail(6)).chmod(0o600)
    report = any_workspace.index()
    assert (changes(report), report.pages, len(parses.take())) == ({"changed": 1, "parsed": 1}, 1, 2)
    any_workspace.assert_fresh()


def test_kept_members_count_against_the_limits_as_in_a_fresh_index(workspace):
    workspace.settings["limits"] = {"max_members": 5}
    inner = archive({"a.txt": "alpha", "b.txt": "beta"})
    workspace.write("box.zip", archive({"z.zip": inner}))
    workspace.index()
    workspace.write("box.zip", archive({"a.zip": archive({"c.txt": "gamma", "d.txt": "delta"}), "z.zip": inner}))
    workspace.index()
    assert "too_large" in json.dumps(workspace.export())
    workspace.assert_fresh()
