import ast
import subprocess
import sys
from pathlib import Path

import pytest

import workbench

ROOT = Path(__file__).parents[2]


def loaded_by(code):
    script = f"import sys\n{code}\nprint(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True
    )
    return {name.partition(".")[0] for name in done.stdout.split()}


def test_the_whole_library_loads_neither_django_nor_a_providers_sdk():
    loaded = loaded_by("from workbench import *")
    assert "debates" in loaded
    assert not loaded & {"django", "channels", "ninja", "dbos", "anthropic", "openai", "ollama"}


def test_the_package_alone_loads_nothing():
    assert not loaded_by("import workbench") & {"pydantic", "governance"}


def test_a_type_checker_is_shown_exactly_what_can_be_imported():
    tree = ast.parse(Path(workbench.__file__).read_text())
    typed = next(node for node in tree.body if isinstance(node, ast.If)).body
    shown = {alias.asname: node.module for node in typed for alias in node.names}
    assert sorted(shown) == workbench.__all__ == dir(workbench)
    for name, module in shown.items():
        assert getattr(workbench, name) is getattr(sys.modules[module], name)


def test_an_unknown_name_is_an_import_error():
    with pytest.raises(ImportError):
        from workbench import BaseAgnet  # noqa: F401


def test_no_released_name_goes_missing():
    released = """BaseAgent Constitution Principle Override Auditor Review Debate DebateResult DebateValidationError
        AgentHook DebateHook GovernanceGateHook DecisionPolicy CostGuard CostLimitExceeded Retrospective Signal
        SignalPool RunTrace compute_governance_score Perspective PerspectiveSystem LLMAdapter LLMResponse Client
        MockAdapter AnthropicAPIAdapter OllamaAdapter ClaudeCLIAdapter OpenAICompatibleAdapter ScriptedAdapter"""
    assert set(released.split()) <= set(workbench.__all__)
