"""Double clicks, Reload, Back and the keyboard, on forms that load another page."""

from playwright.sync_api import expect

from tests.support.browser import intercept
from tests.support.crawling import settle

#: Submits twice before any answer can come, and says which of them the page let through.
SUBMIT_TWICE = """(form) => {
    const sent = [];
    addEventListener("submit", (event) => sent.push(!event.defaultPrevented));
    form.requestSubmit();
    form.requestSubmit();
    return sent;
}"""
#: Clicks, and counts the requests that htmx starts for it.
CLICK = """(button, detail) => {
    let started = 0;
    addEventListener("htmx:beforeSend", ({ detail }) => (started += detail.requestConfig.verb === "post"));
    button.dispatchEvent(new MouseEvent("click", { detail, bubbles: true, cancelable: true }));
    return started;
}"""


def test_a_double_click_a_reload_and_back_make_one_token(shared_server, visit):
    page = visit(shared_server, "/settings/tokens/")
    page.get_by_label("Name").fill("only-once")
    page.get_by_label("Role").select_option("viewer")
    with page.expect_navigation():
        assert page.locator("main form").evaluate(SUBMIT_TWICE) == [True, False]
    expect(page.get_by_text("Copy this token now")).to_be_visible()
    page.goto("/healthz")
    page.go_back()
    page.reload()
    expect(page.locator(".item", has_text="only-once")).to_have_count(1)


def test_a_form_is_not_sent_again_while_the_page_that_it_led_to_is_on_its_way(shared_server, visit):
    page = visit(shared_server, "/debates/")
    # A browser stays where it is when the next page has no content.
    intercept(page, "**/debates/*/", lambda route: route.fulfill(status=204))
    page.locator("#composer textarea").fill("Ship it once.")
    start = page.get_by_role("button", name="Start debate")
    with page.expect_response(lambda response: response.status == 204):
        assert start.evaluate(CLICK, 1) == 1
    assert start.evaluate(CLICK, 1) == 0


def test_the_second_half_of_a_double_click_answers_no_proposal(shared_server, visit):
    api = shared_server.api
    api.put("/policies/default", json={"source": "rules: [{effect: ask}]"}).raise_for_status()
    api.post("/policies/default/publish", json={}).raise_for_status()
    api.post("/decisions", json={"action": "unread"}).raise_for_status()
    page = visit(shared_server, "/inbox/")
    approve = page.get_by_role("button", name="Approve")
    expect(approve).to_be_visible()
    settle(page)
    intercept(page, "**/pane/?*", lambda route: None)
    api.post("/decisions", json={"action": "another"}).raise_for_status()
    expect(page.locator(".pane.htmx-request")).to_be_visible()
    # A refresh in the background leaves the button as it is.
    expect(approve).to_have_css("opacity", "1")
    assert approve.evaluate(CLICK, 2) == 0
    assert approve.evaluate(CLICK, 1) == 1


def test_a_filter_and_the_phones_menu_work_by_keyboard(shared_server, visit):
    page = visit(shared_server, "/decisions/", viewport={"width": 390, "height": 844})
    outcome, menu = page.get_by_label("Outcome", exact=True), page.get_by_role("button", name="Menu")
    with page.expect_navigation():
        outcome.press("ArrowDown")
    expect(outcome).to_be_focused()
    page.go_back()
    expect(outcome).to_have_value("")

    menu.press("Enter")
    expect(page.get_by_role("link", name="Overview")).to_be_focused()
    page.keyboard.press("Escape")
    expect(menu).to_be_focused()
    expect(menu).to_have_attribute("aria-expanded", "false")


def test_an_arrow_key_changes_nobodys_role_until_the_button_is_pressed(shared_server, visit):
    shared_server.api.post("/people", json={"username": "reader", "role": "viewer"}).raise_for_status()
    page = visit(shared_server, "/settings/people/")
    role, change = (
        page.get_by_role("combobox", name="Role of reader"),
        page.get_by_text("Change role of reader"),
    )
    expect(change).to_be_hidden()
    role.press("ArrowDown")
    role.press("ArrowDown")
    with page.expect_navigation():
        change.click()
    expect(role).to_have_value("approver")
    expect(change).to_be_hidden()
