"""Times every feature through each interface that has it, beside its peer: python benchmarks/everything.py

A cell is our speed as a multiple of the peer's, in the processor time of all processes, and then our time.
Each side warms up on other notes, and is timed on notes that it has not seen. A command's time includes its
start, so the peer's then includes the import of its library. The other interfaces are already running.
Rules have no peer: they stand beside negspacy, which only extracts. Our classifiers also give evidence, and
our topics also extract findings unless they are of words; their peers do neither. A feature that no peer has
stands beside our own extraction of the same notes, through the same interface. The notes are the last VAERS
reports, Open-i and MACCROBAT. Words as arguments choose features.
"""

import ctypes
import gc
import os
import runpy
import sys
import time
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import bodies
import psutil
from common import PEER, Client, command, seconds, serving, show, spark_session
from sklearn.ensemble import AdaBoostClassifier
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits
from training import topic_peer
from workloads import (
    SIZES,
    TRAINABLE,
    TRAINING,
    WARM_UP,
    as_a_sample,
    as_it_is,
    in_cells,
    in_files,
    of_patients,
    scratch,
)

import semclf
import semclf.spark
from semclf.api.topics import top_topics
from semclf.formats.documents import plain_text

ENOUGH = 0.3
"""Seconds after which a cell takes no more batches."""
TOPICS, MOST_IN_A_REQUEST = 20, 1000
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
    peer: Callable | None
    arguments: list
    """The command's verb and options."""
    python: Callable | None
    route: str = ""
    spark: Callable | None = None
    sizes: tuple = tuple(SIZES)
    form: Callable = as_it_is
    """Gives the batch as this feature must have it."""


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
        ["train", "--features", features, "--classifier", classifier, "--jobs", 1, "-o", scratch("model")],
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


def unrivalled(line, python=None, **others):
    return Feature("", None, line.split(), python, **others)


def documents(body):
    def python(batch):
        return [semclf.extract(plain_text(text)) for text in batch.texts]

    form, spark = partial(in_cells, body), semclf.spark.extract
    return unrivalled("extract", python, route="extract", spark=spark, form=form)


def files(body, suffix):
    def python(batch):
        return [semclf.extract(note) for note in semclf.read_notes(batch.source)]

    sizes = "1 note", "1,000", "1 note of 10 case reports"
    return unrivalled("extract", python, sizes=sizes, form=partial(in_files, body, suffix))


def staging():
    plugin = scratch("stage.py")
    plugin.write_text(
        "import semclf\nfrom msgspec.structs import replace\n"
        "def first(): return lambda notes: [replace(note, findings=note.findings[:1]) for note in notes]\n"
        "@semclf.hookimpl\ndef semclf_stages(): return {'first': first}"
    )
    stage = {"stages": ["first"], "plugins": [plugin]}
    return unrivalled(
        f"extract --stage first --plugin {plugin}",
        lambda batch: [semclf.extract(text, **stage) for text in batch.texts],
        route="extract",
        spark=partial(semclf.spark.extract, **stage),
    )


def patients():
    folder = semclf.load_rules("phenotypes")
    return unrivalled(
        "classify --rules phenotypes --level patient",
        lambda batch: list(semclf.classify_patients(batch.source, folder)),
        spark=partial(semclf.spark.classify, classifier=folder, level="patient"),
        form=of_patients,
    )


def study(verb, output, form=as_it_is, **keywords):
    """The options of these commands are the keywords of their functions."""

    def python(batch):
        getattr(semclf, verb)(batch.source, **keywords).save(scratch(output))

    options = " ".join(f"--{key.replace('_', '-')} {value}" for key, value in keywords.items())
    return unrivalled(f"{verb} {options} -o {scratch(output)}", python, sizes=TRAINABLE, form=form)


FEATURES = {
    "extraction": extraction,
    "rules, document level": partial(rules, "smoking", "document"),
    "rules, sentence level": partial(rules, "smoking", "sentence"),
    "rule folder": partial(rules, "chest-xray", "document"),
    **{f"training, {name}": partial(training, name) for name in MODELS},
    **{f"applying, {name}": partial(applying, name) for name in MODELS},
    "topics of new notes": new_topics,
    "documents, HTML": partial(documents, bodies.html),
    "documents, RTF": partial(documents, bodies.rtf),
    "documents, C-CDA": partial(documents, bodies.cda),
    "documents, Word": partial(files, bodies.word, "docx"),
    "documents, PDF": partial(files, bodies.pdf, "pdf"),
    **{
        f"the chart as {suffix}": partial(unrivalled, f"extract --mentions all -o {scratch('out')}.{suffix}")
        for suffix in ("csv", "xlsx", "html", "xml")
    },
    "the chart as FHIR": partial(unrivalled, "extract --format fhir", form=of_patients),
    "explaining": partial(unrivalled, "extract --explain", lambda b: [*map(semclf.explain, b.texts)]),
    "a stage": staging,
    "phenotypes, patient level": patients,
    "suggesting phrases": partial(unrivalled, "rules suggest infection"),
    "sampling": partial(study, "sample", "out.xlsx", rules="infection"),
    "evaluating a sample": partial(study, "evaluate", "out.json", as_a_sample, rules="infection"),
    "a report as a page": partial(study, "evaluate", "out.html", rules="infection"),
    "an operating point": partial(
        study, "train", "out.semclf", classifier="logistic", operating_point="sensitivity=0.9", jobs=1
    ),
}


def run_command(arguments, batch):
    output = [] if "-o" in arguments else ["-o", scratch("out.jsonl")]
    command(*arguments, batch.source, *output)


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
    if feature.python:
        yield "Python", feature.python
    if feature.route == "extract" and feature.peer:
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


def each_batch(work, form, batches):
    """The mean seconds of as many batches as fit in `ENOUGH`."""
    before, deadline, taken = servers_cpu(), time.perf_counter() + ENOUGH, []
    while len(taken) < len(batches) and time.perf_counter() < deadline:
        taken.append(seconds(work, form(batches[len(taken)])))
    return (sum(taken) + servers_cpu() - before) / len(taken)


@cache
def times(work, sizes, form):
    work(form(WARM_UP))
    gc.collect()
    gc.freeze()  # so that neither side pays for collecting this script's corpora and the other's tables
    return {size: each_batch(work, form, SIZES[size]) for size in sizes}


def importing(modules):
    return seconds(command, "-c", f"import {modules}", program=sys.executable)


def line(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def cell(theirs, ours):
    ratio = theirs / ours
    return f"{ratio:.{2 if ratio >= 0.01 else 4}f} ({ours * 1000:,.{2 if ours < 0.01 else 0}f} ms)"


EXTRACTING = {}
"""The times of our own extraction, by interface."""


def compare(name, feature, interface, work):
    ours, start = times(work, feature.sizes, feature.form), 0
    if name == "extraction":
        EXTRACTING[interface] = ours
    theirs = times(feature.peer, feature.sizes, feature.form) if feature.peer else EXTRACTING[interface]
    if feature.peer and interface == "command line":
        start = min(importing(feature.peer_imports) for _ in range(2))
    cells = {size: cell(theirs[size] + start, t) for size, t in ours.items()}
    peer = feature.peer_imports.split(",")[0].split(".")[0].replace("spacy", "negspacy")
    line(name, interface, peer or "our extraction", *(cells.get(size, "") for size in SIZES))


def main(*words):
    one = ["classify", SIZES["1 note"][0].source, "--rules", "smoking"]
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
    chosen = ["extraction", *(name for name in FEATURES if all(word in name for word in words))]
    features = {name: FEATURES[name]() for name in dict.fromkeys(chosen)}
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
