"""Times extraction with the stage `careful` beside plain extraction, on one core and without start-up.

python benchmarks/careful.py
"""

from common import read_rows, seconds, show

from semclf import Note
from semclf.extraction.pipeline import DEFAULT, Extraction


def main():
    notes = [Note(row["id"], row["text"]) for row in read_rows("notes/mtsamples.jsonl")[::60]]
    extraction = Extraction(stages=("careful",))
    extraction.extract(notes[0])
    plain, careful = seconds(DEFAULT.extract_all, notes, rounds=3), seconds(extraction.extract_all, notes)
    show("careful: words a second", sum(len(note.text.split()) for note in notes) / careful)
    show("careful: time, as a multiple of plain extraction's", careful / plain)


if __name__ == "__main__":
    main()
