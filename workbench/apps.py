"""Wires the floors together once Django has loaded their models."""

from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_migrate

from governance.rooms import APPS, modules_of

_NOT_USE_CASES = {
    "api",
    "cli",
    "core",
    "engine",
    "live",
    "llm",
    "middleware",
    "migrations",
    "sockets",
    "views",
}


def load_use_cases() -> None:
    """Importing a use case registers its jobs, chores, seeds and erasers."""
    for app in APPS:
        for found in iter_modules(import_module(app).__path__):
            if found.name not in _NOT_USE_CASES and found.name != "templatetags":
                (modules_of if found.ispkg else import_module)(f"{app}.{found.name}")


class WorkbenchConfig(AppConfig):
    name = "workbench"

    def ready(self) -> None:
        load_use_cases()
        post_migrate.connect(_seed, sender=self.apps.get_app_config("governance"))


def _seed(**signal: Any) -> None:
    from governance import workspace  # Models cannot be imported before the apps have loaded.

    workspace.seed()
