"""Everything that waits for a person, from whichever part of the workbench, in an order that hides nobody."""

import json
import math
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache

from django.db.models import QuerySet

from debates import traffic
from debates.gate import approvals, decisions, gists
from debates.models.decisions import Decision
from governance import registry
from governance.access import limits, privacy, tokens
from governance.core.errors import InvalidInput, choices_hint
from governance.core.roles import Ability, Actor
from governance.core.text import counted
from governance.scoring import predictions
from governance.storage.paging import MAX_LIMIT

#: Past this many, an agent's decisions come after everything else.
SHARE = 10
#: How many such agents a cursor can carry.
_MOST_CROWDED = 40


@dataclass(frozen=True, kw_only=True)
class Item:
    """`pane` is the address of a fragment. It is given `?next=`, where to go once it is dealt with."""

    id: str
    title: str
    detail: str
    deadline: datetime | None
    pane: str
    #: The agent that it is from, or the name of a token that speaks for none.
    agent: str = ""
    #: These are filled in for the items of a page.
    kind: str = ""
    arguments: str = ""
    state: str | None = None
    warning: str = ""
    beyond_share: bool = False


@dataclass(frozen=True)
class Source:
    """Without `search`, titles are searched. `complete` adds what is too dear to fetch for every item."""

    kind: str
    heading: str
    items: Callable[[Actor], Iterable[Item]]
    count: Callable[[], int]
    search: Callable[[Actor, str], Iterable[Item]] | None = None
    complete: Callable[[list[Item]], list[Item]] = list

    def find(self, words: str, by: Actor) -> Iterable[Item]:
        if self.search:
            return self.search(by, words)
        return [it for it in self.items(by) if words.casefold() in it.title.casefold()]


@dataclass(frozen=True)
class Page:
    items: list[Item]
    next: str | None
    #: All that matches, on any page, and how many of those each kind and agent has.
    matching: list[Item]
    totals: Counter[tuple[str, str]]


def _waiting() -> QuerySet[Decision]:
    return decisions.unsettled().filter(reviewing=False)


def _decisions(by: Actor, words: str = "") -> Iterable[Item]:
    found = decisions.mentioning(traffic.decisions(_waiting(), by=by), words).values_list(
        "id", "title", "agent", "proposer", "deadline"
    )
    for id, title, agent, proposer, deadline in found:
        pane = f"/decisions/{id}/pane/"
        yield Item(
            id=id, title=title or "Erased", detail="", deadline=deadline, pane=pane, agent=agent or proposer
        )


def _complete_decisions(items: list[Item]) -> list[Item]:
    stored = Decision.objects.in_bulk([it.id for it in items])
    gists.attach(stored.values())
    ended = cache(tokens.ended)

    def complete(item: Item, it: Decision) -> Item:
        how = ended(it.proposer_id, it.agent)
        return replace(
            item,
            detail=" · ".join(filter(None, (it.proposer, it.environment))),
            arguments=it.gist,
            state=approvals.state(it, how),
            warning=f"Proposer {how}" if how else "",
        )

    return [complete(item, stored[item.id]) for item in items]


def _predictions(by: Actor) -> Iterable[Item]:
    for due in predictions.due(by=by):
        yield Item(
            id=due.id,
            title=due.title,
            detail=counted(due.count, "prediction"),
            deadline=due.due_at,
            pane=f"/predictions/{due.id}/pane/",
        )


def _limited(by: Actor) -> Iterable[Item]:
    for token in limits.noted():
        yield Item(
            id=token.id,
            title=f"{token.name} reached its limit",
            detail=limits.ALL[token.limited_by].of(token),
            deadline=None,
            pane=f"/inbox/limits/{token.id}/",
        )


LIMITS = Source("limit", "Tokens at a limit", _limited, lambda: limits.noted().count())
DECISIONS = Source(
    "decision", "Decisions", _decisions, lambda: _waiting().count(), _decisions, _complete_decisions
)
PREDICTIONS = Source("predictions", "Due predictions", _predictions, predictions.due_count)


def sources() -> dict[str, Source]:
    return {source.kind: source for source in registry.load("inbox")}


def page(
    *, kind: str = "", agent: str = "", words: str = "", cursor: str | None = None, limit: int = 50, by: Actor
) -> Page:
    """By kind and the most urgent first, but for what an agent has beyond its share, which comes last."""
    by.require(Ability.READ)
    if not 1 <= limit <= MAX_LIMIT:
        raise InvalidInput(f"The limit must be from 1 to {MAX_LIMIT}.")
    known = sources()
    if kind and kind not in known:
        raise InvalidInput(f"There is no kind {kind!r}. {choices_hint(kind, known)}", field="kind")
    found = [
        (rank, name, item)
        for rank, (name, source) in enumerate(known.items())
        if kind in ("", name)
        for item in source.find(words.strip(), by)
        if agent in ("", item.agent)
    ]
    # The cursor carries where each share ended, so that answering one page makes the next skip nothing.
    shares, after = _read(cursor) if cursor else (_shares(item for _, _, item in found), ())
    placed = {
        (_due(it) > shares.get(it.agent, math.inf), rank, _due(it), it.id): (name, it)
        for rank, name, it in found
    }
    places = sorted(place for place in placed if place > after)
    shown = [
        replace(placed[place][1], kind=placed[place][0], beyond_share=place[0]) for place in places[:limit]
    ]
    whole = {
        (name, it.id): it
        for name, source in known.items()
        for it in source.complete([it for it in shown if it.kind == name])
    }
    return Page(
        items=[whole[it.kind, it.id] for it in shown],
        next=urlsafe_b64encode(json.dumps([shares, places[limit - 1]]).encode()).decode()
        if places[limit:]
        else None,
        matching=[item for _, _, item in found],
        totals=Counter((name, item.agent) for _, name, item in found),
    )


def count(*, by: Actor) -> int:
    by.require(Ability.READ)
    if not privacy.reads_traffic(by):
        return sum(1 for source in sources().values() for _ in source.items(by))
    return sum(source.count() for source in sources().values())


def _due(item: Item) -> float:
    return item.deadline.timestamp() if item.deadline else 0


def _shares(items: Iterable[Item]) -> dict[str, float]:
    """For each agent that has more than its share, the last deadline within it."""
    deadlines = defaultdict(list)
    for item in items:
        if item.agent:
            deadlines[item.agent].append(_due(item))
    most = sorted(deadlines.items(), key=lambda it: -len(it[1]))[:_MOST_CROWDED]
    return {agent: sorted(times)[SHARE - 1] for agent, times in most if len(times) > SHARE}


def _read(cursor: str) -> tuple[dict[str, float], tuple[bool, int, float, str]]:
    try:
        shares, (beyond, rank, due, id) = json.loads(urlsafe_b64decode(cursor))
        return {agent: float(it) for agent, it in shares.items()}, (
            bool(beyond),
            int(rank),
            float(due),
            str(id),
        )
    except (ValueError, TypeError, AttributeError, OverflowError):
        raise InvalidInput("That cursor is not one that this list gave out.") from None
