from playwright.sync_api import expect

from tests.support.browser import violations


def test_a_second_source_confirms_a_signal_without_a_reload_and_it_is_debated(server, visit):
    page = visit(server, "/signals/")
    page.get_by_label("Title").fill("Checkout errors are rising")
    page.get_by_label("Source", exact=True).fill("pager")
    page.get_by_role("button", name="Post signal").click()
    expect(page.get_by_text("One source so far")).to_be_visible()
    page.get_by_label("Title").fill("Half typed")

    server.api.post(
        "/signals", json={"title": "Checkout errors are rising", "source": "support", "tags": ["web"]}
    )
    debate = page.get_by_role("button", name="Debate this")
    expect(debate).to_be_visible()
    expect(page.get_by_label("Title")).to_have_value("Half typed")
    assert violations(page) == []

    debate.click()
    page.wait_for_url("**/debates/*/")
    expect(page.get_by_role("main")).to_contain_text("Should we act on this neutral signal?")
