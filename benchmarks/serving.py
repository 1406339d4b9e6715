"""Measures `semclf serve` on loopback: latency, rescoring after an edit, and answers under load.

python benchmarks/serving.py [../shared/corpora/smoking/notes.jsonl]

Connections stay open. A client's own time is on both sides of the latency ratio, so two clients are shown.
"""

import json
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median
from time import perf_counter

import msgspec
import requests
from common import CORPORA, ROOT, Client, seconds, serving

import semclf
from semclf import read_notes
from semclf.query.diagnostics import RuleText
from semclf.web.offer import Offer
from semclf.web.workbench.lists import Search

NOTES = CORPORA / "smoking/notes.jsonl"
CLIENTS, REQUESTS = 32, 20_000


elapsed = partial(seconds, clock=perf_counter)


class UsualClient(Client):
    name = "requests"

    def __init__(self, port, token):
        super().__init__(port, token)
        self.session, self.url = requests.Session(), f"http://127.0.0.1:{port}"
        self.session.trust_env = False  # no proxy

    def send(self, path, body=None):
        method = "POST" if body else "GET"
        self.session.request(method, self.url + path, json=body, headers=self.headers).raise_for_status()


def latency(client, texts):
    """Runs of each request take turns, so that a busy machine slows them alike."""
    times = {"health": [], "triage": [], "infection": []}
    for start in 3 * [*range(0, len(texts), 50)]:
        for name, taken in times.items():
            for text in texts[start : start + 50]:
                body = None if name == "health" else {"text": text, "classifier": name}
                taken.append(elapsed(client.send, "/api/classify" if body else "/health", body))
    health, model, rules = (median(taken) * 1000 for taken in times.values())
    print(f"with {client.name}, a health check takes {health:.2f} ms, and a triage note:")
    for name, taken in {"the model lda:12 with auc-svm": model, "the infection rules": rules}.items():
        print(f"  by {name}, {taken:.2f} ms: {taken / health:.2f} times that (target: at most 3)")


def first_answers():
    """On the largest corpus that the workbench holds: how long until the page has something to show."""
    text = (ROOT / "rules/smoking.yaml").read_text("utf-8").replace("tobacco use]", "tobacco use, fall]")
    notes = list(islice(semclf.read_notes(CORPORA / "triage/neiss.csv"), 50_000))
    bench = Offer(
        ["smoking"], notes=notes, label="admitted", relabel={"SMOKER": "1", "UNKNOWN": "0"}
    ).workbench
    bench.warm()
    source = RuleText(ROOT / "rules/smoking.yaml", text)
    searches = {
        "id": "1401",
        "words": "ladder roof",
        "concept": "fracture",
        "xpath": "//medication[@dose > 5]",
    }
    times = {"opening": elapsed(bench.score, source)}
    times["an edit"] = elapsed(bench.score, RuleText(source.path, text.replace("ago < 1", "ago < 2")))
    times |= {
        kind: elapsed(bench.search, source, Search(kind, value), slice(100))
        for kind, value in searches.items()
    }
    print(
        "first answers on 50,000 notes (target: 1 s):", ", ".join(f"{k} {t:.2f} s" for k, t in times.items())
    )


def rescoring(client, notes):
    """All that the page asks for after a keystroke. No edit is sent twice."""
    text = (ROOT / "rules/smoking.yaml").read_text("utf-8")

    def edit(years):
        draft = {"file": "smoking.yaml", "text": text.replace("ago < 1", f"ago < {years}")}
        client.send("/api/workbench/inspect", draft | {"note": 0})
        while (scores := json.loads(client.send("/api/workbench/score", draft)))["share"] < 1:
            pass
        assert scores["figures"]["judged"] == len(notes) and bool(scores["changed"]) == (years > 1)

    opening = elapsed(edit, 1)
    edited = median(elapsed(edit, years) for years in range(10, 19))
    extracted = elapsed(lambda: [semclf.extract(note) for note in notes], rounds=3)
    print(f"extracting {len(notes)} notes: {extracted:.3f} s; first scoring them: {opening:.3f} s")
    print(f"rescoring an edit: {edited:.3f} s, {edited / extracted:.2f} of extracting (target: under 1)")


def load(connect, model, texts):
    """Every answer is compared with the Python API's, and has its own id."""
    rules = semclf.load_rules("infection")
    kinds = [
        ("/api/classify", {"classifier": "triage"}, model.classify),
        ("/api/classify", {"classifier": "infection"}, rules.classify),
        ("/api/extract", {}, semclf.extract),
    ]
    cases = [
        (path, {"text": text, **options}, json.loads(msgspec.json.encode(answer(text))))
        for text in texts
        for path, options, answer in kinds
    ]

    def work(first):
        client, outcomes = connect(), Counter()
        for n in range(first, REQUESTS, CLIENTS):
            path, body, expected = cases[n % len(cases)]
            try:
                answer = json.loads(client.send(path, body | {"id": n}))
            except OSError:
                client, outcome = connect(), "errors"
            else:
                answer.pop("semclf", None)
                outcome = "right" if answer == expected | {"id": str(n)} else "wrong"
            outcomes[outcome] += 1
        return outcomes

    started = perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        outcomes = sum(pool.map(work, range(CLIENTS)), Counter())
    rate = REQUESTS / (perf_counter() - started)
    print(
        f"{CLIENTS} clients, {outcomes.total():,} requests, {rate:,.0f} a second: "
        f"{outcomes['errors']} errors and {outcomes['wrong']} wrong answers (target: none)"
    )


def main(path=NOTES):
    texts = [note.text for note in read_notes("demo:triage")]
    model = semclf.train("demo:triage", label="icu", split="split", features="lda:12", classifier="auc-svm")
    with tempfile.TemporaryDirectory() as scratch:
        model.save(saved := Path(scratch, "triage.model"))
        rules = "--rules", "smoking", "--rules", "infection"
        with serving(path, "--label", "label", *rules, "--model", saved) as address:
            rescoring(Client(*address), list(read_notes(path)))
            latency(UsualClient(*address), texts)
            latency(Client(*address), texts)
            load(partial(Client, *address), model, texts)
    first_answers()


if __name__ == "__main__":
    main(*sys.argv[1:])
