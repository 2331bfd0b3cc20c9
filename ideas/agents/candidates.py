"""What a person weighs before releasing: how the agent differs from production, and what has been rehearsed."""

from dataclasses import dataclass
from functools import cached_property

from governance.core import diff
from governance.core.environments import PRODUCTION
from governance.llm.base import system_prompt
from ideas.agents import deployments, identities, prompts, releases
from ideas.agents.releases import Evidence
from ideas.models.agents import Agent
from ideas.models.releases import Deployment, Release


@dataclass(frozen=True)
class Difference:
    before: Release
    after: Release

    @cached_property
    def spans(self) -> list[diff.Span]:
        old, new = (system_prompt(it.layers) for it in (self.before, self.after))
        return diff.compare(old, new, context=1) if old != new else []

    @cached_property
    def others(self) -> list[str]:
        """What the texts do not show."""
        before, after = self.before, self.after
        found = [
            f"The {name} changes from {was or 'the default'} to {now or 'the default'}."
            for name, was, now in [
                ("backend", before.backend, after.backend),
                ("model", before.model, after.model),
            ]
            if was != now
        ]
        ends = {it["idea"]: it["expires_at"] for it in before.current if it["idea"]}
        found += [
            f"The expiry of “{it['name']}” changes."
            for it in after.current
            if ends.get(it["idea"], it["expires_at"]) != it["expires_at"]
        ]
        if (
            (old := before.constitution)
            and (new := after.constitution)
            and old.constitution != new.constitution
        ):
            found.append(f"The constitution changes from {old.constitution} to {new.constitution}.")
        return found


@dataclass(frozen=True)
class Candidate:
    """The published identity. With a `rehearsal` that was of the drafts, those are published with it."""

    agent: Agent
    rehearsal: str = ""

    @cached_property
    def present(self) -> Deployment | None:
        return identities.deployment(self.agent, PRODUCTION)

    @cached_property
    def earlier(self) -> Deployment | None:
        return releases.rollback_target(self.present) if self.present else None

    @cached_property
    def difference(self) -> Difference | None:
        """None if production has no release, or runs this already."""
        now = deployments.snapshot(self.agent)
        lags = self.present and not deployments.same(self.present.release, now)
        return Difference(self.present.release, now) if self.present and lags else None

    @cached_property
    def staged(self) -> Release | None:
        """Staging's release, if that is this already."""
        there = None if self.publishes else deployments.current(self.agent, "staging")
        return there.release if there and not deployments.lags(there) else None

    @cached_property
    def drafts(self) -> list[str]:
        return [layer.name for layer in prompts.drafts_of(self.agent).values()]

    @cached_property
    def publishes(self) -> bool:
        return bool(
            self.rehearsal and self.drafts and not self._rehearsal_of(identities.live(self.agent).digest)
        )

    @cached_property
    def digest(self) -> str:
        return identities.live(
            self.agent, drafts=prompts.drafts_of(self.agent) if self.publishes else None
        ).digest

    @cached_property
    def evidence(self) -> Evidence | None:
        return self._rehearsal_of(self.digest)

    @property
    def needs_override(self) -> bool:
        return self.agent.require_rehearsal and not (self.evidence and self.evidence.passed)

    def _rehearsal_of(self, digest: str) -> Evidence | None:
        return next(
            (it for it in releases.evidence(self.agent, digest) if self.rehearsal in ("", it.id)), None
        )
