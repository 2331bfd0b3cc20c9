"""Erasing a name removes the texts that hold it and no others, and tells what remains."""

import io
import json
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest
from django.db import connection

from debates.models.decisions import Decision
from governance.core import home
from governance.core.errors import Conflict
from governance.core.phrase import Phrase
from governance.core.trail import export
from governance.erasure import matching, removing, residue
from governance.models.trail import Entry
from governance.runs import runs
from governance.storage import workspace
from governance.trail import exporting, texts, verifying
from governance.trail.reading import Filters
from ideas.documents import documents, ideas, search
from ideas.models.ideas import Idea
from tests.support import snapshots
from tests.support.record import debate, note

NAME = "Zanzibar"
WORDS = f"Refund Mrs {NAME} in production, with no rollback. She says that it is guaranteed."
on_sqlite = pytest.mark.skipif(connection.vendor != "sqlite", reason="It is about SQLite's files.")


@pytest.fixture
def send(api):
    client = api()

    def sent(method, path, **body):
        answer = client.call(method, path, body)
        assert answer.status_code < 300, answer.content
        return answer.content and answer.json()

    return sent


def erase(by, words=NAME):
    return matching.erase(words, reason="Request 12", by=by)


def files_holding(word):
    """Another process reads them, since closing a file here would drop this process's locks on the database."""
    command = ["grep", "--recursive", "--ignore-case", "--files-with-matches", word, home.folder()]
    found = subprocess.run(command, capture_output=True, text=True)
    assert found.stderr == ""
    return found.stdout.splitlines()


def remaining(report):
    return {hit.what for hit in report.remaining}


@pytest.mark.parametrize(
    "stored",
    [
        "to JÖRG O'STRAßE.",
        "to Jo\u0308rg\r\n  O\u2019Strasse",
        json.dumps("to\nJörg\nO'Straße"),
        json.dumps(json.dumps({"to": "Jörg\tO'Straße"})),
        {"to": [{"jörg o'straße": 1}]},
    ],
)
def test_a_name_is_found_however_it_is_cased_wrapped_or_escaped(stored):
    assert Phrase.typed(" Jörg O'Straße ").within(stored)
    assert not Phrase.typed("Jorg O'Straße").within(stored)


def test_a_name_is_not_found_in_a_hash_and_a_backslash_hides_none():
    assert not Phrase.typed("Ada").within(f'["notes", "ada{"0" * 61}"]')
    assert Phrase.typed("Nancy").within(r"C:\nancy")


def test_a_name_that_has_been_everywhere_is_in_no_file_or_export_and_others_texts_are_whole(
    admin, send, service, visitor
):
    send("POST", "/webhooks", url=service.url, format="slack")
    handbook = {"name": "handbook.md", "text": "Every refund needs a second signature."}
    first = send("POST", "/debates", topic=WORDS, evidence=[handbook], force=True)["id"]
    letter = {"name": "letter.md", "text": f"Dear {NAME.upper()}, sorry."}
    second = send("POST", "/debates", topic="Drop the old table.", evidence=[letter], force=True)["id"]
    other = send("POST", "/debates", topic="Drop the queue.", evidence=[handbook], force=True)["id"]
    decision = send("POST", "/decisions", action="refund", environment="production", arguments={"to": NAME})
    send("PUT", "/agents/critic/perspectives/security-engineer", accumulated=True)
    chat = send("POST", "/conversations", agent="critic", message=f"I am {NAME}.")["id"]
    send("POST", f"/conversations/{chat}/turns", message="What should happen now?")
    review = send("POST", "/reviews", content="We promise a refund.", context=f"To {NAME}")["id"]
    send("POST", "/signals", title=f"{NAME} is leaving", source="desk")
    for prediction in send("GET", "/predictions")["items"]:
        said = "" if prediction["run"] == other else f"{NAME} wrote."
        send("POST", f"/predictions/{prediction['id']}/settle", outcome="incorrect", note=said)
    send("POST", "/predictions", claim=f"{NAME} will stay", confidence=0.7)
    for run in first, other:
        send("POST", "/cases/from-run", run=run, set="kept")
    send(
        "POST", "/case-sets/kept/import", content=json.dumps({"proposal": f"Call {NAME}"}), filename="a.jsonl"
    )
    rehearsal = send("POST", "/rehearsals", set="kept", protocol="judge")["id"]
    lesson = send("POST", "/agents/judge/lessons")["id"]
    for source in f"rules: [{{arguments: [to == {NAME}], effect: deny}}]", "rules: [{effect: allow}]":
        send("PUT", "/policies/spare", source=source)
        send("POST", "/policies/spare/publish")
    innocent = {key: text for key, text in texts.every() if NAME.lower() not in text.lower()}

    assert send("GET", "/audit", q=NAME)["items"]
    seen = send("POST", "/audit/erasure", matching=NAME.lower(), dry_run=True)
    kinds = {"Prompt", "Reply", "Evidence", "Case", "Prediction", "Message", "Rehearsed case", "Old policy"}
    assert kinds <= {it["what"] for it in seen["erased"]}
    assert snapshots.holding(NAME)
    assert files_holding(NAME[1:]) or connection.vendor != "sqlite"
    done = send("POST", "/audit/erasure", matching=NAME.lower(), reason="Request 12")

    assert (done["remaining"], len(done["erased"])) == ([], len(seen["erased"]))
    assert snapshots.holding(NAME) == set()
    assert files_holding(NAME[1:]) == []
    assert dict(texts.every()) == innocent
    assert send("GET", f"/debates/{other}")["topic"] == "Drop the queue."
    file = "".join(exporting.lines("jsonl", Filters(), by=admin))
    assert NAME.lower() not in file.lower()
    assert export.verify(io.BytesIO(file.encode())).verified
    assert verifying.verify(by=admin).verified
    paths = [f"/debates/{first}", f"/debates/{second}", f"/decisions/{decision['id']}", f"/reviews/{review}"]
    paths += [f"/conversations/{chat}", f"/rehearsals/{rehearsal}", "/predictions", "/decisions", "/debates"]
    pages = visitor()
    for path in paths:
        send("GET", path)
    for path in [*paths, f"/lessons/{lesson}", "/inbox", "/cases", "/policies/spare", "/audit", "/signals"]:
        assert pages.get(f"{path}/").status_code == 200, path
    assert "Drop the queue." in str(send("GET", f"/rehearsals/{rehearsal}/cases"))


def test_a_live_idea_is_reported_and_its_old_revisions_and_comments_are_erased(admin, send):
    kept, gone = (send("POST", "/ideas", kind="note", name=it, content=WORDS)["id"] for it in "AB")
    send("POST", f"/ideas/{kept}/comments", text=f"Ask {NAME}.", quote="Refund Mrs")
    ideas.delete(Idea.objects.get(id=gone), by=admin)
    assert search.find(NAME, by=admin)
    [left] = erase(admin).remaining
    assert (left.what, left.url, "Edit" in left.stays) == ("Live Idea", f"/ideas/{kept}/", True)
    documents.replace(Idea.objects.get(id=kept), text="Refund nobody.", by=admin)
    assert erase(admin).remaining == []
    assert snapshots.holding(NAME[1:-1]) == set()
    assert [hit.idea.id for hit in search.find("nobody", by=admin)] == [kept]
    with pytest.raises(Conflict, match="was erased"):
        documents.restore(Idea.objects.get(id=kept), 1, by=admin)


def test_the_words_under_a_comment_or_a_conflict_are_erased_too(admin, send):
    path = "/ideas/" + send("POST", "/ideas", kind="note", name="A", content="Refund Mrs Smith now.")["id"]
    for name in "Jones", NAME:
        send("PUT", path, content=f"Refund Mrs {name} now.", base_revision=1)
    send("POST", f"{path}/comments", text="Who?", quote=f"Mrs {NAME}")
    assert {"ideas_comment", "ideas_conflict"} <= snapshots.holding(NAME)
    send("PUT", path, content="Thank everyone.", base_revision=3)
    assert erase(admin).remaining == []
    assert snapshots.holding(NAME) == set()
    send("PUT", path, content="Thank everyone twice.", base_revision=4)
    assert (snapshots.holding(NAME), "Who?" in str(send("GET", f"{path}/comments"))) == (set(), True)


def test_words_that_the_chain_keeps_and_a_run_that_is_going_are_reported(admin):
    note(words=f"Renamed {NAME}")
    note(run=runs.create("debate", title=WORDS, by=admin).id, texts={"topic": WORDS})
    report = erase(admin)
    assert (report.erased, remaining(report)) == ([], {"Entry of the chain", "Proposal", "Run's title"})


def test_a_sealed_original_is_searched_and_an_erased_proposal_cannot_be_approved(admin, api, send):
    send("PUT", "/policies/default", source="rules: [{effect: ask}]")
    send("POST", "/policies/default/publish")
    arguments = {"password": f"{NAME}-Xy7pq2Lm9z"}
    sealed = send("POST", "/decisions", action="drop", environment="production", arguments=arguments)["id"]
    assert Decision.objects.get(id=sealed).sealed
    evidence = [{"name": "letter.md", "text": WORDS}]
    waiting = send("POST", "/decisions", action="drop", environment="production", evidence=evidence)["id"]
    assert "Sealed original" in {hit.what for hit in erase(admin).erased}
    assert not Decision.objects.get(id=sealed).sealed
    refused = api().call("POST", f"/decisions/{waiting}/resolve", {"approve": True, "reason": "Fine"})
    assert (refused.status_code, "erased" in refused.text) == (409, True)


def test_a_large_erasure_goes_in_short_writes_each_accounted_for(admin):
    note(texts={str(number): f"{NAME} {number}" for number in range(2 * removing.AT_ONCE + 1)})
    erase(admin)
    sizes = [
        len(it.event["data"]["erased"]) for it in Entry.objects.filter(kind="run.erased").order_by("seq")
    ]
    assert sizes == [removing.AT_ONCE, removing.AT_ONCE, 1]
    assert verifying.verify(by=admin).verified


@on_sqlite
def test_a_reader_stalls_nobody_and_the_log_is_emptied_later(admin, monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    debate(WORDS)
    log = Path(f"{connection.settings_dict['NAME']}-wal")
    asked = []
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM governance_text").fetchall()
        with connection.execute_wrapper(lambda run, sql, *rest: asked.append(sql) or run(sql, *rest)):
            assert remaining(erase(admin)) == {"Write-ahead log"}
        assert not any("TRUNCATE" in sql for sql in asked)
    assert log.stat().st_size
    assert residue.clear()
    assert log.stat().st_size == 0
    assert matching.preview(NAME, by=admin).remaining == []


@on_sqlite
def test_a_copy_from_before_an_upgrade_is_reported(admin):
    debate(WORDS)
    workspace.copy_sqlite(copy := home.folder() / "before-upgrade-20260101-000000.sqlite3")
    try:
        [left] = erase(admin).remaining
        assert copy.name in left.excerpt
        assert matching.preview("Nobody Atall", by=admin).remaining == []
    finally:
        copy.unlink()


def test_the_page_shows_what_would_go_and_records_neither_a_short_phrase_nor_the_name(admin, visitor):
    debate(WORDS)
    pages = visitor()
    assert pages.post("/audit/erase/", {"matching": "a"}).status_code == 422
    assert "Refund Mrs" in pages.post("/audit/erase/", {"matching": NAME}).text
    for reason in "", f"{NAME} asked":
        assert pages.post("/audit/erase/", {"matching": NAME, "reason": reason}).status_code == 422
    assert snapshots.holding(NAME)
    assert "searched again" in pages.post("/audit/erase/", {"matching": NAME, "reason": "Request 12"}).text
    assert snapshots.holding(NAME) == set()
