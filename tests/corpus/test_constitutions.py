"""Constitutions that other people wrote. The expected counts are model-labelled."""

import csv
import re
from pathlib import Path

import pytest
import yaml

from governance.core.constitution import Constitution, formats
from governance.core.errors import InvalidInput

pytestmark = pytest.mark.corpus
CORPUS = Path(__file__).parents[3] / "shared" / "corpus"


def expected():
    with (CORPUS / "constitutions-expected.tsv").open(encoding="utf-8") as table:
        rows = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    assert {row["file"] for row in rows} == {path.name for path in (CORPUS / "constitutions").iterdir()}
    return rows


def imported():
    """Every file that holds a principle. The others are templates."""
    paths = [(CORPUS / "constitutions" / row["file"], row) for row in expected() if int(row["min"])]
    return [(path, Constitution.from_file(path), row) for path, row in paths]


def texts(data):
    if isinstance(data, dict | list):
        return [text for item in (data.values() if isinstance(data, dict) else data) for text in texts(item)]
    return [data] if isinstance(data, str) else []


def words(text):
    return set(re.findall(r"[^\W\d_]+", text.casefold()))


def test_each_file_gives_the_expected_principles():
    for path, values, row in imported():
        assert int(row["min"]) <= len(values.principles) <= int(row["max"]), path.name
        first = values.principles[0]
        assert row["first_principle"] in f"{first.id} {first.statement}", path.name


def test_an_unfilled_template_is_refused_with_the_cause():
    templates = [row["file"] for row in expected() if not int(row["min"])]
    assert templates
    for name in templates:
        with pytest.raises(InvalidInput, match=r"line \d+: .* is a placeholder"):
            Constitution.from_file(CORPUS / "constitutions" / name)


def test_no_word_is_dropped_but_keys_numbering_and_column_names():
    for path, values, _ in imported():
        source = path.read_text(encoding="utf-8")
        if path.suffix == ".md":
            source = re.sub(r"(?m)^#+ [IVX]+\.|^\|.*\n\|[-| ]+$", "", source)
        else:
            source = " ".join(texts(yaml.safe_load(source)))
        assert words(source) <= words(" ".join(texts(values.model_dump(mode="json")))), path.name


def test_each_file_survives_every_export():
    for path, values, _ in imported():
        for format in formats.FORMATS:
            assert Constitution.from_text(values.export(format)) == values, path.name
