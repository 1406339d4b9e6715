import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import semclf
from semclf.extraction.pipeline import DEFAULT
from semclf.learning.examples import Example
from semclf.learning.merging import MERGES
from semclf.learning.recipes import Recipe
from semclf.learning.selection import Selector
from semclf.learning.semantic import Triples
from semclf.learning.terms import BREAK
from semclf.learning.words import Words
from semclf.notes import Evidence, Task

TASK = Task("smoking", ("yes", "no"), "no", hotspot="smok", concepts=("tobacco use",))
TEXT = "Has a cough. Lives alone. He smokes. Works nights. Has a dog. Sleeps well. Wife never smoked."


def select(text=TEXT, task=TASK, lexical=True, semantic=False, **recipe):
    selector, note = (
        Selector(task, Recipe(**recipe), [Words()] * lexical + [Triples()] * semantic),
        semclf.extract(text),
    )
    return selector.select([note], DEFAULT)[0]


def texts(instances):
    return [instance.note.text for instance in instances]


def test_the_lexical_filter_keeps_a_sentence_on_each_side():
    windows = ["Lives alone. He smokes. Works nights.", "Sleeps well. Wife never smoked."]
    assert texts(select(level="sentence")) == windows
    assert texts(select()) == [BREAK.join(windows)]


def test_the_semantic_filter_keeps_the_findings_of_the_task():
    (instance,) = select(lexical=False, semantic=True)
    assert instance.note.text == f"He smokes.{BREAK}Wife never smoked."
    assert [finding.subject for finding in instance.note.findings] == ["patient", "other"]


def test_unfiltered():
    assert texts(select(filtered=False)) == [TEXT]
    assert len(select(filtered=False, level="sentence")) == 7


def test_either_filter_serves_where_a_task_lacks_the_other():
    assert "Lives alone. He smokes." in select(task=Task("t", (), "no", concepts=("smoking",)))[0].note.text
    (instance,) = select(task=Task("t", (), "no", hotspot="cough"), lexical=False, semantic=True)
    assert [finding.problem for finding in instance.note.findings] == ["cough"]


def test_the_gate_comes_before_the_filters():
    assert select("Uses 1 ppd.", lexical=False, semantic=True)
    assert not select("Uses 1 ppd.", lexical=False, semantic=True, gate="smok|cig")


@given(
    st.lists(
        st.sampled_from(["He smokes.", "No fever.", "Quit smoking in 1990.", "\n\n", "Well."]), max_size=9
    ),
    st.sampled_from(["document", "sentence"]),
)
def test_offsets_hold_in_an_instance_and_lead_back(sentences, level):
    text = " ".join(sentences)
    for instance in select(text, semantic=True, level=level):
        for f in instance.note.findings:
            assert instance.note.text[f.start : f.end] == f.text
            placed = instance.place(Evidence(f.text, f.start, f.end, f))
            assert (placed.start, text[placed.start : placed.end]) == (placed.finding.start, f.text)


def test_a_sentence_inherits_its_label_unless_it_has_one():
    start = TEXT.index("Wife")
    example = Example(semclf.extract(TEXT), "yes", spans=((start, start + 4, "no"),))
    assert [example.label_of(instance) for instance in select(level="sentence")] == ["yes", "no"]


@pytest.mark.parametrize(("merge", "label"), [("vote", 1), ("precedence", 0), ("mean", 2), ("confident", 3)])
def test_merges(merge, label):
    scores = np.array([[0.5, 0, 0.45, 0.05], *[[0, 0.55, 0.45, 0]] * 2, [0, 0, 0.4, 0.6]])
    merged, own = MERGES[merge](scores.argmax(axis=1), scores)
    assert merged == own.argmax() == label


def test_a_tied_vote_goes_by_precedence():
    assert MERGES["vote"](np.array([2, 1]), np.eye(3)[[2, 1]])[0] == 1
