import re
import shlex
from pathlib import Path

import pytest

from semclf.cli import run

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    "page",
    [
        "docs/findings.md",
        "docs/extraction.md",
        "docs/stages.md",
        "docs/spacy.md",
        "docs/medications.md",
        "docs/procedures.md",
        "README.md",
    ],
)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("notes.csv").write_text("id,text\n1,No cough.\n")
    names = {}
    for language, block in re.findall(r"(?s)```(\w+)\n(.*?)```", (ROOT / page).read_text("utf-8")):
        title, _, body = block.partition("\n")
        if language == "python" and title.endswith(".py"):
            Path(title.removeprefix("# ")).write_text(body)
        elif language == "python":
            exec(block, names)
        elif language == "console":
            assert run(shlex.split(title)[2:]) == 0
        elif language == "tsv":
            Path(title.removeprefix("# ")).write_text(body)
    assert "semclf" in names
