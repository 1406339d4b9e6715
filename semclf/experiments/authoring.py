"""What an author does with rule files: list the library, start one, test it, and try an expression."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from string import Template
from typing import Any

from semclf.errors import SemclfError
from semclf.extraction.pipeline import DEFAULT, Extraction
from semclf.files import atomic, shipped
from semclf.notes import Note
from semclf.query.diagnostics import Located, RuleText
from semclf.query.examples import Trial, run_examples
from semclf.query.spec import Rule, Spec, json_schema
from semclf.query.vocabulary import KnownNames
from semclf.query.xpath.engine import build
from semclf.query.yaml_file import read_source, read_spec
from semclf.runtime.rule_files import library
from semclf.runtime.rulesets import Rules, RuleSet

SCHEMA = "semclf-rules.schema.json"
STATED = "Seen for {}."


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
        raise SemclfError(names.fault(phrase, ["problem"], "A starter is about problems. Add it afterwards."))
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
