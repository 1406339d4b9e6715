"""Scores "does the patient have it?" on hard cases that played no part in development.

    python benchmarks/presence.py [STAGE ...]

The cases are model-written and model-labelled. They are only ever scored: whoever reads them, or their
errors, while working on the extractor spoils the figure. Each line has a kind, a tab, and a passage with one
mention marked `[code:words]`, where the code `y` means that the patient has it.
"""

import re
import sys
from pathlib import Path

import semclf


def main(*stages):
    right = {True: [], False: []}
    for line in Path(__file__).with_name("held-out-cases.txt").read_text("utf-8").splitlines():
        passage = line.partition("\t")[2].replace("\\n", "\n")
        before, code, words, after = re.split(r"\[([ylnhox]):([^\]]+)\]", passage)
        start, end = len(before), len(before + words)
        findings = semclf.extract(before + words + after, stages=stages).findings
        affirmed = any(
            f.start < end and start < f.end and f.subject == "patient" and f.certainty in ("high", "moderate")
            for f in findings
        )
        right[code == "y"].append(affirmed == (code == "y"))
    shares = {"right": right[True] + right[False], "sensitivity": right[True], "specificity": right[False]}
    for name, verdicts in shares.items():
        print(f"{name}: {sum(verdicts) / len(verdicts):.3f} of {len(verdicts)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
