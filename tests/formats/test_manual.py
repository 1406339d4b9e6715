"""The examples of the pages on formats and on scale. tests_services/ runs those for Spark."""

import re
import shlex
from pathlib import Path

import pytest


@pytest.mark.parametrize("page", ["formats.md", "documents.md", "outputs.md", "scale.md", "patients.md"])
def test_examples(cli, save, page):
    text = (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8")
    blocks = re.findall(r"^```(sh|python|console|csv|yaml)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    assert blocks
    for language, code in blocks:
        if language == "sh":
            for line in code.splitlines():
                ran = cli(*shlex.split(line)[1:])
                assert ran.status == 0, line
                assert re.fullmatch(r"(\d+ read: .* without findings, 0 rejected.\n)?", ran.err), line
        elif language == "console":
            command, _, shown = code.partition("\n")
            pattern = ".*".join(re.escape(" ".join(part.split())) for part in shown.split("..."))
            assert re.fullmatch(pattern, " ".join(cli(*shlex.split(command)[2:]).out.split())), command
        elif file := re.match(r"# (\w+\.\w+)\n", code):
            save(file[1], code[file.end() :])
        else:
            exec(code, {})
