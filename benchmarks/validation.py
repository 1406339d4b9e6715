"""Seeded simulations of a validation study: do the intervals hold, and are the verdicts true?

Coded columns of NEISS and VAERS stand in for the reviewer. Each corpus is decided once. The samples by
strata are then those that `semclf sample` draws with the seeds 0, 1, 2 and so on.

    python benchmarks/validation.py [SAMPLES]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import CORPORA, show
from simulated_review import FIGURES, estimates, lowest_keys, simple, strata_of, stratified

import semclf
from semclf.evaluation.assessment import Assessment
from semclf.evaluation.reference import Reference, SystemRun
from semclf.evaluation.scorecard import System
from semclf.evaluation.weighting import Weighting
from semclf.notes import Decision, Note

SAMPLES = int(sys.argv[1]) if sys.argv[1:] else 1000
SIZES = 50, 200, 1000
RULE = """
labels: ["1", "0"]
default: "0"
concepts: [{concepts}]
hotspot: {hotspot}
rules:
  - {{id: stated, label: "1", when: "//problem[@certainty = ('high', 'moderate')]"}}
"""
STUDIES = {
    "neiss.csv": [
        ("fracture", "fracture", "pain|swell|deform"),
        ("fracture", "swelling, deformity", "wrist|ankle|arm"),
        ("admitted", "syncope, dizziness", "hip|nursing"),
    ],
    "vaers.csv": [
        ("hospitalised", "seizure", "jerk|twitch"),
        ("life_threatening", "apnea, cyanosis", "breath|resp"),
    ],
}
"""For each corpus: the column of the truth, and a rule's concepts and hot spot."""


def decided(notes, concepts, hotspot):
    with TemporaryDirectory() as folder:
        path = Path(folder, "rule.yaml")
        path.write_text(RULE.format(concepts=concepts, hotspot=hotspot))
        return strata_of(notes, semclf.load_rules(path))


def intervals(gold, said, reviews, changed=False):
    """By sample, figure and bound."""
    known, found = {}, []
    for review in reviews:
        counts = tuple(np.bincount(4 * review.weighting.strata + 2 * gold[review.rows] + said[review.rows]))
        if counts not in known:  # samples with the same counts have the same intervals
            known[counts] = [(e.low, e.high) for e in estimates(gold, said, review, changed).values()]
        found.append(known[counts])
    return np.array(found)


def coverage(title, gold, said, bounds):
    truths = np.array([said[gold == 1].mean(), gold[said == 1].mean(), gold.mean()])
    covered = ((bounds[..., 0] <= truths) & (truths <= bounds[..., 1])).mean(axis=0)
    each = ", ".join(f"{name} {share:.3f}" for name, share in zip(FIGURES, covered, strict=True))
    show(f"  {title}: least coverage", covered.min(), ">= 0.93", each)


def study(gold, strata, rng):
    said = (strata == 2).astype(int)
    # The rule is edited after the draw: it loses a tenth of its notes, and gains one in a hundred others.
    edited = np.where(said, rng.random(len(said)) > 0.1, rng.random(len(said)) < 0.01).astype(int)
    orders = [lowest_keys(strata, seed, max(SIZES)) for seed in range(SAMPLES)]
    for n in SIZES:
        drawn = stratified(strata, n, orders)
        ours = intervals(gold, said, drawn)
        plain = intervals(gold, said, (simple(len(gold), n, rng) for _ in range(SAMPLES)))
        coverage(f"{n} by strata", gold, said, ours)
        coverage(f"{n} at random", gold, said, plain)
        if n == 200:
            halves = (review.part(n // 2, rng) for review in drawn)
            coverage(f"{n}, half reviewed", gold, said, intervals(gold, said, halves))
            coverage(f"{n}, rule edited", gold, edited, intervals(gold, edited, drawn, changed=True))
        if said.mean() <= 0.07:  # the target is for 5% or fewer, and more make it harder
            widths = [np.diff(bounds[:, 1]).mean() for bounds in (ours, plain)]
            more = "{:.3f} against {:.3f}".format(*widths)
            show(f"  {n}: PPV's width, over a simple random sample's", widths[0] / widths[1], "<= 0.5", more)


def verdicts(systems, n, errors, rng):
    """The share of runs in which some system is called better or worse. Each has its own rate of errors."""
    notes, answers, real = [Note("", "")] * n, [Decision("", label, ()) for label in "01"], 0
    for _ in range(SAMPLES):
        gold = (rng.random(n) < 0.3).astype(int)
        reference = Reference(notes, list(map(str, gold)), Weighting.even(np.arange(n)), ["0", "1"])
        runs = [
            SystemRun(System(str(number)), [[answers[label] for label in gold ^ (rng.random(n) < rate)]])
            for number, rate in enumerate(np.broadcast_to(errors, systems))
        ]
        real += any(difference.real for difference in Assessment(reference, runs, 0).differences()[1])
    return real / SAMPLES


def main():
    rng = np.random.default_rng(0)
    for corpus, rules in STUDIES.items():
        notes = list(semclf.read_notes(CORPORA / "triage" / corpus))
        for column, concepts, hotspot in rules:
            gold, strata = (
                np.array([int(note.metadata[column]) for note in notes]),
                decided(notes, concepts, hotspot),
            )
            print(f"{corpus}, '{column}' by a rule for {concepts}, which fires on {(strata == 2).mean():.1%}")
            study(gold, strata, rng)
    for systems in 2, 8:
        show(
            f"False verdicts among {systems} equal systems on 200 notes",
            verdicts(systems, 200, 0.15, rng),
            "<= 0.07",
        )
    show("True verdicts where one of 2 errs on 15% and the other on 30%", verdicts(2, 200, [0.15, 0.3], rng))


if __name__ == "__main__":
    main()
