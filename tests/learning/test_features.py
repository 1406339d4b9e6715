import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import semclf
from semclf.errors import RecordError, SemclfError
from semclf.learning.columns import columns
from semclf.learning.semantic import Stream, Triples
from semclf.learning.terms import OWNER
from semclf.learning.tokens import BREAK, FEW, split
from semclf.learning.words import PUNCTUATION, SIGNS, Counts, Words
from semclf.notes import Note
from semclf.testing import check_feature


def terms(feature, note):
    return set(feature.set_params(min_patients=1).fit([note]).get_feature_names_out())


@pytest.mark.parametrize("factory", [Words, Counts, Triples, Stream])
def test_the_contract(factory):
    check_feature(factory)


@given(st.lists(st.lists(st.sampled_from(["a", "b", "c", BREAK]), max_size=8), min_size=1, max_size=6))
def test_n_grams_are_those_of_a_plain_count(documents):
    texts = [" ".join(tokens) for tokens in documents]
    grams = [
        Counter("#".join(d[i : i + n]) for n in (1, 2, 3) for i in range(len(d) - n + 1)) for d in documents
    ]
    owners = Counter(gram for own in dict(zip(texts, grams, strict=True)).values() for gram in own)
    words = Words(3, "count")
    X, names = words.fit_transform(texts).toarray(), words.get_feature_names_out()
    assert sorted(names) == sorted(gram for gram, n in owners.items() if n > 1 and BREAK not in gram)
    assert (
        X.tolist()
        == [[own[name] for name in names] for own in grams]
        == words.transform(texts).toarray().tolist()
    )


def test_a_term_needs_two_patients_not_two_notes():
    rows = [("a", "Okafor coughs"), ("a", "Okafor again"), ("b", "coughs")]
    notes = [Note("", text, metadata={OWNER: patient}) for patient, text in rows]
    assert Counts().fit(notes).get_feature_names_out().tolist() == ["coughs"]


@given(
    st.lists(st.text() | st.text("ab İ_#-1²😀" + BREAK), max_size=4),
    st.sampled_from([SIGNS, PUNCTUATION]),
    st.sampled_from([1, FEW]),
)
def test_tokens_are_those_of_a_regular_expression(texts, signs, copies):
    texts *= copies
    forms, numbers, rows = split(texts, signs).tokens
    token = re.compile(rf"[^\W\d_]+|\d+|{signs}|{BREAK}")
    assert [(row, forms[number]) for row, number in zip(rows, numbers, strict=True)] == [
        (row, word)
        for row, text in enumerate(texts)
        for word in token.findall(text.replace("İ", "i").lower() + BREAK)
    ]


@given(st.lists(st.text("ab İ.n-o1\n" + BREAK, max_size=60), min_size=1, max_size=5))
def test_every_term_is_found_again_in_its_note(texts):
    words = Words(2, stems=True, min_patients=1).fit(texts)
    (X, locate), names = words.trace(texts), words.get_feature_names_out()
    rows, columns = X.nonzero()
    for row, name, start, end in zip(rows, names[columns], *locate(rows, columns)[:2], strict=True):
        found = texts[row][start:end].replace("İ", "i")
        stems = [part.removeprefix("no:").rstrip("*") for part in name.split("#")]
        assert re.fullmatch(".*".join(map(re.escape, stems)) + r"\w*", found, re.DOTALL)


def test_a_large_batch_is_counted_as_its_notes_are_alone():
    random = np.random.default_rng(0)
    texts = [" ".join(map(str, random.integers(25, size=30))) for _ in range(300)]
    words = Words(3).fit(texts[:40])
    assert words.transform(texts).toarray().tolist() == [
        words.transform([t]).toarray()[0].tolist() for t in texts
    ]


def test_stems_are_negated_to_the_end_of_the_clause():
    found = terms(Words(1, stems=True), "Never smoked. Drinks wine.")
    assert {"smoked", "no:smo*", "dri*"} <= found
    assert not {"smo*", "no:dri*"} & found


def test_triples_say_how_long_ago_and_whose():
    assert "smoking#high#previous#ago<1y" in terms(Triples(), semclf.extract("Quit smoking 3 months ago."))
    assert "smoking#high#previous#ago>=1y" in terms(Triples(), semclf.extract("Quit smoking 3 years ago."))
    own, others = (
        terms(Triples(), semclf.extract(text)) for text in ("She has asthma.", "Her mother has asthma.")
    )
    assert own and others and not own & others


def test_the_stream_has_modifiers_but_no_calendar_date():
    found = terms(Stream(1), semclf.extract("Severe left knee pain. Stroke on 2011-03-04."))
    assert {"degree=severe", "region=left", "patient"} <= found
    assert not any("2011" in term for term in found)


def table(**cells):
    return [
        Note(str(n), str(n), metadata=dict(zip(cells, row, strict=True)))
        for n, row in enumerate(zip(*cells.values(), strict=True))
    ]


def test_columns_are_numbers_or_categories():
    notes = table(Temp=["36,5", 38.5, "NA", " 40 "], sex=["F", "f ", "Rare", ""])
    feature = columns("temp", "sex", scale=False).fit(notes)
    assert feature.get_feature_names_out().tolist() == ["temp", "sex=f"]
    np.testing.assert_equal(feature.transform(notes).toarray(), [[36.5, 1], [38.5, 1], [np.nan, 0], [40, 0]])


def test_scaled_columns_flag_what_is_missing():
    assert columns("age").fit_transform(table(age=[10, 30, None])).toarray().tolist() == [
        [-1, 0],
        [1, 0],
        [0, 1],
    ]


@pytest.mark.parametrize(
    ("cell", "message"), [("unable", "text in the numeric column"), ("1,200", "decimal comma")]
)
def test_a_doubtful_number_is_refused(cell, message):
    with pytest.raises(RecordError, match=f"Note 2.*{message}"):
        columns("pain").fit(table(pain=[1, 2, cell]))


def test_lenient_columns_take_text_as_missing():
    assert columns("pain", lenient=True).fit_transform(table(pain=[1, 3, "unable"]))[2, 1] == 1


def test_a_misspelt_column():
    with pytest.raises(SemclfError, match="Did you mean 'weight'"):
        columns("wieght").fit(table(weight=[1, 2]))
