"""What an author does with rule files: list the library, test one, and try an expression."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from semclf.extraction.pipeline import DEFAULT, Extraction
from semclf.query.diagnostics import Located, RuleText
from semclf.query.examples import Trial, run_examples
from semclf.query.spec import Rule, Spec
from semclf.query.xpath.engine import build
from semclf.query.yaml_file import read_source, read_spec
from semclf.runtime.rule_files import library
from semclf.runtime.rulesets import Rules, RuleSet


def catalogue() -> Iterator[tuple[str, str]]:
    """The name and purpose of each library task and folder. Labels that a folder shares are given once."""
    for name, path in library().items():
        spec = read_spec(read_source(path / "_shared.yaml" if path.is_dir() else path))
        has_labels = spec.labels and ("/" not in name or spec.labels[0].source.path == path)
        yield name, str(spec.about) + (f" Labels: {', '.join(spec.labels)}." if has_labels else "")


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
