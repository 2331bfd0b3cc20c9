"""Finds adapters by name: those that ship, and those that other packages register."""

import inspect
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from governance.core.errors import InvalidInput, choices_hint
from governance.llm.base import LLMAdapter

GROUP = "workbench.adapters"
OFFLINE = "offline"
_BUILT_IN = {
    OFFLINE: "governance.llm.offline:MockAdapter",
    "anthropic": "governance.llm.anthropic:AnthropicAPIAdapter",
    "ollama": "governance.llm.ollama:OllamaAdapter",
    "openai": "governance.llm.openai:OpenAICompatibleAdapter",
    "claude": "governance.llm.claude:ClaudeCLIAdapter",
}


def names() -> list[str]:
    return [*_BUILT_IN, *sorted(entry_points(group=GROUP).names - {*_BUILT_IN, "mock"})]


def canonical(name: str) -> str:
    """The name under which an adapter is listed. Refuses one that does not exist."""
    name = name.strip()
    if name.lower() in (*_BUILT_IN, "mock"):
        return OFFLINE if name.lower() == "mock" else name.lower()
    if name not in names():
        raise InvalidInput(f"There is no adapter {name!r}. {choices_hint(name, names())}", field="adapter")
    return name


def find(name: str) -> type[LLMAdapter]:
    name = canonical(name)
    entry = EntryPoint(name, _BUILT_IN[name], GROUP) if name in _BUILT_IN else entry_points(group=GROUP)[name]
    try:
        found = entry.load()
    except Exception as error:
        raise InvalidInput(f"The adapter {name} could not be loaded: {error}", field="adapter") from error
    if not (isinstance(found, type) and issubclass(found, LLMAdapter)):
        raise InvalidInput(
            f"The adapter {name} ({entry.value}) must be a subclass of LLMAdapter.", field="adapter"
        )
    return found


def build(name: str, **settings: Any) -> LLMAdapter:
    """The adapter called `name`, given each setting that is not None. The offline reviewer has none.

    Settings: model, base_url, api_key, price, max_tokens, context_limit, timeout.
    """
    name = canonical(name)
    kind = find(name)
    given = {key: value for key, value in settings.items() if value is not None and name != OFFLINE}
    try:
        adapter = kind(**{key: value for key, value in given.items() if _takes(kind, key)})
    except TypeError as error:
        raise InvalidInput(
            f"The adapter {name} cannot take these settings: {error}", field="adapter"
        ) from None
    # Passing over one of these would send calls, or count money, otherwise than was asked.
    for key, field in ("base_url", "base_url"), ("api_key", "key"), ("price", "price_in"):
        if given.get(key) and not _takes(kind, key):
            raise InvalidInput(
                f"The adapter {name} takes no {key.replace('_', ' ')}. Leave it out.", field=field
            )
    for key in given.keys() & {"model", "max_tokens", "context_limit"}:
        if not _takes(kind, key):
            setattr(adapter, key, given[key])
    adapter.name = name
    return adapter


def _takes(kind: type[LLMAdapter], setting: str) -> bool:
    parameters = inspect.signature(kind).parameters
    if setting in parameters:
        return True
    # The adapters that ship name their address and key, and gather only their limits.
    ships = kind.__module__.startswith("governance.llm.")
    gathers = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    return gathers and not (ships and setting in ("base_url", "api_key"))
