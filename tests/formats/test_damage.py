"""What a command may not harm, and the damage that it mends."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from semclf.errors import SemclfError
from semclf.extraction.pipeline import DEFAULT
from semclf.extraction.scan.cache import cached
from semclf.files import atomic


def test_a_rewritten_file_keeps_its_permissions_and_its_link(folder):
    (report := folder / "report").write_text("old")
    report.chmod(0o640)
    (link := folder / "link").symlink_to(report)
    with atomic(link) as scratch:
        assert scratch.stat().st_mode & 0o077 == 0
        scratch.write_text("new")
    assert (link.is_symlink(), report.read_text(), report.stat().st_mode & 0o777) == (True, "new", 0o640)


@pytest.mark.parametrize(
    "command",
    [
        ["train", "demo:triage", "--label", "icu"],
        ["compare", "demo:triage", "--label", "icu", "--format", "json"],
        ["extract", "demo:smoking", "--format", "csv"],
    ],
    ids=lambda command: command[0],
)
def test_a_database_is_never_replaced(cli, folder, command):
    with closing(sqlite3.connect("warehouse")) as database:
        database.execute("CREATE TABLE note (text)")
    before = (folder / "warehouse").read_bytes()
    ran = cli(*command, "-o", "warehouse")
    assert (ran.status, "is a database" in ran.err) == (2, True)
    with pytest.raises(SemclfError, match="is a database"), atomic(folder / "warehouse"):
        pass
    assert (folder / "warehouse").read_bytes() == before


@pytest.mark.parametrize(
    ("format", "output", "status"),
    [
        ("csv", "a.xlsx", 2),
        ("jsonl", "a.JSON.gz", 2),
        ("omop", "a.json", 2),
        ("text", "a.csv", 2),
        ("csv", "a.txt", 0),
        ("omop", "a.parquet", 0),
        ("i2b2", "a.xml", 0),
    ],
)
def test_a_format_fits_its_suffix(cli, save, folder, format, output, status):
    ran = cli("extract", save("n.csv", "id,text\n1,Cough.\n"), "--format", format, "-o", output)
    assert (ran.status, (folder / output).exists()) == (status, not status)


@pytest.mark.parametrize("command", ["topics", "compare"])
def test_one_format_does_not_go_into_several_kinds_of_report(cli, command):
    ran = cli(command, "demo:triage", "--label", "icu", "--format", "html", "-o", "a.html", "-o", "b.csv")
    assert (ran.status, "cannot go into b.csv" in ran.err) == (2, True)


def test_a_damaged_lexicon_cache_is_rebuilt(folder, monkeypatch):
    knowledge = DEFAULT.extractor._scanner.knowledge
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder))
    builds = []

    def load():
        return cached("key", lambda: builds.append(1) or knowledge)

    load(), load()
    (file,) = folder.rglob("*.knowledge")
    whole = file.read_bytes()
    file.write_bytes(whole.replace(b"fever", b"favor"))
    load(), load()
    assert (len(builds), file.read_bytes()) == (2, whole)


KERNEL = """
import glob, os
from semclf.kernels import kernel

def twice(n):
    return 2 * n

def hits():
    compiled = kernel()(twice)
    assert compiled(4) == 8
    return sum(compiled.stats.cache_hits.values())

counts = [hits(), hits()]
for kind in "nbi", "nbc":
    (path,) = glob.glob(f"cache/*/*.{kind}")
    os.truncate(path, os.path.getsize(path) // 2)
    counts += [hits(), hits()]
print(*counts)
"""


def test_a_damaged_numba_cache_is_rebuilt(save):
    environment = os.environ | {"NUMBA_CACHE_DIR": "cache"}
    ran = subprocess.run(
        [sys.executable, save("k.py", KERNEL)], env=environment, capture_output=True, text=True
    )
    assert ran.stdout == "0 1 0 1 0 1\n"
    assert [line.split(":")[0] for line in ran.stderr.splitlines()] == ["First run"]
