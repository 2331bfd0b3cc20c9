"""A wait costs no thread and no queries, and a commit ends it."""

import asyncio
import json
import select
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from governance import trail
from governance.access.sessions import SignedOut
from governance.live import changes, waiting
from governance.live.holding import Holding
from tests.support import wire
from tests.support.programs import eventually

ASKING = "rules: [{effect: ask}]"


def test_only_a_commit_on_its_own_topic_makes_a_waiter_look_again(admin):
    looks, heard = [], []
    unsubscribe = changes.subscribe(heard.append, {"person:2"})
    with ThreadPoolExecutor(1) as thread:
        waited = thread.submit(waiting.until, lambda: looks.append(1) or len(looks) > 1, {"person:1"}, 50)
        eventually(lambda: looks)
        trail.record(SignedOut(subject="person:2"), by=admin)
        eventually(lambda: heard)
        assert (looks, waited.done()) == ([1], False)
        trail.record(SignedOut(subject="person:1"), by=admin)
        assert waited.result(30)
    unsubscribe()


def test_a_commit_between_looking_and_sleeping_is_not_missed(admin):
    looks = []

    def ready():
        looks.append(1)
        if len(looks) == 1:
            trail.record(SignedOut(subject="person:1"), by=admin)
        return len(looks) > 1

    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(waiting.until, ready, {"person:1"}, 50).result(30)
    assert not waiting.until(lambda: False, {"person:1"}, 0.05)


def pending(server, count):
    server.api.put("/policies/default", json={"source": ASKING}).raise_for_status()
    server.api.post("/policies/default/publish").raise_for_status()
    return [server.api.post("/decisions", json={"action": f"refund {n}"}).json()["id"] for n in range(count)]


def held(server, decision, seconds=100):
    return wire.send(server, "GET", f"/decisions/{decision}?wait={seconds}&for_person=true")


def test_waiting_requests_hold_no_thread_and_each_is_answered_by_its_own_change(server):
    first, second = pending(server, 2)
    threads = Path(f"/proc/{server.process.pid}/task")
    links = [held(server, first), *(held(server, second) for _ in range(80))]
    # Requests are let in by their order of arrival, so this one ends after all the others are held.
    assert wire.answer(held(server, second, 0.05))[1]["outcome"] == "pending"
    assert len(list(threads.iterdir())) < 50
    server.pages.post(f"/api/v1/decisions/{first}/resolve", json={"approve": True}).raise_for_status()
    assert wire.answer(links.pop(0))[1]["outcome"] == "allow"
    assert select.select(links, [], [], 0)[0] == []
    # Another process's commit: publishing ends what is pending.
    policy = server.installation.home.parent / "policy.yaml"
    policy.write_text("name: default\nrules: [{effect: deny}]")
    server.installation.run("policy", "import", policy, "--publish", check=True)
    assert {wire.answer(link)[1]["outcome"] for link in links} == {"deny"}


def test_a_server_that_is_told_to_stop_answers_all_that_it_has_taken(server):
    approved, waiting_on = pending(server, 2)
    server.pages.post(f"/api/v1/decisions/{approved}/resolve", json={"approve": True}).raise_for_status()
    body = json.dumps({"action": "refund 0"}).encode()
    redeeming = wire.send(
        server, "POST", f"/decisions/{approved}/redeem", body=body[:5], content_length=len(body)
    )
    waiter = held(server, waiting_on)
    assert wire.answer(held(server, waiting_on, 0.05))[0] == 200
    server.process.terminate()
    assert wire.answer(waiter)[1]["outcome"] == "pending"
    redeeming.sendall(body[5:])
    status, decision = wire.answer(redeeming)
    assert (status, bool(decision["redeemed_at"]), server.process.wait(60)) == (200, True, 0)


def test_one_callers_slow_requests_keep_no_other_caller_waiting():
    async def everything():
        go_on, begun = asyncio.Event(), []

        async def django(scope, receive, send):
            begun.append(caller := scope["headers"][0][1])
            if caller == b"slow":
                await go_on.wait()

        def ask(caller):
            body = asyncio.Queue()
            body.put_nowait({"type": "http.request"})
            scope = {"method": "POST", "path": "/api/v1/hooks/any", "headers": [(b"authorization", caller)]}
            return asyncio.create_task(holding(scope, body.get, None))

        holding = Holding(django)
        slow = [ask(b"slow") for _ in range(9)]
        await asyncio.wait_for(ask(b"other"), 30)
        assert begun == [b"slow", b"slow", b"other"]
        go_on.set()
        await asyncio.gather(*slow)

    asyncio.run(everything())
