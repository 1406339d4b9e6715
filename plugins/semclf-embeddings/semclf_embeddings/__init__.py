"""Registers the feature. It is named by a string, so that other commands do not pay for its imports."""

from semclf import hookimpl


@hookimpl
def semclf_features() -> dict[str, str]:
    return {"embeddings": "semclf_embeddings.feature:Embeddings"}
