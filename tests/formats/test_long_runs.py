"""Workers, accidents and resuming."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from semclf.runtime import batches, capacity, journal

linux = pytest.mark.skipif(sys.platform != "linux", reason="uses /proc, /dev/full and resource limits")
TEXTS = ["No fever.", "Quit smoking in 1990.", "Chest pain, r/o MI.", "Well."]
NOTES = 4000  # more than the buffer of standard input holds
MAIN = """
from semclf.runtime import batches
from semclf.runtime import journal
batches.NOTES, journal.SAVE_EVERY = 100, 0
from semclf.cli import main
main()
"""


def rows(count):
    return "id,text\n" + "".join(
        f'{n},"{TEXTS[n % 4]}"{"," * (n == 17)}{"x" * (n == 17)}\n' for n in range(count)
    )


def start(*arguments, code=MAIN, **options):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, **options)


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def workers_of(process):
    return Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize("out", [["out.parquet"], ["out.csv.gz", "--format", "omop"]])
def test_jobs_give_the_same_bytes(cli, save, monkeypatch, out):
    monkeypatch.setattr(batches, "NOTES", 7)
    notes = save("notes.csv", rows(100))
    one = cli("extract", notes, "--jobs", 1, "-o", *out), Path(out[0]).read_bytes()
    assert (cli("extract", notes, "--jobs", 2, "-o", *out), Path(out[0]).read_bytes()) == one


@pytest.mark.parametrize(
    ("membership", "limits", "workers"),
    [
        ("0::/", {"memory.max": "max"}, 19),
        ("0::/", {"memory.max": "2000000000"}, 4),
        ("0::/job/step", {"job/memory.max": "1200000000", "job/step/memory.max": "max"}, 2),
        ("4:memory:/docker/a1\n1:cpu:/", {"memory/memory.limit_in_bytes": "300000000"}, 1),
    ],
)
def test_default_workers_fit_in_memory(save, folder, monkeypatch, membership, limits, workers):
    for name, limit in limits.items():
        save(name, limit + "\n")
    monkeypatch.setattr(capacity, "MEMBERSHIP", Path(save("cgroup", membership)))
    monkeypatch.setattr(capacity, "CGROUPS", folder)
    monkeypatch.setattr("joblib.cpu_count", lambda: 64)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=8_000_000_000))
    assert capacity.affordable_workers() == workers


@pytest.mark.parametrize(
    ("notes", "affordable", "started"), [(11, 8, []), (20, 8, [3]), (60, 4, [4]), (60, 1, [])]
)
def test_default_workers_are_affordable_and_worth_starting(
    cli, save, monkeypatch, notes, affordable, started
):
    counts, real = [], batches.Workers
    monkeypatch.setattr(batches, "NOTES", 1)
    monkeypatch.setattr(batches, "Workers", lambda count, *rest: counts.append(count) or real(1, *rest))
    monkeypatch.setattr(capacity, "affordable_workers", lambda: affordable)
    assert len(cli("extract", save("notes.csv", rows(notes))).records) == notes
    assert counts == started


@pytest.fixture
def interrupted(cli, save, monkeypatch):
    """Runs `extract` until 30 of 50 notes are saved."""
    monkeypatch.setattr(batches, "NOTES", 10)
    monkeypatch.setattr(journal, "SAVE_EVERY", 0)

    def cut(records, whole=batches.batches):
        yield from list(whole(records))[:3]
        raise KeyboardInterrupt

    def run(*options):
        with monkeypatch.context() as patch:
            patch.setattr(batches, "batches", cut)
            ran = cli("extract", save("notes.csv", rows(50)), "--jobs", 1, *options)
        assert (ran.status, ran.err.splitlines()[-1].endswith("Run the same command to resume.")) == (
            130,
            True,
        )

    return run


@pytest.mark.parametrize("name", ["out.jsonl", "out.parquet", "out.xlsx"])
def test_a_resumed_run_is_the_same_as_a_whole_one(cli, folder, interrupted, name):
    interrupted("-o", name)
    assert not (folder / name).exists()
    ran = cli("extract", "notes.csv", "-o", name)
    assert (ran.status, "Resumed: 30 of 50" in ran.err, "row 19" in ran.err) == (1, True, True)
    cli("extract", "notes.csv", "-o", f"whole-{name}")
    assert (folder / name).read_bytes() == (folder / f"whole-{name}").read_bytes()
    assert not list(folder.glob(".*"))


def test_changed_notes_or_options_are_not_resumed(cli, save, folder, interrupted):
    interrupted("-o", "out.jsonl")
    save("notes.csv", rows(50).replace("No fever", "Gout", 1))
    assert "Resumed: 20 of 50" in cli("extract", "notes.csv", "-o", "out.jsonl").err
    assert "gout" in (folder / "out.jsonl").read_text()
    interrupted("-o", "out.jsonl")
    terms = save("terms.tsv", "name\nzorbitis\n")
    assert "Resumed" not in cli("extract", "notes.csv", "--terms", terms, "-o", "out.jsonl").err


@linux
def test_a_killed_run_leaves_no_workers_and_resumes(cli, save, folder):
    notes = save("notes.csv", rows(NOTES))
    with start("extract", "-", "--jobs", 2, "-o", "out.csv") as process:
        process.stdin.write(rows(NOTES).encode())
        process.stdin.flush()
        assert b"row 19" in process.stderr.readline()  # so the first batch is saved
        workers = workers_of(process)
        assert "Another run" in cli("extract", notes, "-o", "out.csv").err
        process.kill()
    wait_for(lambda: not any(map(is_running, workers)))
    assert not (folder / "out.csv").exists()
    with start("extract", "-", "--jobs", 1, "-o", "out.csv") as process:
        assert b"Resumed: " in process.communicate(rows(NOTES).encode())[1]
    cli("extract", notes, "--jobs", 1, "-o", "whole.csv")
    assert (folder / "out.csv").read_text().replace("standard input", notes) == (
        folder / "whole.csv"
    ).read_text()


@linux
@pytest.mark.parametrize("accident", ["worker", "ctrl-c"])
def test_an_accident_ends_in_one_line(folder, accident):
    with start("extract", "-", "--jobs", 2, "-o", "out.csv") as process:
        process.stdin.write(rows(NOTES).replace(",x", "").encode())
        process.stdin.flush()
        workers = wait_for(lambda: len(found := workers_of(process)) == 2 and found)
        if accident == "worker":
            os.kill(int(workers[0]), signal.SIGKILL)
        else:
            process.send_signal(signal.SIGINT)
        (line,) = process.communicate(timeout=60)[1].decode().splitlines()
    assert line.startswith("A worker process was killed" if accident == "worker" else "Interrupted.")
    assert process.returncode == (2 if accident == "worker" else 130)
    assert not (folder / "out.csv").exists()
    assert not any(map(is_running, workers))


@linux
def test_a_full_disk_and_a_closed_pipe_end_in_one_line(cli, save, folder):
    notes = save("notes.csv", rows(1500).replace(",x", ""))
    assert (
        cli("extract", notes, "-o", "/dev/full").err == "Cannot write /dev/full: No space left on device.\n"
    )
    limited = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))" + MAIN
    with start("extract", notes, "-o", "out.jsonl", code=limited) as process:
        (line,) = process.communicate()[1].splitlines()
    assert (line.startswith(b"Cannot write out.jsonl"), (folder / "out.jsonl").exists()) == (True, False)
    with start("extract", notes, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b"Cannot write standard output: Broken pipe.\n"
