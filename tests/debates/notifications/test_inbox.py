import re

import pytest

from debates.core.policy.action import ProposedAction
from debates.gate import decisions
from debates.models.decisions import Decision
from governance.access import tokens
from governance.models.access import Token
from tests.debates.gate.steps import REFUND, propose, reread, resolve, run_out_of_time


@pytest.fixture
def ask(rules, admin):
    """`ask("bot", 3)` leaves three of that agent's refunds waiting, and returns their ids."""
    rules("- effect: ask")

    def asked(name, times=1):
        by = tokens.create(name, role="agent", by=admin)[0].actor
        refunds = (
            ProposedAction("refund", "production", arguments={"order": f"{name}-{n}"}) for n in range(times)
        )
        return [decisions.propose(it, by=by).id for it in refunds]

    return asked


def ids(client, **query):
    return [it["id"] for it in client.call("GET", "/inbox", query).json()["items"]]


def test_one_agents_flood_hides_nobody_and_is_denied_at_once(ask, api, visitor):
    flood, [urgent] = ask("flood", 526), ask("quiet")
    reader, page = api("viewer"), visitor("approver")
    assert ids(reader)[:11] == [*flood[:10], urgent]
    assert ids(reader, agent="quiet") == ids(reader, q="QUIET-0") == [urgent]
    groups = page.get("/inbox/").context["groups"]
    assert [(it.heading, len(it.rows), it.total) for it in groups] == [
        ("flood", 10, 526),
        ("quiet", 1, 1),
        ("More from flood", 39, 526),
    ]
    assert flood[-1] in page.get(f"/inbox/?item={flood[-1]}").context["pane"]

    seen = page.get("/inbox/?agent=flood").context["now"]
    later = ask("flood")
    page.post("/inbox/deny/?agent=flood", {"until": seen, "reason": "A loop."})
    assert ids(reader) == [urgent, *later]
    assert Decision.objects.filter(outcome="deny", signer_reason="A loop.").count() == 526


def test_answering_each_page_skips_nothing_on_the_next(ask, api):
    everything, approver = {*ask("one", 25), *ask("two", 14), *ask("three")}, api("approver")
    denied, query = [], {"limit": 7}
    while query.get("cursor", "") is not None:
        page = approver.call("GET", "/inbox", query).json()
        denied += approver.call("POST", "/inbox/deny", {"ids": [it["id"] for it in page["items"]]}).json()[
            "denied"
        ]
        query["cursor"] = page["next"]
    assert sorted(denied) == sorted(everything)


@pytest.mark.parametrize(
    "query", [{"cursor": "x"}, {"cursor": "WzEsIDJd"}, {"limit": 0}, {"kind": "decison"}]
)
def test_a_bad_filter_is_refused(api, query):
    assert api("viewer").call("GET", "/inbox", query).status_code == 422


def test_a_selection_is_checked_whole_and_spares_what_was_settled(ask, api):
    first, second, third = ask("bot", 3)
    approver = api("approver")
    resolve(approver, {"id": first})
    Decision.objects.filter(id=third).update(verdict="proceed")
    for chosen, status in (([second, "nothing"], 404), ([second, third], 422)):
        assert approver.call("POST", "/inbox/deny", {"ids": chosen}).status_code == status
    assert ids(approver) == [second, third]
    answer = approver.call("POST", "/inbox/deny", {"ids": [first, second, third], "reason": "No."})
    assert answer.json() == {"denied": [second, third]}
    assert Decision.objects.get(outcome="allow").id == first


def test_after_an_answer_the_next_item_that_still_waits_is_shown(ask, api, visitor):
    waiting, page = ask("bot", 5), visitor("approver")
    pane = page.get(page.get(f"/inbox/?item={waiting[1]}").context["pane"]).text
    resolve(api("approver"), {"id": waiting[2]})
    after = page.post(re.search(r'hx-post="([^"]+)"', pane)[1], {"answer": "deny"}, follow=True)
    assert after.context["chosen"] == waiting[3]
    assert [it.level_tag for it in after.context["messages"]] == ["success"]


@pytest.mark.parametrize("change", ["verdict", "revoked", "another item"])
def test_an_approval_is_for_the_item_and_the_state_that_were_seen(ask, admin, api, visitor, change):
    id, other = ask("bot", 2)
    page, approver = visitor("approver"), api("approver")

    def shown(id):
        return re.search(r'name="state" value="(\w+)"', page.get(f"/decisions/{id}/pane/").text)[1]

    seen = shown(other if change == "another item" else id)
    if change == "verdict":
        Decision.objects.update(verdict="proceed_with_caution")
    elif change == "revoked":
        tokens.revoke(Token.objects.get(name="bot").id, by=admin)
    assert "has changed" in page.post(f"/decisions/{id}/resolve/", {"answer": "approve", "state": seen}).text
    assert (
        approver.call("POST", f"/decisions/{id}/resolve", {"approve": True, "state": seen}).status_code == 409
    )
    assert reread(approver, {"id": id})["outcome"] == "pending"
    assert approver.call("GET", "/inbox").json()["items"][0]["state"] == shown(id)
    assert (
        page.post(f"/decisions/{id}/resolve/", {"answer": "approve", "state": shown(id)}).status_code == 302
    )


def test_rows_show_arguments_and_search_finds_them(ask, api, visitor):
    _, second = ask('say "hi"', 2)
    page = visitor("viewer")
    for address in ("/inbox/", "/decisions/"):
        assert "order: say &quot;hi&quot;-1" in page.get(address).text
    found = api("viewer").call("GET", "/decisions", {"q": '"hi"-1'}).json()["items"]
    assert [it["id"] for it in found] == [second]


def test_a_search_finds_what_was_proposed_in_any_case_and_not_the_stored_forms_own_names(ask, api, admin):
    ask("bot")
    wanted = {"arguments": {"summary": "Müller", "cwd": "/srv"}, "evidence": ["A receipt."]}
    found = [decisions.propose(ProposedAction.of({"action": "refund", **wanted}), by=admin).id]
    expectations = dict.fromkeys(["summary", "cwd", "MÜLLER", "/srv"], found)
    for words, expected in (
        expectations | {it: [] for it in ("Evidence", "argument", "hash", "receipt")}
    ).items():
        assert ids(api("viewer"), q=words) == expected, words


def test_an_approval_that_can_no_longer_be_used_is_not_shown_as_allowed(bot, rules, visitor):
    rules("- effect: allow")
    page, decision = visitor("viewer"), propose(bot, REFUND)

    def badges():
        return {
            re.search(r'class="badge (\w+)"[^>]*>(\w+)<', page.get(it).text).groups()
            for it in ("/decisions/", decision["url"])
        }

    assert badges() == {("good", "Allowed")}
    rules("- effect: ask")
    assert badges() == {("plain", "Voided")}
    run_out_of_time()
    assert badges() == {("plain", "Expired")}


def test_the_example_redeems_and_outlives_the_first_decision(bot, visitor):
    propose(bot, {"action": "read"})
    assert "workbench gate plan.json --wait" in visitor().get("/decisions/").text
