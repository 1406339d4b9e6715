"""The one value that says how notes are extracted, and runs its stages over a batch of them."""

import inspect
import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from importlib.metadata import distributions
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from msgspec import Struct
from msgspec.structs import replace

from semclf.blame import describe
from semclf.errors import SemclfError
from semclf.extraction.adoption import with_our_chart
from semclf.extraction.fingerprints import digest, digest_of_files, shipped_fingerprint
from semclf.extraction.lexicon.ontologies import read_concepts, vocabulary
from semclf.extraction.stages import Stage, merged, run_stage
from semclf.files import FileCopy
from semclf.notes import Concept, Note
from semclf.registry import Registry
from semclf.specs import PluginSpec

if TYPE_CHECKING:
    from semclf.extraction.extractor import Extractor

MEDLEE, EDITED, ADDED = "medlee", "edited", "+"
"""What a note's `lexicon` says of mentions that are MedLEE's, edited in spaCy, or found with additions."""
KNOWLEDGE = "terms", "cues", "sections", "words"
AGAIN = (
    "Notes that were extracted with added terms, cues, sections or stages are being extracted again, "
    "with only those that are given now."
)


class Extraction(Struct, frozen=True, dict=True, omit_defaults=True):
    """Our own stage with what a user adds to its knowledge, and then the user's stages.

    It holds files by their content, so that it travels whole to a worker, to Spark and into a model.
    """

    terms: tuple[Concept | FileCopy | str, ...] = ()
    """A string is the path of a vocabulary that is too large to hold."""
    cues: tuple[FileCopy, ...] = ()
    sections: tuple[FileCopy, ...] = ()
    words: tuple[FileCopy, ...] = ()
    stages: tuple[Any, ...] = ()
    """Each is a name with its arguments, or a `Stage` itself."""
    plugins: tuple[str, ...] = ()
    """The plugin files in which to look for those names."""
    spacy: str | None = None
    """The name or folder of a spaCy pipeline, which runs before the `stages`."""

    def extract(self, note: Note, spans: object = None, concepts: Iterable[str] = ()) -> Note:
        return self.extract_all([note], None if spans is None else [spans], concepts)[0]

    def extract_all(
        self, notes: Sequence[Note], spans: Sequence[object] | None = None, concepts: Iterable[str] = ()
    ) -> list[Note]:
        """The notes with their mentions. One that has been extracted in this way already is left as it is.

        `spans` gives each note exactly one finding for each of its `(start, end)` pairs. `concepts` saves
        time where only these and their kinds are needed: it may also name whole fields of a Note, such as
        `findings` or `patient`. Such a note names no lexicon, since it may lack mentions.
        """
        results = list(notes) if spans is not None else [self._kept(note) for note in notes]
        todo = [i for i, result in enumerate(results) if spans is not None or result is None]
        wanted = () if self.stages or self.spacy else tuple(concepts)  # a user's stage may need any mention
        batch = self.extractor([notes[i] for i in todo], spans, wanted) if todo else []
        for i, note in zip(todo, batch if wanted else self.finish(batch), strict=True):
            results[i] = note
        return results  # type: ignore[return-value]

    def finish(self, notes: list[Note]) -> list[Note]:
        """Runs the user's stages on what our own has found, and gives the notes the fingerprint."""
        for name, stage in self._stages if notes else ():
            notes = run_stage(name, stage, notes, self.extractor.lexicon_of)
        return [replace(note, lexicon=self.fingerprint) for note in notes]

    def with_terms(self, concepts: Iterable[Concept]) -> Self:
        return replace(self, terms=(*self.terms, *added)) if (added := tuple(concepts)) else self

    def with_knowledge_of(self, other: "Extraction") -> Self:
        return replace(self, **{kind: getattr(self, kind) + getattr(other, kind) for kind in KNOWLEDGE})

    def portable(self) -> Self:
        """As a model file keeps it: it needs no other file, and names none, as a path may name a person."""
        if not all(isinstance(stage, str) for stage in self.stages):
            raise SemclfError("A model keeps its stages by name. Offer yours through `semclf_stages`.")
        if self._added:
            self.extractor([Note("", "")])  # so that a faulty file is refused under its own name
        cues, sections, words = (
            tuple(FileCopy(f"{kind} file{file.suffix}", file.data) for file in files)
            for kind, files in (("cue", self.cues), ("section", self.sections), ("word", self.words))
        )
        return replace(self, terms=self.concepts(), cues=cues, sections=sections, words=words)

    def concepts(self) -> tuple[Concept, ...]:
        """Those that `terms` adds."""
        return tuple(
            concept
            for term in self.terms
            for concept in (
                [term]
                if isinstance(term, Concept)
                else read_concepts(Path(term) if isinstance(term, str) else term)
            )
        )

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything that could change a mention."""
        stages = [self._stage_version(stage) for stage in self.stages]
        stages += [_spacy_version(self.spacy)] if self.spacy else []
        added = ADDED + digest((self._added, stages)) if self._added or stages else ""
        return shipped_fingerprint() + added

    @cached_property
    def extractor(self) -> "Extractor":
        """Our own stage. Extractions that add the same knowledge share one."""
        from semclf.extraction.extractor import Extractor

        key = shipped_fingerprint() + self._added
        return _shelf(key).setdefault(
            key, Extractor(key, self.concepts, self.cues, self.sections, self.words)
        )

    @cached_property
    def _added(self) -> str:
        groups = [getattr(self, kind) for kind in KNOWLEDGE]
        return digest([list(map(_content, group)) for group in groups]) if any(groups) else ""

    @cached_property
    def _registry(self) -> Registry:
        return Registry(self.plugins)

    @cached_property
    def _stages(self) -> list[tuple[str, Stage]]:
        stages = [
            (stage, self._named_stage(PluginSpec.parse(stage)))
            if isinstance(stage, str)
            else (getattr(stage, "__name__", type(stage).__name__), stage)
            for stage in self.stages
        ]
        if self.spacy:
            make = self._registry.get("stages", "spacy")
            stages.insert(0, (self.spacy, make(self.spacy, self)))
        return stages

    def _named_stage(self, spec: PluginSpec) -> Stage:
        return self.make_stage(self._registry.get("stages", spec.name), spec)

    def make_stage(self, factory: Callable[..., Stage], spec: PluginSpec) -> Stage:
        signature = inspect.signature(factory)
        options = spec.options | ({"extraction": self} if "extraction" in signature.parameters else {})
        try:
            signature.bind(*spec.arguments, **options)
        except TypeError as error:
            raise SemclfError(
                f"Cannot make the stage '{spec.text}': {error}. The hook gives a factory: a class, or a "
                "function that returns the stage."
            ) from None
        try:
            return factory(*spec.arguments, **options)
        except SemclfError:
            raise
        except Exception as error:
            raise SemclfError(f"Cannot make the stage '{spec.text}': {describe(error, ())}") from error

    def _stage_version(self, stage: str | Stage) -> str:
        if not isinstance(stage, str):
            return f"object {id(stage)}"
        return f"{stage} {self._registry.version('stages', PluginSpec.parse(stage).name)}"

    def _kept(self, note: Note) -> Note | None:
        """A note that was extracted with additions keeps them, unless other additions are asked for."""
        if not note.lexicon:
            return None
        if self.fingerprint in (note.lexicon, note.lexicon.partition(ADDED)[0]):
            return note
        if note.lexicon == MEDLEE:
            return with_our_chart(self.extractor.renamed(note), self.extractor.lexicon_of)
        if note.lexicon == EDITED:
            return self._with_additions(note)
        if ADDED in note.lexicon:
            warnings.warn(AGAIN, stacklevel=1)
        return None

    def _with_additions(self, edited: Note) -> Note:
        """The edits stand. What the added knowledge changes among the other mentions is merged in."""
        if self._added:
            (plain,), (added,) = (extraction.extractor([edited]) for extraction in (DEFAULT, self))
            edited = merged(plain, edited, added)
        return self.finish([edited])[0] if self.stages else edited


def term_file(path: str | PathLike[str]) -> FileCopy | str:
    """A file of terms as `Extraction.terms` holds it."""
    return fspath(path) if vocabulary(Path(path)) else FileCopy.read(path)


def _spacy_version(name: str) -> str:
    if Path(name).is_dir():
        return digest_of_files(sorted(file for file in Path(name).rglob("*") if file.is_file()))
    return f"{name} {[found.version for found in distributions(name=name)]}"


def _content(added: Concept | FileCopy | str) -> object:
    if isinstance(added, str):
        return digest_of_files(vocabulary(Path(added)))
    return added.data if isinstance(added, FileCopy) else added


_shelf: Callable[[str], dict[str, "Extractor"]] = lru_cache(6)(lambda key: {})
"""A place for each of the extractors that were last used."""

DEFAULT = Extraction()
