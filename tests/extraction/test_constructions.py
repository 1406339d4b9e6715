"""Each construction has an example that it must read, and a counter-example that it must leave alone."""

import re

import pytest

import semclf
from semclf.extraction.tables import shipped

ROWS = shipped("assertion/constructions", "cue", "example", "counterexample")


def reached(name, marked):
    """The marked words, and those that the construction reached."""
    marked = marked.replace("\\n", "\n")
    sentences = semclf.explain(re.sub("[{}]", "", marked)).sentences
    words = [w for sentence in sentences for cue in sentence.cues if cue.name == name for w in cue.reached]
    return re.findall("{(.*?)}", marked), words


@pytest.mark.parametrize(("name", "example", "counterexample"), ROWS, ids=[row[0] for row in ROWS])
def test_construction(name, example, counterexample):
    targets, words = reached(name, example)
    assert targets
    assert [target for target in targets if not any(word in target for word in words)] == []
    targets, words = reached(name, counterexample)
    assert targets
    assert [target for target in targets if any(word in target for word in words)] == []
