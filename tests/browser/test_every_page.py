"""What holds on every page. They are found by following links, so a new one is covered by itself."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.support.browser import violations
from tests.support.crawling import crawl, settle
from tests.support.processes import Installation

WIDE, PHONE = {"width": 1360, "height": 900}, {"width": 390, "height": 844}


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("home")) as installation:
        yield installation.serve(command="demo")


@pytest.fixture(scope="module")
def checked():
    """The words of each page that has been checked. Many forms are the same in both workspaces."""
    return set()


def faults(page):
    page.set_viewport_size(PHONE)
    if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
        yield "it scrolls sideways at 390 px"
    page.set_viewport_size(WIDE)
    # The frame and a long list repeat themselves, and would take most of axe's time.
    within = "html" if urlsplit(page.url).path == "/" else "main"
    page.evaluate("document.querySelectorAll('.list > :nth-child(n + 7)').forEach((row) => row.remove())")
    yield from violations(page, within)
    page.emulate_media(color_scheme="dark")
    yield from violations(page, within, only="color-contrast")
    page.emulate_media(color_scheme="light")

    rows = page.locator("[data-row]:visible")
    if not rows.count() and page.locator("main .list > a.item:visible").count():
        yield "a list has no data-row"
    if rows.count() > 1:
        yield from row_faults(page)
    page.keyboard.press("Control+k")
    if not page.locator("#palette").is_visible():
        yield "Ctrl+K opens nothing"
    settle(page)


def row_faults(page):
    at = "[...document.querySelectorAll('[data-row]')].findIndex((row) => row.contains(document.activeElement))"
    page.locator("[data-row]:visible").first.focus()
    first = page.evaluate(at)
    page.keyboard.press("j")
    settle(page)
    if page.evaluate(at) <= first:
        yield "j does not move down"
    page.keyboard.press("k")
    settle(page)
    if page.evaluate(at) != first:
        yield "k does not move back"


@pytest.mark.parametrize(
    ("workspace_server", "at_least"),
    [("shared_server", 30), pytest.param("sample", 45, marks=pytest.mark.faults)],
)
def test_every_page_is_accessible_quiet_and_fits_a_phone(request, workspace_server, at_least, visit, checked):
    server = request.getfixturevalue(workspace_server)
    page, found, visited = visit(server), [], []
    settle(page)
    page.on("console", lambda said: said.type == "error" and found.append(f"{page.url}: {said.text}"))
    page.on("response", lambda got: got.status >= 400 and found.append(f"{got.url}: {got.status}"))
    for address in crawl(page, server):
        visited.append(address)
        if (shown := page.inner_text("main")) not in checked:
            checked.add(shown)
            found.extend(f"{address}: {fault}" for fault in faults(page))
    assert found == []
    assert len(visited) >= at_least
    assert "Traceback" not in server.process.log.read_text()


@pytest.mark.faults
def test_the_sample_is_labelled_and_leaves_the_real_trail_untouched(sample, visit):
    page = visit(sample, "/rehearsals/")
    expect(page.locator(".banner")).to_contain_text("Sample workspace")
    expect(page.locator("[data-row]").first).to_be_visible()
    real = sample.installation.serve()
    assert real.api.get("/debates").json()["items"] == []
    assert "sample:" not in real.pages.get("/audit/export.jsonl").text
    assert "sample:" in sample.pages.get("/audit/export.jsonl").text
    assert "Sample workspace" not in real.pages.get("/").text


@pytest.mark.faults
def test_the_palette_finds_a_page_and_goes_there(sample, visit):
    page = visit(sample, "/")
    page.keyboard.press("Control+k")
    page.keyboard.type("lesso")
    expect(page.locator("#palette .item").first).to_contain_text("Lessons")
    page.keyboard.press("Enter")
    page.wait_for_url("**/lessons/")


@pytest.mark.faults
def test_a_list_that_redraws_itself_keeps_the_focus(sample, visit):
    page = visit(sample, "/decisions/")
    page.keyboard.type("jj")
    chosen = page.locator(":focus").get_attribute("href")
    sample.api.post("/decisions", json={"action": "read", "summary": "Read the logs."}).raise_for_status()
    expect(page.locator("[data-row]").first).to_contain_text("Read the logs.")
    expect(page.locator(":focus")).to_have_attribute("href", chosen)


@pytest.mark.faults
def test_a_page_that_redraws_itself_keeps_typing_and_open_sections(sample, visit):
    action = {"action": "read", "summary": "Read the manual."}
    decision = f"/decisions/{sample.api.post('/decisions', json=action).json()['id']}"
    page = visit(sample, f"{decision}/")
    page.get_by_text("as it stood in version").click()
    page.get_by_label("What happened").fill("It went")
    sample.api.post(f"{decision}/redeem", json=action).raise_for_status()
    expect(page.get_by_text("The approval was used")).to_be_visible()
    page.keyboard.type(" well.")
    expect(page.get_by_label("What happened")).to_have_value("It went well.")
    expect(page.locator("details[open]")).to_have_count(1)
