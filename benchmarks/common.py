"""What the benchmarks share: corpora, timers, the command, a server's client and a Spark session."""

import csv
import gzip
import json
import os
import re
import resource
import subprocess
import sys
import time
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
CORPORA, PEER = SHARED / "corpora", SHARED / "tools/peer.py"
SEMCLF = Path(sys.executable).with_name("semclf")


def read_rows(path):
    """Of a CSV or JSON Lines file. A relative path starts at the corpora."""
    path = CORPORA / path
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file) if path.suffix == ".csv" else map(json.loads, file))


def cpu():
    """Processor time over all threads and finished commands, so that a second core cannot help."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed(work, *arguments, clock=cpu, **options):
    """The seconds that it takes, and its result."""
    start = clock()
    result = work(*arguments, **options)
    return clock() - start, result


def seconds(work, *arguments, rounds=1, **options):
    """The least of several runs."""
    return min(timed(work, *arguments, **options)[0] for _ in range(rounds))


def show(figure, value, target="", more=""):
    print(f"{figure:64}{value:12,.3f}  {f'target {target}' if target else '':20}{more}".rstrip(), flush=True)


def command(*arguments, program=SEMCLF):
    """Runs in a process of its own, so that nothing is remembered. Gives its standard error."""
    done = subprocess.run([program, *map(str, arguments)], capture_output=True, text=True, cwd=ROOT)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return done.stderr


class Client:
    """Keeps its connection open."""

    name = "http.client"

    def __init__(self, port, token):
        self.connection = HTTPConnection("127.0.0.1", port)
        self.headers = {"Authorization": f"Bearer {token}"}

    def send(self, path, body=None):
        data = body and json.dumps(body).encode()
        self.connection.request("POST" if body else "GET", path, data, self.headers)
        response = self.connection.getresponse()
        answer = response.read()
        if response.status != 200:
            raise OSError(f"{path} gave {response.status}: {answer}")
        return answer


@contextmanager
def serving(*arguments):
    """Runs `semclf serve` on loopback, and gives its port and token."""
    line = [SEMCLF, "serve", *arguments, "--port", "0"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r":(\d+)/\w*\?token=(\S+)", server.stdout.readline())
            yield int(address[1]), address[2]
        finally:
            server.terminate()


def spark_session():
    """One core, on loopback."""
    from pyspark.sql import SparkSession

    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    quiet = {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false", "spark.log.level": "ERROR"}
    return SparkSession.builder.master("local[1]").config(map=quiet).getOrCreate()
