"""Which calls and runs used a revision of an Idea, or a version of a constitution."""

from collections.abc import Iterable, Mapping
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet, Subquery

from governance.core.roles import Ability, Actor
from governance.models.runs import Call, RevisionUse
from governance.models.score import RunScore
from governance.storage import sql

_NOTE = "INSERT INTO governance_revisionuse (revision, run_id, seq) VALUES {rows}"


def key(kind: str, name: str, number: int) -> str:
    return f"{kind}:{name}@{number}"


def keys_of(layers: Iterable[Mapping[str, Any]]) -> set[str]:
    return {
        key(kind, layer[kind], layer["revision"])
        for layer in layers
        for kind in ("idea", "constitution")
        if layer.get(kind) and layer.get("revision")
    }


def note(*calls: Call) -> None:
    """Call it in the write that stores the calls."""
    sql.insert(_NOTE, [(revision, it.run_id, it.seq) for it in calls for revision in keys_of(it.layers)])


def first_uses(revision: str, *, by: Actor) -> QuerySet[RevisionUse]:
    """One for each run that used it, with the run's `verdict` if it has one."""
    by.require(Ability.READ)
    uses = RevisionUse.objects.filter(revision=revision)
    earlier = uses.filter(run=OuterRef("run"), seq__lt=OuterRef("seq"))
    verdict = RunScore.objects.filter(run=OuterRef("run"), agent="").values("verdict")
    return uses.filter(~Exists(earlier)).annotate(verdict=Subquery(verdict)).select_related("run")
