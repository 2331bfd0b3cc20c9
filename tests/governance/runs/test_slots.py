"""A worker with a limit of its own."""

import threading

from governance import db, registry
from governance.models.runs import Run
from governance.runs import recovery, runs
from governance.runs.slots import Slots
from tests.support.programs import eventually

begun, go_on = [], threading.Event()


def held(run):
    begun.append(run.title)
    db.release()
    go_on.wait(60)


def test_each_lane_takes_its_oldest_runs_up_to_the_limit_and_two_workers_share_them(admin, monkeypatch):
    for lane in "live", "gate":
        monkeypatch.setitem(registry.jobs(), lane, registry.Job(f"{__name__}.held", lane=lane))
    titles = [f"live {number}" for number in range(6)] + ["gate"]
    for title in titles:
        runs.create(title[:4], title=title, by=admin)
    workers = Slots(2), Slots(2)
    try:
        for worker in workers * 2:
            worker.fill()
        eventually(lambda: len(begun) >= 5)
        recovery.sweep()
        assert sorted(begun) == ["gate", *titles[:4]]
    finally:
        go_on.set()
        eventually(lambda: not any(it.name == "slot" for it in threading.enumerate()))
    assert sorted(begun) == sorted(titles)
    assert set(Run.objects.values_list("status", "claim")) == {("done", 1)}
