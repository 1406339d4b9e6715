import re

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import semclf
from semclf.errors import SemclfError
from semclf.learning.tokens import BREAK
from semclf.learning.topics import FEATURES
from semclf.learning.topics.features import Svd, lda, medlda
from semclf.learning.topics.ranking import AucSVM
from semclf.learning.topics.vocabulary import Vocabulary
from semclf.learning.words import Words
from semclf.notes import Note
from semclf.registry import Registry
from semclf.testing import check_feature

TEXTS = [
    f"{start} {end}" for start in ("fever cough", "ankle twisted") for end in ("today", "now", "at home")
]
LABELS = ["ill"] * 3 + ["hurt"] * 3


@pytest.mark.parametrize("name", FEATURES)
def test_each_keeps_the_plugin_contract(name):
    check_feature(Registry().get("features", name), "4")


def tokens(input, note):
    (forms, numbers, _), _ = Vocabulary(input).read([semclf.extract(note)])
    return [forms[number] for number in numbers if forms[number] != BREAK]


def test_the_inputs_read_as_the_manual_says(manual):
    page = manual("reference/topics.md")
    note = Note("1", re.search(r'"(.*)" becomes', page)[1])
    shown = dict(re.findall(r"(?m)^\| `(words|findings|both)` \| `(.*)` \|$", page))
    assert len(shown) == 3
    assert shown == {input: " ".join(tokens(input, note)) for input in shown}


def test_stop_words_go_and_negations_stay():
    text = "She is not in the ED - no x-ray, never without nor neither none cannot, -LOC"
    kept = "not ed no x ray never without nor neither none cannot - loc"
    assert tokens("words", Note("1", text)) == kept.split()


@pytest.mark.parametrize("stems", [False, True])
def test_words_can_keep_punctuation_and_still_place_evidence(stems):
    note = Note("1", "Fell; #2 hip. No LOC")
    words = Words(punctuation=True, stems=stems, min_patients=1).fit([note])
    names = ["fell#;", "2#hip", *["no:loc*"] * stems]
    columns = np.array([list(words.get_feature_names_out()).index(name) for name in names])
    starts, ends, _ = words.trace([note])[1](0 * columns, columns)
    assert [note.text[start:end] for start, end in zip(starts, ends, strict=True)] == [
        "Fell;",
        "2 hip",
        *["LOC"] * stems,
    ]


def test_svd_is_of_counts_that_sum_to_one():
    once, twice, unknown = (
        Svd(2, input="words").fit(TEXTS).transform(["fever cough", "fever cough " * 2, "zzz"])
    )
    assert once == pytest.approx(twice) and once.any() and not unknown.any()


def test_fit_transform_infers_without_the_labels():
    feature = medlda(2)
    assert (feature.fit_transform(TEXTS, LABELS) == feature.transform(TEXTS)).all()
    assert feature.proportions(["", "zzz", "fever"]).sum(axis=1) == pytest.approx(np.ones(3))


def test_a_grid_search_reaches_the_model_s_options():
    search = GridSearchCV(make_pipeline(lda(), AucSVM()), {"topics__n_topics": [1, 2]}, cv=3)
    assert search.fit(TEXTS * 3, LABELS * 3).best_params_ == {"topics__n_topics": 2}


@pytest.mark.parametrize(
    ("feature", "texts", "message"),
    [
        (lda(2), ["one", "two"], "No word was seen for 2 patients"),
        (Svd(50), TEXTS, "fewer dimensions"),
        (lda(2).set_params(input="word"), TEXTS, "input must be one of"),
    ],
)
def test_what_cannot_be_learned_is_refused(feature, texts, message):
    with pytest.raises(SemclfError, match=message):
        feature.fit(texts)
