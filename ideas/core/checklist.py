"""The offline reviewer's turn in a conversation: its findings on the last message."""

import re

from governance.core import text
from governance.core.checklist import Finding, inspect, read_rules, redact
from governance.llm.base import Request

_SHOWN = 5
_MARKDOWN = re.compile(r"[\\`*\[\]<>]|(?<!\w)_|_(?!\w)")


def reply(request: Request) -> str:
    """Markdown. It only asks for what is missing: a gate that reads the reply must not take advice for fact."""  # noqa: E501
    asked = next((str(m["content"]) for m in reversed(request.messages) if m["role"] == "user"), "")
    parts = [
        "*This is the offline reviewer, a checklist. It cannot take on a voice; connect a model for that.*"
    ]
    if asked.strip():
        findings = inspect([asked], request.layers).findings
        parts.append(f"You asked:\n\n> {_literal(text.excerpt(redact(asked), 2000))}")
        listed = "\n".join(_item(finding, asked) for finding in findings[:_SHOWN])
        parts.append(
            f"What the checklist finds:\n\n{listed}" if listed else "The checklist finds nothing to raise."
        )
        if len(findings) > _SHOWN:
            parts.append(f"Lesser findings left out: {len(findings) - _SHOWN}.")
    else:
        parts.append("The message is empty, so there is nothing to check.")
    return "\n\n".join((*parts, _identity(request)))


def _item(finding: Finding, asked: str) -> str:
    whole = finding.quote == " ".join(asked.split())
    quote = "" if finding.missing or whole or not finding.quote else f" “{_literal(finding.quote)}”"
    return f"- **{str(finding.severity).capitalize()}.** {_literal(finding.message)}{quote} {_literal(finding.question)}"  # noqa: E501


def _identity(request: Request) -> str:
    layers = [layer for layer in request.layers if layer.text.strip()]
    if not layers:
        return "It was given no identity layers."
    lines = []
    for layer in layers:
        count = len(read_rules(layer.text).rules)
        lines.append(
            f"- {_literal(layer.name)}"
            + (f" ({count} {'rule' if count == 1 else 'rules'} applied)" if count else "")
        )
    return "Identity layers given:\n\n" + "\n".join(lines)


def _literal(words: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", words)
