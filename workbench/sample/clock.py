"""A clock that is set back, for a sample workspace alone."""

from datetime import datetime, timedelta, tzinfo
from typing import Self

from django.conf import settings
from django.utils import timezone

from governance.core.errors import Forbidden


def set_back(by: timedelta) -> None:
    if not settings.SAMPLE or settings.DATABASE_URL:
        raise Forbidden("Only a sample workspace may run under a shifted clock.")

    class Earlier(datetime):
        @classmethod
        def now(cls, tz: tzinfo | None = None) -> Self:
            return datetime.now(tz) - by  # type: ignore[return-value]

    # Models hold `timezone.now` itself as their default, so what it calls has to change.
    timezone.datetime = Earlier  # type: ignore[attr-defined]
