"""Shows a model the limits of its reply, so that a small one keeps to the point and stops in time."""

from collections.abc import Mapping
from typing import Any

from governance.llm.replies import R

#: Local servers enforce a list of choices, but not the range of a fraction.
TENTHS = {"enum": [1, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0]}


def limited(reply: type[R], limits: Mapping[str, Mapping[str, Any]]) -> type[R]:
    """`reply`, with `limits` in the schema of each field of that name; `name[]` is a list's items.

    They are only asked for: a reply that passes them is read as before.
    """

    def model_json_schema(*args: Any, **options: Any) -> dict[str, Any]:
        schema = reply.model_json_schema(*args, **options)
        for part in schema, *schema.get("$defs", {}).values():
            for name, field in part["properties"].items():
                stated = field.get("anyOf", [field])[0]
                stated.update(limits.get(name, {}))
                stated.get("items", {}).update(limits.get(f"{name}[]", {}))
        return schema

    return type(reply.__name__, (reply,), {"model_json_schema": staticmethod(model_json_schema)})
