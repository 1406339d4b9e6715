"""Times `classify --rules` against `extract` on the MTSamples notes, to JSON Lines, on one core.

python benchmarks/rules.py [../shared/corpora/notes/mtsamples.jsonl]
"""

import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from common import CORPORA, command, seconds

NOTES = CORPORA / "notes/mtsamples.jsonl"
TARGETS = {"smoking": 1.25, "comorbidities": 2.0, "chest-xray": None, "infection": None}
XQUERY = "plugins/semclf-xquery/smoking.xq"
ROUNDS = 3


def main(path=NOTES):
    targets = TARGETS | ({XQUERY: None} if find_spec("semclf_xquery") else {})
    commands = {"extract": ["extract"]} | {name: ["classify", "--rules", name] for name in targets}
    with tempfile.TemporaryDirectory() as scratch:
        tiny, options = Path(scratch, "tiny.txt"), ["--jobs", "1", "-o", Path(scratch, "out.jsonl")]
        tiny.write_text("Smokes.")
        times = {(name, notes): [] for name in commands for notes in (tiny, Path(path).resolve())}
        for _ in range(ROUNDS):
            for (name, notes), taken in times.items():
                taken.append(seconds(command, *commands[name], notes, *options))
    whole = {name: min(times[name, Path(path).resolve()]) for name in commands}
    work = {name: whole[name] - min(times[name, tiny]) for name in commands}
    print(f"extract: {whole['extract']:.2f} s, or {work['extract']:.2f} s without start-up")
    print(f"{'time as a multiple of extract':36}{'whole':>8}{'no start-up':>13}  target")
    for name, target in targets.items():
        ratios = f"{whole[name] / whole['extract']:8.2f}{work[name] / work['extract']:13.2f}"
        print(f"{name:36}{ratios}  {f'at most {target}' if target else ''}")


if __name__ == "__main__":
    main(*sys.argv[1:])
