import json
from typing import NamedTuple

import pytest

from semclf.cli import run


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def cli(capsys):
    def call(*arguments):
        status = run(arguments)
        return Outcome(status, *capsys.readouterr())

    return call


@pytest.fixture
def save(folder):
    """Writes text, bytes or a list of objects as a file, and returns its name."""

    def write(name, content, encoding="utf-8"):
        if isinstance(content, list):
            content = "".join(json.dumps(each) + "\n" for each in content)
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return name

    return write
