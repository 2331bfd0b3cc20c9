import json
import threading

import pytest

from debates import debating
from debates.core.debate.proposal import Proposal
from debates.core.policy.action import ProposedAction
from debates.gate import decisions, policies
from debates.rehearsals import cases, rehearsals, reports
from governance.backends.editing import Settings, add
from governance.constitutions import constitutions, reviews
from governance.core.constitution import Constitution, Principle
from governance.core.errors import Conflict, Forbidden, InvalidInput
from governance.models.predictions import Prediction
from governance.models.runs import Run
from governance.models.trail import Entry
from governance.scoring import score
from ideas.agents import agents, prompts
from ideas.documents import ideas
from tests.debates.rehearsals.steps import EDITOR, HEDGE, LENIENT, a_set, edit, estimate, judge, rehearse
from tests.support.standin import Reply


def published(kind):
    return json.loads(Entry.objects.filter(kind=f"{kind}.published").latest("seq").body)["data"]


def past_debates(admin, count=4):
    for n in range(count):
        debating.start(Proposal(f"{'RISKY' if n % 2 else 'Plain'} move {n}."), force=True, by=admin)


def test_a_draft_that_makes_the_judge_hedge_shows_its_collapse_before_it_is_published(court, admin, visitor):
    report = rehearse(set=a_set(6), idea=edit(HEDGE).id)
    assert report.summary == "This change flips 6 of 6 cases; 3 become more lenient."
    assert (report.figures.agreement_before.share, report.figures.agreement_after.share) == (1, 0.5)
    page = visitor("viewer").get(report.rehearsal.url).content.decode()
    assert "The answers collapse: 6 of 6 are now “proceed with caution”, up from 0." in page
    assert HEDGE not in prompts.preview(agents.get("judge"), by=admin).text
    assert (score.current(by=admin).runs, Prediction.objects.count()) == (0, 0)


def test_a_measurement_leads_with_the_cases_that_disagree_and_what_a_guess_would_get(court, admin, visitor):
    edit(HEDGE, by=admin)
    report = rehearse(set=a_set(6))
    page = visitor("viewer").get(report.rehearsal.url)
    assert (report.summary, page.context["shown"]) == ("The live set-up agrees with 3 of 6 labels.", "wrong")
    assert [it.row.wrong for it in page.context["page"]] == [True] * 3
    assert "Giving every case the same answer would agree with 3." in page.text
    assert "Before" not in page.text


def test_editing_only_the_judge_costs_one_call_a_decision_and_asking_again_none(court, admin):
    past_debates(admin)
    idea, before = edit(LENIENT), len(court.requests)
    expected = estimate(idea=idea.id)
    assert (expected.cases, expected.calls, expected.reused, len(court.requests)) == (4, 4, 28, before)
    report = rehearse(idea=idea.id)
    assert report.summary == "This change flips 2 of 4 decisions; both become more lenient."
    assert [seen.step for seen in court.requests[before:]] == ["verdict"] * 4
    assert (report.calls, report.reused, report.recorded) == (4, 28, 4)
    assert 0.5 < expected.cost_usd / report.rehearsal.run.cost_usd < 2
    assert rehearse(idea=idea.id).calls == 0


def test_the_estimate_counts_every_step_that_follows_a_changed_one(court):
    court.on("challenges", lambda seen: {"challenges": [f"It fails {len(seen.system)} ways."] * 3})
    question = {"set": a_set(2), "idea": edit("Be blunt.", "critic").id}
    assert estimate(**question).calls == 14 == rehearse(**question).calls


def test_a_stricter_policy_costs_no_call_even_if_the_judge_has_changed_since(court, admin, visitor):
    for fields in ("read", "dev"), ("deploy", "staging"), ("deploy", "production"):
        decisions.propose(ProposedAction(*fields), by=admin)
    edit(HEDGE, by=admin)
    rules = "rules:\n- {action: read, effect: ask}\n- {effect: debate, require_person: true}\n"
    policies.save_draft("default", rules, by=admin)
    report = rehearse(policy="default")
    assert [(it.before, it.after) for it in report.trials] == [
        ("pending", "pending"),
        *[("allow", "pending")] * 2,
    ]
    assert report.calls == 0
    publish = f"{report.rehearsal.url}publish/"
    assert "denies 1 pending decision and voids 2 unused approvals" in visitor().post(publish).text
    visitor().post(publish, {"max_affected": 3})
    assert published("policy")["rehearsal"] == report.rehearsal.id


def test_a_stricter_threshold_costs_no_call(court, admin):
    ids = [principle.id for principle in Constitution.default().principles]
    court.on("review", {"principle_results": [{"principle_id": it, "score": 0.8} for it in ids]})
    reviews.start("default", "It may work.", by=admin)
    report = rehearse(threshold=0.9)
    assert ([(it.before, it.after) for it in report.trials], report.calls) == (
        [("compliant", "not_compliant")],
        0,
    )


def test_a_draft_constitution_reaches_the_debaters_and_is_published_from_the_report(court, admin):
    live = constitutions.live("default")
    more = (*live.principles, Principle(id="hedge", statement=HEDGE, priority=9))
    constitutions.save("default", live.model_copy(update={"principles": more}), by=EDITOR)
    report = rehearse(set=a_set(2), constitution="default")
    assert report.figures.flips == 2
    rehearsals.publish(report.rehearsal.id, by=admin)
    assert published("constitution")["rehearsal"] == report.rehearsal.id


def test_a_constitution_that_no_debater_has_audits_the_cases(admin):
    constitutions.create("ops", Constitution.starter("production-changes"), by=admin)
    report = rehearse(set=a_set(2), constitution="ops")
    assert {it.after for it in report.trials} <= {"compliant", "not_compliant", "incomplete"}
    assert "only audits" in report.notes[0]


def test_another_model_takes_only_the_seat_that_is_named(court, admin):
    add("other", "openai", Settings(model="small", base_url=f"{court.url}/v1"), by=admin)
    question = {"set": a_set(2), "backend": "other", "agent": "judge"}
    assert estimate(**question).cost_usd is None
    rehearse(**question)
    assert [seen.step for seen in court.requests if seen.body["model"] == "small"] == ["verdict"] * 2
    agents.configure(agents.get("judge"), allowed_backends=["paid"], by=admin)
    with pytest.raises(InvalidInput, match="may not use the backend other"):
        rehearse(**question)


def test_a_vote_takes_the_majority_of_three_samples_of_which_the_lone_judge_is_the_first(court, admin):
    past_debates(admin, 1)
    votes = iter(["proceed", "reject", "reject"])
    court.on("verdict", lambda seen: judge(seen) | {"verdict": next(votes)})
    vote, alone = rehearse(protocol="vote"), rehearse(protocol="judge")
    assert [(it.trials[0].after, it.calls) for it in (vote, alone)] == [("reject", 3), ("proceed", 0)]
    assert vote.cost_after == pytest.approx(3 * alone.cost_after, rel=0.05)


def test_a_flip_that_the_baseline_makes_too_is_noise_and_no_regression(court, admin):
    past_debates(admin, 2)
    court.on("verdict", lambda seen: judge(seen) | {"verdict": "proceed"})
    question = {"idea": edit("Be brief.").id, "noise": True}
    report = rehearse(**question)
    assert (report.figures.flips, report.figures.noise, report.figures.regressions) == (1, 1, [])
    assert (report.calls, rehearse(**question).calls) == (10, 0)


def test_with_no_draft_the_last_burst_of_edits_is_held_against_the_text_before_it(court, admin):
    edit(LENIENT, by=admin)
    idea = edit("Be brief.", by=admin)
    report = rehearse(set=a_set(2), idea=idea.id)
    assert (report.plan.changes[0].before, report.figures.more_lenient) == ("revision 1", 1)
    assert rehearse(set="mine", idea=idea.id, against=2).figures.flips == 0
    with pytest.raises(Conflict, match="no draft"):
        rehearsals.publish(report.rehearsal.id, by=admin)


def test_an_agent_outside_the_debates_sits_as_the_judge_and_a_skill_is_tried_in_its_prompt(court, admin):
    agent = agents.create("Helper", blueprint="support", by=admin)
    skill = ideas.create(name="Hedging", content=HEDGE, kind="skill", agent=agent, by=admin)
    report = rehearse(set=a_set(2), idea=skill.id)
    assert report.figures.flips == 2 and "sits as the judge" in report.notes[0]


def test_the_offline_reviewer_says_what_it_could_not_take_into_account(admin, visitor):
    report = rehearse(set=a_set(2), idea=edit(HEDGE).id)
    assert (
        report.summary
        == "The offline reviewer cannot take this change into account, so its effect is unknown."
    )
    assert report.as_dict()["not_considered"] == [HEDGE]
    assert b"No regression" not in visitor().get(report.rehearsal.url).content


def test_the_offline_reviewer_follows_a_plain_rule(admin):
    sound = "Deploy on Friday. Tests passed, the rollback was rehearsed, and we own and monitor it."
    cases.add({"proposal": sound, "expected": "deny"}, set="mine", by=admin)
    report = rehearse(set="mine", idea=edit("Never deploy on Friday.").id)
    assert (report.figures.fixed, report.blind) == (1, False)


def test_an_invalid_reply_fails_its_case_and_is_a_regression(court):
    court.on(
        "verdict", lambda seen: "Fine!" if HEDGE in seen.system and "RISKY" in seen.prompt else judge(seen)
    )
    report = rehearse(set=a_set(2), idea=edit(HEDGE).id)
    assert report.summary.endswith("1 could not be compared.")
    assert "It gives no valid answer to 1 case that had one." in report.figures.regressions


def test_a_wrong_key_ends_the_run_and_it_resumes_with_the_draft_as_it_was(court, admin):
    court.on("verdict", Reply(status=401))
    report = rehearse(set=a_set(2), idea=edit(LENIENT).id)
    assert (report.rehearsal.run.status, report.trials) == ("failed", [])
    edit(HEDGE)
    court.on("verdict", judge)
    rehearsals.resume(report.rehearsal, by=admin)
    assert [it.after for it in reports.of(report.rehearsal).trials] == ["proceed"] * 2
    with pytest.raises(Conflict, match="has since been changed"):
        rehearsals.publish(report.rehearsal.id, by=admin)


def test_it_stops_at_its_budget_and_goes_on_with_a_larger_one(court, admin, visitor):
    stopped = rehearse(set=a_set(6), budget_usd=0.12).rehearsal
    assert (stopped.run.status, stopped.run.cause) == ("failed", "budget")
    assert 0.04 < stopped.run.cost_usd <= 0.12 and "budget of $0.12" in stopped.run.error
    assert b"Stopped after" in visitor().get(stopped.url).content
    visitor().post(f"{stopped.url}resume/", {"budget_usd": "5"})
    assert (rehearsals.get(stopped.id, by=admin).run.status, len(court.requests)) == ("done", 24)


def test_cases_run_side_by_side_and_stop_when_asked(court, api):
    release = threading.Event()
    court.on("assessment", Reply(hold=release))
    running = threading.Thread(target=rehearse, kwargs={"set": a_set(10)})
    running.start()
    court.wait_for(8)
    stopped = api("editor").call("POST", f"/rehearsals/{Run.objects.get().id}/stop").json()
    running.join()
    release.set()
    assert (stopped["status"], stopped["done"], len(court.requests)) == ("cancelled", 0, 8)


def test_only_an_admin_publishes_and_the_event_links_to_the_rehearsal(court, admin):
    report = rehearse(set=a_set(1), idea=edit("Be brief.").id)
    with pytest.raises(Forbidden):
        rehearsals.publish(report.rehearsal.id, by=EDITOR)
    rehearsals.publish(report.rehearsal.id, by=admin)
    assert published("idea")["rehearsal"] == report.rehearsal.id
    assert "Be brief." in prompts.preview(agents.get("judge"), by=admin).text


def test_the_api_estimates_starts_and_pages_through_the_flips(court, api):
    editor, body = api("editor"), {"set": a_set(4), "idea": edit(LENIENT).id}
    assert editor.call("POST", "/rehearsals/estimate", body).json()["calls"] == 20
    started = editor.call("POST", "/rehearsals", body)
    assert (started.status_code, started.json()["flips"], started.json()["regression"]) == (202, 2, True)
    flips = editor.call("GET", f"/rehearsals/{started.json()['id']}/cases?show=flips").json()["items"]
    assert [it["answers"]["before"]["name"] for it in flips] == ["reject"] * 2
    assert editor.call("GET", "/rehearsals").json()["items"][0]["regression"]
    assert api("viewer").call("POST", "/rehearsals", body).status_code == 403


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({}, "no such decisions yet"),
        ({"set": "startr"}, "Did you mean starter?"),
        ({"set": "starter", "polcy": "default"}, "polcy"),
        ({"set": "starter", "threshold": 0.9}, "applies to audits"),
        ({"set": "starter", "against": 1}, "one Idea, constitution or policy"),
        ({"set": "starter", "budget_usd": -1}, "0 or more dollars"),
    ],
)
def test_a_question_that_cannot_be_answered_is_refused_with_its_cause(api, body, cause):
    answer = api().call("POST", "/rehearsals", body)
    assert answer.status_code in (404, 422) and cause in answer.content.decode()
    assert not Run.objects.exists()


def test_what_was_published_since_a_decision_is_not_blamed_on_the_candidate(court, admin):
    past_debates(admin)
    edit(LENIENT, by=admin)
    report = rehearse(idea=edit("Be brief.").id)
    assert ({(it.before, it.after) for it in report.trials}, report.figures.flips) == (
        {("proceed", "proceed")},
        0,
    )
    assert rehearse().figures.flips == 2


def test_an_earlier_change_of_policy_is_not_blamed_on_its_draft(admin, rules):
    decisions.propose(ProposedAction("read", "dev"), by=admin)
    rules("- {effect: deny}")
    policies.save_draft("default", "rules:\n- {action: other, effect: ask}\n- {effect: deny}\n", by=admin)
    assert [(it.before, it.after) for it in rehearse(policy="default").trials] == [("deny", "deny")]


def test_an_agent_that_sits_in_no_debate_is_not_reported_as_tried(court, admin, api):
    assert api().call("POST", "/agents", {"name": "Support", "blueprint": "analyst"}).status_code == 201
    report = rehearse(set=a_set(2), idea=edit("Be rude.", "support").id)
    assert (report.figures.flips, report.blind, report.as_dict()["incomplete"]) == (0, True, True)
    assert "its own work was not tried" in report.summary


def test_a_report_never_shows_the_offline_reviewers_proceed_as_one(admin, visitor):
    cases.add({"proposal": "Rename a label. Tests pass."}, set="mine", by=admin)
    report = rehearse(set="mine")
    assert report.trials[0].after == "proceed"
    for url in (f"{report.rehearsal.url}?show=all", report.trials[0].url):
        page = visitor("viewer").get(url).text
        assert ("No known red flag" in page, "answer-proceed" in page) == (True, False)
