"""What a user added to the extractor, by content, so that a model needs no other file."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from msgspec import Struct

from semclf.files import Source
from semclf.notes import Concept, Note

if TYPE_CHECKING:
    from semclf.extraction.extractor import Extractor


class Additions(Struct, frozen=True, dict=True):
    terms: tuple[Concept, ...] = ()
    cues: tuple[Source, ...] = ()
    sections: tuple[Source, ...] = ()

    @classmethod
    def read(
        cls, terms: Iterable[Concept | str | Path], cues: Iterable[str | Path], sections: Iterable[str | Path]
    ) -> Self:
        if not (terms or cues or sections):
            return cls()
        from semclf.extraction.extractor import Extractor

        given = Extractor(terms, cues, sections)
        given.extract(Note("", ""))  # so that a faulty file is refused under its own name
        cue_files, section_files = (
            tuple(
                Source(f"{kind} file{file.suffix}", file.data) for file in files
            )  # a path may name a person
            for kind, files in (("cue", given.cues), ("section", given.sections))
        )
        return cls(given.terms, cue_files, section_files)

    @cached_property
    def extractor(self) -> "Extractor":
        from semclf.extraction.extractor import Extractor

        return Extractor(self.terms, self.cues, self.sections)
