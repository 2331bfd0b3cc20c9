"""Thousands of agents that wait for a person, and thousands of decisions that end together."""

import json
import os
import resource
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from functools import partial
from http.client import HTTPConnection
from pathlib import Path

from tests.bench.harness import Figure, median_seconds
from tests.support import wire
from tests.support.processes import Installation, processor_seconds
from tests.support.services import Postgres, Redis, new_database

WAITERS, APPROVALS, ENDING = 2000, 200, 5000
_PILE_UP = """
import sys, django; django.setup()
from debates.core.policy.action import ProposedAction
from debates.gate import decisions
from governance import db
from governance.core.roles import COMMAND_LINE
for start in range(0, int(sys.argv[1]), 100):
    with db.write():
        for number in range(start, start + 100):
            refund = ProposedAction("refund", arguments={"n": number})
            print(decisions.propose(refund, policy="asks", by=COMMAND_LINE).id)
"""


def measure():
    resource.setrlimit(resource.RLIMIT_NOFILE, (4 * WAITERS, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    scratch = Path(os.environ["WORKBENCH_HOME"]).parent
    with Installation(scratch / "one") as installation, Installation(scratch / "twin") as twin:
        server = installation.serve()
        figures = [*_waiting(server, server, twin.serve(), ""), _ending(server)]
    with Postgres() as postgres, Redis() as redis:

        def team(name):
            database = new_database(postgres.url)
            return Installation(
                scratch / name, WORKBENCH_DATABASE_URL=database, WORKBENCH_REDIS_URL=redis.url
            )

        with team("team") as busy, team("twin team") as twin:
            return figures + _waiting(busy.serve(), busy.serve(), twin.serve(), ", on two servers")


class _Caller:
    """One kept connection, on the standard library, to leave the processor to what is measured."""

    def __init__(self, server):
        self.link = HTTPConnection("127.0.0.1", server.port, timeout=120)
        self.headers = {"Authorization": f"Bearer {server.token}", "Content-Type": "application/json"}

    def seconds(self, method, path, body=None):
        started = time.perf_counter()
        self.link.request(method, f"/api/v1{path}", body and json.dumps(body), self.headers)
        answer = self.link.getresponse()
        said = answer.read()
        assert answer.status == 200, said
        return time.perf_counter() - started


def _publish(server, rules):
    server.api.put("/policies/asks", json={"source": f"rules: {rules}"}).raise_for_status()
    server.api.post("/policies/asks/publish").raise_for_status()


def _pending(server, count):
    environment = server.installation.environment | {"DJANGO_SETTINGS_MODULE": "workbench.settings"}
    command = [sys.executable, "-c", _PILE_UP, str(count)]
    made = subprocess.run(command, env=environment, check=True, capture_output=True, text=True)
    # A search catches the index up, which would otherwise happen during what is measured as idle.
    server.api.get("/debates", params={"q": "nothing"}, timeout=120).raise_for_status()
    return made.stdout.split()


def _p99(times):
    return 1000 * statistics.quantiles(times, n=100)[-1]


def _inboxes(*servers):
    """Each one's median in milliseconds. They are loaded in turns, so that all meet the same machine."""
    rounds = [[median_seconds(partial(_inbox, it), repeat=1) for it in servers] for _ in range(41)]
    return [1000 * statistics.median(times) for times in zip(*rounds, strict=True)]


def _inbox(server):
    server.pages.get("/inbox/").raise_for_status()


def _waiting(server, other, twin, where):
    """Agents wait on `server`, and a person approves on `other`. `twin` has as many decisions, and no waiter."""
    _publish(twin, "[{effect: ask}]")
    _pending(twin, WAITERS)
    _publish(server, "[{effect: ask}]")
    decisions, caller, approver = _pending(server, WAITERS), _Caller(server), _Caller(other)
    resting = _share_of_a_core(server)
    plain = _p99([caller.seconds("GET", f"/decisions/{it}") for it in decisions[:APPROVALS]])
    links = [wire.send(server, "GET", f"/decisions/{it}?wait=120&for_person=true") for it in decisions]
    # A new connection is accepted after all of those, so they are all waiting once it has its answer.
    _Caller(server).seconds("GET", f"/decisions/{decisions[0]}?wait=0.01&for_person=true")
    (busy, idle), share = _inboxes(server, twin), _share_of_a_core(server) - resting
    twin.kill()
    delays = []
    with ThreadPoolExecutor(1) as thread:
        for decision, link in zip(decisions[:APPROVALS], links, strict=False):
            approving = thread.submit(
                approver.seconds, "POST", f"/decisions/{decision}/resolve", {"approve": True}
            )
            _, answer = wire.answer(link)
            delays.append(time.time() - datetime.fromisoformat(answer["decided_at"]).timestamp())
            approving.result()
    for link in links:
        link.close()
    return [
        Figure(f"the inbox beside {WAITERS:,} waiters, against idle{where}", busy, idle, "ms", at_most=1.5),
        Figure(f"what the waiters take, against a core{where}", max(share, 0), 1, "cores", at_most=0.05),
        Figure(
            f"approval to its waiter, against a plain request, p99{where}",
            _p99(delays),
            plain,
            "ms",
            at_most=3,
        ),
    ]


def _share_of_a_core(server, seconds=5):
    before = processor_seconds(server.process.pid)
    time.sleep(seconds)
    return (processor_seconds(server.process.pid) - before) / seconds


def _ending(server):
    _pending(server, ENDING - (WAITERS - APPROVALS))
    caller = _Caller(server)

    def decide():
        time.sleep(0.01)
        return caller.seconds("POST", "/decisions", {"action": "read"})

    idle, during = [decide() for _ in range(300)], []
    with ThreadPoolExecutor(1) as thread:
        publishing = thread.submit(_publish, server, "[{effect: deny}]")
        while not publishing.done() or server.api.get("/decisions/summary").json()["outcomes"]["pending"]:
            during += [decide() for _ in range(50)]
        publishing.result()
    name = f"a decision by rule while {ENDING:,} are denied, against idle, p99"
    return Figure(name, _p99(during), _p99(idle), "ms", at_most=10)
