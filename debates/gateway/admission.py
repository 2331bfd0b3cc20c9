"""Who is calling, where the call goes, and what it may spend."""

import time
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from debates.core.gateway.base import MISSHAPEN, Format, Json, dump, load
from debates.core.gateway.responses import Responses
from debates.gateway import recording, releasing, storing
from debates.gateway.recording import Exchange
from governance.access import limits, tokens
from governance.backends import backends
from governance.budgets.reservations import Reserved, RunLedger
from governance.core import text
from governance.core.environments import same_environment
from governance.core.errors import AccessEnded, Forbidden, InvalidInput
from governance.core.money import Quote
from governance.core.roles import Actor, Role
from governance.llm.base import Layer, estimate_tokens, system_prompt
from governance.llm.errors import CostLimitExceeded
from governance.llm.prices import Price
from governance.llm.providers.web import WebAdapter, checked_key
from governance.models.backends import Backend
from governance.models.runs import Run
from ideas.agents import agents, identities
from ideas.agents.identities import Identity
from ideas.models.agents import Agent

_SPEAKS = {
    "anthropic": ("messages",),
    "openai": ("chat", "responses"),
    "ollama": ("chat", "responses", "messages"),
    "offline": ("chat", "responses", "messages"),
}
#: An image is billed by its size in pixels, and not by the length of its encoding.
_TOKENS_AN_IMAGE = 2500
#: Providers' keys by their sealed form, since opening one takes a tenth of a call's work.
_unsealed: dict[str, str] = {}


@dataclass(frozen=True)
class Caller:
    actor: Actor
    agent: Agent
    environment: str
    #: As it was when the call arrived, so that a release meanwhile does not mix two.
    identity: Identity

    @property
    def layers(self) -> tuple[Layer, ...]:
        return self.identity.layers if self.agent.identity else ()


@dataclass(frozen=True)
class Route:
    """The agent's backend. `url` ends in /v1, and is empty for the offline one."""

    backend: Backend
    url: str = ""
    key: str = field(default="", repr=False)
    timeout: float = 0
    room: int = 0

    def limit_field(self, format: Format) -> str:
        """OpenAI itself takes only the newer name, which not every other server knows."""
        return format.limits[-1 if self.url == backends.PROVIDERS["openai"][0] else 0]

    def scrubbed(self, said: str) -> str:
        return said.replace(self.key, "[key]") if self.key else said


@dataclass(frozen=True)
class Admitted:
    """A call that may be made, with the money that is held for it."""

    exchange: Exchange
    route: Route
    body: bytes
    price: Price | None
    reserved: Reserved
    ledger: RunLedger
    #: Estimated, and in tokens.
    prompt: int
    room: int


class _Read(NamedTuple):
    began: float
    environment: str
    agent: Agent
    identity: Identity


#: By slug, each agent as it was last read.
_latest: dict[str, _Read] = {}


def identify(secret: str, environment: str, size: int, *, arrived: float) -> Caller:
    """`arrived` is by `time.monotonic`."""
    if not (token := tokens.find(secret)):
        raise AccessEnded("Give a valid workbench token as the API key.")
    limits.admit(token, size)
    actor = token.actor
    if actor.role != Role.AGENT or not actor.agent:
        raise Forbidden("This token names no agent. Make one with --role agent --agent SLUG.")
    environment = environment_of(actor, environment)
    *_, agent, identity = _as_of(arrived, actor.agent, environment)
    if not agent.policy:
        raise Forbidden(
            f"The agent {agent.slug} has no policy. "
            f"An admin can give it one: workbench agent set {agent.slug} --policy NAME"
        )
    return Caller(actor, agent, environment, identity)


def _as_of(arrived: float, slug: str, environment: str) -> _Read:
    """A reading that began after a call arrived is as fresh as its own, so calls that come together share one."""
    read = _latest.get(slug)
    if not (read and read.began > arrived and read.environment == environment):
        began, agent = time.monotonic(), agents.get(slug)
        read = _latest[slug] = _Read(began, environment, agent, identities.served(agent, environment))
    return read


def route(agent: Agent, format: Format, backend: Backend) -> Route:
    if agent.allowed_backends and backend.name not in agent.allowed_backends:
        raise Forbidden(f"The agent {agent.slug} may not use the backend {backend.name}.")
    if format.name not in (spoken := _SPEAKS.get(backend.adapter, ())):
        raise InvalidInput(
            f"The backend {backend.name} does not speak the {format.name} format, and the gateway never "
            f"translates. It speaks: {', '.join(spoken) or 'none that the gateway serves'}."
        )
    if not isinstance(adapter := backends.build(backend), WebAdapter):
        return Route(backend)
    url = adapter.base_url if backend.adapter == "openai" else f"{adapter.base_url}/v1"
    return Route(backend, url, _key(backend), adapter.timeout, adapter.max_tokens)


def read(format: Format, body: bytes) -> Json:
    try:
        request = load(body)
    except MISSHAPEN as fault:
        raise InvalidInput(f"The request is not a JSON object that can be read. {fault}") from None
    format.check(request)
    return request


def outgoing(caller: Caller, format: Format, request: Json) -> Json:
    model = caller.identity.model
    try:
        return format.outgoing(request, system_prompt(caller.layers)) | ({"model": model} if model else {})
    except MISSHAPEN:
        raise InvalidInput(f"This is not a request in the {format.name} format.") from None


def admit(caller: Caller, format: Format, request: Json, *, trace: str, retry_key: str) -> Admitted:
    agent, way = caller.agent, route(caller.agent, format, caller.identity.backend)
    exchange = recording.begin(
        format, request, agent=agent.slug, environment=caller.environment, trace=trace, by=caller.actor
    )
    exchange.retry_key, exchange.enforced = retry_key, agent.gate == "enforce"
    exchange.layers, exchange.serving = caller.layers, caller.identity.serving
    sent = outgoing(caller, format, request)
    sent["model"] = exchange.model = sent.get("model") or way.backend.model
    exchange.backend, exchange.offline = way.backend.name, way.backend.is_offline
    prompt = estimate(sent)
    if isinstance(format, Responses) and request.get("previous_response_id"):
        # The provider would hand out any conversation that was held under the workbench's key.
        if not exchange.parent:
            raise InvalidInput("previous_response_id names no reply that this agent got from the gateway.")
        sent = format.answering(sent, releasing.unanswered(exchange.parent))
        prompt += exchange.parent.call.input_tokens + exchange.parent.call.output_tokens
    if exchange.enforced:
        releasing.require_hosted_tools(exchange)

    price, room = backends.price_of(way.backend, exchange.model), format.room(request) or way.room
    ledger = RunLedger(Run(id=exchange.trace), way.backend.name, agent.slug)
    # Code and figures take up to twice the tokens of prose, and providers add a preamble for tools.
    worst = price.of(2 * prompt + 600 * bool(request.get("tools")), room) if price else None
    try:
        reserved = ledger.reserve(Quote(exchange.model, worst, reports_cost=False))
    except CostLimitExceeded as refusal:
        storing.store([recording.prepare(exchange, format.reply(request), ledger=ledger, failure=refusal)])
        raise
    assert reserved  # Only a model that tells its cost afterwards has to wait.
    if reserved.reservation and format.room(request) is None:
        # A budget holds only if the reply has an end.
        sent[way.limit_field(format)] = room
    return Admitted(exchange, way, dump(sent), price, reserved, ledger, prompt, room)


def environment_of(actor: Actor, asked: str) -> str:
    named = actor.environments or ("production",)
    if not asked.strip():
        if len(named) == 1 or "production" in named:
            return "production" if "production" in named else named[0]
        raise InvalidInput(f"Choose among {', '.join(named)} with the header Workbench-Environment.")
    asked = text.line(asked, name="Workbench-Environment").lower()
    if not any(same_environment(allowed, asked) for allowed in named):
        raise Forbidden(f"This token may work only in {', '.join(named)}, not in {asked}.")
    return asked


def _key(backend: Backend) -> str:
    if not (key := _unsealed.get(backend.sealed_key)):
        key = checked_key(backends.key_of(backend))
        if backend.sealed_key:
            _unsealed[backend.sealed_key] = key
    return key


def estimate(request: Json) -> int:
    total, words, left = 0, [], list[Any]([request])
    while left:
        value = left.pop()
        if isinstance(value, str):
            words.append(value)
        elif isinstance(value, dict) and value.get("type") in ("image", "image_url", "input_image"):
            total += _TOKENS_AN_IMAGE
        elif isinstance(value, dict | list):
            left += value.values() if isinstance(value, dict) else value
            total += len(value)
        else:
            words.append(str(value))
    return total + estimate_tokens("".join(words))
