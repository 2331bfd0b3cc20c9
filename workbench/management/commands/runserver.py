"""`manage.py runserver`: the whole product, restarted when its code changes."""

from typing import Any

from django.core.management.base import CommandError
from django.core.management.commands import runserver

from governance.core.errors import WorkbenchError
from workbench import server


class Command(runserver.Command):
    addr: str
    port: str

    def inner_run(self, *args: Any, **options: Any) -> None:
        try:
            server.serve(host=self.addr, port=int(self.port), browser=False)
        except WorkbenchError as error:
            raise CommandError(error) from None
