"""The notes that everything.py times: batches of several sizes, in each form that a feature needs."""

import json
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from common import read_rows

SCRATCH = tempfile.TemporaryDirectory()


def scratch(name):
    return Path(SCRATCH.name, name)


class Batch:
    """Notes, in memory and in files. `source` is what a command reads."""

    def __init__(self, name, records):
        self.name, self.records = name, records
        self.texts, self.labels = [r["text"] for r in records], [r.get("hospitalised") for r in records]
        self.write()

    def write(self, **columns):
        self.source, self.parquet = scratch(f"{self.name}.jsonl"), scratch(f"{self.name}.parquet")
        table = pa.table({"id": range(len(self.texts)), "text": self.texts, "label": self.labels, **columns})
        self.source.write_text("".join(json.dumps(row) + "\n" for row in table.to_pylist()))
        pq.write_table(table, self.parquet)
        return self


def as_it_is(batch):
    return batch


def of_patients(batch):
    rows = range(len(batch.texts))
    dates = [f"2024-{n % 12 + 1:02}-15" for n in rows]
    return Batch("patients", batch.records).write(patient_id=[f"P{n // 10}" for n in rows], date=dates)


def as_a_sample(batch):
    strata = [n % 3 for n in range(len(batch.texts))]
    return Batch("sample", batch.records).write(sample_stratum=strata, sample_weight=[5**n for n in strata])


def in_cells(body, batch):
    return Batch("cells", [{"text": body(text)} for text in batch.texts])


def in_files(body, suffix, batch):
    stored = Batch("files", batch.records)
    stored.source = Path(tempfile.mkdtemp(dir=SCRATCH.name))
    for n, text in enumerate(batch.texts):
        (stored.source / f"{n}.{suffix}").write_bytes(body(text))
    return stored


def batches(name, records, size):
    return [Batch(f"{name}{n}", records[n : n + size]) for n in range(0, len(records) - size + 1, size)]


REPORTS, CASES = (
    read_rows("triage/vaers.csv"),
    [row["text"] for row in read_rows("assertions/maccrobat.jsonl")],
)
TRAINING = Batch("training", REPORTS[-18_000:-15_000])
WARM_UP = Batch("warm-up", TRAINING.records[:1000])
SIZES = {
    "1 note": batches("one", REPORTS[-15_000:-14_500], 1),
    "1,000": batches("thousand", REPORTS[-14_000:-10_000], 1000),
    "10,000": batches("many", REPORTS[-10_000:], 10_000),
    "1,000 X-ray reports": batches("x-ray", read_rows("chest-xray/openi.jsonl"), 1000),
    "1 note of 10 case reports": batches(
        "long", [{"text": "\n\n".join(CASES[n : n + 10])} for n in range(0, 90, 10)], 1
    ),
}
TRAINABLE = "1,000", "10,000"
