"""A filtered view, signed: it holds exactly its entries, and any change to it is found."""

import io
import json

import pytest
from django.db import connection

from governance import trail
from governance.core.trail import export
from governance.models.trail import Entry
from governance.storage import write_lock
from governance.trail import attestation, erasing, exporting, reading
from governance.trail.reading import Filters
from tests.support.record import debate, note


def verify(lines, key=None):
    return export.verify(io.BytesIO("".join(lines).encode()), key=key)


def numbers(lines):
    return [json.loads(json.loads(line)["body"])["seq"] for line in lines[1:-1]]


@pytest.fixture
def lines(admin):
    for agent in "ours", "theirs", "ours", "ours", "theirs":
        note(agent=agent, texts={"reply": f"Words of {agent}"})
    return list(exporting.lines("extract", Filters(agent="ours"), by=admin))


def test_an_extract_holds_its_filter_its_entries_and_their_places_and_no_others_words(lines, admin):
    result = verify(lines, exporting.public_key(by=admin))
    assert (result.verified, result.pinned, result.entries, result.filter) == (
        True,
        True,
        3,
        {"agent": "ours"},
    )
    assert (result.trail_entries, result.head) == trail.head()
    whole = list(exporting.lines("jsonl", Filters(), by=admin))
    assert lines[1:-1] == [whole[seq - 1] for seq in numbers(lines)]
    assert ("Words of ours" in lines[1], "theirs" in "".join(lines)) == (True, False)


def test_any_change_to_an_extract_fails(lines, admin):
    other = list(exporting.lines("jsonl", Filters(), by=admin))[-2]
    changed = [
        *(lines[:at] + lines[at + 1 :] for at in range(len(lines))),
        *(lines[: at + 1] + lines[at:] for at in range(len(lines))),
        [lines[0], lines[2], lines[1], *lines[3:]],
        [*lines[:-1], other, lines[-1]],
        [lines[0].replace("ours", "theirs"), *lines[1:]],
        [lines[0].replace('"ours"', "[]"), *lines[1:]],
        [line.replace("Words of ours", "Words of mine") for line in lines],
        [line.replace('"Words of ours"', "null") for line in lines],
    ]
    assert [number for number, it in enumerate(changed) if verify(it).verified] == []
    assert not verify(lines, export.public_key(bytes(32))).verified


def test_a_whole_export_cannot_pass_for_an_extract(lines, admin):
    assert not verify([lines[0], *exporting.lines("jsonl", Filters(), by=admin)]).verified


@pytest.mark.parametrize(
    "asked",
    [
        {},
        {"kind": "call.finished"},
        {"q": "customers table"},
        {"since": "2020-01-01", "agent": "judge"},
        {"run": "none"},
    ],
)
def test_the_page_and_the_api_give_exactly_the_view_with_erased_texts_too(asked, admin, api, visitor):
    debate()
    erasing.erase(debate("Delete the logs in production."), reason="Asked", by=admin)
    pages, client = visitor("viewer"), api("viewer")
    wanted = [it.seq for it in reading.every(Filters.read(asked), by=admin)]
    for answer in (
        pages.get("/audit/extract.jsonl", asked),
        client.call("GET", "/audit/export", asked | {"format": "extract"}),
    ):
        lines = b"".join(answer).decode().splitlines(keepends=True)
        result = verify(lines)
        assert (result.problem, result.filter.keys(), numbers(lines)) == (None, asked.keys(), wanted)


def test_entries_that_arrive_during_the_download_are_left_out(admin):
    stream, before = exporting.lines("extract", Filters(), by=admin), Entry.objects.count()
    note()
    result = verify(stream)
    assert (result.verified, result.entries, result.trail_entries) == (True, before, before)


@pytest.mark.skipif(
    connection.vendor != "sqlite", reason="PostgreSQL shows no commit before it is on the disk"
)
@pytest.mark.parametrize("signed", ["jsonl", "extract", "head"])
def test_no_entry_is_signed_before_it_is_on_the_disk(admin, monkeypatch, signed):
    note()
    synced = []
    monkeypatch.setattr(write_lock, "sync", lambda database: synced.append(trail.head()))
    attestation.make(by=admin) if signed == "head" else list(exporting.lines(signed, Filters(), by=admin))
    assert synced[-1:] == [trail.head()]
