"""Gathers what a decision's page tells. Each part is fetched only if the page shows it."""

import json
from dataclasses import replace
from functools import cached_property
from itertools import zip_longest

from django.db.models import Max, QuerySet

from debates import debating
from debates.core.debate.result import DebateResult
from debates.core.policy.action import ProposedAction
from debates.gate import approvals, review
from debates.gate.events import RedemptionRefused
from debates.gate.exhibit import Exhibit, visible
from debates.models.debates import Debate
from debates.models.decisions import Decision
from debates.models.traces import TraceToolCall
from governance.access import privacy, tokens
from governance.constitutions import reviews
from governance.core import quotes
from governance.core.constitution import Review
from governance.core.formats import structured
from governance.core.roles import Actor
from governance.models.predictions import Prediction
from governance.models.runs import Call, Run
from governance.models.trail import Entry

_MOST_ENTRIES = 200


def last_seq(decision_id: str) -> int:
    return int(Entry.objects.filter(run=decision_id).aggregate(last=Max("seq"))["last"] or 0)


class Story:
    def __init__(self, decision: Decision, reader: Actor) -> None:
        self._decision, self._reader = decision, reader

    @cached_property
    def private(self) -> bool:
        """Its debate may quote a conversation that this reader may not read."""
        return bool(privacy.hidden([self._decision.id], by=self._reader))

    @cached_property
    def entries(self) -> list[Entry]:
        """Without the single calls and turns, which the debate's page tells."""
        told = self._trail().exclude(
            kind__in=["call.finished", "debate.turn", "prediction.recorded", "run.ended"]
        )
        return list(told.order_by("seq")[:_MOST_ENTRIES])

    @cached_property
    def proposer_ended(self) -> str:
        return tokens.ended(self._decision.proposer_id, self._decision.agent)

    @property
    def caller_left(self) -> bool:
        """The gateway holds this call for a caller who has hung up, and may yet retry."""
        left = TraceToolCall.objects.filter(decision=self._decision, call__left_at__isnull=False)
        return bool(self._decision.trace) and left.exists()

    @property
    def state(self) -> str:
        return approvals.state(self._decision, self.proposer_ended)

    @cached_property
    def refusals(self) -> int:
        return self._trail().filter(kind=RedemptionRefused.kind).count()

    @cached_property
    def exact(self) -> dict[str, str]:
        """The proposal's fields, with whatever would be invisible spelled out."""
        proposal = self._decision.proposal or ProposedAction("erased")
        return {name: visible(getattr(proposal, name)) for name in ("action", "environment", "summary")}

    @cached_property
    def exhibit(self) -> Exhibit:
        return Exhibit.of(self._decision.proposal or ProposedAction("erased"), self._decision.rule.show)

    @property
    def rule(self) -> str:
        fields = self._decision.rule.model_dump(mode="json", exclude_defaults=True)
        return structured.dump_yaml(fields)

    @cached_property
    def run(self) -> Run | None:
        run = Run.objects.filter(id=self._decision.id).first()
        privacy.veil([run], by=self._reader)
        return run

    @cached_property
    def result(self) -> DebateResult | None:
        """The debate's text, with unverified quotations marked in plain words."""
        debate = Debate.objects.filter(run=self._decision.id).first()
        result = debating.result_of(debate) if debate and not self.private else None
        if not (result and self._decision.proposal):
            return None
        sources = self._decision.proposal.for_debate().sources

        def checked(said: list[str]) -> list[str]:
            return [quotes.checked(words, sources, doubt="[not in the proposal]") for words in said]

        return replace(
            result,
            reasoning=checked([result.reasoning])[0],
            challenges=checked(result.challenges),
            defenses=checked(result.defenses),
            conditions=checked(result.conditions),
            missing_evidence=checked(result.missing_evidence),
        )

    @property
    def exchanges(self) -> list[tuple[str, str, str]]:
        result = self.result or DebateResult()
        return list(zip_longest(result.challenges, result.defenses, result.rulings, fillvalue=""))

    @cached_property
    def audit(self) -> Review | None:
        return reviews.of(self.run) if self.run and self._decision.rule.audit and not self.private else None

    @cached_property
    def speakers(self) -> list[Call]:
        """One call for each identity that spoke. An agent edited in mid-debate has two."""
        calls = Call.objects.filter(run=self._decision.id).order_by("id")
        return list({(call.agent, call.model, json.dumps(call.layers)): call for call in calls}.values())

    @cached_property
    def predictions(self) -> list[Prediction]:
        made = Prediction.objects.filter(run=self._decision.id).order_by("position")
        return list(made) if review.has_predictions(self._decision) and not self.private else []

    def _trail(self) -> QuerySet[Entry]:
        return Entry.objects.filter(run=self._decision.id)
