"""What stands behind the MCP tools: this machine's workspace, or a server."""

import secrets
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from debates.core.policy.action import ProposedAction
from debates.gate import approvals, decisions
from debates.gate.report import DecisionReport
from debates.gate.tool_calls import placed
from debates.models.decisions import Decision
from governance import db
from governance.access import tokens
from governance.constitutions import reviews
from governance.core.errors import RunFailed, TooOften
from governance.core.roles import Actor, Role
from governance.storage import workspace
from ideas.agents import agents, identities
from ideas.documents import ideas, search
from ideas.documents.reports import IdeaReport, PromptReport
from workbench.client import Client, Unreachable

_RECALLED = 10
#: How long a wait goes on, in seconds, before it asks whether its caller is still there.
_WAIT_STEP = 2


class Side(ABC):
    def gate(
        self,
        fields: dict[str, Any],
        wait: float,
        stop_if_cancelled: Callable[[], None] = lambda: None,
        on_wait: Callable[[dict[str, Any]], None] = lambda decision: None,
    ) -> dict[str, Any]:
        """Proposes, waits and redeems. A cancelled call gets no reply, so it leaves the approval for the next."""
        end = time.monotonic() + wait
        decision = self._propose(fields)
        while decision["outcome"] == "pending" and (left := end - time.monotonic()) > 0:
            stop_if_cancelled()
            on_wait(decision)
            try:
                decision = self._wait(decision["id"], min(left, _WAIT_STEP))
            except TooOften:
                time.sleep(min(left, _WAIT_STEP))
        stop_if_cancelled()
        return self._redeem(decision["id"], fields) if decision["outcome"] == "allow" else decision

    @abstractmethod
    def rest(self) -> None:
        """Lets go of what this thread holds between calls."""

    @abstractmethod
    def _propose(self, fields: dict[str, Any]) -> dict[str, Any]: ...

    @abstractmethod
    def _wait(self, id: str, seconds: float) -> dict[str, Any]: ...

    @abstractmethod
    def _redeem(self, id: str, fields: dict[str, Any]) -> dict[str, Any]: ...


class Local(Side):
    def __init__(self, by: Actor, *, tool_calls: bool = False) -> None:
        self._by, self._tool_calls = by, tool_calls

    @classmethod
    def for_model(cls, agent: str) -> "Local":
        """It acts with an agent's rights, not the command line's: a model is at the other end."""
        workspace.prepare()
        # Each agent has its own id, or one would pick up the approval that another was given.
        id, label = (f"mcp:{agent}", f"{agent} over MCP") if agent else ("mcp", "MCP client")
        return cls(Actor(id, label, Role.AGENT, agent))

    def _read(self, fields: dict[str, Any]) -> tuple[ProposedAction, str]:
        proposal, policy = ProposedAction.with_policy(fields)
        return placed(proposal, by=self._by) if self._tool_calls else proposal, policy

    def _propose(self, fields: dict[str, Any]) -> dict[str, Any]:
        proposal, policy = self._read(fields)
        return _report(decisions.propose(proposal, policy=policy, reuse=True, by=self._by))

    def _wait(self, id: str, seconds: float) -> dict[str, Any]:
        return _report(decisions.wait(id, seconds, for_person=True, by=self._by))

    def _redeem(self, id: str, fields: dict[str, Any]) -> dict[str, Any]:
        return _report(approvals.redeem(id, self._read(fields)[0], by=self._by))

    def review(self, text: str, constitution: str, context: str) -> dict[str, Any]:
        stored = reviews.start(constitution, text, context=context, by=self._by)
        if (review := reviews.result(stored)) is not None:
            return review.model_dump(mode="json")
        raise RunFailed(stored.run.error)

    def identity(self, agent: str) -> dict[str, Any]:
        # With no agent of its own, it may look at any, as whoever started it could.
        prompt = identities.preview(agents.get(agent), by=replace(self._by, agent=self._by.agent or agent))
        return PromptReport.of(prompt).model_dump(mode="json")

    def recall(self, query: str) -> list[dict[str, Any]]:
        hits = search.find(query, limit=_RECALLED, by=self._by)
        return [IdeaReport.of(hit.idea).model_dump(mode="json") for hit in hits]

    def store(self, name: str, content: str, tags: list[str]) -> dict[str, Any]:
        note = ideas.create(name=name, content=content, tags=tags, by=self._by)
        return IdeaReport.of(note).model_dump(mode="json")

    def require_live(self) -> None:
        tokens.require_live(self._by)

    def rest(self) -> None:
        db.release()


class Remote(Side):
    def __init__(self, *, tool_calls: bool = False) -> None:
        self._client, self._query = Client(), {"tool_call": True} if tool_calls else {}

    def _post(self, path: str, fields: dict[str, Any], **query: Any) -> dict[str, Any]:
        key = secrets.token_hex(16)
        return dict(
            self._client.request("POST", path, fields, query=self._query | query, idempotency_key=key)
        )

    def _propose(self, fields: dict[str, Any]) -> dict[str, Any]:
        return self._post("/decisions", fields, reuse=True)

    def _wait(self, id: str, seconds: float) -> dict[str, Any]:
        return self._client.decision(id, wait=seconds, for_person=True).model_dump()

    def _redeem(self, id: str, fields: dict[str, Any]) -> dict[str, Any]:
        decision = self._post(f"/decisions/{id}/redeem", fields)
        if not decision.get("redeemed_at"):
            raise Unreachable("The server's answer is not a redeemed approval. Check its address.")
        return decision

    def review(self, text: str, constitution: str, context: str) -> dict[str, Any]:
        return dict(self._client.review(text, constitution=constitution, context=context))

    def identity(self, agent: str) -> dict[str, Any]:
        return dict(self._client.prompt(agent))

    def recall(self, query: str) -> list[dict[str, Any]]:
        return list(self._client.request("GET", "/ideas", query={"q": query, "limit": _RECALLED})["items"])

    def store(self, name: str, content: str, tags: list[str]) -> dict[str, Any]:
        return dict(self._client.request("POST", "/ideas", {"name": name, "content": content, "tags": tags}))

    def require_live(self) -> None:
        """The server checks each request."""

    def rest(self) -> None:
        """It holds nothing between calls."""


def _report(decision: Decision) -> dict[str, Any]:
    return DecisionReport.of(decision).model_dump(mode="json")
