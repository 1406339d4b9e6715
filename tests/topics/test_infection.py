import csv

import pytest

from semclf.cli import run
from semclf.experiments.infection import label_infection
from semclf.learning.topics.angus import PREFIXES
from semclf.notes import Note


def labels(*cells, version=None, **options):
    notes = [Note("1", "", metadata={"icd_code": cell, "ICD version": version}) for cell in cells]
    return [note.metadata["infection"] for note in label_infection(notes, **options)]


@pytest.mark.parametrize(
    ("cell", "label"),
    [
        *[
            (cell, 1)
            for cell in ("0389", "038.9", 38.9, "38,9", 486, "4019; 599.0", ["4019", "486"], "J189 486")
        ],
        *[(cell, 0) for cell in ("3899", "5997", "491.20", "V5861", "e8889", "401.9, 250.00")],
        *[(cell, None) for cell in ("A41.9", "4019 J189", "", None, "88", "sepsis")],
    ],
)
def test_codes(cell, label):
    assert labels(cell) == [label]


def test_a_code_that_fits_both_revisions_is_not_guessed():
    assert labels("E860", "A419") == [None, None]
    assert labels("E860", version="ICD-10") == [None]
    assert labels("E860", version=9) == [0]


def test_icd_10_is_mapped_where_the_mapping_is_plain(tmp_path):
    gem = tmp_path / "gem.txt"
    gem.write_text("A419    0389  10000\nI10     4019  10000\nJ22     5198  10000\nJ22     4659  10000\n")
    assert labels("A41.9", "I10", "J22", "R05", mapping=gem) == [1, 0, None, None]


def test_lost_zeros_earn_a_warning(caplog):
    labels("389", "0088")
    assert not caplog.text
    labels("389", "4280")
    assert "leading zeros" in caplog.text


def test_the_list_is_that_of_angus(shared):
    assert sorted(PREFIXES) == sorted((shared / "files/angus-icd9-prefixes.txt").read_text().split())


def test_the_mimic_demo(shared, tmp_path, capsys):
    folder, out = shared / "files/mimic-iv-ed-demo", tmp_path / "out.csv"
    columns = "--id-column", "stay_id", "--text-column", "chiefcomplaint"
    assert (
        run(
            ["infection", folder / "triage.csv", *columns, "--diagnoses", folder / "diagnosis.csv", "-o", out]
        )
        == 1
    )
    said = [row["infection"] for row in csv.DictReader(out.read_text("utf-8-sig").splitlines())]
    assert (said.count("1"), said.count("0"), said.count("")) == (21, 78, 123)
    assert "ICD-10" in capsys.readouterr().err
    assert run(["train", out, "--label", "infection", "--where", "infection!=", "-o", tmp_path / "m"]) == 0
