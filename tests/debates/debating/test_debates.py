import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from debates import debating
from debates.core.debate.proposal import Evidence, Proposal
from debates.core.debate.transcript import Transcript
from debates.debating.reports import report
from governance import trail
from governance.core.errors import Conflict, Forbidden
from governance.llm.errors import ModelError
from governance.models.runs import Call
from governance.models.trail import Entry
from governance.storage import write_lock
from governance.trail import texts
from ideas.agents import agents
from ideas.documents import documents

ASSESSMENT = {
    "score": 35,
    "summary": "It says <quote>ship it</quote>, and <quote>all is well</quote>.",
    "confidence": 0.7,
}
CHALLENGES = {"challenges": ["No rollback.", "No owner.", "No tests."], "confidence": 0.6}
DEFENSES = {"defenses": ["Conceded.", "There is one.", "They pass."]}
VERDICT = {
    "verdict": "proceed_with_caution",
    "score_delta": -3,
    "explanation": "One stands.",
    "confidence": 0.8,
}
WHOLE = [ASSESSMENT, CHALLENGES, DEFENSES, VERDICT]


def hold(by, topic="Ship it.", **options):
    return debating.start(Proposal(topic), **{"force": True, **options}, by=by)


def replies_of(debate):
    return [texts.load(call.reply) for call in Call.objects.filter(run=debate.run).order_by("id")]


def test_each_call_is_recorded_with_its_prompt_reply_and_revisions(admin, model):
    model.replies.extend(WHOLE)
    debate = hold(admin)
    assert (debate.status, debate.verdict, debate.final_score) == ("done", "proceed_with_caution", 32)
    calls = Call.objects.filter(run=debate.run).order_by("id")
    assert [call.agent for call in calls] == ["analyst", "critic", "analyst", "judge"]
    for call, request in zip(calls, model.requests, strict=True):
        assert texts.load(call.system) == request.system
        assert json.loads(texts.load(call.messages)) == list(request.messages)
    personality = agents.personality(agents.get("critic"))
    assert (personality.id, 1) in [(layer["idea"], layer["revision"]) for layer in calls[1].layers]


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL waits for the disk at each commit")
def test_all_that_a_debate_wrote_is_on_the_disk_before_each_call_and_at_its_end(admin, model, monkeypatch):
    synced, behind, complete = [], [], model.complete

    def ask(request):
        behind.append(trail.head() != synced[-1])
        return complete(request)

    monkeypatch.setattr(write_lock, "sync", lambda database: synced.append(trail.head()))
    monkeypatch.setattr(model, "complete", ask)
    model.replies.extend(WHOLE)
    hold(admin)
    assert (behind, synced[-1]) == ([False] * 4, trail.head())


@pytest.mark.parametrize("wrapping", ["```json\n{}\n```", "Here is my verdict. {}", "<think>hmm</think>{}"])
def test_a_wrapped_verdict_is_read_in_one_call_and_kept_raw(admin, model, wrapping):
    raw = wrapping.replace("{}", json.dumps(VERDICT))
    model.replies.extend([*WHOLE[:3], raw])
    debate = hold(admin)
    assert debate.verdict == "proceed_with_caution"
    assert replies_of(debate)[3:] == [raw]


@pytest.mark.parametrize("raw", ["Do not proceed", "", "null", '{"verdict": "reject", "verdict": "proceed"}'])
def test_an_invalid_verdict_gets_one_repair_and_then_fails(admin, model, raw):
    model.replies.extend([*WHOLE[:3], raw, raw])
    debate = hold(admin)
    assert (debate.status, debate.run.cause, debate.verdict) == ("failed", "invalid_reply", "")
    assert replies_of(debate)[3:] == [raw, raw]


def test_an_unreadable_analyst_gets_no_score_and_earns_almost_none(admin, api, model):
    model.replies.extend(["", ""])
    outcome = report(hold(admin, force=False))
    assert (outcome.status, outcome.initial_score, outcome.final_score) == ("failed", None, None)
    assert api().call("GET", "/score").json()["score"] <= 1.5


def test_a_low_score_is_not_triggered_and_can_be_debated_anyway(admin, visitor, model):
    model.replies.extend([ASSESSMENT | {"score": 31}, *WHOLE])
    debate = hold(admin, force=False)
    assert (debate.status, report(debate).verdict) == ("not_triggered", None)
    assert "not an approval" in visitor().get(debate.url).text
    assert debating.again(debate, by=admin).verdict == "proceed_with_caution"


def test_resuming_makes_no_finished_call_again(admin, model):
    model.replies.extend([*WHOLE[:2], ModelError("Down.", cause="unreachable"), *WHOLE[2:]])
    debate = hold(admin)
    assert (debate.status, report(debate).error) == ("failed", "Down.")
    debating.resume(debate, by=admin)
    assert report(debating.get(debate.id, by=admin)).status == "done"
    assert [it.step for it in model.requests] == [
        "assessment",
        "challenges",
        "defenses",
        "defenses",
        "verdict",
    ]
    assert Entry.objects.filter(run=debate.id, kind="debate.turn").count() == 4
    with pytest.raises(Conflict):
        debating.resume(debate, by=admin)


def test_an_edit_in_mid_debate_reaches_the_next_call(admin, model):
    def edit_then_assess(request):
        documents.replace(agents.personality(agents.get("analyst")), text="Speak like a sailor.", by=admin)
        return ASSESSMENT

    model.replies.extend([edit_then_assess, *WHOLE[1:]])
    hold(admin)
    assert ["sailor" in request.system for request in model.requests] == [False, False, True, False]


def test_a_rule_in_the_critics_personality_changes_its_offline_challenges(admin):
    topic = "Deploy the new search page on Friday."
    before = report(hold(admin, topic)).challenges
    personality = agents.personality(agents.get("critic"))
    documents.replace(personality, text=personality.content + "- Never deploy on Friday.\n", by=admin)
    after = report(hold(admin, topic)).challenges
    assert not any("Never deploy on Friday" in challenge for challenge in before)
    assert any("Never deploy on Friday" in challenge for challenge in after)


def test_the_page_links_verified_quotations_and_marks_the_rest(admin, visitor, model):
    model.replies.extend(WHOLE)
    debate = debating.start(
        Proposal("Go.", [Evidence("notes.txt", "We say: SHIP   it now")]), force=True, by=admin
    )
    browser = visitor("viewer")
    page = browser.get(debate.url).text
    assert '<q class="unverified">all is well</q>' in page
    assert f"{debate.url}sources/1/?start=8&amp;end=17" in page
    assert '<mark id="place">SHIP   it</mark>' in browser.get(f"{debate.url}sources/1/?start=8&end=17").text


@pytest.mark.parametrize("topic", ["Clean up [/old] on [prod]", "<script>alert(1)</script> {{ 7|add:7 }}"])
def test_a_topic_is_shown_as_typed(admin, visitor, topic):
    debate = hold(admin, topic)
    for path in (debate.url, "/debates/"):
        page = visitor().get(path).text
        assert topic.replace("<", "&lt;").replace(">", "&gt;") in page
        assert "<script>alert" not in page


@pytest.mark.parametrize(
    ("topic", "file", "message"),
    [
        (" \n", None, "The proposal is empty"),
        ("x" * 20_001, None, "longer than 20,000"),
        ("Ship it.", b"\x7fELF\x02\x01\x01\x00\x00", "is binary"),
        ("Ship it.", b"x" * (1024 * 1024 + 1), "larger than 1 MB"),
    ],
    ids=["empty", "long", "binary", "large"],
)
def test_the_form_names_what_is_wrong_and_starts_nothing(admin, visitor, topic, file, message):
    files = {"evidence": SimpleUploadedFile("proof.txt", file)} if file else {}
    answer = visitor().post("/debates/", {"topic": topic, **files})
    assert answer.status_code == 422
    assert message in answer.text
    assert topic.strip() in answer.text
    assert not debating.listed(by=admin).exists()


@pytest.mark.parametrize("role", ["viewer", "approver"])
def test_only_editors_start_debates(person, role):
    with pytest.raises(Forbidden):
        hold(person(role).actor)


def test_the_api_starts_reads_and_pages_debates(api):
    client = api("editor")
    started = [client.call("POST", "/debates", {"topic": f"Ship v{n}.", "force": True}) for n in range(3)]
    assert [answer.status_code for answer in started] == [202] * 3
    first = client.call("GET", "/debates", {"limit": 2}).json()
    rest = client.call("GET", "/debates", {"limit": 2, "cursor": first["next"]}).json()
    assert [it["topic"] for it in first["items"] + rest["items"]] == ["Ship v2.", "Ship v1.", "Ship v0."]
    assert rest["next"] is None
    assert client.call("POST", "/debates", {"topic": ""}).json()["field"] == "topic"
    assert client.call("GET", "/debates/none").status_code == 404
    assert client.call("GET", "/debates", {"cursor": "junk"}).status_code == 422


def test_unfinished_json_is_shown_as_prose_at_every_length():
    raw = "```json\n" + json.dumps(ASSESSMENT)
    shown = {text for end in range(len(raw)) for text in Transcript([]).unfinished({"assessment": raw[:end]})}
    assert "It says “ship it”, and “all is well”." in shown
    assert not any(mark in text for text in shown for mark in '{}<>"')
