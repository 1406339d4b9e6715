"""Writes a comparison in each of its formats."""

import io
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec

from semclf.errors import SemclfError
from semclf.evaluation.methods import methods
from semclf.evaluation.scorecard import Estimate, Scorecard, System
from semclf.files import check_suffix
from semclf.formats.tables.delimited import Csv

COLUMNS: dict[str, type] = {
    **dict.fromkeys(
        ["system", "features", "classifier", "level", "filtered", "class", "metric", "against"], str
    ),
    **dict.fromkeys(["value", "low", "high"], float),
    "subgroup": str,
}


def text_report(comparison: Scorecard) -> bytes:
    from rich.console import Console

    from semclf.evaluation.terminal import tables

    text = io.StringIO()
    Console(file=text, width=120, force_terminal=False, force_jupyter=False).print(
        *tables(comparison), sep="\n"
    )
    return "".join(f"{line.rstrip()}\n" for line in text.getvalue().splitlines()).encode()


def json_report(comparison: Scorecard) -> bytes:
    fields = msgspec.structs.asdict(comparison) | {"methods": methods(comparison)}
    del fields["cases"]
    return msgspec.json.encode(fields) + b"\n"


def csv_report(comparison: Scorecard) -> bytes:
    """One figure a row. A row with `against` is a paired difference."""
    store, file = Csv(COLUMNS, for_people=True, scratch=None), io.BytesIO()
    store.write([store.pack(list(_rows(comparison)))], file)
    return file.getvalue()


def html_report(comparison: Scorecard) -> bytes:
    from semclf.evaluation.page import page

    return page(comparison).encode(errors="replace")


FORMATS: dict[str, Callable[[Scorecard], bytes]] = {
    "text": text_report,
    "json": json_report,
    "csv": csv_report,
    "html": html_report,
}
SUFFIXES = {"txt": "text", "jsonl": "json", "htm": "html"}


def choose_format(path: Path | None, name: str | None = None) -> Callable[[Scorecard], bytes]:
    check_suffix(path, name)
    chosen = (name or (path.suffix[1:] if path else "json")).lower()
    if (writer := FORMATS.get(SUFFIXES.get(chosen, chosen))) is None:
        raise SemclfError(f"A report is {', '.join(FORMATS)}, not '{chosen}'. Change the suffix or --format.")
    return writer


def _rows(comparison: Scorecard) -> Iterator[list[object]]:
    differences = {(d.first, d.second): d for d in (*comparison.levels, *comparison.against_best)}.values()
    for result in comparison.results:
        yield from _figures(result.system, result.metrics)
        for label, figures in result.classes.items():
            yield from _figures(result.system, figures, label=label)
        for d in (d for d in differences if d.first == result.name):
            gaps = {name: gap.estimate for name, gap in d.gaps.items()}
            yield from _figures(result.system, gaps, against=d.second)
        for value, subgroup in result.subgroups.items():
            yield from _figures(result.system, subgroup.metrics, subgroup=value)
    for label, cases in (comparison.expected_cases or {}).items():
        figures = {"prevalence": comparison.prevalence[label], "expected_cases": cases}
        yield from _figures(System("corpus"), figures, label=label)


def _figures(
    system: System, figures: dict[str, Estimate], label: str = "", against: str = "", subgroup: str = ""
) -> Iterator[list[object]]:
    whose = system.name, system.features, system.classifier, system.level, system.filtered
    for name, e in figures.items():
        yield [*whose, label, name, against, e.value, e.low, e.high, subgroup]
