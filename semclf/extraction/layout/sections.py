"""Lays a note out in sections and sentences."""

from collections.abc import Iterable

from msgspec import Struct

from semclf.extraction.layout.headers import PART, Headers
from semclf.extraction.layout.plain import PlainText
from semclf.extraction.layout.sentences import BULLET, Splitter
from semclf.extraction.layout.wraps import unwrapped
from semclf.files import FileCopy
from semclf.notes import Section, Sentence


class Open(Struct):
    """A section that may still grow."""

    name: str
    start: int
    end: int
    body: int


class Layout:
    def __init__(self, files: Iterable[FileCopy] = ()) -> None:
        self._splitter, self._headers = Splitter(), Headers(files)
        self.defaults = self._headers.defaults

    def read(self, text: str) -> tuple[tuple[Section, ...], tuple[Sentence, ...]]:
        """A known section's header is a sentence of its own; any other label stays with its words."""
        if plain := PlainText.of(text):
            return plain.restored(self._read(plain.text))
        return self._read(text)

    def _read(self, text: str) -> tuple[tuple[Section, ...], tuple[Sentence, ...]]:
        text = unwrapped(text)
        sentences: list[Sentence] = []
        sections: list[Open] = []
        main: Open | None = None
        part: Open | None = None
        previous = 0
        for start, end, name, body in self._headers.cut(text, self._splitter.split(text)):
            breaks = text.count("\n", previous, start)
            if name:
                part = Open(name, start, end, body)
                sections.append(part)
                if self._is_main(text, name, main, breaks):
                    main, part = part, None
                    if name in self.defaults:
                        sentences.append(Sentence(start, body))
                        start = end - len(text[body:end].lstrip())
            elif breaks:
                part = None
                if main and breaks > 1 and self._ends_at_paragraph(main) and not BULLET.match(text, start):
                    main = None
            if start < end:
                sentences.append(Sentence(start, end))
            if main:
                main.end = end
            if part:
                part.end = end
            previous = end
        return tuple([Section(s.name, s.start, s.end, s.body) for s in sections]), tuple(sentences)

    def _is_main(self, text: str, name: str, main: Open | None, breaks: int) -> bool:
        """An unknown header is nested, unless it is set out as the one above is."""
        if known := self._headers.names.get(name):
            return known != PART
        if main is None:
            return True
        inline = "\n" not in text[main.body : main.body + 3]
        return main.end > main.body and (breaks > 1 or (breaks == 1 and inline))

    def _ends_at_paragraph(self, main: Open) -> bool:
        """A new paragraph of prose is no longer, say, family history."""
        return main.end > main.body and bool(self.defaults.get(main.name))
