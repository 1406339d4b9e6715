"""The stages of extraction, joined. The spaCy components call the same ones."""

import hashlib
import warnings
from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property, lru_cache
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from semclf.extraction.assertion.negex import NegEx
from semclf.extraction.layout.sections import Layout
from semclf.extraction.lexicon.concepts import Lexicon
from semclf.extraction.lexicon.cues import Values, read_cues
from semclf.extraction.lexicon.ontologies import read_concepts, vocabulary
from semclf.extraction.problems.findings import UNSAID, Reading
from semclf.extraction.problems.spans import checked
from semclf.extraction.scan.cache import cached
from semclf.extraction.scan.knowledge import compile_knowledge
from semclf.extraction.scan.phrases import Scan, Scanner
from semclf.files import Source
from semclf.notes import Concept, Finding, Note

File = str | PathLike[str] | Source
MEDLEE, ADDED = "medlee", "+"
AGAIN = (
    "Notes that were extracted with added terms, cues or sections are being extracted again, "
    "with only those that are given now."
)


class Extractor:
    """Finds the problems in notes.

    `terms` (term lists, ontologies or concepts), `cues` and `sections` add to the shipped knowledge.
    With `negex`, negspacy's NegEx decides certainty instead, as a baseline.
    """

    def __init__(
        self,
        terms: Iterable[File | Concept] = (),
        cues: Iterable[File] = (),
        sections: Iterable[File] = (),
        negex: bool = False,
    ) -> None:
        self._terms = tuple(
            term if isinstance(term, Concept) else _vocabulary(term) or _source(term)
            for term in _several(terms)
        )
        self.cues = tuple(map(_source, _several(cues)))
        self.sections = tuple(map(_source, _several(sections)))
        self.negex = negex

    def __reduce__(self) -> tuple[Any, ...]:
        return Extractor, (self._terms, self.cues, self.sections, self.negex)

    def segment(self, note: Note) -> Note:
        """The note with its sections and sentences."""
        if note.sentences:
            return note
        sections, sentences = self.layout.read(note.text)
        return replace(note, sections=sections, sentences=sentences)

    def extract(self, note: Note, spans: object = None, concepts: Iterable[str] = ()) -> Note:
        """The note with its findings, or with one for each of the `spans`.

        `concepts` saves time where only these and their kinds are needed. Such a note names no lexicon.
        """
        if spans is None and note.lexicon and self._accepts(note.lexicon):
            return note
        if spans is None and note.lexicon == MEDLEE:
            return replace(note, findings=tuple(map(self._renamed, note.findings)))
        sections, sentences = self.layout.read(note.text)
        return self.find(
            Note(note.id, note.text, note.date, note.metadata, sections, sentences), spans, concepts
        )

    def find(
        self,
        note: Note,
        spans: object = None,
        concepts: Iterable[str] = (),
        defaults: Mapping[str, Values] | None = None,
    ) -> Note:
        """As `extract`, in the note's own sentences and sections. `defaults` is what each section says."""
        wanted = tuple(concepts)
        scan = Scan(self._scanner, note, wanted)
        defaults = defaults or self.layout.defaults
        if spans is not None:
            findings = Reading(scan, note, defaults).findings_at(checked(spans, note.text))
        else:
            findings = Reading(scan, note, defaults).findings(scan.leads) if scan.leads else []
            findings = [finding for finding in findings if finding.is_a(*wanted)] if wanted else findings
        if self.negex:
            findings = self._negex.judge(note, findings)
        return replace(note, findings=tuple(findings), lexicon=None if wanted else self.fingerprint)

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything that could change a finding."""
        added = [[_content(each) for each in group] for group in (self._terms, self.cues, self.sections)]
        return _own_digest() + (ADDED + _hash((added, self.negex)) if any(added) or self.negex else "")

    def _accepts(self, lexicon: str) -> bool:
        """A note that was extracted with additions keeps them, unless other additions are asked for."""
        if self.fingerprint in (lexicon, lexicon.partition(ADDED)[0]):
            return True
        if ADDED in lexicon:
            warnings.warn(AGAIN, stacklevel=1)
        return False

    @cached_property
    def terms(self) -> tuple[Concept, ...]:
        """The concepts that were added."""
        return tuple(c for t in self._terms for c in ([t] if isinstance(t, Concept) else read_concepts(t)))

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.sections)

    @property
    def lexicon(self) -> Lexicon:
        return self._scanner.problems.lexicon

    @cached_property
    def _scanner(self) -> Scanner:
        cues = (cue for file in self.cues for cue in read_cues(file))
        return Scanner(cached(self.fingerprint, lambda: compile_knowledge(self.terms, cues)))

    @cached_property
    def _negex(self) -> NegEx:
        return NegEx(self.cues)

    @cached_property
    def _read_name(self) -> Callable[[str], tuple[Finding, ...]]:
        return lru_cache(10_000)(lambda name: self.extract(Note("", name)).findings)

    def _renamed(self, finding: Finding) -> Finding:
        """MedLEE's finding under our name. A name such as "nonsmoker" also says something of its own."""
        ours = self._read_name(finding.problem)
        if len(ours) != 1:
            concept = self.lexicon.lookup(finding.problem)
            name, ancestors = (
                (concept.name, self.lexicon.ancestors(concept.name)) if concept else (finding.problem, ())
            )
            return replace(finding, problem=name, ancestors=ancestors)
        said = {cue.field: getattr(ours[0], cue.field) for cue in ours[0].cues}
        said = {field: value for field, value in said.items() if getattr(finding, field) == UNSAID[field]}
        return replace(finding, problem=ours[0].problem, ancestors=ours[0].ancestors, **said)


def _several(given: Any) -> Iterable[Any]:
    return [given] if isinstance(given, str | PathLike | Source | Concept) else given


def _source(file: File) -> Source:
    return file if isinstance(file, Source) else Source.read(file)


def _vocabulary(file: File) -> Path | None:
    return Path(file) if not isinstance(file, Source) and vocabulary(Path(file)) else None


def _content(added: Concept | Source | Path) -> object:
    if isinstance(added, Path):
        return _digest(vocabulary(added))
    return added.data if isinstance(added, Source) else added


def _digest(paths: Iterable[Path]) -> list[bytes]:
    digests = []
    for path in paths:
        with path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").digest())
    return digests


@cache
def _own_digest() -> str:
    files = sorted(Path(__file__).parent.rglob("*"))
    return _hash(_digest(file for file in files if file.suffix in (".py", ".tsv", ".txt")))


def _hash(parts: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(parts)).hexdigest()[:16]
