"""The file to which a review adds each answer at once."""

import datetime
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from semclf.errors import SemclfError
from semclf.experiments.reviews import Reviews, read_reviews


class LoggedAnswer(Struct, frozen=True, omit_defaults=True):
    """One line of the file that `--labels` reads. It holds no note text."""

    id: str | int
    label: Any
    reviewer: str = ""
    sample_stratum: str = ""
    sample_weight: str | float = ""
    """With these two, the answers can be weighted without the sheet."""
    settles: bool = False
    undoes: bool = False
    """It takes back the reviewer's latest answer, and has the label that stood before."""
    time: str = ""


class AnswerLog:
    """It is only ever added to, and read anew for each request, so any number of tabs may share it."""

    def __init__(self, path: Path, others: Sequence[Path] = ()) -> None:
        self.path, self._others = path, others

    @property
    def files(self) -> list[Path]:
        return [file for file in (*self._others, self.path) if file.exists()]

    def reviews(self) -> Reviews:
        return read_reviews(self.files)

    def add(self, answer: LoggedAnswer) -> None:
        """It is on the disk when this returns."""
        line = replace(answer, time=datetime.datetime.now().astimezone().isoformat(timespec="seconds"))
        try:
            with self.path.open("ab+", buffering=0) as file:
                file.seek(max(0, file.tell() - 1))
                unfinished = file.read(1) not in (b"", b"\n")  # as an editor may leave the last line
                file.write((b"\n" if unfinished else b"") + msgspec.json.encode(line) + b"\n")
                os.fsync(file.fileno())
        except OSError as error:
            raise SemclfError(
                f"The answer was not saved. Cannot write {self.path}: {error.strerror}."
            ) from None

    def standing(self, reviewer: str) -> list[LoggedAnswer]:
        """The reviewer's answers that have not been undone, the latest last."""
        answers: list[LoggedAnswer] = []
        lines = self.path.read_bytes() if self.path.exists() else b""
        for answer in msgspec.json.Decoder(LoggedAnswer).decode_lines(lines):
            if answer.reviewer.casefold() != reviewer.casefold():
                continue
            if answer.undoes:
                del answers[-1:]
            else:
                answers.append(answer)
        return answers

    def undo(self, reviewer: str) -> str | None:
        """Gives the id of the note whose answer was taken back."""
        if not (answers := self.standing(reviewer)):
            return None
        last = answers.pop()
        earlier = [each.label for each in answers if (each.id, each.settles) == (last.id, last.settles)]
        self.add(replace(last, label=earlier[-1] if earlier else "", undoes=True))
        return str(last.id)
