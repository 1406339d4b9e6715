"""What the `rules` commands print."""

import csv
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence

import msgspec
from rich.console import Console
from rich.table import Table
from rich.text import Text

from semclf import highlight, wording
from semclf.experiments.authoring.queries import SELECTION_COLUMNS, selection_rows, with_notes
from semclf.experiments.authoring.surveys import Survey
from semclf.formats.tables.delimited import inert
from semclf.highlight import printable
from semclf.notes import Decision, Evidence, Mention, Note
from semclf.query.coverage import DEFAULT, Coverage, Difference
from semclf.query.trials import ExampleRun, Trial
from semclf.wording import describe


def say(*parts: str | Text) -> None:
    line = Text.assemble(*(printable(part) if isinstance(part, str) else part for part in parts))
    Console(soft_wrap=True).print(line)


def as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def print_csv(header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(header)
    writer.writerows(map(inert, rows))


def show_library(rows: Iterable[Sequence[str]]) -> None:
    _table(["name", "about"], rows)


def show_trial(name: str, trial: Trial) -> None:
    for failure in trial.failures:
        _show_failure(failure)
    for rule in trial.unreached:
        say(f"{rule.id.place()}: no example reaches the rule '{rule.id}'.")
    for file in trial.untested:
        say(f"{file.source.path} has no examples.")
    if total := len(trial.outcomes):
        say(f"{name}: {total - len(trial.failures)} of {total} examples passed.")
    else:
        say(f"{name}: nothing was tested. Add `examples`.")


def _show_failure(outcome: ExampleRun) -> None:
    example, decision = outcome.example, outcome.decision
    expected = f"{example.label} by '{example.rule}'" if example.rule else example.label
    got = f"{decision.label} by {_decider(decision)}" if decision else f"an error: {outcome.error}"
    say(f"{example.start.place()}: ", Text("FAILED", "bold red"), f" expected {expected}, got {got}")
    for note in outcome.notes:
        say(f"  {note.date}: " if example.notes else "  text: ", highlight.terminal(note))
        say("  findings:" if note.mentions else "  findings: none. If one is missing, add it under `terms`.")
        seen = [mention for _, _, mention in outcome.file.reach.seen(note)]
        for mention in note.mentions:
            say(f"    {_mention(mention)}", "" if mention in seen else " (outside `concepts`)")
    if decision:
        say("  rules tried:" if decision.trace else "  rules tried: none, since no finding is of `concepts`.")
        for step in decision.trace or ():
            say(f"    {step.rule}: {_quote(step.evidence) or 'selected nothing'}")
    say()


def _mention(mention: Mention) -> str:
    cues = ", ".join(f'{cue.field} from "{cue.text}"' for cue in mention.cues)
    section = f" section={mention.section}" if mention.section else ""
    return f'"{mention.text}" is {describe(mention)}{section}' + (f" ({cues})" if cues else "")


def show_survey(survey: Survey, format: str, limit: int, unit: str) -> None:
    """`unit` is what was counted: notes or patients."""
    if format == "json":
        print(as_json(survey))
        return
    if format == "csv":
        rules = ((task.task, rule) for task in survey.tasks for rule in task.rules.values())
        rows = ([task, r.id, r.label, r.matched, r.fired, r.precision, len(r.mistakes)] for task, r in rules)
        print_csv(["task", "rule", "label", "matched", "fired", "precision", "mistakes"], rows)
        return
    for task in survey.tasks:
        if format == "jsonl":
            print(as_json(task))
        else:
            _show_coverage(task, limit, unit)


def _show_coverage(coverage: Coverage, limit: int, unit: str) -> None:
    rules = coverage.rules.values()
    judged = any(rule.judged for rule in rules)
    say(Text(printable(f"{coverage.task}: {coverage.notes:,} {unit}"), "bold"))
    rows = []
    for rule in rules:
        remark = "never selects anything" if not rule.matched and rule.id != DEFAULT else ""
        if rule.shadowed:
            remark = f"shadowed by {', '.join(id for id, _ in rule.preceded_by.most_common())}"
        scores = ["" if rule.precision is None else f"{rule.precision:.2f}", f"{len(rule.mistakes):,}"]
        rows.append([rule.id, rule.label, f"{rule.matched:,}", f"{rule.fired:,}", *scores * judged, remark])
    _table(["rule", "label", "matched", "fired", *["precision", "mistakes"] * judged, ""], rows)
    for rule in rules:
        if rule.mistakes and limit:
            say(f"\nMistakes of {rule.id} ({rule.label}):")
            _show_cases(rule.mistakes, limit, "should be")
    if coverage.moved is not None:
        say(f"\n{len(coverage.moved):,} of {coverage.notes:,} {unit} moved.")
        moves = defaultdict(list)
        for case in coverage.moved:
            moves[case.other, case.decision.label].append(case)
        for (old, new), cases in sorted(moves.items(), key=lambda move: -len(move[1])):
            say(f"{old} -> {new}: {len(cases):,}")
            _show_cases(cases, limit, "was")
    say()


def _show_cases(cases: list[Difference], limit: int, relation: str) -> None:
    for case in cases[:limit]:
        decision, quoted = case.decision, _quote(case.decision.evidence) or "nothing"
        say(f"  {decision.id} {relation} {case.other}; {_decider(decision)} selected {quoted}")
    if 0 < limit < len(cases):
        say(f"  and {len(cases) - limit:,} more; raise --show to list them.")


def show_selections(selections: Iterable[tuple[Sequence[Note], Decision]], format: str) -> None:
    if format == "text":
        for selection in selections:
            _show_selection(*selection)
    elif format == "csv":
        print_csv(SELECTION_COLUMNS, (row for selection in selections for row in selection_rows(*selection)))
    else:
        lines = (as_json({"id": decision.id, "evidence": decision.evidence}) for _, decision in selections)
        _show_json(lines, format)


def _show_json(lines: Iterable[str], format: str) -> None:
    if format == "jsonl":
        for line in lines:
            print(line)
        return
    print("[", end="")
    for n, line in enumerate(lines):
        print(",\n" * bool(n) + line, end="")
    print("]")


def _show_selection(notes: Sequence[Note], decision: Decision) -> None:
    for note, item in with_notes(notes, decision):
        where = f"{decision.id}, note {item.note}, {item.date}" if item.note else decision.id
        if passages := highlight.excerpts(note, [item]):
            say(f"{where}: ", highlight.styled(passages[0].text, passages[0].marks))
        else:
            say(f"{where}: {item.text}")


def _decider(decision: Decision) -> str:
    return f"'{decision.rule}'" if decision.rule else "the default"


def _quote(evidence: Iterable[Evidence]) -> str:
    return ", ".join(
        f'"{" ".join(item.text.split())}"' + (f" [{wording.tag(item.mention)}]" if item.mention else "")
        for item in evidence
    )


def _table(header: list[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(*header, box=None, pad_edge=False)
    for column in table.columns:
        column.overflow = "fold"
        if column.header in ("matched", "fired", "precision", "mistakes"):
            column.justify = "right"
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    if (console := Console()).is_terminal:
        console.print(table)
    else:  # For a program or a log, a row is one line.
        for line in Console(width=1000).render_lines(table):
            print("".join(segment.text for segment in line).rstrip())
