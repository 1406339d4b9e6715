from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

import semclf
from semclf.extraction.pipeline import DEFAULT
from semclf.extraction.problems import quantities
from semclf.extraction.scan.grammar import KINDS, pattern
from semclf.extraction.tables import shipped

WORDS = [
    *(cue for (cue,) in shipped("assertion/cues", "cue")[::5]),
    *(word for (word,) in shipped("scan/words", "words")[::4]),
    *["cough", "pain", "knee", "smokes", "quit", "tobacco", "drinks", "sodium", "n/v", "PE", "ppd"] * 12,
    *["PMH:", "Plan:", "1998", "3", "0", "1.2.3", "1/0", "99999999999999999999", "\n", "\n\n", ".", ","] * 6,
]
clinical = st.lists(
    st.tuples(st.sampled_from(WORDS), st.sampled_from([" ", " ", " ", "", "-"])), max_size=25
).map(lambda parts: "".join(word + gap for word, gap in parts))
texts = clinical | st.text(st.characters(), max_size=60)


@settings(max_examples=400)
@given(texts, st.none() | st.dates())
def test_offsets_point_at_their_text(text, date):
    note = DEFAULT.extract(semclf.Note("1", text, date))
    for finding in note.findings:
        sentence = note.sentences[finding.sentence]
        assert text[finding.start : finding.end] == finding.text != ""
        assert sentence.start <= finding.start < finding.end <= sentence.end
        assert all(text[cue.start : cue.end] == cue.text for cue in finding.cues)
        assert all(0 <= m.start < m.end <= len(text) for m in finding.modifiers)


@settings(max_examples=200)
@given(texts)
def test_sentences_hold_all_but_white_space(text):
    note = DEFAULT.extractor.segment(semclf.Note("1", text))
    assert "".join("".join(text[s.start : s.end] for s in note.sentences).split()) == "".join(text.split())
    assert all(s.start < s.body <= s.end <= len(text) for s in note.sections)


@settings(max_examples=200)
@given(texts.filter(bool), st.data())
def test_each_span_gets_one_finding(text, data):
    offsets = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted)
    spans = data.draw(st.lists(offsets, max_size=4))
    assert [[f.start, f.end] for f in semclf.extract(text, spans=spans).findings] == spans


@settings(max_examples=200)
@given(clinical, st.sampled_from(["tobacco use", "pain", "chest pain", "abnormal result"]))
def test_asking_for_a_concept_loses_none_of_it(text, concept):
    note = semclf.Note("1", text)
    whole = tuple(finding for finding in DEFAULT.extract(note).findings if finding.is_a(concept))
    assert DEFAULT.extract(note, concepts=[concept]).findings == whole


def test_a_quantity_begins_only_with_a_listed_class():
    whole = pattern("|".join([quantities.AMOUNT, quantities.DATE, quantities.AGE, quantities.TIME]))
    texts = map("".join, product(KINDS.values(), repeat=3))
    first = {found[0][0] for text in texts if (found := whole.search(text))} | {KINDS["lately"]}
    assert first == set(filter(pattern(quantities.OPENING).match, KINDS.values()))
