from textwrap import dedent

import pytest

from semclf import load_rules
from semclf.cli import run

TASK = "labels: [yes, maybe, no]\ndefault: no\n"


@pytest.fixture
def write(folder):
    def write(name, text):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(dedent(text), "utf-8")
        return name

    return write


@pytest.fixture
def task(write):
    """Loads the given YAML, from line 3 of a file with the labels yes, maybe and no."""
    return lambda text: load_rules(write("task.yaml", TASK + dedent(text).lstrip("\n")))


@pytest.fixture
def rule(task):
    """Loads a task of one rule, whose expression starts at line 7, column 7."""
    return lambda when, more="": task(
        f"rules:\n  - id: only\n    label: yes\n    when: |\n      {when}\n{more}"
    )


@pytest.fixture
def semclf(capsys):
    def semclf(*arguments):
        status = run(arguments)
        printed = capsys.readouterr()
        return status, printed.out + printed.err

    return semclf
