"""Registers the classifier. It is named by a string, so that other commands do not pay for its imports."""

from semclf import hookimpl


@hookimpl
def semclf_classifiers() -> dict[str, str]:
    return {"bm25": "semclf_bm25.neighbours:BM25Neighbours"}
