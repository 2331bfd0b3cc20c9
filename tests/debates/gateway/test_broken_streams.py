"""Whatever breaks, no tool call reaches a client without a redeemed allow, and no client sees success."""

import json
import random
import sqlite3
import time
from contextlib import closing, contextmanager
from itertools import pairwise

import anthropic
import httpx2
import openai
import psycopg
import pytest

from debates.core.gateway import FORMATS
from debates.core.gateway.base import MISSHAPEN, Broken, dump, load
from tests.debates.gateway.conftest import KEY, Shop
from tests.debates.gateway.replies import framed, raw, reply, request, written
from tests.support.programs import eventually
from tests.support.standin import StandIn

LOOKUP, REFUND, WIPE = ("lookup", {"order": "Ä-17"}), ("refund", {"amount": 50}), ("wipe", {"all": True})
ERRORS = (anthropic.APIError, openai.APIError)
JUNK = ["data: <html>\n\n", "data: []\n\n", 'data: {"type": "error", "error": {"message": "No."}}\n\n']


def read(format, pieces):
    """What passes at once, and the reply."""
    found = FORMATS[format].reply({"stream": True})
    return b"".join(map(found.feed, pieces)), found


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
def test_a_stream_reads_the_same_wherever_it_is_split(format, line_end):
    stream = "".join(map(framed, written(format, "Wörd", WIPE, LOOKUP)[1])).encode()
    passed, whole = read(format, [stream])
    whole.finish()
    assert b"wipe" not in passed + whole.release({0: "No."}) and b"lookup" not in passed
    stream, chance = stream.replace(b"\n", line_end), random.Random(21)
    for most in 1, 2, 7, 300:
        cuts = [0]
        while cuts[-1] < len(stream):
            cuts.append(cuts[-1] + chance.randint(1, most))
        again, split = read(format, [stream[start:end] for start, end in pairwise(cuts)])
        split.finish()
        assert (again, split.release({0: "No."})) == (passed, whole.release({0: "No."}))


def test_a_stream_that_ends_at_any_byte_is_broken(format):
    stream = "".join(map(framed, written(format, "Wörd", LOOKUP)[1])).encode()
    for end in range(len(stream)):
        passed, cut = read(format, [stream[:end]])
        assert b"lookup" not in passed
        with pytest.raises(Broken):
            cut.finish()


def test_events_that_are_lost_repeated_or_moved_let_no_call_slip_past(format):
    chance = random.Random(21)
    for _ in range(500):
        events = written(format, "Word", WIPE, LOOKUP)[1]
        for _ in range(chance.randint(1, 3)):
            taken = chance.choice([events.pop, events.__getitem__])(chance.randrange(len(events)))
            if chance.random() < 0.7:
                events.insert(chance.randrange(len(events)), taken)
        try:
            passed, mangled = read(format, [framed(it).encode() for it in events])
            assert b"wipe" not in passed and b"lookup" not in passed
            mangled.finish()
        except Broken:
            continue
        denied = {at: "No." for at, it in enumerate(mangled.calls) if (it.name, it.arguments) != LOOKUP}
        assert b"wipe" not in mangled.release(denied)


def test_no_progress_is_reported_of_a_response_whose_start_was_not_passed_on():
    found = FORMATS["responses"].reply({"stream": True})
    with pytest.raises(Broken):
        found.feed((framed(written("responses")[1][0]) + JUNK[0]).encode())
    assert found.keep_alive() == b":\n\n"


def test_json_passes_unchanged_unless_two_parsers_could_read_it_differently():
    for value in "\ud800", "é\x00\u2028😀", 10**30, 0.1, 1e-7, -0.0, None, [{}]:
        assert repr(json.loads(dump(load(json.dumps({"a": value}))))) == repr({"a": value})
    for source in (
        '{"a": 1, "a": 2}',
        '{"a": {"b": 1, "\\u0062": 2}}',
        '{"a": NaN}',
        "[]",
        "{} {}",
        b'{"a": "\xff"}',
    ):
        with pytest.raises(MISSHAPEN):
            load(source)


def test_an_unknown_kind_of_call_has_a_problem_and_a_shell_call_a_name():
    final, _ = written("responses")
    final["output"] += [
        {"type": "teleport_call", "id": "a"},
        {"type": "shell_call", "action": {"commands": ["ls"]}},
    ]
    found = FORMATS["responses"].reply({})
    found.feed(json.dumps(final).encode())
    found.finish()
    assert [(it.name, bool(it.problem)) for it in found.calls] == [("teleport_call", True), ("shell", False)]


def dropped(pieces):
    yield from pieces
    yield 0.01
    raise ConnectionResetError


def test_the_real_client_raises_wherever_a_stream_breaks(shop, format):
    agent, chance = shop.agent(format), random.Random(21)
    events = [*map(framed, written(format, "Word", LOOKUP)[1])]
    for at, event in enumerate(events):
        half = [*events[:at], event[: chance.randrange(1, len(event))]]
        faults = [events[:at], half, dropped(half), [*events[:at], chance.choice(JUNK), *events[at:]]]
        for pieces in faults[at % 2 :: 2]:
            shop.provider.script(raw(pieces))
            with pytest.raises(ERRORS):
                agent.ask(streamed=True)
    shop.provider.script(raw([json.dumps(written(format, "Word", LOOKUP)[0])[:-9]]))
    with pytest.raises(ERRORS):
        agent.ask()
    assert agent.decisions() == []
    assert {call["state"] for trace in agent.traces() for call in trace["calls"]} == {"failed"}


def test_a_dead_provider_gives_an_error_and_costs_nothing(shop, streamed):
    with StandIn() as gone:
        settings = {"model": "m", "base_url": f"{gone.url}/v1", "price_in": 1, "price_out": 1}
        shop.send("POST", "/backends", name=(name := f"gone-{streamed:d}"), adapter="openai", **settings)
    agent = shop.agent("chat", backend=name)
    with pytest.raises(openai.InternalServerError, match="cannot be reached"):
        agent.ask(streamed=streamed)
    assert agent.traces()[0]["cost_usd"] == 0


@pytest.fixture
def own_shop(installation):
    installation.environment["WORKBENCH_LEASE_SECONDS"] = "5"
    with StandIn(key=KEY) as provider:
        yield Shop(installation.serve(), provider)


@pytest.mark.faults
def test_a_long_hold_is_kept_alive_and_an_abandoned_one_is_withdrawn(own_shop, meanwhile):
    asking = []
    for format in FORMATS:
        for streamed in False, True:
            agent = own_shop.agent(format)
            own_shop.provider.script(reply(format, "On it.", REFUND))
            asking.append((agent, meanwhile(agent.ask, streamed=streamed, timeout=25)))
            agent.pending()
    quitter = own_shop.agent("chat")
    own_shop.provider.script(reply("chat", "On it.", REFUND))
    with pytest.raises(httpx2.TimeoutException):
        quitter.post(request("chat"), timeout=5)
    eventually(lambda: quitter.decisions(outcome="deny"), seconds=100)
    assert quitter.traces()[0]["calls"][0]["state"] == "withdrawn"
    [settled] = own_shop.send("GET", f"/audit?kind=decision.settled&agent={quitter.slug}")["items"]
    assert settled["summary"].endswith("its proposer stopped waiting")
    for agent, future in asking:
        agent.approve()
        assert (future.result(60).text, future.result().calls) == ("On it.", [REFUND])


@pytest.mark.faults
def test_after_kill_9_another_server_releases_the_held_call_once(own_shop, installation, meanwhile):
    held = []
    for format in FORMATS:
        agent, body = own_shop.agent(format), request(format, stream=True)
        own_shop.provider.script(reply(format, "On it.", REFUND))
        held.append((agent, body, meanwhile(agent.post, body)))
        agent.pending()
    own_shop.server.kill()
    own_shop.server = installation.serve()
    own_shop.api = own_shop.server.api
    for agent, body, first in held:
        assert isinstance(first.exception(60), httpx2.TransportError)
        agent.approve()
        assert "refund" in agent.post(body, retry=1).text
        assert agent.post(body, retry=2).status_code == 409
    assert len(own_shop.provider.requests) == len(held)


@contextmanager
def dead_database(installation):
    """The table of calls is out of reach."""
    url = installation.environment.get("WORKBENCH_DATABASE_URL")
    if not url:
        [file] = installation.home.glob("workbench.*3")
        with closing(sqlite3.connect(file, isolation_level=None, timeout=30)) as database:
            database.execute("ALTER TABLE debates_tracecall RENAME TO away")
            yield
            database.execute("ALTER TABLE away RENAME TO debates_tracecall")
        return
    home, _, name = url.rpartition("/")
    with psycopg.connect(f"{home}/template1", autocommit=True) as database:
        database.execute(f'ALTER DATABASE "{name}" ALLOW_CONNECTIONS false')
        database.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s", [name])
        yield
        database.execute(f'ALTER DATABASE "{name}" ALLOW_CONNECTIONS true')


@pytest.mark.faults
def test_with_a_dead_database_nothing_is_released_and_the_cost_is_recorded_later(
    own_shop, installation, meanwhile
):
    asking, dead = [], []

    def late(events):
        while not dead:
            yield 0.05
        yield from map(framed, events)

    for number, format in enumerate(FORMATS, 1):
        agent = own_shop.agent(format)
        own_shop.provider.script(raw(late(written(format, "On it.", LOOKUP)[1])))
        asking.append((agent, meanwhile(agent.ask, streamed=True)))
        own_shop.provider.wait_for(number)
    with dead_database(installation):
        dead.append(True)
        for _, future in asking:
            assert "database is not available" in str(future.exception(90))
    time.sleep(1)
    for agent, _ in asking:
        eventually(lambda: own_shop.api.get("/traces").is_success, seconds=90)
        [trace] = eventually(agent.traces, seconds=90)
        assert (trace["calls"][0]["state"], trace["cost_usd"], agent.decisions()) == ("failed", 0.003, [])
