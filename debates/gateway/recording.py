"""Files a call in its trace. Only the messages that are new since the call before it are stored."""

import json
import time
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any

from django.utils import timezone

from debates.core.gateway import threads
from debates.core.gateway.base import Format, Json, Reply
from debates.gateway import reading, summary
from debates.gateway.storing import Finished
from debates.models.traces import Outcome, State, TraceCall
from governance import db
from governance.budgets.reservations import RunLedger
from governance.constitutions import constitutions, reviews
from governance.core import sealing, text
from governance.core.masking import mask
from governance.core.roles import SYSTEM, Actor
from governance.core.trail.events import digest
from governance.llm.base import Layer, system_prompt
from governance.llm.prices import Tokens
from governance.runs.calls import Serving
from governance.runs.runner import runner
from governance.storage import sql
from ideas.agents.identities import Identity
from ideas.models.agents import Agent

_LONGEST_AUDITED = 100_000


@dataclass
class Exchange:
    """A request, and where it belongs."""

    format: Format
    request: Json
    agent: str
    environment: str
    by: Actor
    reported: bool
    scope: str
    history: threads.History
    trace: str = ""
    parent: TraceCall | None = None
    by_reference: bool = False
    #: How many of its messages the parent has stored.
    known: int = 0

    id: str = field(default_factory=db.new_id)
    began: float = field(default_factory=time.monotonic)
    retry_key: str = ""
    enforced: bool = False
    layers: tuple[Layer, ...] = ()
    serving: Serving = field(default_factory=Serving)
    backend: str = "reported"
    model: str = ""
    offline: bool = False


def scope_of(agent: str, environment: str, *, reported: bool = False) -> str:
    """Calls in different scopes never share a trace."""
    return json.dumps([agent, environment, reported])


def begin(
    format: Format,
    request: Json,
    *,
    agent: str,
    environment: str,
    trace: str = "",
    reported: bool = False,
    by: Actor,
) -> Exchange:
    """`trace` is the caller's own name for it. Without one, the call joins the one that it goes on from."""
    scope = scope_of(agent, environment, reported=reported)
    history = threads.History(format, request, scope=scope)
    exchange = Exchange(format, request, agent, environment, by, reported, scope, history)
    named = digest(f"{scope} {trace!a}")[:24] if trace else ""
    if previous := request.get("previous_response_id"):
        exchange.parent = _latest("response_key", digest(f"{scope} {previous!a}"))
        exchange.by_reference = exchange.parent is not None
    else:
        for key, known in history.earlier():
            if parent := _latest("history_key", key, within=named):
                exchange.parent, exchange.known = parent, known
                break
    exchange.trace = named or (exchange.parent.trace_id if exchange.parent else db.new_id())
    return exchange


def prepare(
    exchange: Exchange,
    reply: Reply,
    *,
    used: Tokens | None = None,
    ledger: RunLedger | None = None,
    failure: BaseException | None = None,
    hold: int = 0,
) -> Finished:
    """Does the slow part of recording a call, and needs no database.

    With tool calls to enforce, the call is stored as held, for `hold` seconds.
    """
    format, used = exchange.format, used or Tokens()
    new = format.messages(exchange.request)[exchange.known :]
    messages = {f"message {number}": threads.stored(it) for number, it in enumerate(new, exchange.known + 1)}
    words = _words(exchange, reply, failure)
    hashes = {name: digest(it) for name, it in words.items()}
    facts: dict[str, Any] = {
        "attempt": 1,
        "agent": exchange.agent,
        "payer": exchange.agent,
        **exchange.serving._asdict(),
        "backend": exchange.backend,
        "model": text.excerpt(text.storable(str(reply.received.model or exchange.model)), 200),
        "layers": [
            {"name": it.name, "idea": it.idea, "constitution": it.constitution, "revision": it.revision}
            for it in exchange.layers
        ],
        "input_tokens": used.input,
        "output_tokens": used.output,
        "cost_usd": ledger.charge if ledger else None,
        "duration_ms": 0 if exchange.reported else round((time.monotonic() - exchange.began) * 1000, 1),
        "ending": getattr(failure, "cause", "error") if failure else reply.received.ending or "other",
        "offline": exchange.offline,
    }
    row = TraceCall(
        id=exchange.id,
        trace_id=exchange.trace,
        enforced=exchange.enforced,
        parent=exchange.parent,
        by_reference=exchange.by_reference,
        messages=[*map(digest, messages.values())],
        settings=hashes["settings"],
        response=hashes.get("response", ""),
        retry_key=exchange.retry_key,
        state=State.FAILED if failure else State.DONE,
    )
    if not failure:
        row.history_key = exchange.history.key(format.output(reply.final))
        row.response_key = digest(f"{exchange.scope} {reply.final.get('id')!a}")
    if not failure and reply.calls and exchange.enforced:
        row.state, row.executor, row.sealed = (
            State.HELD,
            runner.id,
            sealing.seal(reply.raw.decode(errors="replace")),
        )
        row.held_until = timezone.now() + timedelta(seconds=hold)
    outcome = Outcome.WAITING if exchange.enforced else Outcome.NOT_ENFORCED
    counted = {
        "failed": failure,
        "enforced": exchange.enforced,
        "reported": exchange.reported,
        "final_replies": not failure and is_final(reply),
        "unpriced": facts["cost_usd"] is None,
    }
    return Finished(
        row,
        exchange.by,
        exchange.environment,
        exchange.reported,
        title="" if exchange.parent and exchange.parent.trace_id == exchange.trace else _title(exchange),
        texts=words | messages,
        facts=facts,
        columns={name: hashes.get(name, "") for name in ("system", "reply", "tools", "tool_calls")}
        | {"format": format.name, "max_tokens": format.room(exchange.request)},
        outcomes=[] if failure else [outcome] * len(reply.calls),
        counted=["calls", *(key for key, it in counted.items() if it)],
        ledger=ledger,
    )


def is_final(reply: Reply) -> bool:
    return not reply.calls and bool(reply.received.text.strip())


def audit(row: TraceCall, reply: Reply, agent: Agent, identity: Identity) -> None:
    """Starts the review of a final reply. It is a run of its own, for which the agent pays."""
    said = reply.received.text
    rules = next((it for it in identity.layers if it.constitution), None)
    if not (rules and rules.constitution and rules.revision):
        return
    name, version, backend = rules.constitution, rules.revision, identity.backend.name
    if not constitutions.version(name, version, by=SYSTEM).value.principles:
        return
    content, context = mask(text.storable(said))[:_LONGEST_AUDITED], reading.transcript(row)
    by = replace(SYSTEM, agent=agent.slug)
    with db.write():
        review = reviews.start(name, content, context=context, backend=backend, version=version, by=by)
        TraceCall.objects.filter(id=row.id).update(review=review)
        summary.count(row, ["audits"])


def _latest(column: str, key: str, *, within: str = "") -> TraceCall | None:
    clause = f"{column} = %s AND %s IN ('', trace_id) ORDER BY created_at DESC LIMIT 1"
    return next(iter(sql.find(TraceCall, clause, key, within)), None)


def _words(exchange: Exchange, reply: Reply, failure: BaseException | None) -> dict[str, str]:
    request = exchange.request
    apart = (exchange.format.conversation, "tools")
    words = {
        "system": text.storable(system_prompt(exchange.layers)),
        "settings": threads.stored({name: it for name, it in request.items() if name not in apart}),
        "reply": mask(text.storable(reply.received.text)),
    }
    if request.get("tools"):
        words["tools"] = threads.stored(request["tools"])
    if failure:
        return words | {"error": mask(text.storable(str(failure)))}
    if reply.calls:
        words["tool_calls"] = threads.stored([vars(call) for call in reply.calls])
    # Responses repeat the request's instructions and tools.
    own = {name: it for name, it in reply.final.items() if name not in ("instructions", "tools")}
    return words | {"response": threads.stored(own)}


def _title(exchange: Exchange) -> str:
    said = exchange.format.said(exchange.format.messages(exchange.request))
    first = next((it.text for it in said if it.role == "user" and it.text.strip()), "")
    return text.excerpt(mask(text.storable(first[:10_000])), 160) or "No text"
