import re
import shlex
from pathlib import Path

from semclf.cli import run


def test_the_manual_s_command_gives_the_paper_s_tables(notes, manual, capsys):
    for name, part in {"train.xml": notes[::2], "test.xml": notes[1::2]}.items():
        records = (
            f'<RECORD ID="{n.id}"><SMOKING STATUS="{n.metadata["label"]}"></SMOKING>'
            f"<TEXT>{n.text}</TEXT></RECORD>"
            for n in part
        )
        Path(name).write_text(f"<ROOT>{''.join(records)}</ROOT>")
    command = re.search(r"(?s)semclf (compare train\.xml.*?)```", manual("reference/training.md"))[1]
    assert run(shlex.split(command.replace("\\\n", ""))) == 0
    paper = capsys.readouterr().out.rpartition("Trained on 36 notes and scored on 36 others")[2]
    assert all(title in paper for title in ("Macro:", "Weighted by class size", "First rules: triples"))
    assert re.search(r"\w#(high|no)\b.*SMOKER", paper)
