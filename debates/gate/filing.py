"""A proposal as the trail's texts, in which each evidence file is stored once."""

import json

from django.db.models import Func, Value
from django.db.models.functions import Left, Replace, StrIndex, Substr

from debates.core.policy.action import ProposedAction
from governance.core.trail.events import digest
from governance.trail import texts


def as_texts(proposal: ProposedAction) -> dict[str, str]:
    """The files stand singly, so that erasing one finds the other runs that were given it."""
    named = [{"name": item.name, "hash": digest(item.text)} for item in proposal.evidence]
    files = {f"evidence {number}": item.text for number, item in enumerate(proposal.evidence, 1)}
    return {"proposal": json.dumps(proposal.as_fields() | {"evidence": named}, ensure_ascii=False), **files}


def load(key: str) -> ProposedAction | None:
    """None once any of it has been erased."""
    if (stored := texts.load(key)) is None:
        return None
    fields = json.loads(stored)
    files = texts.load_all(item["hash"] for item in fields["evidence"] if "hash" in item)
    # Release 1.0 stored each file's text here too.
    evidence = [{"text": files.get(item.get("hash")), **item} for item in fields["evidence"]]
    whole = all(item["text"] is not None for item in evidence)
    return ProposedAction.restore(fields | {"evidence": evidence}) if whole else None


def summary_and_arguments(column: str) -> Func:
    """As SQL, of a stored proposal: without its evidence, and without the names of its own fields."""
    summary, arguments, evidence = '", "summary": "', '", "arguments": {', '}, "evidence": ['
    said = Substr(
        Left(column, StrIndex(column, Value(evidence))), StrIndex(column, Value(summary)) + len(summary)
    )
    return Replace(said, Value(arguments), Value(" "))
