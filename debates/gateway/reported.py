"""Finished calls that an agent sends in, in place of going through the gateway."""

import json
from collections.abc import Sequence

from debates.core.gateway import FORMATS
from debates.core.gateway.base import Broken, Json, Reply
from debates.gateway import admission, recording, storing
from debates.models.traces import Trace
from governance import db
from governance.core.errors import Forbidden, InvalidInput
from governance.core.roles import Ability, Actor
from governance.llm.prices import Tokens
from ideas.agents import agents


def add(slug: str, calls: Sequence[tuple[str, Json, Json]], *, environment: str = "", by: Actor) -> Trace:
    """A new trace of these formats, requests and responses. Nothing in it is gated, audited or billed."""
    by.require(Ability.PROPOSE)
    if not by.may(Ability.ADMINISTER) and by.agent != slug:
        raise Forbidden("A token may report only the calls of the agent that it names.")
    agent = agents.require_active(agents.get(slug))
    environment, name = admission.environment_of(by, environment), db.new_id()
    replies = [_read(number, *call) for number, call in enumerate(calls, 1)]
    for (format, request, _), reply in zip(calls, replies, strict=True):
        exchange = recording.begin(
            FORMATS[format],
            request,
            agent=agent.slug,
            environment=environment,
            trace=name,
            reported=True,
            by=by,
        )
        exchange.model = request.get("model") or ""
        [row] = storing.store([recording.prepare(exchange, reply, used=Tokens(**reply.received.counts))])
    return Trace.objects.get(run=row.trace_id)


def _read(number: int, format: str, request: Json, response: Json) -> Reply:
    try:
        admission.read(FORMATS[format], json.dumps(request).encode())
        reply = FORMATS[format].reply(request | {"stream": False})
        reply.feed(json.dumps(response).encode())
        reply.finish()
    except InvalidInput as fault:
        raise InvalidInput(f"Call {number}: {fault} Nothing was stored.", field="calls") from None
    except Broken:
        said = f"The response of call {number} is not a finished one in the {format} format."
        raise InvalidInput(f"{said} Nothing was stored.", field="calls") from None
    return reply
