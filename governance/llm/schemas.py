"""Puts reply schemas and tool definitions into the forms that services take."""

from functools import lru_cache
from typing import Any

from pydantic import BaseModel

from governance.core.errors import InvalidInput
from governance.llm.base import Tool

Schema = dict[str, Any]
# llama.cpp, which Ollama and others run on, refuses a grammar that repeats anything more often.
_MOST_REPEATS = 1999


class _OpenEnded(Exception):
    """A part takes any value or any keys, which a strict schema cannot say."""


@lru_cache(maxsize=256)
def strict(reply: type[BaseModel]) -> Schema | None:
    """`reply`'s schema with every field required and no other allowed; None if it has no such form.

    Replies are read leniently, but a model that may leave a field out usually does. Do not change the result.
    """
    try:
        return _strict(reply.model_json_schema())
    except _OpenEnded:
        return None


def _strict(part: Schema) -> Schema:
    definitions = (
        {"$defs": {name: _strict(inner) for name, inner in part["$defs"].items()}} if "$defs" in part else {}
    )
    if "$ref" in part:
        return {"$ref": part["$ref"]} | definitions
    part = {key: value for key, value in part.items() if key not in ("default", "title")} | definitions
    if not part.keys() & {"type", "anyOf", "enum", "const"}:
        raise _OpenEnded
    if part.get("maxLength", 0) > _MOST_REPEATS:
        del part["maxLength"]
    if "anyOf" in part:
        part["anyOf"] = [_strict(choice) for choice in part["anyOf"]]
    if part.get("type") == "array":
        part["items"] = _strict(part.get("items", {}))
    if part.get("type") == "object":
        if "properties" not in part:
            raise _OpenEnded
        fields = {name: _strict(inner) for name, inner in part["properties"].items()}
        part.update(properties=fields, required=list(fields), additionalProperties=False)
    return part


def as_function(tool: Tool) -> Tool:
    """A tool in OpenAI's form, which Ollama shares, whichever form it was written in."""
    if "function" in tool:
        return tool
    return {"type": "function", "function": _renamed(tool, "input_schema", "parameters")}


def as_anthropic(tool: Tool) -> Tool:
    if tool.get("type", "function") != "function":
        return tool
    return _renamed(tool.get("function", tool), "parameters", "input_schema")


def _renamed(tool: Tool, old: str, new: str) -> Tool:
    if not tool.get("name"):
        raise InvalidInput("A tool has no name. Give it a name, a description and an input_schema.")
    arguments = tool.get(new) or tool.get(old) or {"type": "object", "properties": {}}
    return {key: value for key, value in tool.items() if key not in (old, "type")} | {new: arguments}
