"""Starting a debate, holding it again, and resuming it."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass

from debates.core.debate.proposal import Proposal
from debates.debating import events, reading
from debates.models.debates import Debate
from governance import db, trail
from governance.core.errors import Conflict
from governance.core.roles import Ability, Actor
from governance.core.trail.events import digest
from governance.models.runs import Run
from governance.runs import runs


@dataclass(frozen=True)
class Seat:
    """A model for one debater, for one debate. What is empty stays as the agent has it."""

    adapter: str = ""
    model: str = ""
    base_url: str = ""


def start(
    proposal: Proposal,
    *,
    force: bool = False,
    both_orders: bool = False,
    seats: Mapping[str, Seat] | None = None,
    by: Actor,
) -> Debate:
    with db.write():
        debate = create(proposal, force=force, both_orders=both_orders, seats=seats, by=by)
        runs.start(debate.run)
    return reading.get(debate.id, by=by)


def create(
    proposal: Proposal,
    *,
    force: bool,
    both_orders: bool = False,
    seats: Mapping[str, Seat] | None = None,
    by: Actor,
) -> Debate:
    """A debate with a run of its own, which is yet to be started."""
    by.require(Ability.EDIT)
    run_id, proposal = db.new_id(), proposal.masked()
    with db.write(savepoint=False):
        run = runs.create("debate", id=run_id, title=proposal.topic, url=f"/debates/{run_id}/", by=by)
        return begin(run, proposal, force=force, both_orders=both_orders, seats=seats)


def begin(
    run: Run,
    proposal: Proposal,
    *,
    force: bool = True,
    both_orders: bool = False,
    seats: Mapping[str, Seat] | None = None,
) -> Debate:
    """Gives any run a debate, for its job to `hold`."""
    files = json.dumps([[item.name, digest(item.text)] for item in proposal.evidence], ensure_ascii=False)
    words = {"topic": proposal.topic} | ({"evidence": files} if proposal.evidence else {})
    words |= {f"evidence {number}": item.text for number, item in enumerate(proposal.evidence, 1)}
    with db.write(savepoint=False):
        started = events.DebateStarted(
            **events.place(run), force=force, files=len(proposal.evidence), texts=words
        )
        trail.record(started, by=run.actor)
        return Debate.objects.create(
            run=run,
            topic=digest(proposal.topic),
            evidence=digest(files) if proposal.evidence else "",
            force=force,
            both_orders=both_orders,
            seats={slug: asdict(seat) for slug, seat in (seats or {}).items() if seat != Seat()},
        )


def again(debate: Debate, *, by: Actor) -> Debate:
    """The same proposal in a new debate, whatever its score, with the agents as they are now."""
    proposal = reading.proposal_of(debate)
    if proposal is None:
        raise Conflict("This debate's texts were erased, so it cannot be held again.")
    return start(proposal, force=True, both_orders=debate.both_orders, by=by)


def resume(debate: Debate, *, by: Actor) -> None:
    by.require(Ability.EDIT)
    if debate.run.kind != "debate":
        raise Conflict("This debate belongs to a decision, which now waits for a person.")
    runs.resume(debate.run, by=by)
