"""Calls that come together share a reading of their agent, and a commit."""

import asyncio
import json
import threading
import time
from collections import Counter
from unittest.mock import AsyncMock, Mock

import pytest
from django.db import IntegrityError, OperationalError, connection, transaction

from debates.core.gateway import FORMATS
from debates.gateway import admission, batching, connecting, recording, storing
from debates.gateway.app import Gateway
from debates.models.traces import Trace, TraceCall
from governance import db
from governance.core.errors import RunFailed
from governance.llm.prices import Tokens
from governance.models.budgets import Spend
from governance.models.runs import Call, RevisionUse
from governance.models.score import RunScore
from governance.models.tallies import Tally
from governance.models.trail import Text
from governance.storage import write_lock
from governance.trail import verifying
from ideas.agents import agents
from tests.debates.gateway.replies import request, written


def at_once(work, items):
    """The first is taken alone, and the others gather meanwhile. Returns each one's result or error."""
    begun, gathered = threading.Event(), threading.Event()

    def slow(some):
        begun.set()
        gathered.wait()
        return work(some)

    async def everything():
        batches = batching.Batches(slow, size=16, threads=1)
        calls = [asyncio.create_task(batches.take(items[0]))]
        await asyncio.to_thread(begun.wait)
        calls += [asyncio.create_task(batches.take(it)) for it in items[1:]]
        await asyncio.sleep(0)
        gathered.set()
        return await asyncio.gather(*calls, return_exceptions=True)

    return asyncio.run(everything())


def storing_one(item):
    """Stores a word, and raises what comes with it."""
    word, *errors = item
    with db.write():
        Text.objects.create(hash=word, content="together")
        if errors:
            raise errors[0]
    return word


@pytest.fixture
def together(workspace, monkeypatch):
    monkeypatch.setattr(db, "release", lambda: connection.close())
    write = db.write()(lambda items: [*map(storing_one, items)])
    return lambda *items: at_once(write, items)


def stored():
    return set(Text.objects.filter(content="together").values_list("hash", flat=True))


def test_many_calls_share_few_commits_and_each_gets_its_own_result(together, monkeypatch):
    counted = Mock(wraps=write_lock.exclusive_transaction)
    monkeypatch.setattr(write_lock, "exclusive_transaction", counted)
    words = [f"word {number}" for number in range(25)]
    assert together(*((it,) for it in words)) == words
    assert (stored(), counted.call_count) == (set(words), 3)


def test_a_write_that_fails_takes_no_other_with_it(together):
    *_, twice, crashed, last = together(("a",), ("b",), ("b",), ("c", ValueError()), ("d",))
    assert (type(twice), type(crashed), last, stored()) == (IntegrityError, ValueError, "d", {"a", "b", "d"})


def test_after_an_outage_nobody_in_that_commit_is_told_that_it_worked(together):
    first, *rest = together(("a",), ("b",), ("c", OperationalError()), ("d",))
    assert (first, {type(it) for it in rest}, stored()) == ("a", {OperationalError}, {"a"})


@pytest.mark.parametrize("error", [StopIteration, SystemExit])
def test_no_error_leaves_a_caller_waiting(workspace, monkeypatch, error):
    monkeypatch.setattr(db, "release", Mock(side_effect=OperationalError))

    def work(items):
        if 5 in items:
            raise error
        return items

    async def told(batches, item):
        try:
            return await batches.take(item)
        except BaseException:
            return None

    async def everything():
        batches = batching.Batches(work, size=4, threads=1)
        return await asyncio.wait_for(asyncio.gather(*(told(batches, it) for it in range(20))), 60)

    assert asyncio.run(everything()) == [None if it == 5 else it for it in range(20)]


def test_slow_items_keep_no_others_waiting():
    go_on = threading.Event()

    async def everything():
        batches = batching.Batches(lambda works: [it() for it in works], size=1, threads=4)
        slow = [asyncio.create_task(batches.take(go_on.wait)) for _ in range(3)]
        try:
            for word in "ab":
                assert (
                    await asyncio.wait_for(asyncio.create_task(batches.take(word.upper)), 60) == word.upper()
                )
        finally:
            go_on.set()
        assert await asyncio.gather(*slow) == [True] * 3

    asyncio.run(everything())


def test_a_caller_who_hangs_up_while_in_line_is_not_called_for_or_charged(admin, monkeypatch):
    secret = connecting.connect(
        agents.create("support", by=admin), policy="default", environment="test", by=admin
    )
    monkeypatch.setattr(db, "release", lambda: connection.close())
    hung_up, identify, sent = threading.Event(), admission.identify, AsyncMock()
    monkeypatch.setattr(
        admission, "identify", lambda *given, **when: hung_up.wait() and identify(*given, **when)
    )
    heard = [
        {"type": "http.disconnect"},
        {"type": "http.request", "body": json.dumps(request("chat")).encode()},
    ]

    async def receive():
        if len(heard) == 1:
            asyncio.get_running_loop().call_soon(hung_up.set)
        return heard.pop()

    scope = {
        "method": "POST",
        "path": "/gateway/v1/chat/completions",
        "query_string": b"",
        "headers": [(b"x-api-key", secret.encode())],
    }
    asyncio.run(Gateway(None, asyncio.Event())(scope, receive, sent))
    assert b"hung up" in sent.call_args.args[0]["body"]
    assert not Call.objects.exists()


def test_a_call_that_opens_a_trace_gives_it_a_title_though_it_goes_on_from_another(admin):
    secret = connecting.connect(
        agents.create("support", by=admin), policy="default", environment="test", by=admin
    )
    caller, format = admission.identify(secret, "", 0, arrived=time.monotonic()), FORMATS["responses"]
    earlier = {}
    for question in "First?", "Second?":
        body = {"model": "any", "input": question, **earlier}
        exchange = admission.admit(caller, format, body, trace=question, retry_key="").exchange
        reply = format.reply(body)
        reply.feed(json.dumps(written("responses", "Yes.")[0]).encode())
        reply.finish()
        [row] = storing.store([recording.prepare(exchange, reply)])
        earlier = {"previous_response_id": reply.final["id"]}
        assert row.trace.run.title == question
    assert row.parent


def test_calls_are_stored_together_as_they_are_one_by_one_and_only_once(admin):
    secrets = [
        connecting.connect(agents.create(slug, by=admin), policy="default", environment="test", by=admin)
        for slug in ("support", "sales")
    ]

    def finished(number):
        caller, format = (
            admission.identify(secrets[number % 2], "", 0, arrived=time.monotonic()),
            FORMATS["chat"],
        )
        admitted = admission.admit(caller, format, request("chat"), trace=f"{number % 3}", retry_key="")
        admitted.exchange.offline = number % 4 == 0
        admitted.ledger.settle(admitted.reserved, 0.25, finished=True)
        reply = format.reply(request("chat"))
        reply.feed(json.dumps(written("chat", f"No. {number}.", *[("read", {})] * (number % 3))[0]).encode())
        reply.finish()
        failure = RunFailed("Lost.") if number == 7 else None
        used = Tokens(number % 5, 0)
        return recording.prepare(admitted.exchange, reply, used=used, ledger=admitted.ledger, failure=failure)

    def state():
        assert verifying.verify(by=admin).verified
        tables = {
            TraceCall: "id trace number state call__seq call__step call__reply tool_calls__outcome",
            Trace: "run call_count enforced run__cost_usd run__offline run__title",
            Call: "seq run failed",
            RunScore: "run agent offline completeness",
            RevisionUse: "revision seq",
            Spend: "period agent usd",
        }
        rows = [Counter(model.objects.values_list(*it.split())) for model, it in tables.items()]
        return rows, set(
            Tally.objects.exclude(count=0).values_list("topic", "agent", "key", "count", "total")
        )

    calls = [*map(finished, range(14))]
    with db.write():
        point = transaction.savepoint()
        for call in calls:
            storing.store([call])
        one_by_one = state()
        transaction.savepoint_rollback(point)
    storing.store(calls[:2])
    assert [it.id for it in storing.store(calls)] == [it.row.id for it in calls]
    assert state() == one_by_one
    assert (Trace.objects.count(), TraceCall.objects.count()) == (6, 14)


def test_a_call_sees_every_edit_that_was_made_before_it_arrived(admin):
    agent = agents.create("support", by=admin)
    secret = connecting.connect(agent, policy="default", environment="test", by=admin)

    def identity(arrived):
        return admission.identify(secret, "", 0, arrived=arrived).identity

    early = time.monotonic()
    first = identity(early)
    agents.configure(agent, goal="Sell hats.", by=admin)
    assert identity(early) is first
    assert "Sell hats." in identity(time.monotonic()).text
