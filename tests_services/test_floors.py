"""No figure of the shared scorer may fall below its floor.

A floor is 0.005 under the recorded figure. For a topic model it is 0.015, since any change to the findings
sends its sampler down another path.
"""

import csv
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

SCORER = Path(__file__).parents[2] / "shared" / "tools" / "score.py"


@pytest.mark.skipif(not SCORER.exists(), reason="needs the scorer and its corpora in ../shared")
def test_no_figure_is_below_its_floor():
    command = shlex.join([sys.executable, "-m", "semclf"])
    scored = subprocess.run([sys.executable, SCORER, "--command", command], capture_output=True, text=True)
    assert scored.returncode == 0, scored.stderr[-2000:]
    figures = {name: float(value) for name, value in map(str.split, scored.stdout.splitlines())}
    with Path(__file__).with_name("floors.tsv").open() as file:
        floors = {row["figure"]: float(row["floor"]) for row in csv.DictReader(file, delimiter="\t")}
    assert {name: (figures[name], floor) for name, floor in floors.items() if figures[name] < floor} == {}
