"""The chart's readers pass over most notes, names and cues unread. That must change nothing."""

from contextlib import ExitStack
from unittest.mock import patch

from hypothesis import example, given, settings
from hypothesis import strategies as st

import semclf
from semclf.extraction.pipeline import DEFAULT
from semclf.extraction.scan.grammar import pattern

ANYTHING = pattern("")
WITHOUT_SHORTCUTS = {
    "assertion.context.Context._could_say": lambda *_: True,
    "measurements.reader.ANY_RESULT": ANYTHING,
    "measurements.search.leads": lambda scan: set(scan.heads),
    "measurements.unlisted._is_telling": lambda unit: True,
    "medications.mentions.OF_TESTS": ANYTHING,
    "medications.reader.MedicationReader.sought": ANYTHING,
    "patients.reader.SEXED": ANYTHING,
    "patients.reader.TELLING": ANYTHING,
    "procedures.reader.ProcedureReader.sought": ANYTHING,
}
WORDS = [
    "pt|P|T|HR|BP|VS|pain|fever|glucose|HIV|flu|ER|MMSE|sats|neutrophils|zorpin|diameter|urine|level",
    "98.6|72|120/80|8/10|2|24|95%|5 mg|mg/dL|bpm|cm|days|positive|negative|normal|+|3 May|2019",
    "was|of|on the|for|to|from|and|in|up|rectal|today|at rest|room air|high|over|by|,|:|(|)|.|/|\n",
    "aspirin|iron|CT|repair|no|not|call if|previously|mom|her sister has|she|45|y/o|F|man|Mr",
]
words = st.one_of([st.sampled_from(group.split("|")) for group in WORDS])


@settings(max_examples=60)
@given(st.lists(st.lists(words, min_size=2, max_size=9).map(" ".join), min_size=10, max_size=10))
@example(["VS stable, 98.6 72 18", "24 on the MMSE", "positive for flu", "T (rectal) 101", "3 mom fell"])
def test_the_chart_is_the_same_when_all_is_read(texts):
    notes = [semclf.Note(str(i), text) for i, text in enumerate(texts)]
    quickly = DEFAULT.extract_all(notes)
    with ExitStack() as patches:
        for name, instead in WITHOUT_SHORTCUTS.items():
            patches.enter_context(patch(f"semclf.extraction.{name}", instead))
        assert DEFAULT.extract_all(notes) == quickly
