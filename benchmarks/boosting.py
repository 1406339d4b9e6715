"""Times BoosTexter, text to model, against CountVectorizer on the NEISS narratives, on one core.

python benchmarks/boosting.py [../shared/corpora/triage/neiss.csv]
"""

import sys
from pathlib import Path

from common import CORPORA, read_rows, seconds
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

import semclf
from semclf.learning.boosting import BoosTexter
from semclf.learning.words import Words

NEISS = CORPORA / "triage/neiss.csv"
TARGETS = {40: 1.0, 400: 3.5}


def main(path=NEISS):
    rows = read_rows(Path(path).resolve())
    texts = [row["text"] for row in rows]
    # The three classes on which icsiboost was timed.
    labels = [
        "admitted" if r["admitted"] == "1" else "fracture" if r["fracture"] == "1" else "other" for r in rows
    ]
    notes = [
        semclf.Note(r["id"], r["text"], metadata={"label": y}) for r, y in zip(rows, labels, strict=True)
    ]

    def train(notes, rounds):
        semclf.train(notes, label="label", features="words", classifier=f"boostexter:{rounds}")

    def train_without_cutoff(rounds):
        make_pipeline(Words(4, "binary", min_patients=1), BoosTexter(rounds)).fit(texts, labels)

    train(notes[:1000], 2)  # Compiles the kernels.
    peer = seconds(CountVectorizer(ngram_range=(1, 4), binary=True).fit_transform, texts, rounds=2)
    print(f"{len(rows):,} narratives. CountVectorizer: {peer:.2f} s")
    met = True
    for rounds, target in TARGETS.items():
        ratio, uncut = seconds(train, notes, rounds) / peer, seconds(train_without_cutoff, rounds) / peer
        met &= ratio <= target
        print(f"{rounds:3} rounds: {ratio:.2f} times (target {target}); {uncut:.2f} with every n-gram kept")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
