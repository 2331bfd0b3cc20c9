import re
import runpy
from pathlib import Path

import pytest

from tests.support.examples import providers

DOCS = Path(__file__).parents[2] / "docs"
PRINTS = {
    "debate.py": ["Ruling:", "Verdict: proceed_with_caution"],
    "gate.py": ['"governance"', '"audit_trail"', "The gate withheld this answer"],
    "chat.py": ['{"recommendation"', "Confidence: 82%\n\nGovernance check triggered."],
    "personal.py": ["breaks the rule “Never sign on Friday”"],
}


def test_every_example_in_the_guide_runs(monkeypatch):
    monkeypatch.chdir(DOCS)
    guide = (DOCS / "library.md").read_text(encoding="utf-8")
    names = {}
    with providers(monkeypatch) as service:
        for block in re.finditer(r"```python\n(.*?)```", guide, re.DOTALL):
            padding = "\n" * guide.count("\n", 0, block.start(1))
            exec(compile(padding + block[1], DOCS / "library.md", "exec"), names)
    assert [seen.path for seen in service.requests] == ["/api/chat", "/v1/messages"] * 2


@pytest.mark.parametrize("script", sorted(DOCS.glob("examples/*.py")), ids=lambda script: script.name)
def test_every_example_script_runs_without_a_key(script, capsys, monkeypatch):
    monkeypatch.setattr("sys.argv", [str(script)])
    runpy.run_path(str(script))
    printed = capsys.readouterr().out
    assert [words for words in PRINTS[script.name] if words not in printed] == []
