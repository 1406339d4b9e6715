import json

import pytest
from msgspec.structs import replace

import semclf
from semclf.cli import run
from semclf.errors import SemclfError
from semclf.extraction.extractor import Extractor
from semclf.learning.learner import Learner
from semclf.notes import Note, Rejected
from semclf.registry import Registry
from semclf.testing import check_classifier


def with_columns(notes, **columns):
    return [
        replace(note, metadata=note.metadata | {k: make(n) for k, make in columns.items()})
        for n, note in enumerate(notes)
    ]


@pytest.mark.parametrize("name", ["boostexter", "svm", "logistic", "adaboost"])
def test_the_classifiers_keep_the_contract(name):
    check_classifier(Registry().get("classifiers", name))


@pytest.mark.parametrize("level", ["document", "sentence"])
@pytest.mark.parametrize("features", ["words", "triples", "stream", "words+triples"])
def test_learns_and_cites_the_note(notes, features, level):
    model = semclf.train(notes, task="smoking", features=features, level=level)
    text = "Back pain since May. No fever. Eats well. She is a former smoker."
    decision = model.classify(text)
    assert decision.label == max(decision.scores, key=decision.scores.get) == "PAST SMOKER"
    assert decision.evidence
    assert all(text[e.start : e.end] == e.text and e.term and e.weight > 0 for e in decision.evidence)


def test_triples_learn_the_one_year_rule(notes):
    model = semclf.train(notes, task="smoking", features="triples")
    decisions = model.classify_all(["Stopped smoking 6 weeks ago.", "Stopped smoking 8 years ago."])
    assert [decision.label for decision in decisions] == ["CURRENT SMOKER", "PAST SMOKER"]


def test_a_note_with_nothing_selected_never_reaches_the_classifier(notes, monkeypatch):
    model = semclf.train(notes, task="smoking")
    monkeypatch.delattr(Learner, "predict")
    decision = model.classify("Denies chest pain.")
    assert (decision.label, decision.evidence, decision.scores["UNKNOWN"]) == ("UNKNOWN", (), 1)


def test_words_do_not_pay_for_extraction(notes, monkeypatch):
    monkeypatch.delattr(Extractor, "find")
    assert (
        semclf.train(notes, task="smoking", level="sentence").classify("He never smoked.").label
        == "NON-SMOKER"
    )


def test_a_trace_has_a_step_for_each_sentence(notes):
    model = semclf.train(notes, task="smoking", features="triples", level="sentence", merge="precedence")
    decision = model.classify("Does not smoke. Has a cat. Quit smoking 9 years ago.", explain=True)
    assert [(step.sentence, step.label) for step in decision.trace] == [(0, "NON-SMOKER"), (2, "PAST SMOKER")]
    assert decision.label == "PAST SMOKER"


def test_words_suit_the_classifier_unless_told_otherwise(notes):
    def words(spec="words", **settings):
        feature = semclf.train(notes, features=spec, **settings).learner.features[spec]
        return feature.ngrams, feature.weighting

    assert words() == (4, "binary")
    assert words(classifier="svm") == (2, "tfidf")
    assert words("words:3") == words(options={"words.ngrams": 3}) == words("words:ngrams=3") == (3, "binary")


def test_where_and_split_choose_the_training_rows(notes):
    marked = with_columns(notes, age=lambda n: n, part=lambda n: "Test" if n < 18 else "train")
    assert semclf.train(marked, where="age<54", split="part").labels == ("NON-SMOKER", "PAST SMOKER")


def test_validation_rows_go_to_a_classifier_that_tunes(notes):
    flipped = [replace(n, metadata={"label": "UNKNOWN", "part": "validate"}) for n in notes[:54]]
    marked = with_columns(notes, part=lambda n: "train") + flipped
    assert len(semclf.train(marked, split="part", classifier="boostexter:patience=2").rules()) < 4


def test_a_note_that_cannot_be_scored_is_rejected_alone(notes):
    model = semclf.train(with_columns(notes, age=lambda n: n), features="words+columns:age")
    ages = [{"age": 3}, {"age": "old"}, {}, {"age": ""}]
    results = model.classify_all([Note(str(n), "Cough.", metadata=age) for n, age in enumerate(ages)])
    assert [isinstance(result, Rejected) for result in results] == [False, True, True, False]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"features": "wrods"}, "Did you mean 'words'"),
        ({"classifier": "boostexter:round=3"}, "Did you mean 'rounds'"),
        ({"options": {"svm.C": 3}}, "No chosen feature or classifier takes"),
        ({"classifier": "boostexter:0"}, "'rounds' parameter"),
        ({"features": "words:99"}, "from 1 to 10"),
        ({"options": {"min_patients": "two"}}, "whole number"),
        ({"label": "id"}, "a label of their own"),
        ({"level": "line"}, "document or patient"),
        ({"features": "columns:label"}, "cannot be a feature"),
        ({"where": "label=unknown"}, "Every training note has the label 'UNKNOWN'"),
        ({"where": "label=other"}, "no note with a label that meets"),
        ({"label": "lable"}, "Did you mean 'label'"),
        ({"gate": "smok"}, "needs a label for the notes it stops"),
        ({"gate": "(", "default": "UNKNOWN"}, "not a regular expression"),
        ({"gate": "former", "task": "smoking"}, "only the label 'PAST SMOKER'"),
        ({"task": "alcohol"}, "the task's are"),
        ({"merge": "votes"}, "Did you mean 'vote'"),
        ({"options": {"min_patients": 999}}, "nothing to learn from"),
    ],
)
def test_a_wrong_call_says_what_is_wrong(notes, settings, message):
    with pytest.raises(SemclfError, match=message):
        semclf.train(notes, **settings)


def test_notes_in_the_label_column_are_not_quoted(notes):
    with pytest.raises(SemclfError) as error:
        semclf.train(notes[:3], label="text")
    assert "Knee" not in str(error.value)


def test_labels_are_spelt_alike():
    labels = [1, "1.0", 1.0, " 0", "0.0", 0]
    assert semclf.train([f"{word} {n}" for word in "ab" for n in range(3)], labels).labels == ("0", "1")


def test_the_commands(corpus, tmp_path, capsys, caplog):
    with corpus.open("a") as file:
        file.write(
            '{"id": "blank", "text": "Smokes.", "label": ""}\n{"text": "Smoker.", "label": "smoker"}\n'
        )
    model, out = tmp_path / "model.semclf", tmp_path / "out.jsonl"
    assert (
        run(["train", corpus, "--task", "smoking", "--features", "triples", "-O", "rounds=9", "-o", model])
        == 0
    )
    assert "without a label: 1" in caplog.text
    assert "'SMOKER' is rare" in caplog.text
    assert semclf.load_model(model).rules()[8].term in capsys.readouterr().err
    assert run(["classify", corpus, "--model", model, "-o", out]) == 0
    assert json.loads(out.read_text().splitlines()[0])["label"] == "CURRENT SMOKER"


def test_train_does_not_write_over_its_input(corpus):
    before = corpus.read_bytes()
    assert run(["train", corpus, "-o", corpus]) == 2
    assert corpus.read_bytes() == before


@pytest.mark.parametrize("name", ["terms.tsv", "notes.jsonl"])
def test_train_spares_its_terms_and_the_files_of_a_folder(corpus, tmp_path_factory, capsys, name):
    terms = tmp_path_factory.mktemp("added") / "terms.tsv"
    terms.write_text("name\nzorb\n")
    target = terms if name == terms.name else corpus
    before = target.read_bytes()
    assert run(["train", corpus.parent, "--terms", terms, "-o", target]) == 2
    assert "is an input" in capsys.readouterr().err and target.read_bytes() == before
