"""`semclf serve`."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from semclf.cli.console import warn
from semclf.cli.options import ChosenLevel, ExtractionOptions, Input, PatientColumn, grouped
from semclf.cli.study_options import Conditions, LabelFiles, Relabel, pairs
from semclf.errors import SemclfError
from semclf.files import spare_inputs

if TYPE_CHECKING:
    from semclf.notes import Note, Rejected


@dataclass
class OptionalInput(Input):
    inputs: Annotated[
        list[str] | None,
        Argument(help="Notes for the workbench or, with --model alone, for the board.", metavar="[IN]"),
    ] = None  # type: ignore[assignment]


@dataclass
class Network:
    host: Annotated[str, Option(help="The address to listen on.", metavar="ADDRESS")] = "127.0.0.1"
    port: Annotated[
        int, Option(min=0, max=65535, help="The port to listen on. 0 takes any free one.", metavar="N")
    ] = 8642
    allow_host: Annotated[
        list[str] | None, Option(help="Another name by which the server is reached.", metavar="NAME")
    ] = None
    time_limit: Annotated[
        float, Option(min=0.1, max=3600, help="How long rules may run in one request.", metavar="SECONDS")
    ] = 10


@grouped
def serve(
    source: OptionalInput,
    network: Network,
    extraction: ExtractionOptions,
    rules: Annotated[
        list[str] | None,
        Option(help="Rules to edit and serve. May be repeated. Default: smoking.", metavar="NAME|PATH"),
    ] = None,
    label: Annotated[
        str | None, Option(help="The true labels, against which the rules are scored.", metavar="COLUMN")
    ] = None,
    labels: LabelFiles = None,
    relabel: Relabel = None,
    where: Conditions = None,
    patient_column: PatientColumn = None,
    level: ChosenLevel = None,
    model: Annotated[Path | None, Option(help="A file that `semclf train` wrote.", metavar="FILE")] = None,
    rank: Annotated[
        str | None, Option(help="The label that orders the board. Default: 1, yes or true.", metavar="LABEL")
    ] = None,
    demo: Annotated[bool, Option("--demo", help="Show the workbench and the board on demo notes.")] = False,
) -> None:
    """Serve the rule workbench, a review page, the triage board and a JSON API.

    It prints the addresses to open in a browser, and runs until Ctrl-C. It needs the `web` extra.

    \b
    Examples:
      semclf serve --demo
      semclf serve demo:smoking --rules smoking --label label
    """
    rules, plugins = rules or ([] if model else ["smoking"]), source.plugin or []
    chosen = source.inputs, model, label, labels, rank, level, plugins, extraction.keywords()
    if demo and (any(chosen) or rules != ["smoking"]):
        raise SemclfError("--demo brings its own notes, rules and model. Leave out the others.")
    if label and not (source.inputs and rules):
        raise SemclfError("--label scores rules on notes. Give both, as in: demo:smoking --rules smoking")
    if labels and not source.inputs:
        raise SemclfError("--labels needs the notes that they are of.")
    if relabel and not (label or labels):
        raise SemclfError("--relabel needs --label or --labels.")
    if where and not source.inputs:
        raise SemclfError("--where needs notes to choose from.")
    if patient_column and not source.inputs:
        raise SemclfError("--patient-column needs notes.")
    if rank and not model:
        raise SemclfError("--rank needs --model.")
    from semclf.web.server import Server

    server = Server(network.host, network.port, network.allow_host or ())
    from semclf.web.offer import Offer, demo_offer, held, named_model

    records: Iterable[Note | Rejected] = ()
    if source.inputs:
        records = source.notes(None if labels else label, patient_column, where=where or [])
    for_board = bool(source.inputs) and not (rules or labels)
    notes = [] if for_board else held(_usable(records))
    log = _answer_log(labels or [], notes, source.inputs or [])
    if demo:
        offer = demo_offer()
    else:
        offer = Offer(
            rules,
            named_model(model, plugins) if model else None,
            notes=notes,
            patients=_present(records, patient_column) if for_board else (),
            label=label,
            relabel=pairs(relabel),
            label_files=list(dict.fromkeys(filter(None, [*(labels or ()), log]))),
            patient_column=patient_column,
            level=level,
            rank=rank,
            extraction=extraction.read(plugins),
        )
    if log:
        settings = {"relabel": pairs(relabel), "patient_column": patient_column}
        offer.add_review(log, extraction.keywords(plugins) | settings)
        warn(f"A review's answers go to {log}. Give it to `evaluate` as --labels.")
    with suppress(KeyboardInterrupt):
        server.run(offer, network.time_limit, warn)


def _answer_log(labels: list[Path], notes: list["Note"], inputs: list[str]) -> Path | None:
    """The last JSON Lines file among the labels. A sample that has none gets one beside its sheet."""
    from semclf.columns import find_column
    from semclf.experiments.strata import STRATUM

    log = next((file for file in reversed(labels) if file.suffix.lower() == ".jsonl"), None)
    for file in labels:
        if not (file.is_file() or (file == log and file.parent.is_dir())):
            raise SemclfError(
                f"There is no {file}. For a new review, name a .jsonl file in a folder that exists."
            )
    if log:
        spare_inputs(log, map(Path, inputs))
    is_sheet = (
        notes and find_column(list(notes[0].metadata), STRATUM) is not None and Path(inputs[0]).is_file()
    )
    return log or (Path(inputs[0]).with_suffix(".labels.jsonl") if is_sheet else None)


def _present(records: Iterable["Note | Rejected"], column: str | None) -> list["Note | Rejected"]:
    from semclf.web.board import present  # only a model needs its imports

    return present(records, column)


def _usable(records: Iterable["Note | Rejected"]) -> Iterator["Note"]:
    from semclf.notes import Rejected

    for record in records:
        if isinstance(record, Rejected):
            warn(f"Left out: {record.error}")
        else:
            yield record
