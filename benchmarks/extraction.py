"""Times extraction beside negspacy in one run, on one core, without start-up.

python benchmarks/extraction.py [../shared]
"""

import csv
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import semclf
from semclf.cli import run

ROUNDS = 3
ONE_NOTE = {"sentence": "no cough or fever and ", "list": "- cough\n", "word": "a"}


def seconds(job, *arguments):
    """The least processor time of several runs, after one that loads everything."""
    times = []
    for _ in range(ROUNDS + 1):
        start = time.process_time()
        job(*arguments)
        times.append(time.process_time() - start)
    return min(times[1:])


def negspacy(shared, notes, out):
    """Words a second, as the peer's own script reports them."""
    command = [sys.executable, shared / "tools/peer.py", "negspacy", "extract", notes, "-o", out]
    runs = (subprocess.run(command, check=True, capture_output=True, text=True) for _ in range(ROUNDS))
    return max(int(each.stderr.split()[-1]) for each in runs)


def invented_terms(path, count=500_000):
    choose = random.Random(0).choices
    syllables = [consonant + vowel for consonant in "bcdfgklmnprstvz" for vowel in "aeiou"]
    words = ["".join(choose(syllables, k=4)) for _ in range(60_000)] + ["acute", "of", "left"] * 5000
    path.write_text("name\n" + "".join(" ".join(choose(words, k=3)) + " wibble\n" for _ in range(count)))
    return path


def compare(name, texts, shared, scratch):
    notes, out = scratch / "notes.jsonl", scratch / "out.jsonl"
    notes.write_text("".join(json.dumps({"id": i, "text": text}) + "\n" for i, text in enumerate(texts)))
    words, peer, nlp = sum(len(text.split()) for text in texts), negspacy(shared, notes, out), semclf.load()
    jobs = {
        "command line, to JSON Lines": lambda: run(["extract", notes, "--jobs", 1, "-o", out]),
        "semclf.extract": lambda: [semclf.extract(text) for text in texts],
        "spaCy's nlp.pipe": lambda: list(nlp.pipe(texts)),
    }
    print(f"{name}: negspacy reads {peer:,} words a second. As multiples of that (target 2, goal 4):")
    for interface, job in jobs.items():
        print(f"  {interface:32}{words / seconds(job) / peer:5.1f}")


def main(shared=Path(__file__).parents[2] / "shared"):
    shared = Path(shared)
    with (shared / "corpora/notes/mtsamples.jsonl").open(encoding="utf-8") as file:
        texts = [json.loads(line)["text"] for line in file]
    with (shared / "corpora/triage/vaers.csv").open(encoding="utf-8", newline="") as file:
        short = [row["text"] for row in csv.DictReader(file)][-15_000:]
    with tempfile.TemporaryDirectory() as scratch:
        compare("MTSamples notes", texts, shared, Path(scratch))
        compare("VAERS reports", short, shared, Path(scratch))
        plain, large = (semclf.load(terms=terms) for terms in ([], [invented_terms(Path(scratch, "t.tsv"))]))
        slower = seconds(lambda: list(large.pipe(texts))) / seconds(lambda: list(plain.pipe(texts)))
    print(f"Time with 500,000 more terms: {slower:.2f} times")
    for name, unit in ONE_NOTE.items():
        small, big = (seconds(semclf.extract, unit * (size // len(unit))) for size in (100_000, 1_000_000))
        print(f"One {name} of 1 MB takes {big / small:.0f} times as long as one of 100 kB")


if __name__ == "__main__":
    main(*sys.argv[1:])
