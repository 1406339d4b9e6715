"""`semclf extract --explain`."""

import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from typer import Exit

from semclf.cli.console import warn
from semclf.cli.options import Destination, Input
from semclf.errors import RecordError, SemclfError
from semclf.notes import Rejected

if TYPE_CHECKING:
    from semclf.extraction.pipeline import Extraction


def explain_notes(
    source: Input, extraction: "Extraction", spans: str | None, to: Destination, protect: list[Path]
) -> None:
    """Writes each note's explanation as text or as a line of JSON, and exits 1 if a record was rejected."""
    from semclf.extraction.explaining.explainer import explain
    from semclf.files import atomic
    from semclf.highlight import printable
    from semclf.runtime.jobs import read_spans

    path = Path(to.output) if to.output else None
    form = to.format or (path.suffix.lower().lstrip(".") if path else "text")
    if form not in ("text", "txt", "jsonl"):
        raise SemclfError("An explanation is text or JSON Lines. Name a .txt or .jsonl file, or none.")
    rejected = False
    with ExitStack() as stack:
        out = sys.stdout
        if path:
            source.check_output(path, *protect)
            out = stack.enter_context(stack.enter_context(atomic(path)).open("w", encoding="utf-8"))
        for note in source.notes(spans):
            try:
                if isinstance(note, Rejected):
                    raise RecordError(note.error)
                found = explain(extraction, note, read_spans(note.metadata[spans]) if spans else None)
            except RecordError as error:
                warn(f"Note {note.id} is not explained: {error}")
                rejected = True
                continue
            shown = msgspec.json.encode(found).decode() if form == "jsonl" else printable(f"{found}\n")
            print(shown, file=out)
    if rejected:
        raise Exit(1)
