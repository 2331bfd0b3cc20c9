"""What shapes the gate's verdicts, and so is protected from everyone but admins.

Higher floors know what that is, and say so here.
"""

from collections.abc import Callable, Iterable

Source = Callable[[], Iterable[str]]
_sources: list[Source] = []


def declares(source: Source) -> Source:
    """Registers a function that lists subjects, such as `agent:judge` or `constitution:default`."""
    _sources.append(source)
    return source


def shapes_gate(subject: str) -> bool:
    return any(subject in source() for source in _sources)
