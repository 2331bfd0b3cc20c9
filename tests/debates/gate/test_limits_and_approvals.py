"""A rule's limit, several approvers, and what the pages show of a tool call."""

import sys
from datetime import timedelta
from functools import partial
from subprocess import PIPE, Popen

import pytest
import time_machine
from django.utils import timezone

from debates.core.policy import files
from debates.core.policy.action import ProposedAction
from debates.core.rehearsal.plans import Question
from debates.gate import approvals, decisions, policies, usage
from debates.models.rehearsals import Trial
from debates.rehearsals import rehearsals
from debates.views.policy_form import PolicyForm
from governance.access import people
from governance.core.errors import Forbidden
from governance.core.roles import COMMAND_LINE as ADMIN

SHOP = """proposers: ["*"]
rules:
  - {action: refund, limit: {sum: amount, per: order, max: 50, hours: 24}, effect: allow}
  - {action: wire, effect: ask, approvals: 2, approvers: [Finance], show: [amount], message: Please wait.}
  - {effect: ask}
"""


def publish(source, name="shop"):
    policies.save_draft(name, source, by=ADMIN)
    policies.publish(name, by=ADMIN)


def propose(action="refund", **arguments):
    return decisions.propose(ProposedAction(action, arguments=arguments), policy="shop", by=ADMIN)


def outcomes(*amounts, order="A-1"):
    return [propose(order=order, amount=amount).outcome for amount in amounts]


@pytest.fixture
def shop(workspace):
    publish(SHOP)


def test_a_limit_adds_up_for_each_key_however_spelt_survives_publishing_and_lapses(shop):
    assert outcomes(0.1, "29.90", 21, 20) == ["allow", "allow", "pending", "allow"]
    assert outcomes(1, order=" a-01") == ["pending"]
    assert outcomes(50, order="A-2") == ["allow"]
    assert propose(amount=1).outcome == "pending"
    publish(SHOP.replace("max: 50", "max: 60"))
    assert "to 61, over the limit of 60" in propose(order="A-1", amount=11).reasons[0]
    with time_machine.travel(timezone.now() + timedelta(hours=25)):
        assert outcomes(60) == ["allow"]


@pytest.mark.parametrize("amount", [-50, "-50", "$5", "1.200", None, True, [5], "9" * 30])
def test_a_negative_or_unreadable_amount_makes_no_room_even_if_a_person_approves_it(shop, amount):
    odd = propose(order="A-1", amount=amount)
    assert (odd.outcome, outcomes(50)) == ("pending", ["allow"])
    approvals.resolve(odd.id, approve=True, by=ADMIN)
    assert outcomes(1) == ["pending"]


def test_an_approval_that_is_taken_back_frees_its_share(shop):
    usage.free(propose(order="A-1", amount=50))
    assert outcomes(50, 1) == ["allow", "pending"]


def test_what_people_allowed_before_the_limit_counts_and_shadows_and_rehearsals_use_none_up(workspace, api):
    publish("rules: [{effect: ask}]")
    approvals.resolve(propose(order="A-1", amount=40).id, approve=True, by=ADMIN)
    policies.save_draft("shop", SHOP, by=ADMIN)
    policies.shadow("shop", on=True, by=ADMIN)
    assert [propose(order="A-1", amount=it).shadow_differs for it in (10, 10, 11)] == [True, True, False]
    rehearsals.start(Question.of({"policy": "shop", "last": 10}), by=ADMIN)
    assert sorted(Trial.objects.values_list("after", flat=True)) == ["allow", "allow", "allow", "pending"]
    tried = {"proposal": {"action": "refund", "order": "A-1", "amount": 11}, "draft": True}
    assert api().call("POST", "/policies/shop/test", tried).json()["effect"] == "ask"
    policies.publish("shop", by=ADMIN)
    assert outcomes(11, 10) == ["pending", "allow"]


RACER = """
import sys
from concurrent.futures import ThreadPoolExecutor
import django
django.setup()
from debates.core.policy.action import ProposedAction
from debates.gate import decisions
from governance.core.roles import COMMAND_LINE

def ask(amount):
    refund = ProposedAction("refund", arguments={"order": "A-1", "amount": amount})
    return decisions.propose(refund, policy="shop", by=COMMAND_LINE).outcome

print(ask(0), flush=True)
sys.stdin.read()
print(*ThreadPoolExecutor(10).map(ask, [7] * 10))
"""


def test_twenty_proposals_at_once_from_two_processes_never_pass_a_limit_together(installation):
    installation.run("policy", "import", "-", "--name", "shop", "--publish", input=SHOP, check=True)
    place = installation.environment | {"DJANGO_SETTINGS_MODULE": "workbench.settings"}
    start = partial(Popen, [sys.executable, "-c", RACER], env=place, stdin=PIPE, stdout=PIPE, text=True)
    with start() as one, start() as two:
        assert [it.stdout.readline() for it in (one, two)] == ["allow\n"] * 2
        one.stdin.close()
        two.stdin.close()
        found = (one.stdout.read() + two.stdout.read()).split()
    assert sorted(found) == ["allow"] * 7 + ["pending"] * 13


def test_it_takes_different_approvers_from_the_group_and_one_denial_ends_it(shop, person, api, visitor):
    first, second, outsider = (person("approver") for _ in range(3))
    admin = visitor()
    changed = api().call("PATCH", f"/people/{first.id}", {"groups": ["Finance"]}).json()
    assert changed["groups"] == ["finance"]
    admin.post(f"/settings/people/{second.id}/", {"groups": "ops, finance"})
    assert people.get(second.id, by=ADMIN).groups == ["finance", "ops"]
    wire, other = propose("wire", amount=900), propose("wire", amount=901)
    for decision in (wire, other):
        assert approvals.resolve(decision.id, approve=True, by=first.actor).outcome == "pending"
    for refused in (first.actor, outsider.actor, ADMIN):
        with pytest.raises(Forbidden):
            approvals.resolve(wire.id, approve=True, by=refused)
    told = api().call("GET", f"/decisions/{wire.id}").json()
    assert (told["approved_by"], told["approvals_needed"], told["message"]) == (
        [first.username],
        2,
        "Please wait.",
    )
    assert f"Approved so far by {first.username}" in admin.get(wire.url).text

    done = approvals.resolve(wire.id, approve=True, by=second.actor)
    assert (done.outcome, done.approved_by) == ("allow", [first.username, second.username])
    assert approvals.resolve(other.id, approve=False, by=outsider.actor).outcome == "deny"


def test_no_verdict_stands_in_for_named_approvers(service):
    publish("rules: [{effect: debate, approvals: 2}]")
    decision = propose("wire", amount=5)
    assert (decision.verdict, decision.outcome) == ("proceed", "pending")


@pytest.mark.parametrize(
    "source", [SHOP, *map(files.starter, ("coding", "support", "deploys", "default"))], ids=len
)
def test_the_form_keeps_every_field(source):
    assert PolicyForm.of(source).written() == source


def test_a_decision_shows_a_command_and_a_diff_and_an_admin_can_draft_always_allowing_it(shop, visitor):
    admin = visitor()
    edit = propose("Edit", file_path="/a.py", old_string="x = 1", new_string="x = <2>", replace_all=True)
    page = admin.get(edit.url).text
    assert "<del>1</del><ins>&lt;2&gt;</ins>" in page and "replace_all" in page
    command = propose("Bash", command="make && make test")
    assert 'command">make &amp;&amp; make test</pre>' in admin.get(command.url).text

    assert visitor("approver").post("/policies/shop/suggest/", {"decision": command.id}).status_code == 403
    tester = admin.post("/policies/shop/suggest/", {"decision": command.id}, follow=True).context
    assert (tester["evaluation"].fired.number, "make && make test" in tester["proposal"]) == (3, True)
    stored = policies.get("shop", by=ADMIN)
    assert (stored.latest.rules[2].commands, stored.version) == (("make", "make test"), 1)


def test_an_older_default_policy_is_offered_the_safeguards_as_a_draft(workspace, visitor):
    admin, new = visitor(), files.default()
    assert "as a draft</button></div>" not in admin.get("/policies/").text
    old = new.model_copy(update={"rules": tuple(it for it in new.rules if not (it.commands or it.paths))})
    publish(files.write(old), "default")
    assert "Open the change as a draft" in admin.get("/policies/").text
    admin.post("/policies/default/suggest/")
    stored = policies.get("default", by=ADMIN)
    assert (stored.live.rules, stored.latest.rules) == (old.rules, new.rules)
