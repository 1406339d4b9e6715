import re
import shlex
from pathlib import Path

import pytest

from semclf.cli import run


def wording(output):
    """Without its figures, which follow the lexicon, and so without the widths of its tables."""
    return " ".join(re.sub(r"\d+(\.\d+)?|─+", "#", output).split())


@pytest.mark.parametrize("page", ["validation.md", "evaluation.md"])
def test_the_examples_run_and_print_what_is_shown(page, capsys):
    text, names = (Path(__file__).parents[2] / "docs" / page).read_text("utf-8"), {}
    blocks = re.findall(r"(?s)```(\w+)\n(.*?)```", text)
    assert blocks
    for language, block in blocks:
        if language == "python":
            exec(block, names)
            continue
        command, _, shown = block.replace("\\\n", "").partition("\n")
        assert run(shlex.split(command)[2:]) == 0, command
        pattern = ".*".join(re.escape(wording(part)) for part in shown.split("..."))
        assert re.fullmatch(pattern, wording("".join(capsys.readouterr()))) or not shown, command
