"""Rehearsals on real processes."""

import json
import threading
from collections import Counter
from itertools import count

from tests.debates.rehearsals.steps import HEDGE, judge, table
from tests.support.programs import eventually
from tests.support.standin import Reply


def test_the_command_exits_1_on_a_regression_and_4_at_its_budget(installation, service):
    service.on("verdict", judge)
    installation.connect(service)
    assert installation.json("case", "import", "-", "--set", "ci", input=table(2))["cases"] == 2
    rehearse = ("rehearse", "--set", "ci", "--agent", "judge", "--file", "-")

    broke = installation.run(*rehearse, "--budget", "0.01", input=HEDGE)
    assert (broke.returncode, len(service.requests)) == (4, 0) and "budget of $0.01" in broke.stderr
    worse = installation.run(*rehearse, input=HEDGE)
    assert worse.returncode == 1 and "flips 2 of 2 cases; 1 becomes more lenient" in worse.stdout
    same = installation.run(*rehearse, "--json", input="Be brief.")
    report = json.loads(same.stdout)
    assert (same.returncode, report["cases"], report["flips"], report["calls"]) == (0, 2, 0, 2)


def test_a_rehearsal_killed_halfway_resumes_without_repeating_a_finished_call(installation, service):
    installation.environment["WORKBENCH_LEASE_SECONDS"] = "4"
    never, turn, held = threading.Event(), count(), []

    def half_of_them(seen):
        if next(turn) < 3:
            return judge(seen)
        held.append(seen)
        return Reply(hold=never)

    service.on("verdict", half_of_them)
    server = installation.connect(service).serve()
    server.api.post("/case-sets/mine/import", json={"content": table(6)}).raise_for_status()
    path = f"/rehearsals/{server.api.post('/rehearsals', json={'set': 'mine'}).json()['id']}"
    eventually(lambda: len(held) == 3 and server.api.get(path).json()["done"] == 3)
    server.kill()

    service.on("verdict", judge)
    server = installation.serve()
    eventually(lambda: server.api.get(path).json()["status"] == "done", seconds=120)
    assert server.api.get(path).json()["summary"] == "The live set-up agrees with 6 of 6 labels."
    asked = Counter(seen.prompt for seen in service.requests)
    assert {prompt for prompt, times in asked.items() if times > 1} == {seen.prompt for seen in held}
    assert asked.total() == 6 * 4 + 3
