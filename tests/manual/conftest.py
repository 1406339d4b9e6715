"""Follows a page of the manual as a reader would. docs/architecture.md says how each kind of block is run."""

import doctest
import io
import logging
import re
import shlex
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import pytest
from lxml import etree

from semclf import markup
from semclf.cli import run
from semclf.web.server import Server

BLOCK = re.compile(r"^(<!-- figures vary -->\n)?```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ (.*?)\n(.*?)(?=^\$ |\Z)", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"# ([\w/.-]+\.\w+)\n")
FIRST_RUN = re.compile(r"^First run: .*\n", re.MULTILINE)  # said by whichever example compiles first
NOT_RUN = "sh", "text", "toml"
LENIENT = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def matches(shown, printed, figures_vary=False):
    """`...` stands for anything. Spacing and the length of a table's rules do not count."""

    def plain(text):
        text = re.sub(r"[-+]?\d+([.,]\d+)?", "#", text) if figures_vary else text
        return " ".join(re.sub("─+", "─", text).split())

    return re.fullmatch(".*".join(re.escape(plain(part)) for part in shown.split("...")), plain(printed))


class Follower:
    """Keeps the Python names that a page's earlier blocks have defined."""

    def __init__(self):
        self.names = {}

    def page(self, text):
        for figures_vary, language, block in BLOCK.findall(text):
            file = FILE_NAME.match(block)
            if language == "diff":
                self.edit(Path(file[1]), block[file.end() :])
            elif file:
                Path(file[1]).parent.mkdir(exist_ok=True)
                Path(file[1]).write_text(block[file.end() :], "utf-8")
            elif language == "console":
                self.console(block, bool(figures_vary))
            elif language == "pycon":
                self.session(block)
            elif language == "python":
                exec(block, self.names)
            elif language == "xml":
                assert markup.from_element(etree.fromstring(block)).findings
            else:
                assert language in NOT_RUN, f"A block of {language} needs a file name on its first line."

    def edit(self, path, diff):
        old, new = ("".join(x[1:] for x in diff.splitlines(True) if x[0] != other) for other in "+-")
        assert old in path.read_text("utf-8")
        path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")

    def console(self, block, figures_vary=False):
        assert block.startswith("$ "), block
        for command, shown in COMMAND.findall(block.replace("\\\n", "")):
            status, printed = self.command(*shlex.split(command, comments=True))
            expected = re.search(r"# exits (\d)$", command)
            assert status == (int(expected[1]) if expected else 0), f"$ {command}\n{printed}"
            assert not shown or matches(shown, printed, figures_vary), f"$ {command}\n{printed}"

    def command(self, program, *arguments):
        """The exit status, and standard output and error as they stand together on a screen."""
        if program == "cat":
            return 0, Path(*arguments).read_text("utf-8-sig")
        assert program == "semclf"
        screen = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True)
        with redirect_stdout(screen), redirect_stderr(screen):
            status = run([*arguments, *["--port", "0"] * (arguments[0] == "serve")])
        return status, FIRST_RUN.sub("", screen.buffer.getvalue().decode())

    def session(self, block):
        session, report = doctest.DocTestParser().get_doctest(block, {}, "the example", None, 0), []
        session.globs = self.names
        runner = doctest.DocTestRunner(verbose=False, optionflags=LENIENT)
        runner.run(session, out=report.append, clear_globs=False)
        assert session.examples and not report, "".join(report)


@pytest.fixture
def follow(folder, monkeypatch):
    """`notes.csv` stands for the reader's own notes. A server gets ready, but does not listen."""
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setattr(Server, "run", lambda *_: None)
    monkeypatch.setattr(logging.getLogger("semclf"), "handlers", [logging.lastResort])  # as outside pytest
    Path("notes.csv").write_text("id,text\n1,No cough.\n")
    return Follower()
