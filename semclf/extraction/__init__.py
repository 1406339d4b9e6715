"""Finds what a note mentions, and what it says of each mention. `pipeline.py` is the way in."""

STAGES = {
    "negex": "semclf.extraction.negex:NegEx",
    "spacy": "semclf.extraction.spacy.stage:SpacyStage",
}
