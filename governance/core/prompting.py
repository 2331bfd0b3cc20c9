"""Fills prompt files, and fences data so that it cannot pass for instructions."""

from functools import cache
from hashlib import sha256
from importlib.resources import files
from string import Template


def prompt(package: str, name: str, /, **values: object) -> str:
    """`<package>/prompts/<name>.md`, with each `$value` filled in."""
    return _template(package, name).substitute(values).strip()


def fence(label: str, text: str) -> str:
    """Wraps data in delimiters that carry its own hash, which the data cannot contain.

    The same text always gives the same prompt, so a recorded call can be reused.
    """
    tag = f"{label}-{sha256(text.encode(errors='replace')).hexdigest()[:16]}"
    return f"<{tag}>\n{text}\n</{tag}>"


@cache
def _template(package: str, name: str) -> Template:
    return Template((files(package) / "prompts" / f"{name}.md").read_text(encoding="utf-8"))
