"""Where `rules query` and `rules coverage` write, and in which format."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from semclf.cli.options import Input, Output
from semclf.errors import SemclfError

FORMATS = {".txt": "text", ".json": "json", ".jsonl": "jsonl"}


@dataclass
class Report:
    output: Output = None
    format: Annotated[
        Literal["text", "json", "jsonl"] | None,
        Option(help="A report to read, one JSON document, or one a line."),
    ] = None

    @contextmanager
    def printing(self, default: str, source: Input, *inputs: Path) -> Iterator[str]:
        """Gives the format. What the block prints goes to the output, which gets all of it or none."""
        from semclf.files import atomic

        if self.output is None or self.output == "-":
            yield self.format or default
            return
        path = Path(self.output).resolve()
        source.check_output(path, *inputs)
        if not (format := self.format or FORMATS.get(Path(self.output).suffix.lower())):
            raise SemclfError(f"End {self.output} with one of {', '.join(FORMATS)}, or give --format.")
        with atomic(path) as scratch, scratch.open("w", encoding="utf-8") as file, redirect_stdout(file):
            if path.exists():
                shutil.copymode(path, scratch)
            yield format
