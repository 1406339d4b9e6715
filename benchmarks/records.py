"""Shows that the library's rules take time in proportion to the length of one patient's record.

python benchmarks/records.py
"""

import datetime
import gc
from itertools import cycle, islice
from time import process_time

from msgspec.structs import replace

import semclf
from semclf.runtime.rule_files import library

SHORT, LONG = 1250, 5000
MORE = ["Drinks two beers a day. Denies cocaine use.", "Small left pleural effusion. No pneumothorax."]


def main():
    gc.disable()  # Its pauses fall on one file or another by chance.
    texts = [*(note.text for note in semclf.read_notes("demo:patients")), *MORE]
    extracted = [semclf.extract(text) for text in texts]
    first = datetime.date(2005, 1, 1)
    notes = [
        replace(note, id=str(n), date=first + datetime.timedelta(n))
        for n, note in enumerate(islice(cycle(extracted), LONG))
    ]
    print(f"{'processor time for one patient':42}{SHORT:>8,}{LONG:>8,}   ratio (4 is linear, 16 quadratic)")
    for name in library():
        if name.startswith("phenotypes/") or name.partition("/")[0] == name != "phenotypes":
            rules = semclf.load_rules(name)
            short, long = (seconds(rules, notes[:count]) for count in (SHORT, LONG))
            print(f"{name:42}{short:8.2f}{long:8.2f}{long / short:8.1f}", flush=True)


def seconds(rules, notes):
    """Every rule is tried, and not only those up to the first that fires."""
    gc.collect()
    start = process_time()
    (result,) = rules.decisions([("patient", notes)], exhaustive=True)
    assert isinstance(result, dict), result
    return process_time() - start


if __name__ == "__main__":
    main()
