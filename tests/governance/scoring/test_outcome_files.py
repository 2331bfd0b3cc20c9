"""Files of outcomes for predictions that are already here, other tools' exports, and undoing an import."""

import csv
import io
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from governance.core.errors import Conflict, InvalidInput
from governance.core.trail.events import digest
from governance.models.predictions import Prediction
from governance.scoring import predictions, score
from tests.support.record import debate

FATEBOOK = """\
Question title,Forecast created by,Forecast (scale = 0-1),Forecast created at,Question resolve by,Resolution
Will it ship?,Ada,0.8,Wed Jan 31 2024 23:30:00 GMT-0500 (Eastern Standard Time),2024-03-01T00:00:00.000Z,YES
Will it rain?,Ada,0.3,2024-02-02T10:00:00.000Z,2024-03-01T00:00:00.000Z,AMBIGUOUS
Will it last?,Ada,0.6,2024-02-03T10:00:00.000Z,2999-03-01T00:00:00.000Z,
"""


def load(table, by, agent=""):
    return predictions.import_file(table.encode(), name="f.csv", agent=agent, by=by)


def as_csv(rows):
    file = io.StringIO()
    writer = csv.DictWriter(file, rows[0].keys())
    writer.writeheader()
    writer.writerows(rows)
    return file.getvalue()


def outcomes(*made, outcome="no"):
    return as_csv(
        [{"claim": it.claim, "probability": f"{it.confidence:.0%}", "outcome": outcome} for it in made]
    )


def test_outcomes_settle_the_predictions_that_are_open_here_however_the_agent_is_spelled(admin):
    made = Prediction.objects.get(run=debate(), agent="judge")
    first, again = (load(outcomes(made), admin, "Judge") for _ in range(2))
    assert [(it.added, it.settled, it.unchanged) for it in (first, again)] == [(0, 1, 0), (0, 0, 1)]
    assert load(outcomes(made, outcome="yes"), admin, "judge").differing == [2]
    assert (Prediction.objects.count(), predictions.credibility("judge")) == (3, (0.95, 1))
    assert predictions.add("It holds", confidence=0.5, agent="CRITIC", by=admin).agent == "critic"


def test_a_row_that_fits_several_predictions_settles_none_of_them(admin):
    made = [Prediction.objects.get(run=debate(), agent="analyst") for _ in range(2)]
    with pytest.raises(InvalidInput, match=r"line 2: 2 predictions .* Export"):
        load(outcomes(made[0]) + "Rain,0.5,yes", admin, "analyst")
    assert (Prediction.objects.count(), predictions.credibility("analyst")) == (6, (1, 0))
    assert load(outcomes(*made), admin, "analyst").settled == 2


def test_open_predictions_are_exported_filled_in_imported_and_the_import_undone(admin, api, visitor):
    debate("=Drop the café's table.")
    debate("=Drop the café's table.")
    approver = visitor("approver")
    sheet = approver.get("/predictions/open.csv").getvalue().decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(sheet)))
    assert (len(rows), rows[0]["about"]) == (6, "'=Drop the café's table.")
    for row in rows[:4]:
        row |= {"outcome": "yes", "note": "As said"}
    file = SimpleUploadedFile("filled.csv", as_csv(rows).encode())
    assert approver.post("/predictions/import/", {"import-file": file}).status_code == 302
    settled = Prediction.objects.filter(outcome="correct", note="As said")
    assert {f"prediction:{it.id}" for it in settled} == {row["id"] for row in rows[:4]}
    assert (Prediction.objects.count(), score.current(by=admin).calibration.verified) == (6, 4)

    predictions.correct(settled[0].id, "partial", note="Looked again", by=admin)
    [done] = api().call("GET", "/predictions/imports").json()["items"]
    assert f"/predictions/imports/{done['id']}/undo/" in approver.get("/predictions/").text
    approver.post(f"/predictions/imports/{done['id']}/undo/")
    assert list(Prediction.objects.exclude(outcome="").values_list("outcome", flat=True)) == ["partial"]
    assert (score.current(by=admin).calibration.verified, predictions.latest_imports(by=admin)) == (1, [])


def test_an_unknown_id_or_a_row_of_nobodys_stops_the_import(admin):
    with pytest.raises(InvalidInput, match="line 2: this workspace has no prediction"):
        load("id,claim,probability,outcome\nprediction:0,Rain,0.5,yes", admin)
    with pytest.raises(InvalidInput, match="line 2 has no id"):
        load("id,claim,probability,outcome\n17,Rain,0.5,yes", admin)


def test_undoing_removes_what_was_added_and_keeps_what_was_settled_since(admin):
    first = load("claim,probability,outcome\nRain,0.7,yes\nSnow,0.2,\nHail,0.1,", admin, "weather")
    second = load("claim,probability,outcome\nSnow,0.2,no", admin, "weather")
    assert vars(predictions.undo_import(first.id, by=admin)) == {"removed": 2, "reopened": 0, "kept": 1}
    assert predictions.credibility("weather") == (0.95, 1)
    with pytest.raises(Conflict):
        predictions.undo_import(first.id, by=admin)
    assert predictions.undo_import(second.id, by=admin).reopened == 1
    assert predictions.credibility("weather") == (1, 0)


def test_undoing_asks_the_database_by_the_part_and_not_by_the_row(admin, django_assert_max_num_queries):
    rows = "".join(f"Claim {number},0.7,no\n" for number in range(300))
    imported = load(f"claim,probability,outcome\n{rows}", admin, "weather")
    with django_assert_max_num_queries(60):
        assert predictions.undo_import(imported.id, by=admin).removed == 300


def test_a_fatebook_export_is_read_and_its_ambiguous_row_skipped(admin):
    done = load(FATEBOOK, admin, "ada")
    assert (done.added, done.skipped, done.unchanged, "Skipped 1 row" in done.summary) == (2, 1, 0, True)
    assert str(Prediction.objects.get(outcome="correct").created_at.date()) == "2024-02-01"
    assert predictions.due(by=admin) == []
    later = load(FATEBOOK.replace("Z,\n", "Z,NO\n"), admin, "Ada")
    assert (later.added, later.settled) == (0, 1)


def test_one_instant_in_two_zones_is_one_row(admin):
    header, rows = "claim,probability,outcome,date\n", "Rain,0.7,1,{}\n"
    west, east = map(rows.format, ("2024-01-31T23:30-05:00", "2024-02-01T05:30+01:00"))
    assert [load(header + it, admin, "a").added for it in (west + east, west, east)] == [1, 0, 0]
    # As version 1.0.0 stored it.
    Prediction.objects.update(fingerprint=digest("2024-01-31 rain"))
    assert load(header + west, admin, "a").added == 0


def test_the_commands_export_import_and_undo(installation):
    table = "claim,probability,outcome\nRain,0.7,\n"
    added = installation.run("prediction", "import", "-", "--agent", "weather", "--json", input=table)
    filled = installation.run("prediction", "export").stdout.replace('0.7,""', "0.7,yes")
    assert "settled 1" in installation.run("prediction", "import", "-", input=filled).stdout
    kept = installation.run("prediction", "undo", json.loads(added.stdout)["id"])
    assert (kept.returncode, "Nothing of this import is left" in kept.stderr) == (2, True)
