"""Results for people to read, in a terminal or a browser."""

import io
import re
from collections.abc import Iterable, Iterator
from html import escape

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.text import Text

from semclf import highlight
from semclf.formats.records import as_text
from semclf.formats.results import OutputPlan, Result, Writer, describe_topics
from semclf.highlight import Mark, printable
from semclf.notes import Decision, Evidence, Note, Rejected, Step

_CONTEXT = 60
"""Characters shown on each side of evidence, unless its sentence ends sooner."""
_BREAK = re.compile(r"(?<=[.!?])\s|\n")


def _reason(decision: Decision) -> str:
    if decision.scores:
        return ", ".join(f"{label}: {score:.2f}" for label, score in decision.scores.items())
    if decision.rule:
        return f"rule {decision.rule}" + (f", in note {decision.note}" if decision.note else "")
    return "the default: " + (
        "no finding of the task's concepts" if decision.trace == () else "no rule applied"
    )


def _tried(step: Step) -> str:
    place = "" if step.sentence is None else f" on sentence {step.sentence + 1}"
    return f"tried {step.rule} ({step.label}){place}: " + (
        "selected" if step.evidence else "selected nothing"
    )


def _term(evidence: Evidence) -> str:
    term = evidence.term or evidence.text
    return term if evidence.weight is None else f"{term} {evidence.weight:+.2f}"


def _kept(plan: OutputPlan, note: Note) -> str:
    return "".join(f"  {name}={as_text(value)}" for name, value in plan.kept(note).items())


def _excerpts(note: Note, evidence: Iterable[Evidence]) -> Iterator[tuple[str, list[Mark]]]:
    """The passages that hold the evidence, each on one line, with the marks that lie in it."""
    text = note.text
    passages: list[tuple[int, int, list[Mark]]] = []
    for mark in sorted(highlight.marks(note, evidence), key=lambda mark: mark[:2]):
        before = _BREAK.split(text[max(0, mark.start - _CONTEXT) : mark.start])[-1]
        after = _BREAK.split(text[mark.end : mark.end + _CONTEXT])[0]
        before = before.partition(" ")[2] if len(before) == _CONTEXT else before.lstrip()
        after = after.rpartition(" ")[0] if len(after) == _CONTEXT else after.rstrip()
        start, end = mark.start - len(before), mark.end + len(after)
        inside: list[Mark] = []
        if passages and start < passages[-1][1]:
            start, reached, inside = passages.pop()
            end = max(end, reached)
        inside.append(Mark(mark.start - start, mark.end - start, mark.finding))
        passages.append((start, end, inside))
    return ((text[start:end].replace("\n", " "), inside) for start, end, inside in passages)


class Terminal(Writer):
    def __init__(self, plan: OutputPlan) -> None:
        super().__init__(plan)
        screen = Console()
        self._width = screen.width if plan.terminal else 100
        self._colours = "standard" if plan.terminal and screen.color_system else None

    def convert(self, result: Result | Rejected) -> list[RenderableType]:
        if isinstance(result, Rejected):
            return [_line((result.id, "bold"), ("  ERROR  ", "bold red"), (result.error, "")), ""]
        note = result.note
        head = [(note.id, "bold"), (_kept(self.plan, note), "dim")]
        if result.decision is None:
            count = f"  {len(note.findings)} finding{'' if len(note.findings) == 1 else 's'}"
            return [_line(*head, (count, "dim")), _indented(highlight.terminal(note), 4), ""]
        lines: list[RenderableType] = [_line(*head)] if isinstance(result.decision, dict) else []
        for task, decision in result.decisions():
            start = [(f"  {task}", "")] if task else head
            lines.append(
                _line(*start, (f"  {decision.label}", "bold cyan"), (f"  ({_reason(decision)})", "dim"))
            )
            lines += _evidence(note, decision.evidence, 4)
            lines += [_indented(_line((describe_topics(decision), "dim")), 4)] if decision.topics else []
            for step in decision.trace or ():
                lines += [_line((f"    {_tried(step)}", "dim")), *_evidence(note, step.evidence, 8)]
        return [*lines, ""]

    def pack(self, converted: list[list[RenderableType]]) -> bytes:
        text = io.StringIO()
        console = Console(file=text, width=self._width, color_system=self._colours)  # type: ignore[arg-type]
        for lines in converted:
            for line in lines:
                console.print(line)
        return "".join(line.rstrip(" ") + "\n" for line in text.getvalue().split("\n")[:-1]).encode()


def _line(*parts: tuple[str, str]) -> Text:
    return Text.assemble(*((printable(text).replace("\n", " "), style) for text, style in parts))


def _indented(text: Text, columns: int) -> Padding:
    return Padding(text, (0, 0, 0, columns), expand=False)


def _evidence(note: Note, evidence: tuple[Evidence, ...], indent: int) -> list[RenderableType]:
    lines = [highlight.styled(*excerpt) for excerpt in _excerpts(note, evidence)]
    if terms := [_term(each) for each in evidence if each.start is None or each.weight is not None]:
        lines.append(_line((", ".join(terms), "dim")))
    return [_indented(line, indent) for line in lines]


class Html(Writer):
    head = b"""<!doctype html>
<html lang="en"><meta charset="utf-8"><title>semclf</title>
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 16px/1.5 system-ui, sans-serif; max-width: 56rem; margin: 2rem auto; padding: 0 1rem }
article { border-top: 1px solid #d1d9e0; padding: .5rem 0 1rem } h2 { font-size: 1.1rem; margin: .3rem 0 }
p, ol { margin: .2rem 0 } small, li { color: #59636e } .error { color: #b3261e }
</style>
"""
    tail = b"</html>\n"

    def convert(self, result: Result | Rejected) -> bytes:
        if isinstance(result, Rejected):
            title, body = result.id, f'<p class="error">Error: {_safe(result.error)}</p>'
        else:
            note, decisions = result.note, list(result.decisions())
            evidence = (
                [each for _, decision in decisions for each in decision.evidence] if decisions else None
            )
            title = note.id + _kept(self.plan, note)
            body = "".join(_paragraph(*each) for each in decisions) + highlight.html(note, evidence)
        return f"<article><h2>{_safe(title)}</h2>{body}</article>\n".encode()


def _safe(text: str) -> str:
    return escape(printable(text))


def _paragraph(task: str | None, decision: Decision) -> str:
    terms = ", ".join(map(_term, decision.evidence))
    steps = (f"{_tried(step)} {', '.join(map(_term, step.evidence))}" for step in decision.trace or ())
    trace = "".join(f"<li>{_safe(step)}</li>" for step in steps)
    label = f"{_safe(f'{task}: ' if task else '')}<strong>{_safe(decision.label)}</strong>"
    reason = _safe("; ".join(filter(None, [_reason(decision), terms, describe_topics(decision)])))
    return f"<p>{label} <small>{reason}</small></p>" + (trace and f"<ol>{trace}</ol>")
