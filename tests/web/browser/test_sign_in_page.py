from playwright.sync_api import expect

from tests.support.domain import PASSWORD


def test_a_reader_signs_in_with_their_password_finds_their_files_and_signs_out(visit, start, workspace, domain):
    ann = domain.user("ann")
    workspace.source["readers"] = [f"group:{domain.group('legal', ann)}"]
    workspace.settings |= {"access": {"ldap": domain.options()}, "daemon": {"token": "hush"}}
    workspace.write("a.txt", "Walnuts ripen late")
    workspace.index()
    page = visit(f"{start(workspace).url}/?q=walnuts")
    page.get_by_label("Name").fill(ann)
    for password in ("wrong", PASSWORD):
        expect(page.get_by_label("Name")).to_have_value(ann)
        page.get_by_label("Password").fill(password)
        page.get_by_label("Password").press("Enter")
        if password != PASSWORD:
            expect(page.get_by_role("alert")).to_have_text("The name or password is wrong.")
    expect(page.get_by_text("a.txt").first).to_be_visible()
    expect(page.locator("#reader", has_text=f"Signed in as {ann}")).to_be_visible()
    expect(page.get_by_role("link", name="Status")).to_be_hidden()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Password")).to_be_visible()
