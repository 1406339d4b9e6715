import datetime
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from semclf import markup
from semclf.errors import RecordError, SemclfError
from semclf.notes import (
    FIELDS,
    MODIFIERS,
    Code,
    Cue,
    Finding,
    Measurement,
    Medication,
    Modifier,
    Note,
    Patient,
    Procedure,
    Section,
    Sentence,
)

words = st.text(st.sampled_from("ab <&\"'\r\n\t\x00\x0c\x1b\ufffe\ufffdé😀"), max_size=12)
offsets = st.integers(0, 12)
fields = {name: st.sampled_from(values) for name, values in FIELDS.items()}


def some(strategy):
    return st.lists(strategy, max_size=3).map(tuple)


modifiers = st.builds(
    Modifier,
    st.sampled_from(list(MODIFIERS)),
    words,
    offsets,
    offsets,
    st.none() | st.floats(allow_nan=False, allow_infinity=False),
    st.none() | words,
)
findings = st.builds(
    Finding,
    problem=words,
    **fields,
    start=offsets,
    end=offsets,
    text=words,
    sentence=st.integers(0, 3),
    section=st.none() | words,
    code=st.none() | words,
    ancestors=some(words),
    modifiers=some(modifiers),
    cues=some(st.builds(Cue, st.sampled_from(list(FIELDS)), offsets, offsets, words)),
)
cells = st.none() | words | st.integers() | st.booleans() | st.dates() | st.datetimes() | st.lists(words)
numbers = st.none() | st.floats(allow_nan=False, allow_infinity=False)
cues = some(st.builds(Cue, st.just("dose"), offsets, offsets, words))


def mentions(kind, **own):
    shared = {"name": words, "start": offsets, "end": offsets, "text": words, "sentence": st.integers(0, 3)}
    codes = some(st.builds(Code, words, words))
    return some(st.builds(kind, **shared, ancestors=some(words), codes=codes, cues=cues, **own))


notes = st.builds(
    Note,
    medications=mentions(Medication, dose=numbers, as_needed=..., action=..., route=st.none() | words),
    measurements=mentions(Measurement, value=numbers, unit=st.none() | words, comparator=..., flag=...),
    procedures=mentions(Procedure, bodyloc=st.none() | words, date=st.none() | st.just("2020")),
    patient=st.builds(Patient, numbers, st.sampled_from([None, "male"]), cues),
    time=st.none() | st.times(),
    date_order=st.sampled_from([None, "dmy"]),
    id=words,
    text=words,
    date=st.none() | st.dates(),
    metadata=st.dictionaries(words, cells | st.just(Decimal("1.50")), max_size=3),
    sections=some(st.builds(Section, words, offsets, offsets, offsets)),
    sentences=some(st.builds(Sentence, offsets, offsets)),
    findings=some(findings),
    lexicon=st.none() | words,
)

AGO = Modifier("ago", "3 months ago", 24, 36, 0.25, "years")
QUIT = Note(
    "7",
    "Social:\x0c\r\nQuit smoking, 3 months ago.",
    datetime.date(2020, 1, 2),
    sections=(Section("social history", 0, 37, 7),),
    sentences=(Sentence(10, 37),),
    findings=(Finding("smoking", "high", "previous", "patient", 15, 22, "smoking", modifiers=(AGO,)),),
)


def saved(note, **options):
    return etree.fromstring(etree.tostring(markup.to_element(note), **options))


@given(notes, st.booleans())
def test_a_note_reads_back_equal(note, indented):
    assert markup.from_element(saved(note, pretty_print=indented)) == note


@given(notes)
def test_only_the_documented_vocabulary_is_written(note):
    for element in saved(note).iter():
        assert set(element.attrib) <= {*markup.ATTRIBUTES[element.tag], "replaced"}


def test_forbidden_characters_do_not_shift_offsets():
    root = saved(QUIT)
    (problem,) = root.xpath("section[@name = 'social history']/sentence/problem[ago < 1]")
    assert root.findtext("text")[int(problem.get("start")) : int(problem.get("end"))] == "smoking"


def test_a_lone_surrogate_survives():
    note = Note("1", "half \ud83d an emoji")
    assert markup.from_element(saved(note)) == note


def test_a_note_that_the_first_release_saved_opens():
    xml = """<note version="1" id="1" lexicon="2a4e261d8ceae8e9"><text>Gout.</text>
        <sentence n="0" start="0" end="5" text="Gout."><problem n="0" name="gout" certainty="high"
        status="unk" subject="patient" start="0" end="4" text="Gout" sentence="0" code="M10.9"/>
        </sentence></note>"""
    note = markup.from_element(etree.fromstring(xml))
    assert (note.findings[0].code, note.medications, note.patient) == ("M10.9", (), Patient())


def test_a_later_version_is_refused():
    root = saved(QUIT)
    root.set("version", "2")
    with pytest.raises(SemclfError, match="upgrade semclf"):
        markup.from_element(root)


def test_a_wrong_value_is_placed_but_not_quoted():
    root = saved(QUIT)
    root.find(".//problem").set("certainty", "Mrs Doe")
    with pytest.raises(RecordError, match=r"findings\[0\].certainty") as caught:
        markup.from_element(root)
    assert "Doe" not in str(caught.value)
