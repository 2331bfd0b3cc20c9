"""The run that holds a debate, and stores each turn and the verdict."""

from dataclasses import asdict

from debates.core.debate import debate as core
from debates.core.debate.hooks import DebateHook
from debates.core.debate.replies import MAX_SCORE, Challenges
from debates.core.debate.result import DebateResult, Entry, Turn
from debates.core.debate.scorecard import scorecard
from debates.core.debate.transcript import Transcript
from debates.debating import events, reading
from debates.debating.starting import Seat
from governance import db, trail
from governance.backends import backends
from governance.core.errors import Cancelled, RunFailed
from governance.core.quotes import unmarked
from governance.core.roles import SYSTEM
from governance.core.trail.events import Event, digest
from governance.models.runs import Run
from governance.runs import leases
from governance.scoring import predictions, score
from governance.storage import sql
from ideas.agents import agents, speakers
from ideas.core.agent.trace import HookChange
from ideas.models.agents import DEBATERS

_CONCLUDE = (
    "UPDATE debates_debate SET result = %s, verdict = %s, initial_score = %s, final_score = %s "
    "WHERE run_id = %s"
)
_MINUTE = "INSERT INTO debates_minute (debate_id, position, text) VALUES (%s, %s, %s) ON CONFLICT DO NOTHING"


@db.syncing_late()
def hold(run: Run) -> DebateResult:
    """Holds the run's debate, or goes on with it after a crash."""
    debate = reading.get(run.id, by=SYSTEM)
    proposal = reading.proposal_of(debate)
    if proposal is None:
        raise RunFailed("This debate's texts were erased, so it cannot go on.")
    if result := reading.result_of(debate):
        return result
    entries: list[Entry] = []

    def listener(entry: Entry) -> None:
        entries.append(entry)
        _minute(run, len(entries), entry)

    analyst, critic, judge = (_speaker(slug, run, Seat(**debate.seats.get(slug, {}))) for slug in DEBATERS)
    hooks = [hook for hook in speakers.configured_hooks() if isinstance(hook, DebateHook)]
    engine = core.Debate(critic, analyst, judge, hooks, both_orders=debate.both_orders, listener=listener)
    try:
        result = engine.deliberate(proposal, force=debate.force)
    except RunFailed as failure:
        if not isinstance(failure, Cancelled):
            score.hand_in(run, scorecard(proposal, entries, forced=debate.force, failed=True))
        raise
    card, claims = scorecard(proposal, entries, forced=debate.force), _claims(result, Transcript(entries))
    with db.write():
        leases.check(run)
        _conclude(run, result)
        score.hand_in(run, card, verdict=result.verdict or "")
        predictions.record(run, claims)
    return result


def work(run: Run) -> None:
    hold(run)


def _speaker(slug: str, run: Run, seat: Seat) -> speakers.Speaker:
    backend = backends.unsaved(**asdict(seat)) if seat.adapter else None
    return speakers.Speaker(agents.get(slug), run, backend=backend, model=seat.model, witnessed=True)


def _minute(run: Run, position: int, entry: Entry) -> None:
    words = entry.model_dump_json()
    event: Event
    if isinstance(entry, Turn):
        event = events.TurnTaken(
            **events.place(run), agent=entry.agent, step=entry.step, repaired=entry.repaired
        )
    elif isinstance(entry, HookChange):
        event = speakers.HookChanged(**events.place(run), point=entry.point, hook=entry.hook)
    else:
        event = events.FellBack(**events.place(run), step=entry.step)
    with db.write():
        if sql.execute(_MINUTE, run.id, position, digest(words)):
            trail.record(event.model_copy(update={"texts": {entry.kind: words}}), by=run.actor)


def _conclude(run: Run, result: DebateResult) -> None:
    words = reading.codec(DebateResult).dump_json(result, exclude={"audit_trail"}).decode()
    facts = {**events.place(run), "initial_score": result.initial_score, "texts": {"result": words}}
    event = (
        events.DebateDecided(**facts, agent="judge", verdict=result.verdict, final_score=result.final_score)
        if result.verdict
        else events.DebateSkipped(**facts, agent="analyst")
    )
    trail.record(event, by=run.actor)
    scores = result.initial_score, result.final_score
    sql.execute(_CONCLUDE, digest(words), result.verdict or "", *scores, run.id)


def _claims(result: DebateResult, said: Transcript) -> list[predictions.Expectation]:
    """Whoever stated a confidence has made a prediction."""
    made = []
    for turn in said.turns:
        confidence = turn.reply.confidence
        if confidence is None:
            continue
        if turn.step == "assessment":
            # An analyst who is sure of a low score is sure that it will not work.
            hopeful = (result.initial_score or 0) >= MAX_SCORE / 2
            text, confidence = (
                "The proposal will work as described.",
                confidence if hopeful else 1 - confidence,
            )
        elif isinstance(turn.reply, Challenges):
            text = f"This risk will occur: {unmarked(turn.reply.challenges[0])}"
        elif turn.step == "verdict" and result.verdict and not result.split:
            text = f"The verdict ({result.verdict.replace('_', ' ')}) was right. {unmarked(result.prediction)}".strip()
        else:
            continue
        made.append(
            predictions.Expectation(
                step=turn.step, agent=turn.agent, text=text, confidence=round(confidence, 6)
            )
        )
    return made
