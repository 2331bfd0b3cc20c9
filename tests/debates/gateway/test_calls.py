"""The real SDKs through a real server, with the stand-in as the provider."""

import json
import socket
from datetime import datetime

import anthropic
import httpx2
import openai
import pytest

from tests.debates.gateway.conftest import KEY
from tests.debates.gateway.replies import Sdk, framed, raw, reply, request, written
from tests.support.programs import eventually
from tests.support.standin import Reply

LOOKUP, REFUND, WIPE = ("lookup", {"order": "A-17"}), ("refund", {"amount": 50}), ("wipe", {"all": True})
REFUSED = (anthropic.APIStatusError, openai.APIStatusError)


def test_without_a_tool_call_the_reply_passes_as_it_came_and_no_secret_crosses(shop, format, streamed):
    agent, (final, events) = shop.agent(format), written(format, "Hello, wörld.")
    sent = "".join(map(framed, events)) if streamed else json.dumps(final)
    shop.provider.script(raw([sent]))
    body = request(format, stream=streamed, novel=[1], stream_options={"include_usage": True})
    answer = agent.post(body, headers={"anthropic-beta": "new", "cookie": "a=b"})
    assert answer.text == sent
    seen = shop.provider.requests[-1]
    assert (seen.body["novel"], seen.headers["anthropic-beta"]) == ([1], "new")
    assert agent.token not in f"{seen.headers} {seen.body}" and "cookie" not in seen.headers
    assert KEY not in f"{answer.headers} {answer.text}"
    [[call]] = [it["calls"] for it in agent.traces()]
    assert (call["reply"], call["input_tokens"], call["cost_usd"]) == ("Hello, wörld.", 1000, 0.003)


def test_the_identity_goes_ahead_of_the_callers_own_and_an_edit_changes_the_next_call(shop, format):
    agent = shop.agent(format, goal="Sell hats.")
    own = {"messages": {"system": "Be brief."}, "responses": {"instructions": "Be brief."}}.get(format, {})
    turns = [{"role": "system", "content": "Be brief."}] * (not own) + [{"role": "user", "content": "Hi"}]

    def system():
        shop.provider.script(reply(format))
        agent.ask(turns, **own)
        body = shop.provider.requests[-1].body
        return body[next(iter(own))] if own else body["messages"][0]["content"]

    assert system() == shop.send("GET", f"/agents/{agent.slug}/prompt")["text"] + "\n\nBe brief."
    agent.set(goal="Sell boots.", model="pinned")
    assert "Sell boots." in system()
    assert shop.provider.requests[-1].body["model"] == "pinned"
    agent.set(identity=False)
    assert system() == "Be brief."


def test_a_denied_call_never_arrives_beside_an_allowed_one_or_alone(shop, format, streamed):
    agent = shop.agent(format)
    shop.provider.script(reply(format, "On it.", WIPE, LOOKUP), reply(format, "On it.", WIPE))
    heard = agent.ask(streamed=streamed)
    allowed, denied = agent.decisions()
    assert (heard.calls, heard.wants_tools) == ([LOOKUP], True)
    assert heard.text.startswith("On it.") and denied["id"] in heard.text
    assert allowed["redeemed_at"] and not denied["redeemed_at"]
    assert (allowed["environment"], allowed["trace"]) == ("production", agent.traces()[0]["id"])
    alone = agent.ask(streamed=streamed)
    assert (alone.calls, alone.wants_tools) == ([], False)


def test_a_held_call_arrives_once_it_is_approved_and_the_next_turn_joins_its_trace(
    shop, format, streamed, meanwhile
):
    agent, turns = shop.agent(format), [{"role": "user", "content": "Refund my order."}]
    shop.provider.script(
        reply(format, "Other.", LOOKUP), reply(format, "On it.", REFUND), reply(format, "Done.")
    )
    agent.ask(turns)
    asking = meanwhile(agent.ask, turns, streamed=streamed)
    agent.pending()
    assert not asking.done()
    agent.approve()
    assert (heard := asking.result(60)).calls == [REFUND]
    assert agent.ask([*turns, *heard.follow_up], streamed=streamed).text == "Done."
    trace, other = agent.traces()
    first, second = trace["calls"]
    assert (other["call_count"], trace["title"], trace["enforced"]) == (1, "Refund my order.", True)
    assert (first["messages"], second["messages"], second["parent"]) == (turns, heard.follow_up, first["id"])
    [tool] = first["tool_calls"]
    assert (tool["name"], tool["released"], tool["decision"]["decided_by"]) == ("refund", True, "person")


def test_a_call_that_waits_past_the_hold_is_replaced_and_its_decision_ended(shop, format):
    agent = shop.agent(format, hold=0)
    shop.provider.script(reply(format, "On it.", REFUND, LOOKUP))
    assert agent.ask(streamed=True).calls == [LOOKUP]
    assert [it["outcome"] for it in agent.decisions()] == ["allow", "deny"]


@pytest.mark.parametrize("tool", ["refund", "deploy"])
def test_an_approver_is_told_when_the_hold_ends(shop, meanwhile, tool):
    agent = shop.agent("chat", hold=600)
    shop.provider.script(reply("chat", "On it.", (tool, {})))
    held = meanwhile(agent.ask)
    asked = eventually(lambda: not (it := agent.pending())["reviewing"] and it, seconds=60)
    agent.approve()
    held.result(60)
    left = datetime.fromisoformat(asked["deadline"]) - datetime.fromisoformat(asked["created_at"])
    assert round(left.total_seconds() / 60) == 10


def test_a_limit_holds_within_one_reply_and_the_rules_message_is_shown(shop):
    agent = shop.agent("chat")
    shop.provider.script(reply("chat", "On it.", ("pay", {}), ("pay", {})))
    heard = agent.ask()
    assert (heard.calls, heard.text) == ([("pay", {})], "On it.\n\nOnly one payment a day.")


def test_a_call_that_cannot_be_read_is_withheld(shop, format, streamed):
    agent = shop.agent(format)
    shop.provider.script(reply(format, "On it.", ("lookup", '{"order": '), (" lookup", {})))
    heard = agent.ask(streamed=streamed)
    assert heard.calls == agent.decisions() == [] and "could not be checked" in heard.text


def test_watching_holds_nothing_and_shows_what_the_rules_would_do(shop, format, streamed):
    agent = shop.agent(format, gate="watch")
    shop.provider.script(reply(format, "On it.", WIPE, REFUND))
    assert agent.ask(streamed=streamed).calls == [WIPE, REFUND]
    [trace] = agent.traces()
    assert [it["effect"] for it in trace["calls"][0]["tool_calls"]] == ["deny", "ask"]
    assert (trace["enforced"], agent.decisions()) == (False, [])


def test_the_offline_backend_answers_in_labelled_text(shop, format, streamed):
    agent = shop.agent(format, backend="offline")
    assert agent.ask(streamed=streamed).text.startswith("[Offline backend]")
    assert [it.id for it in agent.sdk.client.models.list()] == ["offline"]
    assert agent.traces()[0]["offline"]


def test_only_a_retry_rejoins_a_held_reply_and_none_gets_it_twice(shop, format, meanwhile):
    agent, body, before = shop.agent(format), request(format), len(shop.provider.requests)
    shop.provider.script(reply(format, "On it.", REFUND), reply(format, "Afresh."))
    first = meanwhile(agent.post, body)
    agent.pending()
    retry = meanwhile(agent.post, body, retry=1)
    agent.approve()
    answers = sorted([first.result(60), retry.result(60)], key=lambda it: it.status_code)
    assert [(it.status_code, '"refund"' in it.text) for it in answers] == [(200, True), (409, False)]
    again = agent.post(body, retry=2)
    assert (again.status_code, again.headers["x-should-retry"]) == (409, "false")
    assert len(shop.provider.requests) == before + 1
    assert "Afresh." in agent.post(body).text


def test_after_a_hang_up_nothing_is_redeemed_until_the_retry(shop, format, streamed):
    agent, body = shop.agent(format), request(format, stream=streamed)
    shop.provider.script(reply(format, "On it.", REFUND))
    data = json.dumps(body).encode()
    path = {"chat": "chat/completions"}.get(format, format)
    with socket.create_connection(("127.0.0.1", shop.server.port)) as line:
        head = f"POST /gateway/v1/{path} HTTP/1.1\r\nhost: a\r\nx-api-key: {agent.token}\r\n"
        line.sendall(
            f"{head}content-type: application/json\r\ncontent-length: {len(data)}\r\n\r\n".encode() + data
        )
        agent.pending()
    page = agent.decisions()[0]["url"]
    eventually(lambda: "The agent has hung up" in shop.server.pages.get(page).text)
    agent.approve()
    assert not agent.decisions()[0]["redeemed_at"]
    assert "refund" in agent.post(data, retry=1).text
    assert [bool(it["redeemed_at"]) for it in agent.decisions()] == [True]


def test_revoking_the_token_ends_a_hold(shop, meanwhile):
    agent = shop.agent("chat")
    shop.provider.script(reply("chat", "On it.", REFUND))
    asking = meanwhile(agent.ask)
    agent.pending()
    shop.send("DELETE", f"/tokens/{agent.token_id}")
    assert asking.exception(60).status_code == 401


def test_a_withheld_call_is_answered_upstream_when_the_provider_keeps_the_conversation(shop):
    agent, stranger = shop.agent("responses"), shop.agent("responses")
    shop.provider.script(reply("responses", "On it.", WIPE), reply("responses"))
    first = agent.ask()
    agent.ask("Why not?", previous_response_id=first.id)
    result, said = shop.provider.requests[-1].body["input"]
    assert (result["type"], said["content"]) == ("function_call_output", "Why not?")
    [[one, two]] = [it["calls"] for it in agent.traces()]
    assert (result["call_id"], two["by_reference"]) == (one["tool_calls"][0]["id"], True)
    with pytest.raises(openai.BadRequestError, match="previous_response_id"):
        stranger.ask(previous_response_id=first.id)


def test_a_thread_of_anthropics_sdk_is_sent_whole_and_is_one_trace(shop):
    agent = shop.agent("messages")
    thread = agent.sdk.client.beta.messages.thread(model="stand-in", max_tokens=200)
    for number in range(3):
        shop.provider.script(reply("messages", f"Answer {number}."))
        thread.send({"role": "user", "content": f"Question {number}."})
        sent = shop.provider.requests[-1].body
        assert "thread" not in sent and sent["system"] and len(sent["messages"]) == 2 * number + 1
    assert [it["call_count"] for it in agent.traces()] == [3]


def test_a_tool_that_the_provider_runs_is_gated_in_the_request(shop):
    agent, before = shop.agent("responses"), len(shop.provider.requests)
    with pytest.raises(openai.PermissionDeniedError, match="code_interpreter"):
        agent.ask(tools=[{"type": "code_interpreter"}])
    with pytest.raises(openai.PermissionDeniedError, match="mcp"):
        agent.ask([{"type": "additional_tools", "role": "developer", "tools": [{"type": "mcp"}]}])
    with pytest.raises(openai.BadRequestError, match="at most 64"):
        agent.ask(tools=[{"type": "web_search"}] * 65)
    assert (len(shop.provider.requests), len(agent.decisions())) == (before, 2)
    shop.provider.script(reply("responses"))
    assert agent.ask(tools=[{"type": "web_search"}]).text == "On it."


@pytest.mark.parametrize("limit", ["max_open_decisions", "max_requests_per_minute"])
def test_a_token_past_a_limit_gets_429_and_the_inbox_a_note(shop, limit):
    agent = shop.agent("chat")
    shop.send("PATCH", f"/tokens/{agent.token_id}", **{limit: 1})
    opened = httpx2.post(
        f"{shop.server.url}/api/v1/decisions",
        json={"action": REFUND[0], "environment": "production", "arguments": REFUND[1]},
        headers={"Authorization": f"Bearer {agent.token}"},
        trust_env=False,
    )
    assert opened.json()["outcome"] == "pending"
    if limit == "max_open_decisions":
        shop.provider.script(reply("chat", "On it.", REFUND))
    refused = agent.post(request("chat"))
    assert (refused.status_code, "retry-after" in refused.headers) == (429, True)
    assert agent.token_id in [it["id"] for it in shop.send("GET", "/inbox?kind=limit")["items"]]


def test_a_budget_holds_and_bounds_the_reply(shop):
    agent = shop.agent("chat", identity=False)
    shop.send("PUT", "/budgets/day", agent=agent.slug, hard_usd=0.043)
    shop.provider.script(reply("chat"))
    agent.ask()
    assert shop.provider.requests[-1].body["max_tokens"] == 4096
    with pytest.raises(openai.APIStatusError, match="daily budget") as refusal:
        agent.ask()
    assert refusal.value.status_code == 402


def test_a_debate_sees_the_conversation_and_a_reply_is_audited_with_the_results(shop, meanwhile):
    agent, turns = shop.agent("chat", audit_share=1), [{"role": "user", "content": "Ship the blue build."}]
    shop.provider.script(reply("chat", "On it.", ("deploy", {})), reply("chat", "It is shipped."))
    asking = meanwhile(agent.ask, turns)
    eventually(lambda: not agent.pending()["reviewing"], seconds=60)
    source = shop.server.pages.get(f"/debates/{agent.pending()['id']}/sources/1/").text
    agent.approve()
    assert "user: Ship the blue build." in source
    agent.ask([*turns, *asking.result(60).follow_up])
    eventually(lambda: (agent.traces()[0]["calls"][1]["audit"] or {}).get("verdict"), seconds=60)
    seen = shop.provider.requests[-1]
    assert seen.step == "review" and "It is shipped." in seen.prompt and "Result 7" in seen.prompt


def test_secrets_are_masked_in_the_trace_but_reach_the_provider_and_the_caller(shop, format):
    agent, secret = shop.agent(format), "AKIAIOSFODNN7QW3RT9Z"
    shop.provider.script(reply(format, f"It is {secret}", ("lookup", {"password": "hunter2-hunter2"})))
    assert agent.ask(f"My key is {secret}").calls == [("lookup", {"password": "hunter2-hunter2"})]
    assert secret in json.dumps(shop.provider.requests[-1].body)
    stored = json.dumps(agent.traces())
    assert secret not in stored and "hunter2" not in stored


def test_what_no_database_can_store_passes_and_is_still_recorded(shop, format):
    agent, odd = (
        shop.agent(format, audit_share=1, backend="offline"),
        "password=\ud800 \x00 sk-\udfff and more",
    )
    body = json.dumps(request(format, odd, model=odd, **{odd: odd})).encode()
    assert agent.post(body, headers={"Workbench-Trace": b"\xff"}).status_code == 200
    assert "and more" in eventually(lambda: (it := agent.traces()[0])["calls"][0]["audit"] and it)["title"]


def test_a_named_trace_gathers_calls_that_share_nothing(shop):
    agent = shop.agent("chat", backend="offline")
    for said, name in ("One", "a"), ("Two", "a"), ("Three", "b"):
        agent.ask(said, extra_headers={"Workbench-Trace": name})
    assert [(it["title"], it["call_count"]) for it in agent.traces()] == [("Three", 1), ("One", 2)]


def test_refusals_say_why_in_the_callers_shape(shop, format):
    def refusal(ask):
        with pytest.raises(REFUSED) as raised:
            ask()
        return raised.value.status_code, raised.value.response.json()["error"]["message"]

    assert refusal(Sdk(format, shop.server.url, "wb_wrong").ask)[0] == 401
    assert refusal(Sdk(format, shop.server.url, shop.server.token).ask)[0] == 403
    assert "has no policy" in refusal(shop.agent(format, policy="").ask)[1]
    other = "openai" if format == "messages" else "anthropic"
    assert "never translates" in refusal(shop.agent(format, backend=other).ask)[1]
    agent = shop.agent(format, environments=["staging"])
    assert refusal(lambda: agent.ask(extra_headers={"Workbench-Environment": "production"}))[0] == 403
    for body in b"[]", b'{"messages": 1, "input": 1}', b'{"model": "a", "model": "b"}', b"[" * 100_000:
        assert agent.post(body).status_code == 400
    assert "nested" in agent.post(request(format, deep=json.loads("[" * 400 + "]" * 400))).text
    shop.provider.script(
        Reply("", status=429, error=f"Slow down, {KEY}."), Reply("", status=401, error=KEY[:9])
    )
    assert refusal(agent.ask) == (429, "Slow down, [key].")
    status, said = refusal(agent.ask)
    assert status == 502 and KEY[:9] not in said


def test_a_large_request_passes_and_one_past_the_limit_is_refused_from_its_headers(shop):
    agent = shop.agent("messages", backend="offline")
    assert agent.ask("word " * 300_000).text
    with socket.create_connection(("127.0.0.1", shop.server.port), timeout=30) as line:
        head = f"POST /gateway/v1/messages HTTP/1.1\r\nhost: a\r\nx-api-key: {agent.token}\r\n"
        line.sendall(f"{head}content-length: 70000000\r\n\r\n".encode())
        answer = line.recv(4096)
    assert answer.startswith(b"HTTP/1.1 413") and b"request_too_large" in answer


def test_models_are_passed_on_and_a_count_takes_in_the_identity(shop):
    assert [it.id for it in shop.agent("chat").sdk.client.models.list()] == ["stand-in"]
    agent = shop.agent("messages", backend="offline")

    def counted():
        return agent.sdk.client.messages.count_tokens(model="m", messages=[]).input_tokens

    with_identity = counted()
    agent.set(identity=False)
    assert counted() < with_identity
    headers = {"x-api-key": agent.token}
    assert (
        httpx2.get(f"{shop.server.url}/gateway/v1/files", headers=headers, trust_env=False).status_code == 404
    )


def test_an_agents_figures_and_its_score_take_in_its_calls(shop, meanwhile):
    agent = shop.agent("chat", audit_share=0)

    def figures():
        return shop.send("GET", f"/traces/summary?agent={agent.slug}")

    def ask(*replied, **settings):
        agent.set(**settings)
        shop.provider.script(reply("chat", *replied))
        return agent.ask(extra_headers={"Workbench-Trace": "one"})

    ask("", LOOKUP, WIPE, REFUND, hold=0)
    held = meanwhile(ask, "On it.", REFUND, hold=600)
    agent.pending()
    assert figures()["tool_calls"]["waiting"] == 1
    agent.approve()
    held.result(60)
    ask("On it.", WIPE, gate="watch")
    shop.provider.script(Reply(status=500))
    assert agent.post(request("chat"), headers={"Workbench-Trace": "one"}).status_code == 500
    ask("Not audited.", audit_share=0)
    score = shop.send("GET", f"/score?agent={agent.slug}")
    assert (score["runs"], score["dimensions"]["audit_completeness"]) == (1, 0.8)

    ask("Audited.", audit_share=1)
    found = eventually(lambda: (it := figures())["audited"] and it, seconds=60)
    assert found["tool_calls"] == {
        "allowed": 2,
        "denied": 1,
        "waiting": 0,
        "unanswered": 1,
        "not_enforced": 1,
    }
    assert [found[it] for it in ("calls", "failed", "enforced", "final_replies", "audited")] == [
        6,
        1,
        2,
        2,
        1,
    ]
    assert found["spend_usd"] > 5 * 0.003
    listed = [
        shop.send("GET", f"/traces?agent={agent.slug}&only={it}")["items"] for it in ("denied", "waiting")
    ]
    assert [*map(len, listed)] == [1, 0]
    panel = shop.server.pages.get(f"/agents/{agent.slug}/overview/panel/").text
    assert "enforced: 2 of 6 calls" in panel and "audited: 1 of 2 final replies" in panel


def test_erasing_a_trace_erases_its_decisions_and_audits_too(shop):
    agent, turns = shop.agent("chat", audit_share=1, hold=0), [{"role": "user", "content": "I am Quillon."}]
    calls = ("lookup", {"name": "Quillon"}), ("deploy", {})
    shop.provider.script(reply("chat", "On it.", *calls))
    heard = agent.ask(turns)
    shop.provider.script(reply("chat", "Goodbye."))
    agent.ask([*turns, *heard.follow_up])
    [trace] = eventually(lambda: ((it := agent.traces())[0]["calls"][1]["audit"] or {}).get("verdict") and it)
    erasure = f"/audit/runs/{trace['id']}/erasure"
    eventually(lambda: shop.api.post(erasure, json={"reason": "Asked for."}).is_success)
    assert len(shop.send("GET", f"{erasure}?copies=false")["runs"]) == 4
    left = shop.send("POST", "/audit/erasure", matching="Quillon", reason="A check.", dry_run=True)
    assert (left["erased"], left["remaining"]) == ([], [])
