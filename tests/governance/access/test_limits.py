import json
from datetime import timedelta
from pathlib import Path

import pytest
from django.utils import timezone

from governance.access import limits
from governance.models.access import Token
from governance.models.trail import Entry
from tests.debates.gate.steps import REFUND, propose, resolve
from workbench.mcp import sides

READ = {"action": "read"}


@pytest.fixture
def later(monkeypatch):
    now = timezone.now
    return lambda **span: monkeypatch.setattr(timezone, "now", lambda: now() + timedelta(**span))


def notes(client):
    return [it["detail"] for it in client.call("GET", "/inbox", {"kind": "limit"}).json()["items"]]


def test_a_new_token_has_room_and_its_limits_change_one_at_a_time(api):
    owner = api()
    made = owner.call(
        "POST", "/tokens", {"name": "bot", "role": "agent", "max_megabytes_per_day": None}
    ).json()
    assert [made[name] for name in limits.ALL] == [5_000, 12_000, None]
    changed = owner.call("PATCH", f"/tokens/{made['id']}", {"max_open_decisions": 7}).json()
    assert [changed[name] for name in limits.ALL] == [7, 12_000, None]
    for bad in (0, -1, 10**12, True, 1.5):
        assert owner.call("PATCH", f"/tokens/{made['id']}", {"max_open_decisions": bad}).status_code == 422


def test_open_decisions_are_limited_but_not_retries_rules_or_others(api):
    bot, owner, key = api("agent", most={"max_open_decisions": 1}), api(), {"Idempotency-Key": "a"}
    first = propose(bot, REFUND, headers=key)
    refused = bot.call("POST", "/decisions", REFUND)
    assert (refused.status_code, refused["Retry-After"]) == (429, "30")
    assert notes(owner) == ["1 open decisions"]
    assert propose(bot, REFUND, headers=key)["id"] == first["id"]
    assert propose(bot, READ)["outcome"] == "allow"
    propose(api("agent"), REFUND)
    resolve(owner, first, approve=False, reason="No.")
    propose(bot, REFUND)


def test_requests_are_limited_by_the_minute_and_a_flood_is_noted_once(api, visitor, later):
    bot, owner = api("agent", most={"max_requests_per_minute": 3}), api()
    answers = [bot.call("GET", "/decisions") for _ in range(9)]
    assert [it.status_code for it in answers] == [200] * 3 + [429] * 6
    assert 0 < int(answers[-1]["Retry-After"]) <= 60
    assert Entry.objects.filter(kind="request.limited").count() == 1
    page = visitor("approver")
    pane = page.get("/inbox/").context["pane"]
    assert "reached its limit of 3 requests a minute" in page.get(pane).text
    page.post(f"{pane.split('?')[0]}dismiss/")
    assert notes(owner) == []
    later(seconds=int(answers[-1]["Retry-After"]))
    assert bot.call("GET", "/decisions").status_code == 200


def test_stored_bytes_are_limited_by_the_day_even_across_a_restart(api, later):
    bot, owner = api("agent", most={"max_megabytes_per_day": 1}), api()
    large = READ | {"evidence": ["word " * 80_000]}
    propose(bot, large)
    propose(bot, large)
    limits._uses.clear()
    refused = bot.call("POST", "/decisions", large)
    assert (refused.status_code, notes(owner)) == (429, ["1 MB stored a day"])
    assert len(bot.call("GET", "/decisions").json()["items"]) == 2
    later(seconds=int(refused["Retry-After"]))
    propose(bot, large)
    propose(bot, large)


def test_an_ordinary_request_costs_no_query_for_its_limits(api, django_assert_num_queries):
    api("agent")
    token = Token.objects.get()
    with django_assert_num_queries(0):
        limits.admit(token, 500)


def test_raising_a_limit_on_the_page_works_at_once_and_clears_the_note(api, visitor):
    bot, page = api("agent", most={"max_requests_per_minute": 1}), visitor()
    assert [bot.call("GET", "/decisions").status_code for _ in range(2)] == [200, 429]
    address = f"/settings/tokens/{Token.objects.get().id}/limits/"
    assert page.post(address, {"max_open_decisions": 0}).status_code == 422
    assert (
        "9 open decisions, unlimited requests"
        in page.post(address, {"max_open_decisions": 9}, follow=True).text
    )
    assert (bot.call("GET", "/decisions").status_code, notes(api())) == (200, [])


def test_the_command_sets_and_lifts_limits(installation):
    made = installation.run("token", "create", "bot", "--role", "agent", "--max-open-decisions", 5, "--json")
    id = json.loads(made.stdout)["id"]
    shown = installation.run("token", "limit", id, "--max-requests-per-minute", "unlimited").stdout
    assert shown == "bot: 5 open decisions, unlimited requests a minute, 5,000 MB stored a day.\n"
    assert installation.run("token", "limit", id, "--max-open-decisions", "many").returncode == 2


def test_a_released_token_stays_unlimited(installation):
    installation.run("restore", next(Path(__file__).parents[2].glob("releases/1.0.0/backup.zip")), check=True)
    listed = json.loads(installation.run("token", "list", "--json").stdout)
    assert {token[name] for token in listed for name in limits.ALL} == {None}


def test_a_wait_over_mcp_outlasts_its_tokens_limit_and_names_its_decision(installation, monkeypatch):
    monkeypatch.setenv("WORKBENCH_TOKEN", installation.token("agent", "--max-requests-per-minute", 2))
    monkeypatch.setenv("WORKBENCH_URL", installation.serve().url)
    monkeypatch.setattr(sides, "_WAIT_STEP", 0.01)
    decision = sides.Remote().gate(REFUND, 2)
    assert (decision["outcome"], decision["action"]) == ("pending", "refund")
