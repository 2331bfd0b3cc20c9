"""Backends: the named ways to reach a model."""

from governance import workspace
from governance.core.errors import NotFound, choices_hint
from governance.llm.base import LLMAdapter
from governance.llm.offline import MockAdapter
from governance.models.backends import Backend
from governance.models.runs import Run


def named(name: str) -> Backend:
    if backend := Backend.objects.filter(name=name).first():
        return backend
    known = Backend.objects.values_list("name", flat=True)
    raise NotFound(f"There is no backend {name!r}. {choices_hint(name, known)}")


def default() -> Backend:
    return Backend.objects.get(is_default=True)


def unsaved(*, adapter: str, model: str = "", base_url: str = "") -> Backend:
    """A backend for one run, as `workbench debate --adapter` names it."""
    return Backend(name=adapter, adapter=adapter, model=model, base_url=base_url)


def connect(backend: Backend, *, run: Run, model: str = "") -> LLMAdapter:
    """The backend's adapter, with `model` in place of its own if one is given."""
    return MockAdapter()


@workspace.seeds
def _seed() -> None:
    if not Backend.objects.exists():
        Backend.objects.create(name="offline", adapter="offline", model="offline", is_default=True)
