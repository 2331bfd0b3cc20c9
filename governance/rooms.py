"""Finds models and doors by their place, so that a new topic needs no wiring."""

from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType
from typing import Any

APPS = ("governance", "ideas", "debates")


def modules_of(package: str) -> list[ModuleType]:
    return [
        import_module(f"{package}.{found.name}") for found in iter_modules(import_module(package).__path__)
    ]


def collect(room: str, name: str) -> list[Any]:
    """The value called `name` from each module of each app's `room` that has one."""
    modules = (module for app in APPS for module in modules_of(f"{app}.{room}"))
    return [getattr(module, name) for module in modules if hasattr(module, name)]
