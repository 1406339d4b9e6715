"""`semclf rules suggest`."""

import json
from itertools import product

import pytest

from semclf import Note, load_rules, read_notes
from semclf.experiments.authoring.suggestions import as_terms, suggest

RULES = """\
labels: [yes, no]
default: no
concepts: fall
rules:
  - {id: stated, label: yes, when: "//problem[@certainty = 'high']"}
"""
PLACES = ["on the stairs", "from a ladder", "on the wet floor", "off the bed"]
OTHERS = ["Cut finger with a knife.", "Burned hand at work.", "Felt dizzy after lunch.", "Dog bite today."]


@pytest.fixture
def corpus(write):
    texts = [f"Patient {verb} {place}." for verb, place in product(["fell"] * 3 + ["fel", "t'd&f"], PLACES)]
    write("fall.yaml", RULES)
    return write(
        "notes.jsonl", "\n".join(json.dumps({"text": t}) for t in [*texts, *OTHERS * 5, "Denies falls."])
    )


def test_wordings_are_found_by_spelling_and_by_context(corpus):
    found = suggest(load_rules("fall.yaml"), read_notes(corpus))
    best = [(each.phrase, each.notes, each.reason) for each in found.phrases[:2]]
    assert best == [("fel", 4, "spelt like 'fell'"), ("t'd&f", 4, "used in the same way")]
    example = found.phrases[0].examples[0]
    assert example.text[example.start : example.end] == "fel"
    assert [(each.matched, each.notes) for each in found.near_misses] == [("fall, no", 1)]


def test_what_the_command_prints_pastes_into_the_file(corpus, semclf, write):
    status, printed = semclf("rules", "suggest", "fall.yaml", corpus, "--show", "2")
    pasted = printed[printed.index("terms:") :]
    assert (status, pasted.strip()) == (
        0,
        as_terms(suggest(load_rules("fall.yaml"), read_notes(corpus), 2).phrases),
    )
    rules = load_rules(write("fall.yaml", RULES + pasted))
    assert {each.label for each in rules.classify_all(["Pt FEL at home.", "68YF T'D&F in a shop."])} == {
        "yes"
    }


def test_a_body_part_is_not_offered_as_a_wording(corpus):
    notes = [*read_notes(corpus), *(Note("x", f"Patient ankle {place}.") for place in PLACES)]
    phrases = [each.phrase for each in suggest(load_rules("fall.yaml"), notes).phrases]
    assert "t'd&f" in phrases and "ankle" not in phrases
