"""Finds models and doors by their place, so that a new topic needs no wiring."""

from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType
from typing import Any

APPS = ("governance", "ideas", "debates")
_NOT_USE_CASES = {
    "api",
    "cli",
    "core",
    "engine",
    "live",
    "llm",
    "migrations",
    "sockets",
    "sqlite",
    "templatetags",
    "views",
}


def modules_of(package: str) -> list[ModuleType]:
    return [
        import_module(f"{package}.{found.name}") for found in iter_modules(import_module(package).__path__)
    ]


def load_use_cases() -> None:
    """Importing a use case registers its jobs, chores, seeds and erasers."""
    for app in APPS:
        for found in iter_modules(import_module(app).__path__):
            if found.name not in _NOT_USE_CASES:
                (modules_of if found.ispkg else import_module)(f"{app}.{found.name}")


def collect(room: str, name: str) -> list[Any]:
    """The value called `name` from each module of each app's `room` that has one."""
    modules = (module for app in APPS for module in modules_of(f"{app}.{room}"))
    return [getattr(module, name) for module in modules if hasattr(module, name)]
