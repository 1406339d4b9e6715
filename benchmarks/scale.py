"""Memory, the gain from a second job, the cost of the patient level, and that of each reader and writer.

    python benchmarks/scale.py [--full] [--only runs|patients|formats|spark] [--corpora ../shared/corpora]

It runs on NEISS's triage narratives, repeated with new ids. --full takes a million notes. Without it, memory
is taken at a quarter of that, and the patient level at a tenth. Spark is timed only when asked for.
"""

import argparse
import base64
import csv
import datetime
import io
import json
import os
import sqlite3
import subprocess
import tempfile
import time
from collections import deque
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from random import Random

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter
from common import CORPORA, SEMCLF, seconds, show, spark_session, timed

from semclf import read_notes
from semclf.formats.records import ReadOptions
from semclf.formats.results import OutputPlan, Result
from semclf.registry import Registry
from semclf.runtime.corpus import Corpus
from semclf.runtime.jobs import ExtractionJob
from semclf.runtime.running import run

SAMPLE, LONG_SAMPLE = 20_000, 400
drain = partial(deque, maxlen=0)
cpu_seconds = partial(seconds, rounds=5)


def write_csv(path: Path, texts: list[str], count: int) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "date", "text"])
        writer.writerows((n, "2014-01-31", text) for n, text in enumerate(islice(cycle(texts), count)))
    return path


def command(*arguments: object) -> tuple[float, float]:
    """Wall seconds, and the peak memory in MB of all its processes together."""
    started, peaks = time.perf_counter(), {}
    process = subprocess.Popen([SEMCLF, *map(str, arguments)], stderr=subprocess.DEVNULL)
    while process.poll() is None:
        try:
            workers = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
            for pid in (process.pid, *workers):
                peaks[pid] = int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
        except (OSError, IndexError):  # it has just ended
            pass
        time.sleep(0.1)
    assert process.returncode == 0
    return time.perf_counter() - started, sum(peaks.values())


def whole_runs(folder: Path, texts: list[str], full: bool) -> None:
    many = 1_000_000 if full else 250_000
    small, large = (
        write_csv(folder / "small.csv", texts, 100_000),
        write_csv(folder / "large.csv", texts, many),
    )
    _, base = command("extract", small, "-o", folder / "small.parquet")
    before = sum(os.times()[2:4])  # the CPU time of children
    two, peak = command("extract", large, "-o", folder / "two.parquet", "--jobs", 2)
    between = sum(os.times()[2:4])
    one, _ = command("extract", large, "-o", folder / "one.parquet", "--jobs", 1)
    assert (folder / "one.parquet").read_bytes() == (folder / "two.parquet").read_bytes()
    show(f"peak MB, {many:,} notes, CSV to Parquet, two jobs", peak, "under 1,000")
    show("that over the peak for 100,000", peak / base, "1.2 or less")
    show("two jobs over one, in speed", one / two, "1.7 or more")
    after = sum(os.times()[2:4])
    show("two jobs over one, in CPU time", (between - before) / (after - between))
    show("triage notes a second, one job", many / one)


def against_extraction(folder: Path, name: str, texts: list[str]) -> None:
    table = write_csv(folder / "in.csv", texts, len(texts))
    notes, job = list(read_notes(table)), ExtractionJob()
    rows = [{"id": note.id, "date": "2014-01-31", "text": note.text} for note in notes]
    pq.write_table(pa.Table.from_pylist(rows), folder / "in.parquet")
    (folder / "in.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(rows))
    results = job(notes)
    assert all(isinstance(result, Result) for result in results)
    extraction = cpu_seconds(lambda: job(notes))
    show(f"{name}: notes extracted a second", len(notes) / extraction)
    for format in ("csv", "parquet", "jsonl"):
        writer = Registry().get("writers", format)(OutputPlan(format))

        def write(writer=writer) -> None:
            batches = (results[at : at + 1000] for at in range(0, len(results), 1000))
            writer.write((writer.pack(list(map(writer.convert, batch))) for batch in batches), io.BytesIO())

        reading = cpu_seconds(lambda format=format: drain(read_notes(folder / f"in.{format}")))
        show(f"{name}: reading {format}, over extraction", reading / extraction, "1 or less")
        show(f"{name}: writing {format}, over extraction", cpu_seconds(write) / extraction, "1 or less")
    other_readers(folder, name, texts, extraction / len(notes))


def other_inputs(folder: Path, texts: list[str]) -> dict[str, str]:
    """For each format, the name of a file of these notes."""
    rows = [(n, n, "2014-01-31", text) for n, text in enumerate(texts)]
    header = ["note_id", "person_id", "note_date", "note_text"]
    with xlsxwriter.Workbook(folder / "a.xlsx") as book:
        sheet = book.add_worksheet()
        for n, row in enumerate([header, *rows]):
            sheet.write_row(n, 0, row)
    (folder / "a.db").unlink(missing_ok=True)
    with sqlite3.connect(folder / "a.db") as database:
        database.execute("CREATE TABLE note (note_id INTEGER PRIMARY KEY, person_id, note_date, note_text)")
        database.executemany("INSERT INTO note VALUES (?, ?, ?, ?)", rows)
    (folder / "a.json").write_text(json.dumps([dict(zip(header, row, strict=True)) for row in rows]))
    with (folder / "a.ndjson").open("w") as file:
        for n, text in enumerate(texts):
            attachment = {"contentType": "text/plain", "data": base64.b64encode(text.encode()).decode()}
            resource = {"resourceType": "DocumentReference", "id": str(n), "status": "current"}
            print(json.dumps(resource | {"content": [{"attachment": attachment}]}), file=file)
    start = "MSH|^~\\&|ED|H|||20140131||ORU^R01|{0}|P|2.5\rPID|1||{0}\rOBR|1||{0}|ED\rOBX|1|TX|||"
    escaped = (text.replace("|", "\\F\\").replace("\r", "").replace("\n", "~") for text in texts[:2000])
    messages = [start.format(n) + text for n, text in enumerate(escaped)]
    (folder / "a.hl7").write_text("\r".join(messages), "utf-8")
    corpus = Corpus(write_csv(folder / "a.csv", texts, min(len(texts), 5000)), ReadOptions())
    for format in ("i2b2", "xml", "medlee"):
        assert not run(corpus, ExtractionJob(), folder / f"{format}.xml", format=format, jobs=1).rejected
    files = "a.xlsx", "a.db", "a.json", "a.ndjson", "a.hl7", "i2b2.xml", "xml.xml", "medlee.xml"
    return dict(
        zip(["Excel", "SQL", "JSON", "FHIR", "HL7 v2", "i2b2", "our XML", "MedLEE"], files, strict=True)
    )


def other_readers(folder: Path, name: str, texts: list[str], extraction: float) -> None:
    """`extraction` is the seconds that it takes for a note."""
    for format, file in other_inputs(folder, texts).items():
        corpus = Corpus(folder / file, ReadOptions())
        reading = cpu_seconds(partial(drain, corpus)) / sum(1 for _ in corpus)
        show(f"{name}: reading {format}, over extraction", reading / extraction, "1 or less")


def patient_level(folder: Path, texts: list[str], full: bool) -> None:
    """Ten notes a patient on average, in no order. Both levels take as many jobs as they choose."""
    count, chance, table = 1_000_000 if full else 100_000, Random(0), folder / "patients.csv"
    with table.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "patient_id", "date", "text"])
        for n, text in enumerate(islice(cycle(texts), count)):
            date = datetime.date(2015, 1, 1) + datetime.timedelta(chance.randrange(3000))
            writer.writerow([n, chance.randint(1, count // 10), date, text])
    command("classify", "demo:smoking", "--rules", "smoking", "-o", folder / "warm.csv")
    clock, used, peak = {}, {}, {}
    for level in "document", "patient":
        options = "--rules", "smoking", "--level", level, "-o", folder / f"{level}.csv"
        used[level], (clock[level], peak[level]) = timed(command, "classify", table, *options)
    show(f"patient level: peak MB, {count:,} notes", peak["patient"], "under 1,000")
    show("patient over document level, by the clock", clock["patient"] / clock["document"], "1.5 or less")
    show("patient over document level, in CPU time", used["patient"] / used["document"])


def on_spark(folder: Path, corpora: dict[str, list[str]]) -> None:
    """One core, warm, from Parquet to Parquet."""
    import semclf.spark

    with spark_session() as spark:
        for name, texts in corpora.items():
            pq.write_table(pa.table({"id": range(len(texts)), "text": texts}), folder / "spark.parquet")
            findings = semclf.spark.extract(spark.read.parquet(str(folder / "spark.parquet")))
            for _ in range(4):  # the JVM takes a few runs to compile its writer
                started = time.perf_counter()
                findings.write.mode("overwrite").parquet(str(folder / "findings"))
            rate = len(texts) / (time.perf_counter() - started)
            assert not spark.read.parquet(str(folder / "findings")).where("error IS NOT NULL").count()
            show(f"{name}: notes a second on one core of Spark", rate)
            show(f"{name}: core-hours for 100 million", 1e8 / rate / 3600)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, default=CORPORA)
    parser.add_argument("--full", action="store_true")
    parser.add_argument("--only", choices=["runs", "patients", "formats", "spark"])
    arguments = parser.parse_args()
    triage, long = (
        [note.text for note in read_notes(arguments.corpora / name)]
        for name in ("triage/neiss.csv", "notes/mtsamples.jsonl")
    )
    print(f"{os.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if arguments.only in (None, "formats"):
            for kind, texts in (("triage", triage[:SAMPLE]), ("whole notes", long[:LONG_SAMPLE])):
                against_extraction(folder, kind, texts)
        if arguments.only in (None, "runs"):
            whole_runs(folder, triage, arguments.full)
        if arguments.only in (None, "patients"):
            patient_level(folder, triage, arguments.full)
        if arguments.only == "spark":
            on_spark(folder, {"triage": triage, "whole notes": long * 8})


if __name__ == "__main__":
    main()
