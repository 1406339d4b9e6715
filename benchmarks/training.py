"""Models from raw text, beside their peers on one core: python benchmarks/training.py [linear] [topics]

Each figure is our speed as a multiple of the peer's, in processor time, with imports and compiling left out.
Both sides start from strings and end with a classifier. Our topics also extract findings; the peer's do not.
The peer makes 200 sweeps, and we make our default number, which falls as the corpus grows.
"""

import sys
from functools import partial

import tomotopy
from common import read_rows, seconds, show
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from threadpoolctl import threadpool_limits

import semclf

SWEEPS = 200


def corpus(name, size=10_000):
    rows = read_rows(f"triage/{name}.csv")[-size:]
    return [row["text"] for row in rows], [row.get("admitted") or row["hospitalised"] for row in rows]


def tfidf_pipeline():
    return make_pipeline(
        TfidfVectorizer(ngram_range=(1, 2), min_df=2), LogisticRegression(C=10, max_iter=1000)
    )


def their_topics(texts, labels):
    model, words = tomotopy.LDAModel(k=50, min_df=2, seed=1), CountVectorizer(stop_words="english")
    analyse = words.build_analyzer()

    def proportions(texts):
        notes = [analyse(text) or ["-"] for text in texts]
        if model.global_step:
            return model.infer([model.make_doc(note) for note in notes], workers=1)[0]
        for note in notes:
            model.add_doc(note)
        model.train(SWEEPS, workers=1)
        return [note.get_topic_dist() for note in model.docs]

    return make_pipeline(FunctionTransformer(proportions), LogisticRegression()).fit(texts, labels)


def ours(features, texts, labels):
    return semclf.train(texts, labels, features=features, classifier="logistic", jobs=1)


def best_of(rounds, theirs, own):
    """The least time of each. They take turns, so that a busy spell slows both."""
    return map(min, *([seconds(theirs), seconds(own)] for _ in range(rounds)))


def linear():
    for name in "neiss", "vaers":
        data = corpus(name)
        theirs, own = best_of(7, partial(tfidf_pipeline().fit, *data), partial(ours, "words", *data))
        show(f"{name}: linear training, times scikit-learn", theirs / own, 2, f"{own:.2f} s")


def topics():
    long = [row["text"] for row in read_rows("notes/mtsamples.jsonl")[-300:]]
    ours("lda:50", *corpus("vaers", 300)).classify_all(long[:5])
    for name in "neiss", "vaers":
        data = corpus(name)
        theirs, own = best_of(3, partial(their_topics, *data), partial(ours, "lda:50", *data))
        show(f"{name}: lda:50 training, times tomotopy", theirs / own, 2, f"{own:.2f} s")
    peer, model = their_topics(*data), ours("lda:50", *data)
    theirs, own = best_of(3, partial(peer.predict_proba, long), partial(model.classify_all, long))
    show("lda:50 on new long notes, times tomotopy", theirs / own, 2, f"{own:.2f} s")


if __name__ == "__main__":
    with threadpool_limits(1):
        for part in sys.argv[1:] or ("linear", "topics"):
            {"linear": linear, "topics": topics}[part]()
