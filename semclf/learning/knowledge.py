"""What a user added to the extractor, by content, so that a model needs no other file."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Self

from msgspec import Struct

from semclf.files import read_text
from semclf.notes import Concept

if TYPE_CHECKING:
    from semclf.extraction.extractor import Extractor

File = tuple[str, str]
"""A suffix and a text."""


class Knowledge(Struct, frozen=True, dict=True):
    terms: tuple[Concept, ...] = ()
    cues: tuple[File, ...] = ()
    sections: tuple[File, ...] = ()

    @classmethod
    def read(
        cls, terms: Iterable[Concept | str | Path], cues: Iterable[str | Path], sections: Iterable[str | Path]
    ) -> Self:
        from semclf.extraction.ontologies import read_concepts

        def files(paths: Iterable[str | Path]) -> tuple[File, ...]:
            return tuple((Path(path).suffix, read_text(Path(path))) for path in paths)

        concepts = [
            c for term in terms for c in ([term] if isinstance(term, Concept) else read_concepts(Path(term)))
        ]
        return cls(tuple(concepts), files(cues), files(sections))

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
        for number, (suffix, text) in enumerate(files, 1):
            paths.append(Path(self._folder.name, f"{kind}-{number}.{''.join(filter(str.isalnum, suffix))}"))
            paths[-1].write_bytes(text.encode())
        return paths
