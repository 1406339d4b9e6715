import math

import numpy as np
import pytest
from semclf_bm25.neighbours import BM25Neighbours

import semclf
from semclf.registry import Registry
from semclf.testing import check_classifier


def test_keeps_the_contract():
    check_classifier(BM25Neighbours)


def test_is_found_by_its_entry_point():
    assert Registry().origins("classifiers", "bm25") == ["semclf-bm25"]


def test_votes_follow_the_formula():
    counts = np.array([[2, 0, 1], [1, 1, 0], [0, 3, 1]])
    idf = math.log(1 + (3 - 2 + 0.5) / (2 + 0.5))
    first = idf * 2 * 2.2 / (2 + 1.2 * (0.25 + 0.75 * 3 / 3))
    second = idf * 1 * 2.2 / (1 + 1.2 * (0.25 + 0.75 * 2 / 3))
    scores = BM25Neighbours().fit(counts, ["a", "b", "c"]).predict_proba([[1, 0, 0]])
    assert scores[0] == pytest.approx(np.array([first, second, 0]) / (first + second))


def test_only_k_neighbours_vote_even_when_they_tie():
    model = BM25Neighbours(k=2).fit(np.ones((4, 1)), ["a", "a", "b", "b"])
    assert model.predict_proba([[1]]).tolist() == [[1, 0]]


def test_a_note_without_neighbours_gets_the_prior():
    model = BM25Neighbours().fit(np.eye(4), ["a", "b", "b", "b"])
    assert model.predict_proba(np.zeros((1, 4))).tolist() == [[0.25, 0.75]]


def test_a_saved_model_cites_the_words_that_matched(tmp_path):
    texts = ["dry cough", "wet cough", "itchy rash", "red rash"]
    semclf.train(texts, ["chest", "chest", "skin", "skin"], classifier="bm25:2").save(tmp_path / "model")
    decision = semclf.load_model(tmp_path / "model").classify("A new rash")
    assert (decision.label, [e.text for e in decision.evidence]) == ("skin", ["rash"])
