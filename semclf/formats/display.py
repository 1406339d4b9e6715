"""Results for people to read, in a terminal or a browser."""

import io
from html import escape

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.text import Text

from semclf import highlight
from semclf.formats.records import as_text
from semclf.formats.results import OutputPlan, Result, Writer, describe_topics
from semclf.highlight import printable
from semclf.notes import MENTION_FIELDS, Decision, Evidence, Note, Rejected, Step

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 56rem; margin: 2rem auto; padding: 0 1rem }
article { border-top: 1px solid #d1d9e0; padding: .5rem 0 1rem } h2 { font-size: 1.1rem; margin: .3rem 0 }
p, ol { margin: .2rem 0 } small, li { color: #59636e } .error { color: #b3261e }
.legend span { padding: 0 .3em; white-space: nowrap; line-height: 2 }
"""


def _reason(decision: Decision) -> str:
    if decision.scores:
        return ", ".join(f"{label}: {score:.2f}" for label, score in decision.scores.items())
    if decision.rule:
        return f"rule {decision.rule}" + (f", in note {decision.note}" if decision.note else "")
    why = "no finding of the task's concepts" if decision.trace == () else "no rule applied"
    return f"the default: {why}"


def _tried(step: Step) -> str:
    place = "" if step.sentence is None else f" on sentence {step.sentence + 1}"
    outcome = "selected" if step.evidence else "selected nothing"
    return f"tried {step.rule} ({step.label}){place}: {outcome}"


def _term(evidence: Evidence) -> str:
    term = evidence.term or evidence.text
    return term if evidence.weight is None else f"{term} {evidence.weight:+.2f}"


def _kept(plan: OutputPlan, note: Note) -> str:
    return "".join(f"  {name}={as_text(value)}" for name, value in plan.kept(note).items())


def _cited(evidence: Evidence) -> str:
    """A patient's evidence, which stands in one of their notes."""
    day = f", {evidence.date}" if evidence.date else ""
    return f"note {evidence.note}{day}: {evidence.sentence or evidence.text}"


def _counts(note: Note) -> str:
    counts = {name: len(getattr(note, name)) for name in MENTION_FIELDS}
    shown = ((name, n) for name, n in counts.items() if n or name == "findings")
    return ", ".join(f"{n} {name[:-1] if n == 1 else name}" for name, n in shown)


class Terminal(Writer):
    chooses_mentions = True

    def __init__(self, plan: OutputPlan) -> None:
        super().__init__(plan)
        screen = Console()
        self._width = screen.width if plan.terminal else 100
        self._colours = "standard" if plan.terminal and screen.color_system else None

    def convert(self, result: Result | Rejected) -> list[RenderableType]:
        if isinstance(result, Rejected):
            return [_line((result.id, "bold"), ("  ERROR  ", "bold red"), (result.error, "")), ""]
        note = self.plan.chosen(result.note)
        head = [(note.id, "bold"), (_kept(self.plan, note), "dim")]
        if result.decision is None:
            return [_line(*head, (f"  {_counts(note)}", "dim")), _indented(highlight.terminal(note), 4), ""]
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
    lines = [highlight.styled(each.text, each.marks) for each in highlight.excerpts(note, evidence)]
    lines += [_line((cited, "")) for cited in dict.fromkeys(_cited(each) for each in evidence if each.note)]
    if terms := [_term(each) for each in evidence if each.start is None or each.weight is not None]:
        lines.append(_line((", ".join(terms), "dim")))
    return [_indented(line, indent) for line in lines]


class Html(Writer):
    chooses_mentions = True
    tail = b"</html>\n"

    def __init__(self, plan: OutputPlan) -> None:
        super().__init__(plan)
        title = "What the notes mention" if plan.kind == "findings" else "Decisions and their evidence"
        self.head = f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><title>{title} · semclf</title>
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>{_STYLE}</style>
<h1>{title}</h1>
<p class="legend">Legend: {highlight.legend()}</p>
<p><small>Point at a marked phrase to see its fields, and the words that set them.</small></p>
""".encode()

    def convert(self, result: Result | Rejected) -> bytes:
        if isinstance(result, Rejected):
            title, body = result.id, f'<p class="error">Error: {_safe(result.error)}</p>'
        else:
            note, decisions = self.plan.chosen(result.note), list(result.decisions())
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
    cited = "".join(f"<p>{_safe(_cited(each))}</p>" for each in decision.evidence if each.note)
    return f"<p>{label} <small>{reason}</small></p>{cited}" + (trace and f"<ol>{trace}</ol>")
