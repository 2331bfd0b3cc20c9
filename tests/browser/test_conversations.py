import threading

import pytest
from playwright.sync_api import expect

from governance.core.constitution import Constitution
from tests.support.browser import violations
from tests.support.standin import Reply, StandIn


@pytest.fixture(scope="module")
def service(shared_server):
    with StandIn() as standin:
        shared_server.installation.connect(standin)
        yield standin


def say(page, message):
    page.get_by_label("Message", exact=True).fill(message)
    page.keyboard.press("Enter")


def test_a_conversation_streams_and_its_notes_can_be_challenged_and_forgotten(service, shared_server, visit):
    shared_server.api.put("/agents/analyst/perspectives/security-engineer", json={}).raise_for_status()
    noticed = {
        "analysis": "Read.",
        "salience_notes": ["concern: Tokens never expire", "question: Who rotates the keys?"],
        "positions": [{"claim": "The login is weak", "confidence": 0.9, "notes": [1]}],
    }
    service.on("analysis", noticed)
    scores = [{"principle_id": it.id, "score": 0.9} for it in Constitution.default().principles]
    service.on("review", {"principle_results": scores})
    release = threading.Event()
    service.script(Reply("First the **beginning** of it, and after a long pause the very end.", hold=release))
    page = visit(shared_server, "/conversations/?agent=analyst")
    say(page, "Look at our <b>login</b>.")

    first, side = page.get_by_label("Turn 1"), page.get_by_role("complementary", name="Observations")
    expect(first.locator(".writing strong")).to_have_text("beginning")
    page.wait_for_load_state()  # Unlike a person, `fill` can reach a page before it is shown.
    page.get_by_label("Message", exact=True).fill("Half a thought")
    page.reload()
    expect(first.locator(".writing strong")).to_have_text("beginning")
    expect(page.get_by_label("Message", exact=True)).to_have_value("Half a thought")
    expect(page.get_by_role("button", name="Stop")).to_be_visible()
    release.set()
    expect(first.locator(".reply")).to_contain_text("the very end")
    expect(first.locator(".said")).to_have_text("Look at our <b>login</b>.")
    first.locator(".reply-audit summary").click()
    expect(first.locator(".review")).to_be_visible()

    side.get_by_role("button", name="Challenge").click()
    page.get_by_label("Counter-evidence").fill("They expire at logout")
    page.get_by_role("dialog").get_by_role("button", name="Challenge").click()
    expect(side.locator(".position")).to_contain_text("72%")
    side.get_by_role("button", name="Forget: Who rotates").click()
    expect(side.locator(".observation")).to_have_count(1)
    expect(first.locator(".review")).to_be_visible()
    assert violations(page) == []

    service.script(Reply(status=401))
    say(page, "And now?")
    expect(page.get_by_label("Turn 2").locator(".notice")).to_be_visible()
    prompt = service.requests[-1].system
    assert "Tokens never expire" in prompt and "They expire at logout" in prompt and "rotates" not in prompt
    service.script(Reply("Better now, and then words that never come at all.", hold=threading.Event()))
    page.get_by_role("button", name="Send again").click()
    expect(page.get_by_label("Turn 3")).to_contain_text("Better now")
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_label("Turn 3")).to_contain_text("Stopped early")
    expect(page.get_by_label("Message", exact=True)).to_have_value("")


def test_a_new_perspective_reviews_a_text_beside_others(shared_server, visit):
    page = visit(shared_server, "/perspectives/new/")
    for label, typed in {"Name": "cache-keeper", "Description": "Minds caches", "Pays most": "cache"}.items():
        page.get_by_label(label).fill(typed)
    page.get_by_label("Priorities").fill("freshness")
    page.get_by_role("button", name="Create perspective").click()
    expect(page.locator("pre.raw")).to_contain_text("Pay most attention to: cache")
    page.get_by_role("link", name="Try on a text").click()
    page.get_by_label("Text").fill("The cache is never cleared. It will definitely save $40,000.")
    page.get_by_label("finance-partner").check()
    page.get_by_label("Backend").select_option("offline")
    page.get_by_role("button", name="Review").click()
    expect(page.get_by_role("region", name="cache-keeper")).to_contain_text("never cleared")
    expect(page.get_by_role("region", name="finance-partner")).to_contain_text("no source")
    assert violations(page) == []


SEND_AT_ONCE = """new MutationObserver((_, watching) => {
    const box = document.querySelector("[aria-label='Message to Critic']");
    if (!box) return;
    watching.disconnect();
    box.value = "Are you there?";
    box.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true, cancelable: true }));
}).observe(document, { childList: true, subtree: true })"""


def test_the_agent_page_tries_the_agent_in_place_the_moment_the_box_is_there(service, shared_server, visit):
    service.script("Ready when you are.")
    page = visit(shared_server, "about:blank")
    page.add_init_script(SEND_AT_ONCE)
    page.goto("/agents/critic/")
    expect(page.locator("#tried .reply")).to_have_text("Ready when you are.")
    page.get_by_role("link", name="Go on in the full conversation").click()
    expect(page.get_by_label("Turn 1")).to_contain_text("Are you there?")
