"""Follows the pages as a reader would."""

import re
import shlex
from pathlib import Path

import pytest

from semclf.cli import run

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture
def follow(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)

    def follow(page):
        for language, block in re.findall(r"(?s)```(python|sh)\n(.*?)```", (DOCS / page).read_text("utf-8")):
            if language == "sh":
                for command in block.replace("\\\n", "").splitlines():
                    assert run(shlex.split(command)[1:]) == 0, command
            elif file := re.match(r"# (\w+\.py)\n", block):
                Path(file[1]).write_text(block)
            else:
                exec(block, {})

    return follow


def test_training(follow, notes, capsys):
    for name, part in {"train.xml": notes[::2], "test.xml": notes[1::2]}.items():
        records = (
            f'<RECORD ID="{n.id}"><SMOKING STATUS="{n.metadata["label"]}"></SMOKING>'
            f"<TEXT>{n.text}</TEXT></RECORD>"
            for n in part
        )
        Path(name).write_text(f"<ROOT>{''.join(records)}</ROOT>")
    follow("training.md")
    paper = capsys.readouterr().out.rpartition("Trained on 36 notes and scored on 36 others")[2]
    assert all(title in paper for title in ("Macro:", "Weighted by class size", "First rules: triples"))
    assert re.search(r"\w#(high|no)\b.*SMOKER", paper)


def test_plugins(follow):
    Path("notes.lines").write_text("Twisted ankle.\nChest pain and fever.\n")
    follow("plugins.md")
    assert re.fullmatch(r"[01]\n[01]\n", Path("admitted.labels").read_text())
