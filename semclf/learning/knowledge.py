"""What a user added to the extractor, by content, so that a model needs no other file."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Self

from msgspec import Struct

from semclf.notes import Concept, Note

if TYPE_CHECKING:
    from semclf.extraction.extractor import Extractor

File = tuple[str, bytes]
"""A suffix and the content."""


class Knowledge(Struct, frozen=True, dict=True):
    terms: tuple[Concept, ...] = ()
    cues: tuple[File, ...] = ()
    sections: tuple[File, ...] = ()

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
            tuple((p.suffix, p.read_bytes()) for p in paths) for paths in (given.cues, given.sections)
        )
        return cls(given.terms, cue_files, section_files)

    @cached_property
    def extractor(self) -> "Extractor":
        from semclf.extraction.extractor import Extractor

        return Extractor(
            terms=self.terms,
            cues=self._paths("cues", self.cues),
            sections=self._paths("sections", self.sections),
        )

    @cached_property
    def _folder(self) -> TemporaryDirectory[str]:
        return TemporaryDirectory(prefix="semclf-")

    def _paths(self, kind: str, files: tuple[File, ...]) -> list[Path]:
        paths = []
        for number, (suffix, content) in enumerate(files, 1):
            paths.append(Path(self._folder.name, f"{kind}-{number}.{''.join(filter(str.isalnum, suffix))}"))
            paths[-1].write_bytes(content)
        return paths
