import pytest
from playwright.sync_api import expect

from tests.support.browser import violations

UNSOURCED = "The main risk is churn. Revenue will grow 40%. Confidence: 0.6."


@pytest.fixture
def name(shared_server, request):
    name = request.node.name[-40:]
    assert (
        shared_server.api.post("/constitutions", json={"name": name, "starter": "default"}).status_code == 201
    )
    return name


@pytest.fixture
def page(visit, shared_server, name):
    return visit(shared_server, f"/constitutions/{name}/")


def review(page, text, context=""):
    page.get_by_label("Text", exact=True).fill(text)
    page.get_by_label("Context", exact=True).fill(context)
    page.get_by_role("button", name="Run review").click()
    return page.locator(".review-verdict")


def published(server, name):
    return server.api.get(f"/constitutions/{name}").json()["published"]["principles"]


def test_ranking_by_keyboard_recomputes_without_a_call_and_rewording_goes_stale(page, shared_server, name):
    verdict = review(page, UNSOURCED)
    expect(verdict).to_contain_text("0.68")
    expect(verdict).to_contain_text("Not compliant")
    expect(page.locator(".review q").first).to_have_text("Revenue will grow 40%.")
    assert violations(page) == []

    page.get_by_role("button", name="Move tag-speculation").focus()
    for _ in range(3):
        page.keyboard.press("ArrowDown")
    expect(page.locator(".review-sum")).to_contain_text("(4 × 1 + 3 × 1 + 2 × 1 + 1 × 0.2) ÷ 10 = 0.92")
    page.get_by_label("Hard").last.check()
    expect(verdict).to_contain_text("vetoed by tag-speculation")
    page.get_by_label("Statement").first.fill("Write in French.")
    expect(page.locator(".review")).to_contain_text("Stale")
    assert len(shared_server.api.get("/reviews", params={"constitution": name}).json()["items"]) == 1

    page.keyboard.press("Control+s")
    expect(page.locator("#versions")).to_contain_text("Version 2")
    last = published(shared_server, name)[-1]
    assert (last["id"], last["priority"], last["hard"]) == ("tag-speculation", 4, True)
    page.reload()
    expect(page.get_by_label("Text", exact=True)).to_have_value(UNSOURCED)


def test_a_dragged_ranking_waits_as_a_draft_until_it_is_published(page, shared_server, name):
    page.get_by_role("button", name="Move bad-news-first").hover()
    page.mouse.down()
    top = page.locator(".principle").first.bounding_box()
    page.mouse.move(top["x"] + 20, top["y"] + 5, steps=10)
    expect(page.locator("#principles > li").first.get_by_label("Id")).to_have_value("bad-news-first")
    page.mouse.up()
    page.get_by_role("button", name="Save as draft").click()
    expect(page.get_by_role("link", name="Rehearse", exact=True)).to_be_visible()
    assert published(shared_server, name)[0]["id"] == "tag-speculation"
    page.get_by_role("button", name="Publish").click()
    page.get_by_role("link", name="Version 2").click()
    expect(page.locator(".changes")).to_contain_text("bad-news-first")
    assert published(shared_server, name)[0]["id"] == "bad-news-first"


def test_an_override_shows_the_keywords_that_switched_it_on(page):
    page.get_by_label("Contextual").check()
    page.get_by_label("When the context is about").fill("an outage or incident report")
    review(page, UNSOURCED, "Report on the outage")
    expect(page.locator(".review mark")).to_have_text(["outage", "report"])
    expect(page.locator(".review-principles strong").first).to_have_text("bad-news-first")


def test_a_mistake_or_a_conflict_loses_nothing(page, shared_server, name):
    page.get_by_role("button", name="Add a principle").click()
    page.locator("#save").click()
    new = page.get_by_label("Statement").last
    expect(new).to_have_attribute("aria-invalid", "true")
    new.fill("Cite your sources.")
    theirs = {"definition": {"name": name, "preamble": "Theirs."}}
    assert shared_server.api.put(f"/constitutions/{name}", json=theirs).status_code == 200
    page.locator("#save").click()
    expect(page.locator("#state del")).to_contain_text(["Theirs"])
    page.locator("#save").click()
    expect(page.locator("#versions")).to_contain_text("Version 3")
    assert published(shared_server, name)[-1]["id"] == "cite-your-sources"


def test_a_file_is_previewed_and_then_imported(visit, shared_server):
    page = visit(shared_server, "/constitutions/import/")
    file = {"name": "house.md", "mimeType": "text/markdown", "buffer": b"Hello.\n\n- **Care:** Look first.\n"}
    page.get_by_label("File").set_input_files(file)
    expect(page.get_by_label("Preview")).to_contain_text("Care: Look first.")
    page.get_by_role("button", name="Import as house").click()
    expect(page.get_by_label("Preamble")).to_have_value("Hello.")
