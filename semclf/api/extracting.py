"""Extraction for Python programs."""

import datetime
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from semclf.notes import Note, as_note
from semclf.runtime.rule_terms import with_rule_terms

if TYPE_CHECKING:
    from spacy.language import Language

    from semclf.extraction.extractor import Extractor


def extract(
    note: str | Note, *, date: datetime.date | str | None = None, spans: object = None, **knowledge: Any
) -> Note:
    """The note with its findings. `date` dates a text; the other keywords are those of `Extractor`."""
    extractor = _added(knowledge) if knowledge else _default()
    return extractor.extract(as_note(note, date), spans)


def load(**knowledge: Any) -> "Language":
    """A spaCy pipeline that fills `doc.spans["findings"]`. The keywords are those of `Extractor`."""
    from semclf.extraction.spacy.components import pipeline

    return pipeline(**_resolved(knowledge))


def _resolved(knowledge: dict[str, Any]) -> dict[str, Any]:
    return {key: with_rule_terms(value) if key == "terms" else value for key, value in knowledge.items()}


@cache
def _default() -> "Extractor":
    from semclf.extraction.extractor import Extractor

    return Extractor()


def _added(knowledge: dict[str, Any]) -> "Extractor":
    """The files are read at each call, but loaded again only when they change."""
    from semclf.extraction.extractor import Extractor

    extractor = Extractor(**_resolved(knowledge))
    return _loaded(extractor.fingerprint).setdefault("extractor", extractor)


@lru_cache(4)
def _loaded(fingerprint: str) -> dict[str, "Extractor"]:
    return {}
