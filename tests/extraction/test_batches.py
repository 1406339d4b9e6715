"""Notes that are read together give what each gives alone."""

import gc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import semclf
from semclf.extraction import requests
from semclf.extraction.pipeline import DEFAULT

EDGES = [
    "chest",
    "pain",
    "no",
    "Crohn",
    "'s",
    "-",
    ".",
    "5",
    "mg",
    "aspirin",
    "K",
    "4.1",
    "y/o",
    "her mother",
]
texts = st.lists(st.sampled_from([*EDGES, " ", " ", "\n", "\xa0", "PMH:", ";"]), max_size=8).map(" ".join)


def notes_of(texts):
    return [semclf.Note(str(i), text) for i, text in enumerate(texts)]


@settings(max_examples=200)
@given(st.lists(texts, max_size=6))
def test_no_note_changes_its_neighbours(texts):
    notes = notes_of(texts)
    assert DEFAULT.extract_all(notes) == list(map(DEFAULT.extract, notes))


def test_a_phrase_does_not_run_into_the_next_note():
    notes = DEFAULT.extract_all(notes_of(["Denies chest", "pain", "", "Takes aspirin", "81 mg"]))
    assert [[(m.text, m.start) for m in note.mentions] for note in notes] == [
        [], [("pain", 0)], [], [("aspirin", 6)], [],
    ]  # fmt: skip
    assert (notes[1].findings[0].certainty, notes[3].medications[0].dose) == ("high", None)


def test_spans_stay_with_their_notes_across_batches(monkeypatch):
    monkeypatch.setattr(requests, "BATCH_CHARACTERS", 12)
    notes = notes_of(["No zorp.", "Has\xa0blick.", "Well.", "Possible quux."])
    found = DEFAULT.extract_all(notes, [[(3, 7)], [(4, 9)], [], [(9, 13)]])
    assert [[f.text for f in note.findings] for note in found] == [["zorp"], ["blick"], [], ["quux"]]


@pytest.mark.parametrize("running", [True, False])
def test_the_collector_is_left_as_it_was(running):
    (gc.enable if running else gc.disable)()
    try:
        semclf.extract("Cough.")
        assert gc.isenabled() == running
    finally:
        gc.enable()


def test_a_batch_leaves_nothing_to_the_collector():
    notes = notes_of(
        ["Her mother smokes. She is 45 and takes aspirin 81 mg. K 4.1. CT in 2019 showed a mass."]
    )
    DEFAULT.extract_all(notes)
    gc.collect()
    with requests.collector_paused():
        DEFAULT.extract_all(notes)
        assert gc.collect() == 0
