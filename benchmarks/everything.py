"""Times every feature through each interface that has it, beside its peer: python benchmarks/everything.py

A cell is our speed as a multiple of the peer's, in the processor time of all processes, and then our time.
Each side warms up on other notes, and is timed on notes that it has not seen. A command's time includes its
start, so the peer's then includes the import of its library. The other interfaces are already running.
Rules have no peer: they stand beside negspacy, which only extracts. Our classifiers also give evidence, and
our topics also extract findings unless they are of words; their peers do neither. The notes are the last
VAERS reports, Open-i and MACCROBAT. Words as arguments choose features.
"""

import ctypes
import gc
import json
import os
import runpy
import sys
import tempfile
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
from common import PEER, Client, command, read_rows, seconds, serving, show, spark_session
from sklearn.ensemble import AdaBoostClassifier
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits
from training import topic_peer

import semclf
import semclf.spark
from semclf.api.topics import top_topics

ENOUGH = 0.3
"""Seconds after which a cell takes no more batches."""
TOPICS, MOST_IN_A_REQUEST = 20, 1000
SCRATCH = tempfile.TemporaryDirectory()


def scratch(name):
    return Path(SCRATCH.name, name)


class Batch:
    """Notes, in memory and in files."""

    def __init__(self, name, records):
        self.texts, self.labels = [r["text"] for r in records], [r.get("hospitalised") for r in records]
        self.jsonl, self.parquet = scratch(f"{name}.jsonl"), scratch(f"{name}.parquet")
        table = pa.table({"id": range(len(records)), "text": self.texts, "label": self.labels})
        self.jsonl.write_text("".join(json.dumps(row) + "\n" for row in table.to_pylist()))
        pq.write_table(table, self.parquet)


def batches(name, records, size):
    return [Batch(f"{name}{n}", records[n : n + size]) for n in range(0, len(records) - size + 1, size)]


REPORTS, CASES = (
    read_rows("triage/vaers.csv"),
    [row["text"] for row in read_rows("assertions/maccrobat.jsonl")],
)
TRAINING = Batch("training", REPORTS[-18_000:-15_000])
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


tomotopy_pipeline = partial(topic_peer, TOPICS)
MODELS = {  # our features and classifier; the peer's library and pipeline
    "boostexter": ("words", "boostexter", "sklearn.ensemble", lambda: make_pipeline(
        CountVectorizer(ngram_range=(1, 4), binary=True, min_df=2), AdaBoostClassifier(n_estimators=40))),
    "linear model": ("words", "logistic", "sklearn.linear_model", lambda: make_pipeline(
        TfidfVectorizer(ngram_range=(1, 2), min_df=2), LogisticRegression(C=10, class_weight="balanced"))),
    "topic model": (f"lda:{TOPICS}", "logistic", "tomotopy, sklearn.linear_model", tomotopy_pipeline),
    "topic model of words": (
        f"lda:{TOPICS}:input=words", "logistic", "tomotopy, sklearn.linear_model", tomotopy_pipeline),
}  # fmt: skip


class Feature(NamedTuple):
    peer_imports: str
    peer: Callable
    arguments: list
    """The command's verb and options."""
    python: Callable
    route: str = ""
    spark: Callable | None = None
    sizes: tuple = tuple(SIZES)


@cache
def negspacy():
    peer = runpy.run_path(str(PEER))
    nlp, describe = peer["negspacy_peer"](peer["icd_names"]())
    return lambda batch: [[describe(entity) for entity in nlp(text).ents] for text in batch.texts]


def extraction():
    def python(batch):
        return [semclf.extract(text) for text in batch.texts]

    return Feature("spacy", negspacy(), ["extract"], python, "extract", semclf.spark.extract)


def classifying(imports, peer, classifier, options, **level):
    def python(batch):
        return classifier.classify_all([semclf.Note("1", text) for text in batch.texts], **level)

    spark = partial(semclf.spark.classify, classifier=classifier, **level)
    return Feature(imports, peer, ["classify", *options], python, "classify", spark)


def rules(name, level):
    options = ["--rules", name, "--level", level]
    return classifying("spacy", negspacy(), semclf.load_rules(name), options, level=level)


def training(name):
    features, classifier, imports, pipeline = MODELS[name]
    return Feature(
        imports,
        lambda batch: pipeline().fit(batch.texts, batch.labels),
        ["train", "--features", features, "--classifier", classifier, "--jobs", 1],
        lambda batch: semclf.train(
            batch.texts, batch.labels, features=features, classifier=classifier, jobs=1
        ),
        sizes=TRAINABLE,
    )


@cache
def trained(name):
    feature, path = training(name), scratch(f"{name}.semclf")
    feature.python(TRAINING).save(path)
    return feature.peer_imports, feature.peer(TRAINING), path


def applying(name):
    imports, peer, path = trained(name)
    model = semclf.load_model(path)
    return classifying(imports, lambda batch: peer.predict_proba(batch.texts), model, ["--model", path])


def new_topics():
    _, peer, path = trained("topic model")
    model = semclf.load_model(path)
    return Feature(
        "tomotopy, sklearn.feature_extraction.text",
        lambda batch: peer[0].transform(batch.texts),
        ["topics", "--model", path],
        lambda batch: top_topics(model, batch.texts),
        "topics",
    )


FEATURES = {
    "extraction": extraction,
    "rules, document level": partial(rules, "smoking", "document"),
    "rules, sentence level": partial(rules, "smoking", "sentence"),
    "rule folder": partial(rules, "chest-xray", "document"),
    **{f"training, {name}": partial(training, name) for name in MODELS},
    **{f"applying, {name}": partial(applying, name) for name in MODELS},
    "topics of new notes": new_topics,
}


def run_command(arguments, batch):
    verb, *options = arguments
    command(verb, batch.jsonl, *options, "-o", scratch("out.semclf" if verb == "train" else "out.jsonl"))


def request(client, route, batch):
    notes = [{"text": text} for text in batch.texts]
    for n in range(0, len(notes), MOST_IN_A_REQUEST):
        body = {"notes": notes[n : n + MOST_IN_A_REQUEST]} if notes[1:] else notes[0]
        assert b'"error":"' not in client.send(f"/api/{route}", body)


def on_spark(spark, apply, batch):
    assert not apply(spark.read.parquet(str(batch.parquet))).where("error IS NOT NULL").count()


def interfaces(feature):
    """Each that has the feature, with its work on a batch. It runs until the next is asked for."""
    yield "command line", partial(run_command, feature.arguments)
    yield "Python", feature.python
    if feature.route == "extract":
        nlp = semclf.load()
        yield "spaCy", lambda batch: list(nlp.pipe(batch.texts))
    if feature.route:
        with serving(*feature.arguments[1:]) as address:
            time.sleep(2)  # its processes for rules start in the background
            yield "HTTP", partial(request, Client(*address), feature.route)


def servers_cpu():
    """The processor time of the processes that are still running. psutil's own is too coarse for one note."""
    total, clock = 0, ctypes.c_int()
    for child in psutil.Process().children(recursive=True):
        if not ctypes.CDLL(None).clock_getcpuclockid(child.pid, ctypes.byref(clock)):
            total += time.clock_gettime(clock.value)
    return total


def each_batch(work, batches):
    """The mean seconds of as many batches as fit in `ENOUGH`."""
    before, deadline, taken = servers_cpu(), time.perf_counter() + ENOUGH, []
    while len(taken) < len(batches) and time.perf_counter() < deadline:
        taken.append(seconds(work, batches[len(taken)]))
    return (sum(taken) + servers_cpu() - before) / len(taken)


@cache
def times(work, sizes):
    work(TRAINING)
    gc.collect()
    gc.freeze()  # so that neither side pays for collecting this script's corpora and the other's tables
    return {size: each_batch(work, SIZES[size]) for size in sizes}


def importing(modules):
    return seconds(command, "-c", f"import {modules}", program=sys.executable)


def line(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def cell(theirs, ours):
    ratio = theirs / ours
    return f"{ratio:.{2 if ratio >= 0.01 else 4}f} ({ours * 1000:,.{2 if ours < 0.01 else 0}f} ms)"


def compare(name, feature, interface, work):
    theirs, ours = times(feature.peer, feature.sizes), times(work, feature.sizes)
    start = min(importing(feature.peer_imports) for _ in range(2)) if interface == "command line" else 0
    cells = {size: cell(theirs[size] + start, t) for size, t in ours.items()}
    peer = feature.peer_imports.split(",")[0].split(".")[0].replace("spacy", "negspacy")
    line(name, interface, peer, *(cells.get(size, "") for size in SIZES))


def main(*words):
    one = ["classify", SIZES["1 note"][0].jsonl, "--rules", "smoking"]
    for figure, arguments, target in ("semclf --help", ["--help"], 0.25), ("one note by rules", one, 1.5):
        ours, spacy = zip(
            *((seconds(command, *arguments), importing("spacy")) for _ in range(5)), strict=True
        )
        show(f"{figure}, over importing spaCy", min(ours) / min(spacy), f"under {target}")
    print()
    threadpool_limits(1)  # idle threads of BLAS spin, which would count against scikit-learn
    os.environ["OMP_NUM_THREADS"] = "1"
    line("feature", "interface", "peer", *SIZES)
    line(*["---"] * (3 + len(SIZES)))
    features = {name: make() for name, make in FEATURES.items() if all(word in name for word in words)}
    for name, feature in features.items():
        for interface, work in interfaces(feature):
            compare(name, feature, interface, work)
    with spark_session() as spark:  # last, since an idle JVM still takes processor time
        for _ in range(5):  # it compiles as it runs
            on_spark(spark, semclf.spark.extract, TRAINING)
        for name, feature in features.items():
            if feature.spark:
                compare(name, feature, "Spark", partial(on_spark, spark, feature.spark))


if __name__ == "__main__":
    main(*sys.argv[1:])
