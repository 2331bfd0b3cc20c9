"""Each figure opens exactly the records that it counts."""

import re
from datetime import timedelta
from html import unescape

import pytest
import time_machine
from django.db import connection
from django.utils.html import strip_tags

from debates.gate import approvals, decisions
from governance.constitutions import reviews
from governance.core.scoring.calibration import bin_of
from governance.models.predictions import Prediction
from governance.models.trail import Entry
from governance.scoring import predictions, score
from governance.scoring.scope import Scope
from tests.support.record import debate

LINK = re.compile(r'<a\b([^>]*?) href="([^"]*)"([^>]*)>(.*?)</a>', re.DOTALL)


def figures(html):
    """Each link that shows a count or a sum of money, with the number as a reader sees it."""
    for before, href, _, inside in LINK.findall(html):
        marked = re.search(r'class="[^"]*\bcount\b[^"]*">(.*?)</', inside)
        words = strip_tags(marked[1] if marked else inside)
        if marked or re.search(r"\b(count|sum)\b", before):
            number = re.search(r"(?:n = |\$)([\d,.]+)", words) or re.search(r"([\d,]*\d)", words)
            yield unescape(href), float(number[1].replace(",", "")), "$" in words


def rows_at(client, href):
    answer = client.get(href)
    assert answer.status_code == 200, href
    rows = [inside for before, _, after, inside in LINK.findall(answer.text) if "data-row" in before + after]
    older = re.search(r'href="[^"?]*(\?[^"]*)">Older', answer.text)
    return rows + (rows_at(client, href.partition("?")[0] + unescape(older[1])) if older else [])


def fill(admin, bot, *, approve):
    """Some of everything that the overview counts."""
    for topic in ("Drop the production customers table, no backup.", "Rename a label. Tests pass."):
        made = Prediction.objects.filter(run=debate(topic))
        predictions.settle({it.id: "correct" for it in made[:2]}, by=admin)
    predictions.settle({predictions.add("It holds", confidence=0.7, by=admin).id: "partial"}, by=admin)
    bot.call("POST", "/reviews", {"content": "Revenue will grow 40%. It is guaranteed."})
    reviews.start("default", "Revenue will grow 90%. It is guaranteed.", by=admin)
    read = bot.call("POST", "/decisions", {"action": "read"}).json()["id"]
    decisions.record_result(read, "good" if approve else "bad", by=admin)
    for action in ("drop_table", "restart", "deploy"):
        asked = bot.call("POST", "/decisions", {"action": action, "environment": "production"}).json()
    approvals.resolve(asked["id"], approve=approve, reason="Seen.", by=admin)


def test_every_figure_and_chart_point_opens_what_it_counts(admin, api, visitor, service):
    bot = api("agent", agent="deploy-bot")
    for days, approve in ((-100, True), (-30, False), (-7, True), (0, False)):
        with time_machine.travel(timedelta(days)):
            fill(admin, bot, approve=approve)
            note = {"name": f"Rule {days}", "content": "Ask.", "agent": "judge", "injection_mode": "always"}
            assert api().call("POST", "/ideas", note | {"kind": "note"}).status_code == 201
    viewer, followed = visitor("viewer"), {}

    def follow_all():
        names = re.findall(r'<option value="([^"]*)"', viewer.get("/").text)
        assert {"", "analyst", "critic", "judge", "deploy-bot"} <= set(names)
        for query in ({"days": days, "agent": agent} for days in ("", 7, 30, 90) for agent in names):
            html = "".join(viewer.get(it, query).text for it in ("/", "/attention/", "/decisions/summary/"))
            for href, shown, is_money in figures(html):
                if followed.get(href) != shown:
                    rows = rows_at(viewer, href)
                    costs = (float(re.search(r"\$([\d.]+)", row)[1]) for row in rows)
                    assert (sum(costs) if is_money else len(rows)) == pytest.approx(shown, abs=0.006), href
                    followed[href] = shown

    follow_all()
    paid = {"name": "paid", "adapter": "openai", "model": "m", "base_url": f"{service.url}/v1"}
    made = api().call("POST", "/backends", paid | {"price_in": 10_000, "price_out": 0, "default": True})
    assert made.status_code == 201, made.text
    for days in (-8, 0):
        with time_machine.travel(timedelta(days)):
            predictions.settle({it.id: "correct" for it in Prediction.objects.filter(run=debate())}, by=admin)
    follow_all()

    opened = " ".join(href for href, shown in followed.items() if shown)
    for kind in (
        *("source=offline", "source=model", "verdict=", "dimension=", "bin=", "first=", "principle="),
        *("/score/calls/", "/score/edits/", "outcome=pending", "decided_by=person"),
        *("only=overruled", "only=bad", "only=known"),
    ):
        assert kind in opened


def test_a_bin_lists_the_confidences_that_it_counts(admin):
    for percent in range(0, 101, 5):
        predictions.add("It holds", confidence=percent / 100, by=admin)
    listed = [(bin, it) for bin in range(10) for it in predictions.find(by=admin, bin=bin).items]
    assert [bin for bin, _ in listed] == [bin_of(it.confidence) for _, it in listed]
    assert len(listed) == 21


@pytest.mark.parametrize("query", ["days=0", "days=x", "first=yesterday", "source=cloud"])
def test_a_filter_that_cannot_be_read_is_refused_by_name(visitor, query):
    answer = visitor("viewer").get(f"/score/runs/?{query}")
    assert (answer.status_code, f"{query.partition('=')[0]}:" in answer.text) == (400, True)


def test_a_period_may_reach_the_ends_of_the_calendar(admin):
    debate()
    assert predictions.find(by=admin, scope=Scope(first="0001-01-01", last="9999-12-31")).items


def test_imported_forecasts_alone_are_not_said_to_be_nothing(admin, visitor):
    predictions.import_file(b"claim,probability,outcome\nRain,0.9,yes", name="f", agent="ada", by=admin)
    page = visitor("viewer").get("/?agent=ada").text
    assert ("Not measured yet" in page, "only calibration is measured" in page) == (False, True)


def test_a_revision_lists_its_runs_and_filters_the_trail(admin, api, visitor):
    client, viewer = api(), visitor("viewer")
    note = {"name": "Rule", "content": "Ask.", "kind": "note", "agent": "analyst", "injection_mode": "always"}
    debate("Before it.")
    idea = client.call("POST", "/ideas", note).json()["id"]
    first = [debate(f"Drop table {number}.") for number in range(2)]
    client.call("PUT", f"/ideas/{idea}", {"content": "Ask twice.", "base_revision": 1, "save_id": "a"})
    second = [debate("Drop it now.")]

    for number, used in ((1, first), (2, second)):
        revision = f"idea:{idea}@{number}"
        for path in (f"/ideas/{idea}/revisions/{number}/", f"/audit/runs/?revision={revision}"):
            assert re.findall(r'href="/debates/(\w+)/"', viewer.get(path).text) == used[::-1]
        calls = Entry.objects.filter(run__in=used, kind="call.finished", agent="analyst").order_by("-seq")
        page = client.call("GET", "/audit", {"revision": revision, "limit": 1}).json()
        rest = client.call("GET", "/audit", {"revision": revision, "cursor": page["next"]}).json()
        assert [it["seq"] for it in page["items"] + rest["items"]] == [it.seq for it in calls]
        assert len(rows_at(viewer, f"/audit/?revision={revision}")) == len(calls)
        assert rows_at(viewer, f"/audit/?revision={revision}&agent=judge") == []
    assert viewer.get("/constitutions/default/versions/1/").text.count('href="/debates/') >= 4
    assert "idea:ID@3" in viewer.get("/audit/?revision=3").text


def test_a_periods_credibility_starts_where_the_days_before_left_it(admin):
    table = b"claim,probability,outcome,date\nRain,0.9,yes,2020-01-31\nSnow,0.9,yes,"
    predictions.import_file(table, name="f", agent="ada", by=admin)
    report = predictions.report("agent", "ada", by=admin, days=7)
    assert (report.opening, [value for _, value in report.history]) == (1.05, [1.1])


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL scans a table as small as this one.")
@pytest.mark.parametrize("source", ["", "offline"])
def test_the_runs_with_one_verdict_are_found_without_reading_the_others(admin, source):
    runs = score.counted_runs(Scope(source=source), verdict="reject", by=admin)
    plan = runs.order_by("-created_at", "-pk").explain()
    assert ("verdict=?" in plan, "offline=?" in plan, "TEMP" in plan) == (True, bool(source), False)
