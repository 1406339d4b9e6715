"""The simulation in benchmarks/ stands for the real commands, and the intervals hold."""

import csv
import json
from pathlib import Path
from runpy import run_path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import beta

import semclf
from semclf.cli import run

simulation = SimpleNamespace(**run_path(Path(__file__).parents[2] / "benchmarks/simulated_review.py"))
RULE = """
labels: ["1", "0"]
default: "0"
concepts: [fever, cough]
rules: [{id: stated, label: "1", when: "//problem[@name = (%s)][@certainty = 'high']"}]
"""


@pytest.mark.parametrize(("seed", "done", "edited"), [(0, 150, False), (7, 90, False), (3, 150, True)])
def test_the_simulation_draws_and_scores_as_the_commands_do(capsys, seed, done, edited):
    Path("drew.yaml").write_text(RULE % "'fever'")
    Path("edited.yaml").write_text(RULE % "'fever', 'cough'")
    notes, scored = list(semclf.read_notes("demo:triage")), "edited.yaml" if edited else "drew.yaml"
    assert (
        run(["sample", "demo:triage", "--rules", "drew.yaml", "-n", 150, "--seed", seed, "-o", "s.csv"]) == 0
    )
    sheet = list(csv.DictReader(Path("s.csv").read_text("utf-8-sig").splitlines()))
    Path("a.csv").write_text("id,label\n" + "".join(f"{r['id']},{r['infection']}\n" for r in sheet[:done]))
    capsys.readouterr()
    assert run(["evaluate", "s.csv", "--labels", "a.csv", "--rules", scored, "--format", "json"]) == 0
    report = json.loads(capsys.readouterr().out)
    metrics = report["results"][0]["metrics"]
    real = [metrics["sensitivity"], metrics["ppv"], report["prevalence"]["1"]]

    ids, strata = (
        np.array([note.id for note in notes]),
        simulation.strata_of(notes, semclf.load_rules("drew.yaml")),
    )
    (review,) = simulation.stratified(strata, 150, [simulation.lowest_keys(strata, seed, 150)])
    assert set(ids[review.rows]) == {row["id"] for row in sheet}
    rows = np.flatnonzero(np.isin(ids, [row["id"] for row in sheet[:done]]))
    review = review.by_strata(rows, strata[rows], review.weighting.sizes)
    gold = np.array([int(note.metadata["infection"]) for note in notes])
    said = (simulation.strata_of(notes, semclf.load_rules(scored)) == 2) * 1
    for theirs, ours in zip(real, simulation.estimates(gold, said, review, edited).values(), strict=True):
        assert theirs["value"] == ours.value
        noise = (ours.high - ours.low) / 20  # the strata are redrawn in another order
        assert (theirs["low"], theirs["high"]) == pytest.approx((ours.low, ours.high), abs=noise)


def test_the_noise_of_the_redraws_costs_no_coverage():
    """What the exact distribution has beyond the bounds is under 5%, on average and nearly always."""
    rng, beyond = np.random.default_rng(0), []
    for n in range(200, 1000, 20):
        review, cases = simulation.simple(n, n, rng), n // 3
        gold = (np.arange(n) < cases) * 1
        found = simulation.estimates(gold, gold, review)["prevalence"]
        beyond.append(beta.cdf(found.low, cases, n - cases + 1) + beta.sf(found.high, cases + 1, n - cases))
    assert 0.04 < np.mean(beyond) < 0.048 and np.quantile(beyond, 0.8) < 0.05
