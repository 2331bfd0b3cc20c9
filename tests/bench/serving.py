"""Debates through a real server, on a stand-in model that takes a second a call at 100 tokens a second."""

import os
import statistics
from pathlib import Path
from types import SimpleNamespace

from tests.bench.harness import Figure
from tests.bench.loads import debates_at_once, model_time
from tests.support import standin
from tests.support.processes import Installation
from tests.support.services import Postgres, Redis, new_database


def measure():
    scratch = Path(os.environ["WORKBENCH_HOME"]).parent
    with standin.spawn(pace=100, tokens=100) as url:
        service = SimpleNamespace(url=url)
        own = model_time(service)
        with Installation(scratch / "one") as installation:
            server = installation.connect(service).serve()
            debates_at_once(server, 1)
            one = statistics.median(debates_at_once(server, 1) for _ in range(3))
            many = debates_at_once(server, 200)
            peak = server.megabytes("VmHWM")
        rates = _worker_rates(scratch, service)
    return [
        Figure("one debate, against the model's own time", one, own, "s", at_most=1.1),
        Figure("200 debates at once, against the model's own time", many, own, "s", at_most=2.5),
        Figure("the server's peak memory in those, against its allowance", peak, 300, "MB", at_most=1),
        Figure("two workers, against one", rates[1], rates[0], "debates/s", at_least=1.8),
    ]


def _worker_rates(scratch, service, *, limit=8, debates=48):
    with Postgres() as postgres, Redis() as redis:
        variables = {"WORKBENCH_DATABASE_URL": new_database(postgres.url), "WORKBENCH_REDIS_URL": redis.url}
        with Installation(scratch / "team", **variables) as team:
            server = team.connect(service).serve("--no-worker")
            rates = []
            for workers in (1, 2):
                team.worker("--concurrency", limit)
                debates_at_once(server, workers * limit)  # A new worker's first runs load the adapter.
                rates.append(debates / debates_at_once(server, debates))
            return rates
