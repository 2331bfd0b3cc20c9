"""The Python examples of the agent-constitution 0.1.0 README run with only their import lines changed."""

import re
from pathlib import Path

import pytest

import workbench
from tests.support.examples import providers

pytestmark = pytest.mark.corpus
SHARED = Path(__file__).parents[3] / "shared"
#: The README is plain text, so an example is found by its first line and runs to the next line of prose.
EXAMPLE = re.compile(r"^(?:from \w+ import |result = my_agent).*\n(?:(?![A-Z0-9•-]).*\n)*", re.MULTILINE)


@pytest.fixture
def examples():
    readme = (SHARED / "background/agent-constitution.txt").read_text(encoding="utf-8")
    found = [
        re.sub(r"from (constitution|adapters) ", "from workbench ", code) for code in EXAMPLE.findall(readme)
    ]
    assert len(found) == 8
    return found


@pytest.fixture
def run(examples, monkeypatch, tmp_path):
    """Runs one example, given only the names that it leaves undefined."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my_soul.md").write_text("# Me\n\nBe blunt.\n")

    def example(number, *agents, **names):
        names |= {role: workbench.BaseAgent(role, f"Act as the {role}") for role in agents}
        exec(examples[number], names)
        return names

    with providers(monkeypatch):
        yield example


def test_a_model_for_each_role(run):
    names = run(0)
    assert names["debate"].run("Should we ship this pricing change?").verdict == "proceed_with_caution"
    assert not names["judge"].get_trace().calls[0].response.offline


def test_a_score_gated_call(run):
    names = run(1, "my_agent", "critic", "judge", Debate=workbench.Debate, extract_score=lambda answer: 35)
    assert (names["verdict"].initial_score, names["verdict"].triggered) == (35, True)


def test_a_gate_on_a_planner(run):
    names = run(2, "critic", "defender", "judge")
    assert "Governance check triggered." in names["response"]
    assert names["gate"].last_result.triggered and names["gate"].last_trigger_reasons


def test_a_debate(run):
    result = run(3)["result"]
    assert (result.verdict, result.score_delta) == ("proceed_with_caution", -3)
    assert len(result.challenges) == len(result.audit_trail) == 3


def test_a_retrospective(run):
    assert run(4)["retro"].get_credibility("analyst") == 1.05


def test_hooks(run):
    sent = []
    names = run(5, "challenger", "critic", "defender", "judge", send_to_datadog=sent.append)
    assert [names["debate"].run("Should we launch?").audit_trail] == sent


def test_a_personal_agent(run):
    personal = run(6)["personal"]
    assert personal.run("Hello")
    assert "Be blunt." in personal.get_trace().calls[0].system_prompt


def test_an_adapter_of_ones_own(run):
    assert issubclass(run(7)["MyAdapter"], workbench.LLMAdapter)
