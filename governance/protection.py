"""What shapes the gate's verdicts, and so is protected from everyone but admins.

Higher floors know what that is, and say so here. An admin publishes a change to it, often after a rehearsal.
"""

from collections.abc import Callable, Iterable

from governance.core import text
from governance.core.errors import InvalidInput
from governance.models.runs import Run

Source = Callable[[], Iterable[str]]
_sources: list[Source] = []


def declares(source: Source) -> Source:
    """Registers a function that lists subjects, such as `agent:judge` or `constitution:default`."""
    _sources.append(source)
    return source


def shapes_gate(subject: str) -> bool:
    return any(subject in source() for source in _sources)


def require_rehearsal(rehearsal: str | None) -> None:
    """A publication names its rehearsal in the trail for ever, so that must be a real one."""
    if rehearsal and not Run.objects.filter(id=text.storable(rehearsal), kind="rehearsal").exists():
        raise InvalidInput(f"There is no rehearsal {text.excerpt(rehearsal, 40)!r}.", field="rehearsal")
