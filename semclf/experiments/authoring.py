"""What an author does with rule files: start one, test it, query a corpus, and measure it on one."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from string import Template
from typing import Any

from msgspec import Struct

from semclf.errors import RecordError, SemclfError
from semclf.experiments.scoring import Labels
from semclf.extraction.pipeline import DEFAULT, Extraction
from semclf.files import atomic, shipped
from semclf.formats.labels import labelled
from semclf.formats.rejections import rejection
from semclf.notes import Decision, Level, Note, Rejected
from semclf.query.coverage import Coverage
from semclf.query.diagnostics import Located, RuleText
from semclf.query.examples import Trial, run_examples
from semclf.query.reading import read_source, read_spec
from semclf.query.spec import Rule, Spec, json_schema
from semclf.query.vocabulary import concept_fault
from semclf.query.xpath.engine import build
from semclf.runtime.rulesets import Rules, RuleSet, library

SCHEMA = "semclf-rules.schema.json"
STATED = "Seen for {}."
NO_LABELS = Labels(None, {})


def catalogue() -> Iterator[tuple[str, str]]:
    """The name and purpose of each library task and folder. The files of a folder have its labels."""
    for name, path in library().items():
        spec = read_spec(read_source(path / "_shared.yaml" if path.is_dir() else path))
        yield name, str(spec.about) + ("" if "/" in name else f" Labels: {', '.join(spec.labels)}.")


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
    lexicon = DEFAULT.extractor.lexicon
    if (concept := lexicon.lookup(phrase)) is None:
        raise SemclfError(concept_fault(phrase, lexicon))
    if not DEFAULT.extract(Note("", STATED.format(concept.name)), concepts=[concept.name]).findings:
        remedy = f"Start from another concept, then put '{concept.name}' under `concepts`."
        raise SemclfError(f"'{concept.name}' needs a body part or context, which a starter lacks. {remedy}")
    return concept.name


def try_examples(rules: RuleSet[Any]) -> Trial:
    return run_examples(rules.files, lambda name, note: rules.extract(note, whole=True)[name])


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
        let=base.let,
        rules=[Rule(selected, selected, when)],
    )
    return Rules([partial(build, spec, source)], extraction)


def search(query: Rules, records: Iterable[Note | Rejected]) -> Iterator[tuple[Note, Decision] | Rejected]:
    for record in records:
        try:
            yield record if isinstance(record, Rejected) else (record, query.classify(record))
        except RecordError as error:
            yield rejection("", record.id, str(error))


class Survey(Struct):
    tasks: list[Coverage]
    rejected: list[Rejected]


def survey(
    rules: RuleSet[Any],
    records: Iterable[Note | Rejected],
    truths: Labels = NO_LABELS,
    before: RuleSet[Any] | None = None,
    level: Level = "document",
) -> Survey:
    """`before` is an earlier version of the rules."""
    earlier = _counterparts(rules, before) if before else {}
    result = Survey([Coverage.of(file, name in earlier) for name, file in rules.files.items()], [])
    for record in _with_labels(records, rules, truths):
        if isinstance(record, Rejected):
            result.rejected.append(record)
            continue
        note, truth = record
        try:
            decisions = rules.decisions(note, level, explain=True, exhaustive=True)
            old = before.decisions(note, level) if before else {}
        except RecordError as error:
            result.rejected.append(rejection("", note.id, str(error)))
            continue
        for coverage in result.tasks:
            was = old[earlier[coverage.task]].label if coverage.task in earlier else None
            decision = decisions[coverage.task]
            coverage.count(decision, truth and truths.answer(truth, decision.label, rules.task.labels), was)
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


def _with_labels(
    records: Iterable[Note | Rejected], rules: RuleSet[Any], truths: Labels
) -> Iterator[tuple[Note, str | None] | Rejected]:
    if (column := truths.column) is None:
        yield from (record if isinstance(record, Rejected) else (record, None) for record in records)
        return
    labels = list(dict.fromkeys(map(truths.name, rules.task.labels)))
    for record in labelled(records, column, labels):
        if isinstance(record, Rejected) or record[1] in labels:
            yield record
        else:
            cause = f"its '{column}' is not one of the task's labels: {', '.join(labels)}. See --relabel."
            yield rejection("", record[0].id, cause)
