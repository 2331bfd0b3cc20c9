"""A proposed amendment waits in the inbox until a person accepts or declines it."""

from collections.abc import Iterator, Mapping

from django.db.models import Q, QuerySet
from django.utils import timezone

from debates.core.rehearsal.lessons import amended
from debates.models.lessons import Amendment, Form, Ground
from debates.models.rehearsals import Rehearsal, Trial
from debates.notifications import inbox
from governance import db, trail
from governance.access import privacy
from governance.core.errors import Conflict, NotFound
from governance.core.roles import SYSTEM, Ability, Actor
from governance.core.trail.events import Event
from governance.models.predictions import Prediction
from governance.models.runs import Status
from governance.runs import runs
from ideas.agents import reach
from ideas.documents import documents, ideas, rights
from ideas.models.agents import Agent
from ideas.models.documents import Cause
from ideas.models.ideas import Kind, Mode


class AmendmentAccepted(Event):
    kind = "amendment.accepted"
    idea: str
    revision: int
    rehearsal: str | None

    @property
    def summary(self) -> str:
        return f"Accepted an amendment for the {self.agent}"


class AmendmentDeclined(Event):
    kind = "amendment.declined"

    @property
    def summary(self) -> str:
        return f"Declined an amendment for the {self.agent}"


class AmendmentWithdrawn(Event):
    kind = "amendment.withdrawn"
    prediction: str

    @property
    def summary(self) -> str:
        return (
            f"Withdrew an amendment for the {self.agent}, as a prediction behind it is no longer marked wrong"
        )


def listed(*, by: Actor) -> QuerySet[Amendment]:
    by.require(Ability.READ)
    return privacy.readable(_related(), "pk", by=by)


def get(amendment_id: str, *, by: Actor) -> Amendment:
    if found := listed(by=by).filter(pk=amendment_id).first():
        return found
    privacy.require(amendment_id, by=by)
    raise NotFound(f"There is no amendment {amendment_id}.")


def unsettled() -> list[Amendment]:
    """Those that are under way, or wait for a person, oldest first."""
    # Filtered on its run's status in SQL, SQLite would walk every run.
    undecided = _related().filter(outcome="").order_by("created_at")
    return [it for it in undecided if it.run.is_open or it.run.status == Status.DONE]


def require_none_open(agent: Agent) -> None:
    if any(it.agent == agent for it in unsettled()):
        raise Conflict(f"An amendment for {agent.name} is already open. Accept or decline it first.")


def texts_of(amendment: Amendment) -> tuple[str, str]:
    """The document as it is live now, and as it would be. Once it is settled, the lessons alone."""
    present = amendment.idea.content if amendment.idea and not amendment.outcome else ""
    return present, amended(present, amendment.lines) if amendment.lines else present


def needs_admin(amendment: Amendment) -> bool:
    idea = amendment.idea
    return amendment.agent.debates or bool(idea and (idea.protected or reach.shapes_gate(idea)))


def accept(amendment_id: str, *, by: Actor) -> Amendment:
    """Adds the lessons to the text as it is now, so that no edit since is lost."""
    rights.require_edit(f"amendment:{amendment_id}", by=by)
    with db.write():
        amendment = _waiting(amendment_id, by)
        idea, text = amendment.idea, texts_of(amendment)[1]
        if idea is None:
            idea = ideas.create(
                name=f"Lessons — {amendment.agent.name}, {timezone.now():%d %b %Y}",
                content=text,
                kind=Kind.SKILL,
                agent=amendment.agent,
                injection_mode=Mode.ALWAYS,
                by=by,
            )
        elif idea.has_draft:
            raise Conflict(f"“{idea.name}” has a draft. Publish or discard it, and then accept this.")
        else:
            documents.replace(idea, text=text, cause=Cause.EDITED, by=by)
        if idea.has_draft:
            documents.publish(idea, rehearsal=amendment.rehearsal_id, by=by)
        amendment.idea = idea
        facts = {"idea": idea.id, "revision": idea.revision, "rehearsal": amendment.rehearsal_id}
        _settle(amendment, "accepted", AmendmentAccepted, facts, by)
    return amendment


def decline(amendment_id: str, *, by: Actor) -> Amendment:
    """What it drew on is not proposed again."""
    rights.require_edit(f"amendment:{amendment_id}", by=by)
    with db.write():
        amendment = _waiting(amendment_id, by)
        _settle(amendment, "declined", AmendmentDeclined, {}, by)
    return amendment


def resume(amendment: Amendment, *, by: Actor) -> None:
    by.require(Ability.EDIT)
    with db.write():
        require_none_open(amendment.agent)
        runs.resume(amendment.run, by=by)


def follow_predictions(was: Mapping[Prediction, str]) -> None:
    """Withdraws the undecided amendments that took one for wrong. Their other grounds can be drawn on again."""
    wrong = {f"prediction:{it.id}": it.id for it, outcome in was.items() if outcome == "incorrect"}
    grounds = list(Ground.objects.filter(key__in=wrong, amendment__outcome=""))
    Ground.objects.filter(pk__in=[it.pk for it in grounds]).update(content=None)
    for amendment_id, key in {it.amendment_id: it.key for it in grounds}.items():
        amendment = _related().get(pk=amendment_id)
        amendment.grounds.update(key="")
        _settle(amendment, "withdrawn", AmendmentWithdrawn, {"prediction": wrong[key]}, SYSTEM)


def _waiting(amendment_id: str, by: Actor) -> Amendment:
    amendment = get(amendment_id, by=by)
    if needs_admin(amendment):
        rights.require_admin(f"This changes what the {amendment.agent.slug} is told", by=by)
    if amendment.status != "waiting":
        raise Conflict(f"This amendment is {amendment.status}, and does not wait for an answer.")
    return amendment


def _settle(
    amendment: Amendment, outcome: str, event: type[Event], facts: dict[str, object], by: Actor
) -> None:
    amendment.outcome, amendment.decided_by, amendment.decided_at = outcome, by.label, timezone.now()
    amendment.save()
    place = {"run": amendment.id, "subject": amendment.run.subject, "agent": amendment.agent.slug}
    trail.record(event.model_validate(place | facts), by=by)


def _related() -> QuerySet[Amendment]:
    related = Amendment.objects.select_related("run", "agent", "idea", "rehearsal__run")
    return related.defer("idea__content", "rehearsal__definition")


def _for_a_person() -> list[Amendment]:
    return [it for it in unsettled() if it.status == "waiting"]


def _items(by: Actor) -> Iterator[inbox.Item]:
    waiting = _for_a_person()
    private = privacy.hidden((it.id for it in waiting), by=by)
    for it in (it for it in waiting if it.id not in private):
        yield inbox.Item(
            id=it.id, title=it.run.title, detail=Form(it.form).label, deadline=None, pane=f"{it.url}pane/"
        )


INBOX = inbox.Source("amendment", "Proposed amendments", _items, lambda: len(_for_a_person()))


def erase(run_id: str) -> None:
    """What a person has accepted stays in its Idea, which they can edit."""
    drawn = Ground.objects.filter(Q(source=run_id) | Q(content__work=run_id))
    ids = list(Amendment.objects.filter(Q(pk=run_id) | Q(grounds__in=drawn)).values_list("pk", flat=True))
    touched = Amendment.objects.filter(pk__in=ids)
    (drawn | Ground.objects.filter(amendment=run_id)).update(content=None)
    # The others are free to be drawn on again.
    Ground.objects.filter(amendment__in=touched.filter(outcome="")).update(key="")
    Rehearsal.objects.filter(pk__in=touched.values("rehearsal")).update(definition=None)
    Trial.objects.filter(rehearsal__in=touched.values("rehearsal")).update(outcome={})
    touched.filter(outcome="").update(outcome="erased")
    touched.update(lines="")
