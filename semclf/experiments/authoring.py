"""What an author does with rule files: start one, test it, query a corpus, and measure it on one."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import tee
from pathlib import Path
from string import Template
from typing import Any

from msgspec import Struct

from semclf.errors import SemclfError
from semclf.experiments.reviews import true_labels
from semclf.experiments.scoring import TrueLabels
from semclf.extraction.pipeline import DEFAULT, Extraction
from semclf.files import atomic, shipped
from semclf.formats.rejections import rejection
from semclf.highlight import excerpts
from semclf.notes import Decision, Evidence, Level, Note, Rejected
from semclf.query.coverage import Coverage
from semclf.query.diagnostics import Located, RuleText
from semclf.query.examples import Trial, run_examples
from semclf.query.spec import Rule, Spec, json_schema
from semclf.query.vocabulary import KnownNames
from semclf.query.xpath.engine import build
from semclf.query.yaml_file import read_source, read_spec
from semclf.runtime.grouping import Grouping
from semclf.runtime.rule_files import library
from semclf.runtime.rulesets import Rules, RuleSet, Unit

SCHEMA = "semclf-rules.schema.json"
STATED = "Seen for {}."
SELECTION_COLUMNS = "id", "note", "date", "kind", "name", "value", "unit", "text", "start", "end", "sentence"
USUAL = Grouping()
NO_LABELS = TrueLabels(None, {})
FOREIGN = "a label that the task lacks"
"""It is a mistake, as in `evaluate`. It is not shown, since it may be a note's text in the wrong cell."""


def catalogue() -> Iterator[tuple[str, str]]:
    """The name and purpose of each library task and folder. Labels that a folder shares are given once."""
    for name, path in library().items():
        spec = read_spec(read_source(path / "_shared.yaml" if path.is_dir() else path))
        has_labels = spec.labels and ("/" not in name or spec.labels[0].source.path == path)
        yield name, str(spec.about) + (f" Labels: {', '.join(spec.labels)}." if has_labels else "")


def write_starter(path: Path, phrases: Iterable[str]) -> Path:
    """Writes a working rule file about some concepts, and beside it the schema that editors read."""
    path = path if path.suffix in (".yaml", ".yml") else path.with_name(f"{path.name}.yaml")
    if path.exists():
        raise SemclfError(f"{path} exists. Choose another name.")
    names = list(dict.fromkeys(_starting_concept(phrase) for phrase in phrases))
    blanks = {
        "about": " or ".join(names),
        "concepts": ", ".join(f'"{name}"' for name in names),
        "stated": "\n".join(f"  - text: {STATED.format(name)}\n    label: present" for name in names),
    }
    starter = Template((shipped("rules") / "_starter.txt").read_text("utf-8"))
    contents = {
        path.with_name(SCHEMA): json_schema() + "\n",
        path: starter.substitute(blanks, concept=names[0], schema=SCHEMA),
    }
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        for target, content in contents.items():
            with atomic(target) as scratch:
                scratch.write_text(content, "utf-8")
    except OSError as error:
        raise SemclfError(f"Cannot write {path}: {error.strerror}.") from None
    return path


def _starting_concept(phrase: str) -> str:
    names = KnownNames(DEFAULT.extractor.lexicon_of)
    if (concept := names["problem"].lookup(phrase)) is None:
        raise SemclfError(names.fault(phrase, ["problem"]))
    if not DEFAULT.extract(Note("", STATED.format(concept.name)), concepts=[concept.name]).findings:
        remedy = f"Start from another concept, then put '{concept.name}' under `concepts`."
        raise SemclfError(f"'{concept.name}' needs a body part or context, which a starter lacks. {remedy}")
    return concept.name


def try_examples(rules: RuleSet[Any]) -> Trial:
    return run_examples(rules.files, lambda name, note: rules.extractions[name].extract(note))


def query_rules(
    expression: str, within: RuleSet[Any] | None = None, extraction: Extraction = DEFAULT
) -> Rules:
    """An expression as a task of one rule. It may use the concepts, terms and variables of a rule file."""
    source = RuleText(Path("expression"), expression)
    selected, unselected, when = (Located.at(text, source, 0) for text in ("selected", "none", expression))
    base = within.files[within.task.name].spec if within else Spec()
    spec = Spec(
        labels=[selected, unselected],
        default=unselected,
        concepts=base.concepts,
        terms=base.terms,
        level=base.level,
        optional_columns=base.optional_columns,
        time_limit=base.time_limit,
        let=base.let,
        rules=[Rule(selected, selected, when)],
    )
    return Rules([partial(build, spec, source)], extraction)


def search(
    query: Rules, records: Iterable[Note | Rejected], level: Level | None = None, grouping: Grouping = USUAL
) -> Iterator[tuple[Sequence[Note], Decision] | Rejected]:
    """Each note, or at patient level each patient's notes, with what the query selects."""
    units, copies = tee(units_of(records, level or query.level, grouping))
    for unit, result in zip(copies, _placed(query, units, level), strict=True):
        if isinstance(result, Rejected):
            yield result
        elif not isinstance(unit, Rejected):
            yield unit[1], result[query.task.name]


def with_notes(notes: Sequence[Note], decision: Decision) -> Iterator[tuple[Note, Evidence]]:
    """Each piece of evidence, with the note that it stands in."""
    by_id: dict[object, Note] = {(note.id, note.date): note for note in notes}
    return ((by_id.get((item.note, item.date), notes[0]), item) for item in decision.evidence)


def selection_rows(notes: Sequence[Note], decision: Decision) -> Iterator[list[Any]]:
    """A row of `SELECTION_COLUMNS` for each item that a query selects."""
    for note, item in with_notes(notes, decision):
        kind, name = (item.mention.kind, item.mention.name) if item.mention else (None, None)
        result = [item.measurement.value, item.measurement.unit] if item.measurement else [None, None]
        sentence = item.sentence or next((passage.text for passage in excerpts(note, [item])), None)
        yield [
            decision.id,
            note.id,
            note.date,
            kind,
            name,
            *result,
            item.text,
            item.start,
            item.end,
            sentence,
        ]


def units_of(
    records: Iterable[Note | Rejected], level: Level, grouping: Grouping
) -> Iterator[Unit | Rejected]:
    """What gets a label at this level."""
    if level == "patient":
        timelines = grouping.timelines(records)
        return (each if isinstance(each, Rejected) else (each.patient, each.notes) for each in timelines)
    return (record if isinstance(record, Rejected) else (None, [record]) for record in records)


def _placed(
    rules: RuleSet[Any], units: Iterable[Unit | Rejected], level: Level | None, exhaustive: bool = False
) -> Iterator[dict[str, Decision] | Rejected]:
    """The decisions. The message of a failure names a note, as a patient's id may be a name."""
    units, copies = tee(units)
    for unit, result in zip(copies, rules.decisions(units, level, exhaustive, exhaustive), strict=True):
        failed = isinstance(result, Rejected) and not isinstance(unit, Rejected)
        yield rejection("", unit[1][-1].id, result.error) if failed else result  # type: ignore[index, union-attr]


class Survey(Struct):
    tasks: list[Coverage]
    rejected: list[Rejected]


def survey(
    rules: RuleSet[Any],
    records: Iterable[Note | Rejected],
    truths: TrueLabels = NO_LABELS,
    before: RuleSet[Any] | None = None,
    level: Level | None = None,
    grouping: Grouping = USUAL,
) -> Survey:
    """`before` is an earlier version of the rules."""
    earlier, level = _counterparts(rules, before) if before else {}, level or rules.level
    result = Survey([Coverage.of(file, name in earlier) for name, file in rules.files.items()], [])
    units, for_now, for_before = tee(units_of(records, level, grouping), 3)
    comparable = not truths.column
    olds = _placed(before, for_before, level) if before else ({} for _ in for_before)
    for unit, decisions, old in zip(units, _placed(rules, for_now, level, True), olds, strict=True):
        truth = unit if isinstance(unit, Rejected) else _truth(unit[1], rules, truths)
        if isinstance(truth, Rejected) or isinstance(decisions, Rejected) or isinstance(old, Rejected):
            result.rejected.append(
                next(each for each in (truth, decisions, old) if isinstance(each, Rejected))
            )
            continue
        comparable |= truth not in (None, FOREIGN)
        for coverage in result.tasks:
            was = old[earlier[coverage.task]].label if coverage.task in earlier else None
            decision = decisions[coverage.task]
            coverage.count(decision, truth and truths.answer(truth, decision.label, rules.task.labels), was)
    if result.tasks[0].notes and not comparable:
        labels = ", ".join(rules.task.labels)
        raise SemclfError(
            f"No note's '{truths.column}' is one of the task's labels: {labels}. See --relabel."
        )
    return result


def _counterparts(rules: RuleSet[Any], before: RuleSet[Any]) -> dict[str, str]:
    """Two files are compared whatever their names; two folders, name by name."""
    if len(rules.files) == len(before.files) == 1:
        return dict(zip(rules.files, before.files, strict=True))
    if shared := rules.files.keys() & before.files.keys():
        return {name: name for name in shared}
    raise SemclfError(
        "The two have no task of the same name. Compare two files, or two versions of a folder."
    )


def _truth(notes: Sequence[Note], rules: RuleSet[Any], truths: TrueLabels) -> str | Rejected | None:
    """The true label of a note, or of a patient, where it may stand on only some of their notes."""
    if (column := truths.column) is None:
        return None
    labels = list(dict.fromkeys(map(truths.name, rules.task.labels)))
    found = set(true_labels(notes, column, labels)) - {None}
    if len(found) > 1:
        return rejection("", notes[-1].id, f"its patient's notes differ in '{column}'")
    return next((truth if truth in labels else FOREIGN for truth in found), None)
