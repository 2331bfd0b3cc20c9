"""A worker with a limit of its own. DBOS keeps one limit for a queue, so it takes its runs from their table."""

import threading

from django.conf import settings
from django.db import connection
from django.db.models import Count

from governance import registry
from governance.models.runs import Run, Status
from governance.runs import runs


class Slots:
    """`limit` of them for each lane."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._free = {lane: threading.Semaphore(limit) for lane in settings.LANES}
        self._lanes = {kind: job.lane for kind, job in registry.jobs().items()}

    def fill(self) -> None:
        queued = Run.objects.filter(status=Status.QUEUED, kind__in=self._lanes)
        for kind, count in queued.values_list("kind").annotate(Count("id")):
            for _ in range(min(count, self._limit)):
                if self._free[lane := self._lanes[kind]].acquire(blocking=False):
                    threading.Thread(target=self._work, args=[lane], name="slot", daemon=True).start()

    def _work(self, lane: str) -> None:
        try:
            while runs.execute_oldest([kind for kind, its in self._lanes.items() if its == lane]):
                pass
        finally:
            self._free[lane].release()
            connection.close()
