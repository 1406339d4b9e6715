"""Times the reading of medications and procedures beside that of problems, on one core.

python benchmarks/interventions.py
"""

from common import read_rows, seconds, show

from semclf.extraction.pipeline import Extraction
from semclf.notes import Note

ROUNDS = 4  # the first loads everything
ONE_NOTE = {"list of drugs": "stop aspirin 81 mg daily, ", "list of studies": "MRI of the knee in 2005 and "}


def time_of(texts, *fields):
    notes = [Note(str(i), text) for i, text in enumerate(texts)]
    return seconds(Extraction().extract_all, notes, concepts=fields, rounds=ROUNDS)


def main():
    corpora = {
        "MTSamples": read_rows("notes/mtsamples.jsonl"),
        "VAERS": read_rows("triage/vaers.csv")[-10_000:],
    }
    for name, rows in corpora.items():
        texts = [row["text"] for row in rows]
        problems = time_of(texts, "findings")
        for field in ("medications", "procedures"):
            show(
                f"{name}: problems and {field}, over problems alone",
                time_of(texts, "findings", field) / problems,
            )
    for name, unit in ONE_NOTE.items():
        small, big = (time_of([unit * count], "medications", "procedures") for count in (5_000, 20_000))
        show(f"A {name} four times as long takes so many times the time", big / small, "about 4")


if __name__ == "__main__":
    main()
