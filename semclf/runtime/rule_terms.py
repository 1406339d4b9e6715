"""Lets a rule file stand wherever a term list does."""

from os import PathLike
from pathlib import Path
from typing import Any

from semclf.errors import SemclfError
from semclf.files import Source
from semclf.notes import Concept


def with_rule_terms(terms: Any) -> list[Any]:
    """The `terms` of an Extractor, with each rule file replaced by its concepts."""
    given = [terms] if isinstance(terms, str | PathLike | Source | Concept) else terms
    return [each for term in given for each in (_read(term) if _is_rule_file(term) else [term])]


def _is_rule_file(term: object) -> bool:
    return isinstance(term, str | PathLike) and Path(term).suffix.lower() in (".yaml", ".yml")


def _read(path: Any) -> tuple[Concept, ...]:
    from semclf.query.reading import read_source, read_spec
    from semclf.query.tasks import own_terms

    if concepts := own_terms(read_spec(read_source(Path(path)))):
        return concepts
    raise SemclfError(f"{path} has no `terms`. Name a rule file that has some, or a term list.")
