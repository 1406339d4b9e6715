"""Says what went wrong in code that is not ours, such as a plugin, without repeating any note."""

import linecache
import os
import re
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from opcode import opmap
from pathlib import Path
from types import FrameType, TracebackType

from semclf.errors import RecordError, SemclfError
from semclf.notes import Note

DEBUG = "SEMCLF_DEBUG"
"""The environment variable that `--debug` sets, so that worker processes see it too."""
BETWEEN = {"semclf", "sklearn", "pluggy", "joblib", "typer", "click", "__main__", *sys.stdlib_module_names}
"""The packages whose frames may stand between ours and a plugin's."""
WORD = re.compile(r"(\\(?:[nrt]|x\w\w|u\w{4}))|[^\W_]+")
"""The first group passes over the escapes in a string's `repr`."""
QUOTED = re.compile(r"""(?<!\w)b?(['"])(?:\\.|(?!\1).)*\1?|\d+""")
HIDDEN = "..."
LONGEST = 400

_shown: set[str] = set()


@contextmanager
def blame(part: str, notes: Iterable[Note] | None) -> Iterator[None]:
    """Turns a failure into a RecordError that names the part. `notes` is as for `describe`."""
    try:
        yield
    except (SemclfError, MemoryError):
        raise
    except Exception as error:
        raise RecordError(f"{part} failed with {describe(error, notes)}") from error


def describe(error: BaseException, notes: Iterable[Note] | None) -> str:
    """Such as `ValueError at mine.py:12: k is too large`.

    Words that the message may have taken from the `notes` are left out. None stands for notes that are not
    at hand, as in a reader: only the words that the code itself holds are then shown.
    """
    frames = list(traceback.walk_tb(error.__traceback__))
    packages = [_package(frame) for frame, _ in frames]
    foreign = next((package for package in packages if package not in BETWEEN), packages[-1])
    frame, line = [each for each, package in zip(frames, packages, strict=True) if package == foreign][-1]
    place = f"{Path(frame.f_code.co_filename).name}:{line}"
    if isinstance(error, SyntaxError):
        place = f"{Path(error.filename or '').name}:{error.lineno}"
    fault, message = f"{type(error).__name__} at {place}", " ".join(str(error).split())[:LONGEST]
    if not os.environ.get(DEBUG):
        message = _without_notes(message, error, notes)
    elif fault not in _shown:
        _shown.add(fault)
        traceback.print_exception(error)
    return f"{fault}: {message}" if message else fault


def _package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def _without_notes(message: str, error: BaseException, notes: Iterable[Note] | None) -> str:
    own = _words(_written(message, error))
    private = None if notes is None else " ".join(f"{note.text} {note.metadata}" for note in notes).lower()

    def shown(match: re.Match[str]) -> str:
        word = match[0].lower()
        is_safe = match[1] or word in own or (private is not None and word not in private)
        return match[0] if is_safe else HIDDEN

    hidden = WORD.sub(shown, message)
    if hidden == message:
        return message
    hidden = re.sub(rf"{re.escape(HIDDEN)}(\W*{re.escape(HIDDEN)})+", HIDDEN, hidden)
    return f"{hidden} (what may come from a note is left out; --debug shows it)"


def _written(message: str, error: BaseException) -> str:
    """The words of the code that raised the error, as against the values that it put into the message."""
    last: TracebackType = error.__traceback__  # type: ignore[assignment]
    while last.tb_next:
        last = last.tb_next
    code, (where,) = last.tb_frame.f_code, traceback.extract_tb(last)
    if code.co_filename.endswith(".pyx"):  # compiled, so there is no telling
        return ""
    if code.co_code[last.tb_lasti] != opmap["RAISE_VARARGS"]:
        # Python's own messages quote their values, and some kinds name only parts of the program.
        about_code = isinstance(error, TypeError | AttributeError | NameError | ImportError)
        return message if about_code else QUOTED.sub(" ", message)
    lines = linecache.getlines(where.filename)[(where.lineno or 1) - 1 : where.end_lineno]
    phrases = [text for text in code.co_consts if isinstance(text, str) and " " in text]
    return " ".join(lines + phrases)


def _words(text: str) -> set[str]:
    return {match[0].lower() for match in WORD.finditer(text)}
