"""The docstrings and help texts, from which the reference is made."""

import doctest
import inspect
import re
from pathlib import Path
from pkgutil import resolve_name

import pytest
import typer

import semclf
from semclf.cli import app

ROOT = Path(__file__).parents[2]
REFERENCE = (ROOT / "docs/reference/python.md").read_text("utf-8")
LISTED = re.findall(r"::: (\S+)", REFERENCE) + [
    f"{owner}.{method}"
    for owner, methods in re.findall(r"::: (\S+)\n.*members: \[(.*)\]", REFERENCE)
    for method in methods.split(", ")
]
FUNCTIONS = [
    function
    for name in LISTED
    if not name.startswith(("semclf.spark", "semclf.hookspecs"))  # tests_services/ has Spark
    and inspect.isfunction(function := resolve_name(name))
]
EXAMPLES = {
    f"{file.parent.name}/{file.stem}:{number}": docstring
    for file in sorted(Path(semclf.__file__).parent.rglob("*.py"))
    for number, docstring in enumerate(re.findall(r'(?ms)^( *>>> .*?)"""', file.read_text("utf-8")))
    if file.stem != "spark"
}
TOP = typer.main.get_command(app).commands
COMMANDS = {name: each for name, each in TOP.items() if name != "rules"}
COMMANDS |= {f"rules {name}": each for name, each in TOP["rules"].commands.items()}
RELEASED = """Note Concept Decision Finding SemclfError hookimpl extract load read_notes extract_frame
classify_frame load_rules train load_model compare markup.to_element markup.from_element notes.Rejected
api.topics.top_topics formats.results.Result formats.results.Writer testing.check_classifier
testing.check_feature learning.boosting.BoosTexter learning.terms.Terms learning.words.Words
learning.topics.features.lda learning.topics.ranking.AucSVM learning.topics.gibbs.LDA
learning.topics.gibbs.SLDA learning.topics.gibbs.MedLDA learning.topics.variational.MeanFieldLDA
learning.topics.variational.VariationalMedLDA"""


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_docstring_s_example(name, follow):
    follow.session(EXAMPLES[name])


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_has_help_for_each_option_and_examples_that_run(name, follow):
    command = COMMANDS[name]
    assert all(each.help for each in command.params)
    examples = command.help.partition("Examples:\n")[2].splitlines()
    assert any(line.strip().startswith(f"semclf {name}") for line in examples)
    follow.console("".join(f"$ {line.strip()}\n" for line in examples))


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__qualname__)
def test_a_public_function_describes_its_parameters_and_has_an_example(function):
    text = inspect.getdoc(function)
    described = re.findall(r"\w+", " ".join(re.findall(r"(?m)^[\w*, ]+(?= :|$)", text)))
    assert set(inspect.signature(function).parameters) <= {"self", *described}
    assert doctest.DocTestParser().get_examples(text)


@pytest.mark.parametrize("name", [name for name in semclf.__all__ if name.islower() and name != "hookimpl"])
def test_a_signature_names_only_classes_that_are_exported(name):
    named = re.findall(r"semclf\.[\w.]+\.(\w+)", str(inspect.signature(getattr(semclf, name))))
    assert set(named) <= set(semclf.__all__)


def test_the_reference_lists_all_that_is_exported():
    assert set(semclf.__all__) - {name.rpartition(".")[2] for name in LISTED} <= {"hookimpl"}


@pytest.mark.parametrize("path", RELEASED.split())
def test_what_the_manual_of_0_1_0_showed_can_still_be_imported(path):
    assert callable(resolve_name(f"semclf.{path}"))
