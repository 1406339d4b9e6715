"""`semclf rules new`: a working rule file to start from."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path
from string import Template

from semclf.errors import SemclfError
from semclf.extraction.pipeline import DEFAULT
from semclf.files import atomic, shipped
from semclf.markup import MENTIONS
from semclf.notes import Note
from semclf.query.known_names import KnownNames
from semclf.query.spec import json_schema

SCHEMA = "semclf-rules.schema.json"
STATED = {
    "problem": (["Seen for {}."], "present"),
    "medication": (["Takes {}."], "current"),
    "measurement": (
        [f"The {{}} was {result}." for result in (7, 70, 37, 140, 1, 1000, "positive")],
        "present",
    ),
    "procedure": (["Underwent {}."], "done"),
}
"""For each kind of mention, sentences for a concept's example, of which one must fit it, and their label."""


def write_starter(path: Path, phrases: Sequence[str]) -> Path:
    """Writes a working rule file about some concepts, and beside it the schema that editors read."""
    path = path if path.suffix in (".yaml", ".yml") else path.with_name(f"{path.name}.yaml")
    if path.exists():
        raise SemclfError(f"{path} exists. Choose another name.")
    known = KnownNames(DEFAULT.extractor.lexicon_of)
    tag = _kind_of(phrases, known)
    names = list(dict.fromkeys(concept.name for concept in map(known[tag].lookup, phrases) if concept))
    examples, label = [_example(name, tag, known) for name in names], STATED[tag][1]
    blanks = {
        "about": " or ".join(names),
        "concepts": ", ".join(f'"{name}"' for name in names),
        "stated": "\n".join(f"  - text: {text}\n    label: {label}" for _, text in examples),
    }
    starter = Template((shipped("rules") / f"_starter-{tag}.txt").read_text("utf-8"))
    contents = {
        path.with_name(SCHEMA): json_schema() + "\n",
        path: starter.substitute(blanks, concept=examples[0][0], schema=SCHEMA),
    }
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        for target, content in contents.items():
            with atomic(target) as scratch:
                scratch.write_text(content, "utf-8")
    except OSError as error:
        raise SemclfError(f"Cannot write {path}: {error.strerror}.") from None
    return path


def _kind_of(phrases: Sequence[str], known: KnownNames) -> str:
    for tag in MENTIONS:
        if all(known[tag].lookup(phrase) for phrase in phrases):
            return tag
    for phrase in phrases:
        if not any(known[tag].lookup(phrase) for tag in MENTIONS):
            raise SemclfError(known.fault(phrase))
    raise SemclfError(
        "A starter is about problems, medications, measurements or procedures, but not a mixture. "
        "Start from one kind, and add rules for the others."
    )


def _example(name: str, tag: str, known: KnownNames) -> tuple[str, str]:
    """A concept that notes name, and a sentence about it. A class, such as a drug's, is shown by a member."""
    members = sorted(known[tag].kinds_of([name])) if tag != "problem" else []
    for shown, sentence in product([name, *members], STATED[tag][0]):
        note = DEFAULT.extract(Note("", sentence.format(shown)), concepts=[f"{MENTIONS[tag]}:{name}"])
        if any(mention.is_a(name) for mention in getattr(note, MENTIONS[tag])):
            return shown, note.text
    remedy = f"Start from another concept, then put '{name}' under `concepts`."
    raise SemclfError(f"'{name}' needs a body part or context, which a starter lacks. {remedy}")
