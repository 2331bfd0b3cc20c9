"""The manual's `workbench policy` commands, on the manual's policy."""

import re

from tests.support.processes import ROOT


def test_a_policy_is_imported_tried_published_listed_and_exported(installation):
    source = re.search(r"(?s)```yaml\n(name: support.*?)```", (ROOT / "docs/gate.md").read_text())[1]
    refund = '{"action": "refund", "arguments": {"amount": 20, "currency": "EUR"}}'

    assert installation.json("policy", "import", "-", input=source)["has_draft"]
    assert installation.json("policy", "test", "support", "-", "--draft", input=refund)["effect"] == "allow"
    assert "support  none      yes" in installation.run("policy", "list").stdout
    assert installation.json("policy", "publish", "support")["version"] == 1
    assert {"name": "support", "version": 1, "has_draft": False} in installation.json("policy", "list")
    assert installation.run("policy", "export", "support").stdout == source
