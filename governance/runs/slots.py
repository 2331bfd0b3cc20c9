"""A worker with a limit of its own. DBOS keeps one limit for a queue, so it takes its runs from their table."""

import logging
import threading

from django.conf import settings
from django.db import connection
from django.db.models import Count

from governance import registry
from governance.models.runs import Run, Status
from governance.runs import runs

logger = logging.getLogger(__name__)


class Slots:
    """`limit` of them for each lane."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._taken: dict[str, list[threading.Thread]] = {lane: [] for lane in settings.LANES}
        self._lanes = {kind: job.lane for kind, job in registry.jobs().items()}

    def fill(self) -> None:
        self._taken = {lane: [it for it in slots if it.is_alive()] for lane, slots in self._taken.items()}
        queued = Run.objects.filter(status=Status.QUEUED, kind__in=self._lanes)
        for kind, count in queued.values_list("kind").annotate(Count("id")):
            lane = self._lanes[kind]
            for _ in range(min(count, self._limit - len(self._taken[lane]))):
                slot = threading.Thread(target=self._work, args=[lane], name="slot", daemon=True)
                slot.start()
                self._taken[lane].append(slot)

    def _work(self, lane: str) -> None:
        try:
            while runs.execute_oldest([kind for kind, its in self._lanes.items() if its == lane]):
                pass
        except Exception:
            logger.exception("A run could not be carried out. The next sweep takes it up.")
        finally:
            connection.close()
