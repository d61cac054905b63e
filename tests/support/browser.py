"""What the browser tests ask of a page."""

from playwright.sync_api import expect


def button(page, name):
    return page.get_by_role("button", name=name)


def expect_page(page, number):
    """Wait until the viewer has shown the page of this number."""
    expect(page.get_by_label("Go to page")).to_have_value(str(number))
    expect(page.locator("#page-area:not([aria-busy]) > *").first).to_be_attached()


def search_for(page, query):
    page.get_by_role("searchbox").fill(query)
    page.keyboard.press("Enter")


def control_clock(page):
    """Lets a test pass the page's intervals and time limits at once, with `pass_time`."""
    page.clock.install()


def pass_time(page, until, seconds=15):
    """Let time pass in the page until the locator is visible."""
    for _ in range(200):
        page.clock.fast_forward(seconds * 1000)
        try:
            return expect(until).to_be_visible(timeout=500)
        except AssertionError:
            continue
    return expect(until).to_be_visible(timeout=1)


def edit_answers(page, pattern, edit):
    """Have `edit` change the JSON of each answer in place, to bring about a state that is slow to reach."""

    def answer(route):
        body = route.fetch().json()
        edit(body)
        route.fulfill(json=body)

    page.route(pattern, answer)
