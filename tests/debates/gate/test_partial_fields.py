"""A field that is stated for only a part of a proposal does not let the rest through."""

import json

import pytest

from debates.core.policy import files
from debates.core.policy.action import ProposedAction
from debates.core.policy.rules import Policy, Rule
from workbench import DecisionPolicy


def effect(policy, proposal):
    return policy.evaluate(ProposedAction.read(json.dumps(proposal))).fired.rule.effect


@pytest.mark.parametrize(
    ("proposal", "expected"),
    [
        ({"tool": "stop_cluster", "arguments": {"action": "get"}}, "debate"),
        ([{"tool": "stop_cluster", "arguments": {"action": "get"}}], "debate"),
        ({"tool": "stop_cluster", "input": {"action": "get"}}, "debate"),
        ([{"action": "read"}, {"command": "reboot"}], "debate"),
        ({"steps": [{"action": "read"}, "reboot"]}, "debate"),
        ([{"action": "deploy", "environment": "dev"}, {"action": "reboot"}], "debate"),
        ({"action": "promote", "arguments": {"from": {"env": "dev"}, "to": "live"}}, "debate"),
        ({"arguments": {"command": "reboot"}, "summary": '{"action": "read"}'}, "debate"),
        ({"plan": {"action": "read", "path": "a.txt"}, "summary": "To see it."}, "allow"),
        ([{"action": "read"}, {"action": "list"}], "allow"),
        ({"steps": [{"action": "build", "env": "dev"}, {"action": "ship", "env": "test"}]}, "allow"),
        ({"action": "deploy", "arguments": {"env": "dev", "version": "2"}}, "allow"),
    ],
)
def test_only_a_field_of_the_whole_proposal_allows(proposal, expected):
    assert effect(files.default(), proposal) == expected


def test_a_field_of_a_part_still_denies_and_hides_no_other_action():
    policy = Policy(rules=[Rule(action="reboot", effect="deny"), Rule(effect="allow")])
    assert effect(policy, [{"action": "reboot"}, {"command": "ls"}]) == "deny"
    assert effect(policy, [{"action": "read"}, {"command": "reboot"}]) == "deny"


def test_an_argument_with_a_twin_in_another_case_is_never_allowed():
    policy = Policy(rules=[Rule(action="refund", arguments="order.amount <= 50", effect="allow")])
    for arguments, expected in (
        ({"order": {"amount": 20, "Amount": 20}}, "allow"),
        ({"order": {"amount": 20, "Amount": 5000}}, "debate"),
        ({"order": {"amount": 20}, "ORDER": {"amount": 5000}}, "debate"),
    ):
        assert effect(policy, {"action": "refund", "arguments": arguments}) == expected


def test_a_token_for_one_environment_must_name_it_for_every_step(api):
    client = api("agent", environments=["dev"])
    steps = [{"action": "build", "environment": "dev"}, {"action": "reboot"}]
    assert client.call("POST", "/decisions", {"steps": steps}).status_code == 403
    assert client.call("POST", "/decisions", {"steps": steps[:1]}).json()["outcome"] == "allow"


@pytest.mark.parametrize(
    "call",
    [
        {"tool": "delete_user", "arguments": {"action": "get"}},
        {"action": "run", "arguments": {"sql": "DROP TABLE users"}},
        {"action": "shell", "arguments": {"command": "rm -rf /srv"}},
    ],
)
def test_a_destructive_tool_call_is_high_stakes(call):
    assert DecisionPolicy.high_stakes_default().should_trigger(json.dumps(call))


def test_a_score_in_place_of_an_answer_is_refused_rather_than_passed():
    with pytest.raises(ValueError, match="score="):
        DecisionPolicy(min_score=32).should_trigger(35)
