"""Topic models against tomotopy and the published accuracies: python benchmarks/topics.py [PART ...] [--full]

The parts are speed, threads, newsgroups and triage. The last runs only when named or with --full.
"""

import argparse
import time
from functools import cache

import numpy as np
import tomotopy
from common import CORPORA, read_rows, show, timed
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import roc_auc_score

import semclf
from semclf.learning.topics.features import lda
from semclf.learning.topics.gibbs import LDA, SLDA, MedLDA
from semclf.learning.topics.ranking import AucSVM
from semclf.learning.topics.variational import VariationalMedLDA
from semclf.learning.topics.vocabulary import Vocabulary

HELD_OUT = "held-out log likelihood {:.3f} against {:.3f}"
PRIORS = {"alpha": 0.1, "beta": 0.01}
"""tomotopy's defaults. Both sides learn alpha from there."""


@cache
def rows(name):
    """The training rows, and the others."""
    every = read_rows(next(CORPORA.glob(f"*/{name}.*")))
    return [r for r in every if r["split"] == "train"], [r for r in every if r["split"] != "train"]


@cache
def corpus(name):
    """Counts and labels for training, and then for testing."""
    words = Vocabulary("words") if name == "neiss" else CountVectorizer(stop_words="english", min_df=2)
    train, test = ([row["text"] for row in part] for part in rows(name))
    y, y_test = (np.array([row.get("label") or row["admitted"] for row in part]) for part in rows(name))
    return words.fit_transform(train).astype(int), y, words.transform(test).astype(int), y_test


def token_lists(counts):
    return [[str(word) for word in np.repeat(row.indices, row.data)] for row in counts]


def halves(counts):
    """Each note's tokens, dealt into those that show its topics and those to predict."""
    shown = np.random.default_rng(0).binomial(counts.data, 0.5)
    seen = csr_matrix((shown, counts.indices, counts.indptr), counts.shape, copy=True)
    seen.eliminate_zeros()
    rows = np.flatnonzero(seen.getnnz(axis=1))
    return seen[rows], (counts - seen)[rows].tocoo()


def likelihood(proportions, topics, hidden):
    """Of a hidden token, in nats."""
    chances = np.einsum("nk,kn->n", proportions[hidden.row], topics[:, hidden.col])
    return np.log(chances) @ hidden.data / hidden.sum()


def posterior(model, seen):
    lengths = np.asarray(seen.sum(axis=1))
    return (model.transform(seen) * lengths + model.alpha_) / (lengths + model.alpha_.sum())


def as_ours(peer, n_words):
    """tomotopy's topics under our inference, so that the likelihoods differ by training alone."""
    model = LDA(peer.k)
    model.components_, model.alpha_ = np.zeros((peer.k, n_words)), np.array(peer.alpha, float)
    model.components_[:, list(map(int, peer.used_vocabs))] = [
        peer.get_topic_word_dist(k) for k in range(peer.k)
    ]
    return model


def speed(full):
    sweeps = 200 if full else 40
    for name in ("neiss", "twenty"):
        X, y, X_test, _ = corpus(name)
        y = np.array([label == "1" or label.startswith("comp") for label in y])
        notes, (seen, hidden) = token_lists(X), halves(X_test[:2000])
        for kind in (LDA, SLDA):
            kind(2, sweeps=10).fit(X[:500], np.arange(500) % 2).transform(seen)  # loads the kernels
            for k in (10, 50, 200):
                peer = (
                    tomotopy.SLDAModel(k=k, vars="b", seed=1)
                    if kind is SLDA
                    else tomotopy.LDAModel(k=k, seed=1)
                )
                for words, label in zip(notes, y, strict=True):
                    if words:
                        peer.add_doc(words, *([[float(label)]] if kind is SLDA else []))
                peer.train(0, workers=1)
                theirs, _ = timed(peer.train, sweeps, workers=1)
                ours, model = timed(kind(k, sweeps=sweeps, n_jobs=1, **PRIORS).fit, X, y)
                fits = [
                    likelihood(posterior(each.set_params(passes=20), seen), each.components_, hidden)
                    for each in (model, as_ours(peer, X.shape[1]))
                ]
                rate = f"{X.sum() * sweeps / ours / 1e6:.0f}M tokens/s; " + HELD_OUT.format(*fits)
                show(f"{name} {kind.__name__} {k}: training, times tomotopy", theirs / ours, 2, rate)
                if kind is LDA:
                    inference(name, model.set_params(passes=LDA.passes), peer, X_test[:2000])


def inference(name, model, peer, X):
    """tomotopy is timed on fewer notes, since it is slow."""
    seen, hidden = halves(X[:300])
    notes = [peer.make_doc(words) for words in token_lists(seen)]
    theirs, (proportions, _) = timed(peer.infer, notes, workers=1)
    ours, _ = timed(model.transform, many := halves(X)[0])
    fit = likelihood(posterior(model, seen), model.components_, hidden)
    peer_fit = likelihood(np.array(proportions), as_ours(peer, X.shape[1]).components_, hidden)
    rate = many.shape[0] / ours
    more = f"{rate:,.0f} notes/s; " + HELD_OUT.format(fit, peer_fit)
    show(f"{name} LDA {peer.k}: new notes, times tomotopy", rate * theirs / len(notes), 10, more)


def threads(full):
    X, y, _, _ = corpus("neiss")
    for model in LDA(50), SLDA(10), MedLDA(10, alpha=0.5, margin=64):
        model.fit(X[:500], np.arange(500) % 2)
        one, two = (timed(model.set_params(n_jobs=n).fit, X, y, clock=time.perf_counter)[0] for n in (1, 2))
        show(f"neiss {type(model).__name__} {model.n_topics}: two cores, times one", one / two, "over 1")
    train, test = ([row["text"] for row in part] for part in rows("neiss"))
    for input in ("both", "words"):
        seconds, _ = timed(lda(50).set_params(input=input, sweeps=20).fit(train[:10_000]).transform, test)
        show(f"neiss lda:50:input={input}: 1,000 notes/s from text", len(test) / seconds / 1000)


def newsgroups(full):
    for name, model, target in (
        ("binary", MedLDA(10), 0.81),
        ("binary", VariationalMedLDA(10), 0.77),
        ("twenty", MedLDA(50), 0.79),
    ):
        X, y, X_test, y_test = corpus(name)
        accuracies = []
        for seed in range(5 if name == "binary" else 1):
            features = np.sqrt(model.set_params(random_state=seed).cross_fit_transform(X, y))
            accuracies.append(AucSVM().fit(features, y).score(np.sqrt(model.transform(X_test)), y_test))
        spread = f"{min(accuracies):.3f} to {max(accuracies):.3f} over seeds" if accuracies[1:] else ""
        show(f"{name} {type(model).__name__} {model.n_topics}: accuracy", np.mean(accuracies), target, spread)


def triage(full):
    """Whether the extractor helps, and how near 50 dimensions come to a bag of words."""
    tasks = (
        ("neiss", "neiss", "admitted"),
        ("vaers", "vaers", "hospitalised"),
        ("acuity", "vaers", "life_threatening"),
    )
    inputs = [
        f"{name}:input={input}" for name in ("lda:50", "medlda:10") for input in ("words", "findings", "both")
    ]
    for task, name, column in tasks:
        train, test = (
            [r for r in part if task != "acuity" or r["hospitalised"] == "1"] for part in rows(name)
        )
        notes, held = ([semclf.extract(row["text"]) for row in part] for part in (train, test))
        aucs = {}
        for features in ("counts", "medlda:50", *inputs):
            model = semclf.train(
                notes, [row[column] for row in train], features=features, classifier="auc-svm"
            )
            scores = [decision.scores["1"] for decision in model.classify_all(held)]
            aucs[features] = roc_auc_score([row[column] for row in test], scores)
            target = f"{aucs['counts'] - 0.01:.3f}" if features == "medlda:50" else ""
            show(f"{task} {features}: AUC", aucs[features], target)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, threads, newsgroups, triage)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--full", action="store_true", help="200 sweeps in place of 40, and every part")
    given = parser.parse_args()
    for part in given.parts or list(parts)[: 4 if given.full else 3]:
        parts[part](given.full)
