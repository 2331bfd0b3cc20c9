"""`Client`: a workbench server's HTTP API, from Python. It needs no Django."""

import json
import secrets
import string
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from typing import Any, Literal, Self
from urllib.parse import parse_qsl, quote
from uuid import uuid4

import httpx2
from pydantic import BaseModel, ConfigDict, ValidationError

from debates.core.debate.proposal import Attachment, Evidence, all_evidence
from governance.core.errors import (
    Conflict,
    Forbidden,
    InvalidInput,
    NotFound,
    RunFailed,
    TooOften,
    WorkbenchError,
)
from workbench import address

_ERRORS = {401: Forbidden, 403: Forbidden, 404: NotFound, 409: Conflict, 429: TooOften}
_TRIES = 3
_LONG_POLL = 20


class Unreachable(WorkbenchError):
    """The server did not answer, or not as a workbench does. Nothing was allowed."""


class Decision(BaseModel):
    """The gate's answer. Every other field that the API gives is an attribute too."""

    model_config = ConfigDict(frozen=True, extra="allow")

    id: str
    outcome: Literal["allow", "deny", "pending"]
    reviewing: bool
    reasons: list[str]
    debate: str | None
    url: str
    redeemed_at: str | None
    _redeemed_now: bool = False

    def __bool__(self) -> bool:
        """True only from the call that redeemed it: not of a denial, nor of an approval unused or used before."""
        return self._redeemed_now


class _Review(dict[str, Any]):
    def __bool__(self) -> bool:
        return self.get("compliant") is True


class Client:
    """Without arguments it reads `WORKBENCH_URL` and `WORKBENCH_TOKEN`. Threads may share one."""

    def __init__(self, url: str | None = None, token: str | None = None, *, timeout: float = 30) -> None:
        self.url, token = address.of_server(url, token)
        self._timeout = timeout
        self._http = httpx2.Client(headers={"Authorization": f"Bearer {token}"})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def gate(self, action: str = "", *, wait: float | None = None, **proposal: Any) -> Decision:
        """Proposes, waits and redeems. Act only if the result is true.

        It waits for the review to end, or with `wait` that many seconds for the review and for a person.
        Asking again picks up the open decision.
        """
        return self.pass_gate({"action": action, **proposal}, wait=wait)

    def pass_gate(self, proposal: Mapping[str, Any], *, wait: float | None = None) -> Decision:
        """`gate`, for a proposal that is already a dictionary."""
        decision = self._propose(proposal, key=secrets.token_hex(16), reuse=True)
        end = None if wait is None else time.monotonic() + wait
        while decision.reviewing if end is None else decision.outcome == "pending" and time.monotonic() < end:
            seconds = _LONG_POLL if end is None else min(_LONG_POLL, max(0, end - time.monotonic()))
            decision = self.decision(decision.id, wait=seconds, for_person=end is not None)
        return self._redeem(decision.id, proposal) if decision.outcome == "allow" else decision

    def propose(self, action: str = "", *, idempotency_key: str = "", **proposal: Any) -> Decision:
        """Answers at once. Takes `environment`, `summary`, `arguments`, `evidence` and `policy`."""
        return self._propose({"action": action, **proposal}, key=idempotency_key or secrets.token_hex(16))

    def decision(self, id: str, *, wait: float = 0, for_person: bool = False) -> Decision:
        query = {"wait": wait, "for_person": for_person}
        return _decision(self.request("GET", f"/decisions/{_segment(id)}", query=query, patience=wait))

    def resolve(self, id: str, *, approve: bool, reason: str = "") -> Decision:
        return _decision(
            self.request("POST", f"/decisions/{_segment(id)}/resolve", {"approve": approve, "reason": reason})
        )

    def redeem(self, id: str, action: str = "", **proposal: Any) -> Decision:
        """Uses up the approval for exactly this action, `environment` and `arguments`, or raises."""
        return self._redeem(id, {"action": action, **proposal})

    def debate(self, topic: str, *, evidence: Iterable[Attachment] = (), force: bool = False) -> Any:
        """Starts a debate, and returns it once it has ended."""
        body = {"topic": topic, "evidence": all_evidence(evidence), "force": force}
        return self._finished(self.request("POST", "/debates", body), "/debates")

    def review(self, content: str, *, constitution: str = "default", context: str = "") -> Any:
        """Audits a text, and returns the review's fields once it is done. They are true only if compliant."""
        body = {"content": content, "constitution": constitution, "context": context}
        ended = self._finished(self.request("POST", "/reviews", body), "/reviews")
        if ended["review"] is None:
            raise RunFailed(ended["error"])
        return _Review(ended["review"])

    def prompt(self, agent: str, *, environment: str | None = None) -> Any:
        return self.request("GET", f"/agents/{_segment(agent)}/prompt", query={"environment": environment})

    def score(self) -> Any:
        return self.request("GET", "/score")

    def items(self, path: str, **query: Any) -> Iterator[Any]:
        """Every item of a list, such as `items("/decisions", outcome="deny")`, fetched a page at a time."""
        while True:
            page = self.request("GET", path, query=query)
            yield from page["items"]
            if not page["next"]:
                return
            query["cursor"] = page["next"]

    def request(
        self,
        method: str,
        path: str,
        body: Any = None,
        *,
        query: Mapping[str, Any] | None = None,
        idempotency_key: str = "",
        patience: float = 0,
    ) -> Any:
        """Any route under /api/v1: its JSON, or an export's bytes. Only what is safe to repeat is tried again."""
        tries = _TRIES if method.upper() == "GET" or idempotency_key else 1
        headers = {"Content-Type": "application/json"}
        if idempotency_key:
            headers["Idempotency-Key"] = quote(idempotency_key, safe=string.punctuation + " ")
        content = None if body is None else _encoded(body)
        path, _, written = path.partition("?")
        given = {name: value for name, value in (query or {}).items() if value is not None}
        for attempt in range(tries):
            time.sleep(attempt / 2)
            try:
                answer = self._http.request(
                    method,
                    f"{self.url}/api/v1/{path.lstrip('/')}",
                    content=content,
                    params=[*(it for it in parse_qsl(written) if it[0] not in given), *given.items()],
                    headers=headers,
                    timeout=self._timeout + patience,
                )
            except (httpx2.HTTPError, httpx2.InvalidURL) as error:
                trouble = f"Cannot reach {self.url}: {error or type(error).__name__}"
                continue
            if answer.status_code < 500 or attempt == tries - 1:
                return _read(answer)
        raise Unreachable(trouble)

    def _propose(self, proposal: Mapping[str, Any], *, key: str, reuse: bool = False) -> Decision:
        return _decision(
            self.request("POST", "/decisions", proposal, query={"reuse": reuse}, idempotency_key=key)
        )

    def _redeem(self, id: str, proposal: Mapping[str, Any]) -> Decision:
        # With a key, a lost answer is asked for again.
        path = f"/decisions/{_segment(id)}/redeem"
        decision = _decision(self.request("POST", path, proposal, idempotency_key=uuid4().hex))
        if decision.outcome != "allow" or decision.redeemed_at is None:
            raise Unreachable("The server's answer is not a redeemed approval. Check its address.")
        decision._redeemed_now = True
        return decision

    def _finished(self, run: Any, path: str) -> Any:
        while run.get("status") in ("queued", "running"):
            time.sleep(0.25)
            run = self.request("GET", f"{path}/{_segment(run['id'])}")
        return run


def _segment(name: str) -> str:
    return quote(name, safe="")


def _encoded(body: Any) -> str:
    def plain(value: object) -> Any:
        if isinstance(value, Evidence):
            return asdict(value)
        if isinstance(value, Mapping):
            return dict(value)
        raise ValueError(f"{value!r} is not text, a number, a list or a dictionary")

    try:
        return json.dumps(body, default=plain, allow_nan=False)
    except ValueError as error:
        raise InvalidInput(f"This cannot be sent as JSON: {error}.") from None


def _decision(fields: Any) -> Decision:
    try:
        return Decision.model_validate(fields)
    except ValidationError:
        raise Unreachable("The server's answer is not a decision. Check its address.") from None


def _read(answer: httpx2.Response) -> Any:
    if answer.status_code == 204:
        return None
    if answer.is_success and answer.headers.get("Content-Disposition", "").startswith("attachment"):
        return answer.content
    try:
        fields = answer.json()
    except ValueError:
        fields = None
    if answer.is_success and fields is not None:
        return fields
    if not isinstance(fields, dict) or "detail" not in fields:
        raise Unreachable(
            f"The server answered HTTP {answer.status_code}, not as a workbench. Check its address."
        )
    if answer.status_code in (400, 413, 422):
        raise InvalidInput(str(fields["detail"]), field=fields.get("field", ""))
    raise _ERRORS.get(answer.status_code, WorkbenchError)(str(fields["detail"]))
