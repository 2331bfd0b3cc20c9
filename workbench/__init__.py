"""The Python library. Each name is imported on first use, so the command line starts without them."""

from importlib import import_module
from typing import TYPE_CHECKING

from workbench.version import VERSION

__version__ = VERSION

_HOMES = {
    "debates.core.debate": ["Debate"],
    "debates.core.gate_hook": ["GateBlocked", "GovernanceGateHook"],
    "debates.core.hooks": ["DebateHook"],
    "debates.core.proposal": ["Evidence", "Proposal"],
    "debates.core.result": ["DebateResult", "DebateValidationError"],
    "debates.core.signals": ["Signal", "SignalPool"],
    "debates.core.triggers": ["DecisionPolicy"],
    "governance.core.calibration": ["Retrospective"],
    "governance.core.constitution": ["Auditor", "Constitution", "Override", "Principle", "Review"],
    "governance.core.errors": [
        "Cancelled",
        "Conflict",
        "Forbidden",
        "InvalidInput",
        "NotFound",
        "RunFailed",
        "WorkbenchError",
    ],
    "governance.core.money": ["CostGuard", "CostWarning"],
    "governance.core.score": ["compute_governance_score"],
    "governance.llm.anthropic": ["AnthropicAPIAdapter"],
    "governance.llm.base": ["LLMAdapter", "LLMResponse", "Request", "ToolCall"],
    "governance.llm.claude": ["ClaudeCLIAdapter"],
    "governance.llm.errors": ["CostLimitExceeded", "InvalidReply", "ModelError"],
    "governance.llm.offline": ["MockAdapter"],
    "governance.llm.ollama": ["OllamaAdapter"],
    "governance.llm.openai": ["OpenAICompatibleAdapter"],
    "governance.llm.scripted": ["ScriptedAdapter"],
    "ideas.core.agent": ["BaseAgent"],
    "ideas.core.audit_hook": ["AuditHook"],
    "ideas.core.hooks": ["AgentHook"],
    "ideas.core.perspective": [
        "Analysis",
        "MemoryStore",
        "Observation",
        "Perspective",
        "PerspectiveSystem",
        "Position",
        "Snapshot",
        "review_in_parallel",
    ],
    "ideas.core.trace": ["RunTrace"],
    "workbench.client": ["Client", "Decision", "Unreachable"],
}

if TYPE_CHECKING:
    from debates.core.debate import Debate as Debate
    from debates.core.gate_hook import GateBlocked as GateBlocked
    from debates.core.gate_hook import GovernanceGateHook as GovernanceGateHook
    from debates.core.hooks import DebateHook as DebateHook
    from debates.core.proposal import Evidence as Evidence
    from debates.core.proposal import Proposal as Proposal
    from debates.core.result import DebateResult as DebateResult
    from debates.core.result import DebateValidationError as DebateValidationError
    from debates.core.signals import Signal as Signal
    from debates.core.signals import SignalPool as SignalPool
    from debates.core.triggers import DecisionPolicy as DecisionPolicy
    from governance.core.calibration import Retrospective as Retrospective
    from governance.core.constitution import Auditor as Auditor
    from governance.core.constitution import Constitution as Constitution
    from governance.core.constitution import Override as Override
    from governance.core.constitution import Principle as Principle
    from governance.core.constitution import Review as Review
    from governance.core.errors import Cancelled as Cancelled
    from governance.core.errors import Conflict as Conflict
    from governance.core.errors import Forbidden as Forbidden
    from governance.core.errors import InvalidInput as InvalidInput
    from governance.core.errors import NotFound as NotFound
    from governance.core.errors import RunFailed as RunFailed
    from governance.core.errors import WorkbenchError as WorkbenchError
    from governance.core.money import CostGuard as CostGuard
    from governance.core.money import CostWarning as CostWarning
    from governance.core.score import compute_governance_score as compute_governance_score
    from governance.llm.anthropic import AnthropicAPIAdapter as AnthropicAPIAdapter
    from governance.llm.base import LLMAdapter as LLMAdapter
    from governance.llm.base import LLMResponse as LLMResponse
    from governance.llm.base import Request as Request
    from governance.llm.base import ToolCall as ToolCall
    from governance.llm.claude import ClaudeCLIAdapter as ClaudeCLIAdapter
    from governance.llm.errors import CostLimitExceeded as CostLimitExceeded
    from governance.llm.errors import InvalidReply as InvalidReply
    from governance.llm.errors import ModelError as ModelError
    from governance.llm.offline import MockAdapter as MockAdapter
    from governance.llm.ollama import OllamaAdapter as OllamaAdapter
    from governance.llm.openai import OpenAICompatibleAdapter as OpenAICompatibleAdapter
    from governance.llm.scripted import ScriptedAdapter as ScriptedAdapter
    from ideas.core.agent import BaseAgent as BaseAgent
    from ideas.core.audit_hook import AuditHook as AuditHook
    from ideas.core.hooks import AgentHook as AgentHook
    from ideas.core.perspective import Analysis as Analysis
    from ideas.core.perspective import MemoryStore as MemoryStore
    from ideas.core.perspective import Observation as Observation
    from ideas.core.perspective import Perspective as Perspective
    from ideas.core.perspective import PerspectiveSystem as PerspectiveSystem
    from ideas.core.perspective import Position as Position
    from ideas.core.perspective import Snapshot as Snapshot
    from ideas.core.perspective import review_in_parallel as review_in_parallel
    from ideas.core.trace import RunTrace as RunTrace
    from workbench.client import Client as Client
    from workbench.client import Decision as Decision
    from workbench.client import Unreachable as Unreachable
else:
    # Out of a type checker's sight, so that it reports a misspelt name.
    __all__ = sorted(name for names in _HOMES.values() for name in names)

    def __getattr__(name):
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(home), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return __all__
