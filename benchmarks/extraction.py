"""Times extraction beside negspacy in one run, on one core, without start-up.

python benchmarks/extraction.py
"""

import json
import random
import sys
import tempfile
from functools import partial
from pathlib import Path

from common import PEER, command, read_rows, seconds

import semclf
from semclf.cli import run

ROUNDS = 3
ONE_NOTE = {"sentence": "no cough or fever and ", "list": "- cough\n", "word": "a"}
best = partial(seconds, rounds=ROUNDS + 1)  # the first run loads everything


def negspacy(notes, out):
    """Words a second, as the peer's own script reports them."""
    arguments = PEER, "negspacy", "extract", notes, "-o", out
    return max(int(command(*arguments, program=sys.executable).split()[-1]) for _ in range(ROUNDS))


def invented_terms(path, count=500_000):
    choose = random.Random(0).choices
    syllables = [consonant + vowel for consonant in "bcdfgklmnprstvz" for vowel in "aeiou"]
    words = ["".join(choose(syllables, k=4)) for _ in range(60_000)] + ["acute", "of", "left"] * 5000
    path.write_text("name\n" + "".join(" ".join(choose(words, k=3)) + " wibble\n" for _ in range(count)))
    return path


def compare(name, texts, scratch):
    notes, out = scratch / "notes.jsonl", scratch / "out.jsonl"
    notes.write_text("".join(json.dumps({"id": i, "text": text}) + "\n" for i, text in enumerate(texts)))
    words, peer, nlp = sum(len(text.split()) for text in texts), negspacy(notes, out), semclf.load()
    jobs = {
        "command line, to JSON Lines": lambda: run(["extract", notes, "--jobs", 1, "-o", out]),
        "semclf.extract": lambda: [semclf.extract(text) for text in texts],
        "spaCy's nlp.pipe": lambda: list(nlp.pipe(texts)),
    }
    print(f"{name}: negspacy reads {peer:,} words a second. As multiples of that (target 2, goal 4):")
    for interface, job in jobs.items():
        print(f"  {interface:32}{words / best(job) / peer:5.1f}")


def main():
    texts = [row["text"] for row in read_rows("notes/mtsamples.jsonl")]
    short = [row["text"] for row in read_rows("triage/vaers.csv")[-15_000:]]
    with tempfile.TemporaryDirectory() as scratch:
        compare("MTSamples notes", texts, Path(scratch))
        compare("VAERS reports", short, Path(scratch))
        plain, large = (semclf.load(terms=terms) for terms in ([], [invented_terms(Path(scratch, "t.tsv"))]))
        slower = best(lambda: list(large.pipe(texts))) / best(lambda: list(plain.pipe(texts)))
    print(f"Time with 500,000 more terms: {slower:.2f} times")
    for name, unit in ONE_NOTE.items():
        small, big = (best(semclf.extract, unit * (size // len(unit))) for size in (1_000_000, 4_000_000))
        print(f"One {name} of 4 MB takes {big / small:.1f} times as long as one of 1 MB")


if __name__ == "__main__":
    main()
