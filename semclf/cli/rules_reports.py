"""What the `rules` commands print."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import msgspec
from rich.console import Console
from rich.table import Table
from rich.text import Text

from semclf import highlight, wording
from semclf.experiments.authoring import Survey
from semclf.highlight import printable
from semclf.notes import Decision, Evidence, Finding, Note
from semclf.query.coverage import DEFAULT, Case, Coverage
from semclf.query.examples import Outcome, Trial

CONTEXT = 50
"""Characters shown on each side of what a query selects."""


def say(*parts: str | Text) -> None:
    line = Text.assemble(*(printable(part) if isinstance(part, str) else part for part in parts))
    Console(soft_wrap=True).print(line)


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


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


def _show_failure(outcome: Outcome) -> None:
    example, note, decision = outcome.example, outcome.note, outcome.decision
    expected = f"{example.label} by '{example.rule}'" if example.rule else example.label
    got = f"{decision.label} by {_decider(decision)}" if decision else f"an error: {outcome.error}"
    say(f"{example.text.place()}: ", Text("FAILED", "bold red"), f" expected {expected}, got {got}")
    say("  text: ", highlight.terminal(note))
    say("  findings:" if note.findings else "  findings: none. If one is missing, add it under `terms`.")
    seen = set(outcome.file.findings(note))
    for n, finding in enumerate(note.findings):
        say(f"    {_finding(finding)}", "" if n in seen else " (outside `concepts`)")
    if decision:
        say("  rules tried:" if decision.trace else "  rules tried: none, since no finding is of `concepts`.")
        for step in decision.trace or ():
            say(f"    {step.rule}: {_quote(step.evidence) or 'selected nothing'}")
    say()


def _finding(finding: Finding) -> str:
    cues = ", ".join(f'{cue.field} from "{cue.text}"' for cue in finding.cues)
    section = f" section={finding.section}" if finding.section else ""
    return f'"{finding.text}" is {wording.describe(finding)}{section}' + (f" ({cues})" if cues else "")


def show_survey(survey: Survey, format: str, limit: int) -> None:
    if format == "json":
        print(_json(survey))
        return
    for task in survey.tasks:
        if format == "jsonl":
            print(_json(task))
        else:
            _show_coverage(task, limit)


def _show_coverage(coverage: Coverage, limit: int) -> None:
    rules = coverage.rules.values()
    judged = any(rule.judged for rule in rules)
    say(Text(printable(f"{coverage.task}: {coverage.notes:,} notes"), "bold"))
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
        say(f"\n{len(coverage.moved):,} of {coverage.notes:,} notes moved.")
        moves = defaultdict(list)
        for case in coverage.moved:
            moves[case.other, case.decision.label].append(case)
        for (old, new), cases in sorted(moves.items(), key=lambda move: -len(move[1])):
            say(f"{old} -> {new}: {len(cases):,}")
            _show_cases(cases, limit, "was")
    say()


def _show_cases(cases: list[Case], limit: int, relation: str) -> None:
    for case in cases[:limit]:
        decision, quoted = case.decision, _quote(case.decision.evidence) or "nothing"
        say(f"  {decision.id} {relation} {case.other}; {_decider(decision)} selected {quoted}")
    if 0 < limit < len(cases):
        say(f"  and {len(cases) - limit:,} more; raise --show to list them.")


def show_selections(selections: Iterable[tuple[Note, Decision]], format: str) -> None:
    if format == "text":
        for selection in selections:
            _show_selection(*selection)
        return
    lines = (_json({"id": note.id, "evidence": decision.evidence}) for note, decision in selections)
    if format == "jsonl":
        for line in lines:
            print(line)
    else:
        print("[", end="")
        for n, line in enumerate(lines):
            print(",\n" * bool(n) + line, end="")
        print("]")


def _show_selection(note: Note, decision: Decision) -> None:
    for item in decision.evidence:
        if item.start is None or item.end is None:
            say(f"{note.id}: {item.text}")
            continue
        start = max(0, item.start - CONTEXT)
        excerpt = note.text[start : item.end + CONTEXT].replace("\n", " ")
        mark = highlight.Mark(item.start - start, item.end - start, item.finding)
        say(f"{note.id}: ", highlight.styled(excerpt, [mark]))


def _decider(decision: Decision) -> str:
    return f"'{decision.rule}'" if decision.rule else "the default"


def _quote(evidence: Iterable[Evidence]) -> str:
    return ", ".join(
        f'"{" ".join(item.text.split())}"' + (f" [{wording.tag(item.finding)}]" if item.finding else "")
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
