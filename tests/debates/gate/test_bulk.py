"""Thousands of decisions end off the request, and none can be approved or used in the meantime."""

from datetime import timedelta
from functools import partial
from unittest.mock import patch

import pytest
from django.utils import timezone

from debates.core.policy.action import ProposedAction
from debates.gate import approvals, decisions, progress
from debates.models.decisions import Decision
from governance import db
from governance.access import tokens
from governance.core.errors import Conflict, InvalidInput
from governance.runs.runner import runner


@pytest.fixture
def many(rules, admin, monkeypatch):
    """Pending on a server, whose chores have yet to run."""
    rules("- effect: ask")
    monkeypatch.setattr(runner, "enqueue", lambda run: None)
    monkeypatch.setattr(progress, "_IN_A_REQUEST", 2)
    return [decisions.propose(ProposedAction(f"refund {number}"), by=admin).id for number in range(9)]


def still_pending():
    return list(Decision.objects.filter(outcome="pending").values_list("id", flat=True))


def test_publishing_leaves_the_denials_to_the_background_and_nothing_old_gets_through(
    many, rules, admin, api
):
    approvals.resolve(many[0], approve=True, by=admin)
    rules("- effect: allow")
    first, second, *rest = still_pending()
    assert len(rest) == 4
    assert api().call("GET", "/inbox").json()["items"] == []
    with pytest.raises(Conflict, match="has changed"):
        approvals.redeem(many[0], ProposedAction("refund 0"), by=admin)
    with pytest.raises(Conflict, match="changed while this was pending"):
        approvals.resolve(first, approve=True, by=admin)
    assert decisions.get(second, by=admin).outcome == "deny"
    progress.enforce_deadlines()
    assert Decision.objects.filter(decided_by="policy_change", outcome="deny").count() == 8


@pytest.mark.parametrize("page", ["/decisions/", "/decisions/summary/", "/attention/", "/report/"])
def test_a_page_does_not_sweep_all_that_fell_due(many, visitor, page):
    Decision.objects.update(deadline=timezone.now() - timedelta(seconds=1))
    assert visitor().get(page).status_code == 200
    assert len(still_pending()) >= 5
    progress.enforce_deadlines()
    assert still_pending() == []


def test_batches_commit_one_by_one_and_keep_what_came_before_a_failure(workspace, monkeypatch):
    monkeypatch.setattr(db, "_BATCH_SECONDS", 0)
    committed = []
    with pytest.raises(ZeroDivisionError):
        db.in_batches([1, 2, 0, 4], lambda it: (db.after_write(lambda: committed.append(it)), 1 / it))
    assert committed == [1, 2]


def test_only_the_caller_who_redeemed_learns_so_by_its_key(rules, api):
    rules("- effect: allow")
    mine, twin = api("agent", agent="support"), api("agent", agent="support")
    refund = {"action": "refund", "arguments": {"amount": 5}}
    path = f"/decisions/{mine.call('POST', '/decisions', refund).json()['id']}/redeem"

    def redeem(caller, body, key):
        return caller.call("POST", path, body, headers={"Idempotency-Key": key}).status_code

    assert [redeem(mine, refund, "a"), redeem(mine, refund, "a")] == [200, 200]
    others = [(mine, refund, "b"), (mine, refund, ""), (twin, refund, "a"), (mine, {"action": "refund"}, "a")]
    assert [redeem(*it) for it in others] == [409] * 4
    assert len(api().call("GET", "/audit?kind=decision.redeemed").json()["items"]) == 1


@pytest.mark.parametrize("since", ["a while", "a new policy"])
def test_a_rerun_with_the_key_of_an_old_redemption_is_refused_and_told_why(rules, admin, since):
    rules("- effect: allow")
    deploy = ProposedAction("deploy")
    redeem = partial(
        approvals.redeem, decisions.propose(deploy, by=admin).id, deploy, key="build-412", by=admin
    )
    redeem()
    if since == "a while":
        Decision.objects.update(redeemed_at=timezone.now() - approvals.RETRY_WITHIN)
    else:
        rules("- effect: deny")
    with pytest.raises(Conflict, match="Your own request"):
        redeem()


def test_decisions_that_a_new_policy_has_voided_leave_room_for_new_ones(many, rules, admin):
    by = tokens.create("bot", role="agent", most={"max_open_decisions": 1}, by=admin)[0].actor
    old = decisions.propose(ProposedAction("refund"), by=by)
    with patch.object(progress, "catch_up"):
        rules("- {effect: ask, name: Again}")
    assert old.id in still_pending()
    assert decisions.propose(ProposedAction("refund"), by=by).outcome == "pending"


def test_too_many_arguments_are_refused_by_their_limit():
    with pytest.raises(InvalidInput, match="larger than 1 MB"):
        # The first could not be carried at all, so this shows that none of them was looked at.
        ProposedAction("read", arguments={"ids": [*range(1_000_000), object()][::-1]})
