"""Makes an Extraction from the files and names that a user gives."""

from collections import deque
from collections.abc import Iterable, Iterator
from os import PathLike, fspath
from pathlib import Path
from typing import Any, TypedDict

from semclf.errors import SemclfError
from semclf.extraction.lexicon.ontologies import vocabulary
from semclf.extraction.pipeline import DEFAULT, Extraction, term_file
from semclf.extraction.stages import Stage
from semclf.files import FileCopy, FilePath
from semclf.notes import Concept

_recent: deque[tuple[Extraction, object]] = deque(maxlen=4)
"""Each with the times and sizes that its files then had."""


class ExtractionKeywords(TypedDict, total=False):
    """The keywords that change how notes are read. `semclf.extract` describes each of them."""

    terms: Iterable[FilePath | Concept]
    cues: Iterable[FilePath]
    sections: Iterable[FilePath]
    words: Iterable[FilePath]
    stages: Iterable[str | Stage]
    spacy: FilePath | None
    negex: bool
    plugins: Iterable[FilePath]


def read_extraction(
    terms: Iterable[FilePath | Concept] = (),
    cues: Iterable[FilePath] = (),
    sections: Iterable[FilePath] = (),
    words: Iterable[FilePath] = (),
    stages: Iterable[str | Stage] = (),
    spacy: FilePath | None = None,
    negex: bool = False,
    plugins: Iterable[FilePath] = (),
) -> Extraction:
    """One file or name may stand for a list of one. `negex` is short for the stage of that name."""
    if not (terms or cues or sections or words or stages or spacy or negex or plugins):
        return DEFAULT
    return Extraction(
        terms=tuple(each for term in _several(terms) for each in _read_terms(term)),
        cues=tuple(map(FileCopy.read, _several(cues))),
        sections=tuple(map(FileCopy.read, _several(sections))),
        words=tuple(map(FileCopy.read, _several(words))),
        stages=(*["negex"] * negex, *_several(stages)),
        plugins=tuple(str(Path(file).resolve()) for file in _several(plugins)),
        spacy=spacy and fspath(Path(spacy).resolve() if Path(spacy).is_dir() else spacy),  # type: ignore[arg-type]
    )


def take_extraction(keywords: dict[str, Any]) -> Extraction:
    """Removes those of `read_extraction` from a function's keywords."""
    return read_extraction(
        **{key: keywords.pop(key) for key in ExtractionKeywords.__annotations__ & keywords.keys()}
    )


def reused(extraction: Extraction) -> Extraction:
    """An equal one of an earlier call, so that a loop over notes makes its stages and pipeline once."""
    if extraction is DEFAULT or not all(isinstance(stage, str) for stage in extraction.stages):
        return extraction
    stamps = [(file.stat().st_mtime_ns, file.stat().st_size) for file in _files(extraction) if file.is_file()]
    for earlier, as_it_was in tuple(_recent):
        if (earlier, as_it_was) == (extraction, stamps):
            return earlier
    if extraction.fingerprint:  # this raises for an unknown stage, which may yet be installed
        _recent.append((extraction, stamps))
    return extraction


def _files(extraction: Extraction) -> Iterator[Path]:
    """Those that it holds by their paths, and not by their content."""
    yield from map(Path, extraction.plugins)
    yield from (file for term in extraction.terms if isinstance(term, str) for file in vocabulary(Path(term)))
    yield from Path(extraction.spacy).rglob("*") if extraction.spacy else ()


def _several(given: Any) -> Iterable[Any]:
    return [given] if isinstance(given, str | PathLike | Concept) or callable(given) else given


def _read_terms(term: FilePath | Concept) -> Iterable[Concept | FileCopy | str]:
    if isinstance(term, Concept):
        return [term]
    if Path(term).suffix.lower() in (".yaml", ".yml"):
        return _rule_terms(Path(term))
    return [term_file(term)]


def _rule_terms(path: Path) -> tuple[Concept, ...]:
    from semclf.query.tasks import own_terms
    from semclf.query.yaml_file import read_source, read_spec

    if concepts := own_terms(read_spec(read_source(path))):
        return concepts
    raise SemclfError(f"{path} has no `terms`. Name a rule file that has some, or a term list.")
