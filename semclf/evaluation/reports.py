"""Writes a comparison in each of its formats."""

import io
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec

from semclf.errors import SemclfError
from semclf.evaluation.results import Comparison
from semclf.formats.delimited import Csv

COLUMNS = dict.fromkeys(
    ["system", "features", "classifier", "level", "filtered", "class", "metric", "against"], str
)


def as_text(comparison: Comparison) -> bytes:
    from rich.console import Console

    from semclf.evaluation.terminal import tables

    text = io.StringIO()
    Console(file=text, width=120, force_terminal=False, force_jupyter=False).print(
        *tables(comparison), sep="\n"
    )
    return "".join(f"{line.rstrip()}\n" for line in text.getvalue().splitlines()).encode()


def as_json(comparison: Comparison) -> bytes:
    fields = msgspec.structs.asdict(comparison)
    del fields["cases"]
    return msgspec.json.encode(fields) + b"\n"


def as_csv(comparison: Comparison) -> bytes:
    """One figure a row. A row with `against` is a paired difference."""
    store, file = (
        Csv(COLUMNS | dict.fromkeys(["value", "low", "high"], float), for_people=True, scratch=None),
        io.BytesIO(),
    )
    store.write([store.pack(list(_rows(comparison)))], file)
    return file.getvalue()


def as_html(comparison: Comparison) -> bytes:
    from semclf.evaluation.page import page

    return page(comparison).encode(errors="replace")


FORMATS: dict[str, Callable[[Comparison], bytes]] = {
    "text": as_text,
    "json": as_json,
    "csv": as_csv,
    "html": as_html,
}
SUFFIXES = {"txt": "text", "jsonl": "json", "htm": "html"}


def choose_format(path: Path | None, name: str | None = None) -> Callable[[Comparison], bytes]:
    chosen = (name or (path.suffix[1:] if path else "json")).lower()
    if (writer := FORMATS.get(SUFFIXES.get(chosen, chosen))) is None:
        raise SemclfError(f"A report is {', '.join(FORMATS)}, not '{chosen}'. Change the suffix or --format.")
    return writer


def _rows(comparison: Comparison) -> Iterator[list[object]]:
    differences = {(d.first, d.second): d for d in (*comparison.levels, *comparison.against_best)}.values()
    for result in comparison.results:
        figures = [("", name, "", estimate) for name, estimate in result.metrics.items()]
        figures += [(label, name, "", e) for label, own in result.classes.items() for name, e in own.items()]
        figures += [
            ("", name, d.second, gap.estimate)
            for d in differences
            if d.first == result.name
            for name, gap in d.gaps.items()
        ]
        system = result.system
        for *what, estimate in figures:
            yield [
                result.name,
                system.features,
                system.classifier,
                system.level,
                system.filtered,
                *what,
                *msgspec.structs.astuple(estimate),
            ]
