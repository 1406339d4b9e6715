"""Where something stands in a rule file, and what is wrong with it."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Self

from msgspec import Struct

from semclf.errors import SemclfError, did_you_mean


class Position(Struct, frozen=True, order=True):
    """Lines and columns count from 1."""

    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class Diagnostic(Struct, frozen=True, order=True):
    place: Position
    message: str

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"


class RuleError(SemclfError):
    """A faulty rule file, with every fault that was found."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = sorted(set(diagnostics))
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class RuleText(Struct, frozen=True, dict=True):
    """A rule file's text."""

    path: Path
    text: str

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(newline.end() for newline in re.finditer("\n", self.text))]

    def place(self, index: int) -> Position:
        line = bisect_right(self._line_starts, index)
        return Position(str(self.path), line, index - self._line_starts[line - 1] + 1)

    def error(self, index: int, message: str) -> RuleError:
        return RuleError([Diagnostic(self.place(index), message)])


class Located(str):
    """A string that knows where it was written."""

    source: RuleText
    start: int

    @classmethod
    def at(cls, value: str, source: RuleText, start: int) -> Self:
        located = cls(value)
        located.source, located.start = source, start
        return located

    @cached_property
    def _indexes(self) -> list[int]:
        """Where each character stands, allowing for the quotes, escapes and folded lines around it."""
        indexes, after = [], self.start
        for character in self:
            if not character.isspace():
                after = self.source.text.find(character, after) + 1 or after
            indexes.append(max(self.start, after - 1))
        return indexes or [self.start]

    def place(self, offset: int = 0) -> Position:
        return self.source.place(self._indexes[min(offset, len(self._indexes) - 1)])

    def items(self) -> list["Located"]:
        """The parts between bars, as a term list writes several."""
        parts = re.finditer(r"[^|\s][^|]*", self)
        return [self.at(part[0].rstrip(), self.source, self._indexes[part.start()]) for part in parts]

    def fault(self, message: str, offset: int = 0) -> Diagnostic:
        return Diagnostic(self.place(offset), message)


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """The message for a name that is not known: the nearest one or, where they are few, all of them."""
    names = {each.casefold(): each for each in sorted(known)}
    hint = did_you_mean(names.get(name.casefold(), name), names.values())
    if not hint and 0 < len(names) <= 12:
        hint = f" Use one of: {', '.join(names.values())}."
    return f"Unknown {kind} '{name}'.{hint}"
