"""Times extraction beside negspacy in one run, on one core, without start-up, and then the very first run.

python benchmarks/extraction.py
"""

import json
import os
import random
import sys
import tempfile
from functools import partial
from pathlib import Path
from unittest.mock import patch

from common import PEER, command, read_rows, seconds, show

import semclf
from semclf.cli import run
from semclf.extraction.pipeline import DEFAULT

ROUNDS = 3
ONE_NOTE = {
    "sentence": "no cough or fever and ",
    "list": "- cough\n",
    "word": "a",
    "list of drugs": "stop aspirin 81 mg daily, ",
    "list of studies": "MRI of the knee in 2005 and ",
    "list of results": "K 4.1, ",
}
best = partial(seconds, rounds=ROUNDS + 1)  # the first run loads everything


def negspacy(notes, out):
    """Words a second, as the peer's own script reports them."""
    arguments = PEER, "negspacy", "extract", notes, "-o", out
    return int(command(*arguments, program=sys.executable).split()[-1])


def compare(name, texts, scratch, command_target, pipe_target):
    file, out = scratch / "notes.jsonl", scratch / "out.jsonl"
    file.write_text("".join(json.dumps({"id": i, "text": text}) + "\n" for i, text in enumerate(texts)))
    words, nlp = sum(len(text.split()) for text in texts), semclf.load()
    notes = [semclf.Note(str(i), text) for i, text in enumerate(texts)]
    jobs = {
        "semclf extract": (lambda: run(["extract", file, "--jobs", 1, "-o", out]), command_target),
        "nlp.pipe": (lambda: all(doc is not None for doc in nlp.pipe(texts)), pipe_target),
        "semclf.extract, note by note": (lambda: [semclf.extract(text) for text in texts], ""),
    }
    for field in "findings", "medications", "measurements", "procedures":
        jobs[f"{field} alone"] = partial(DEFAULT.extract_all, notes, concepts=[field]), ""
    # All take turns, so that a busy spell of the machine slows them alike.
    rounds = [
        [negspacy(file, out), *(words / seconds(job) for job, _ in jobs.values())] for _ in range(ROUNDS + 1)
    ]
    peer, *speeds = map(max, *rounds)
    show(f"{name}: negspacy's words a second", peer)
    for (interface, (_, target)), speed in zip(jobs.items(), speeds, strict=True):
        show(f"{name}: {interface}, over negspacy", speed / peer, target)


def invented_terms(path, count=500_000):
    choose = random.Random(0).choices
    syllables = [consonant + vowel for consonant in "bcdfgklmnprstvz" for vowel in "aeiou"]
    words = ["".join(choose(syllables, k=4)) for _ in range(60_000)] + ["acute", "of", "left"] * 5000
    path.write_text("name\n" + "".join(" ".join(choose(words, k=3)) + " wibble\n" for _ in range(count)))
    return path


def first_run(scratch):
    """With empty caches, as an install leaves them."""
    note = scratch / "note.txt"
    note.write_text("No fever.")
    with patch.dict(os.environ, dict.fromkeys(["XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(scratch / "cache"))):
        show("Seconds of the very first run", seconds(command, "extract", note), 4.5)
        show("Seconds of the second", seconds(command, "extract", note))


def main():
    texts = [row["text"] for row in read_rows("notes/mtsamples.jsonl")]
    short = [row["text"] for row in read_rows("triage/vaers.csv")[-15_000:]]
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        compare("MTSamples", texts, scratch, 4, 3)
        compare("VAERS", short, scratch, 2.5, 1.5)
        first_run(scratch)
        plain, large = (semclf.load(terms=terms) for terms in ([], [invented_terms(scratch / "terms.tsv")]))
        slower = best(lambda: list(large.pipe(texts))) / best(lambda: list(plain.pipe(texts)))
    show("Time with 500,000 more terms, over that without", slower)
    for name, unit in ONE_NOTE.items():
        small, big = (best(semclf.extract, unit * (size // len(unit))) for size in (100_000, 400_000))
        show(f"Time of one {name} four times as long", big / small, "about 4")


if __name__ == "__main__":
    main()
