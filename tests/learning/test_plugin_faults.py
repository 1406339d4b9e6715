"""What a plugin's author is told when the plugin fails, or keeps what it must not."""

import json
from pathlib import Path

import pytest

import semclf
from semclf.blame import DEBUG, describe
from semclf.cli import run
from semclf.errors import SemclfError
from semclf.notes import Note

NOTE = Note("1", "Seen.\nZebulon Quackenbush, MRN 4471920, has no cough and could not sleep.")
PLUGIN = """
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from semclf import Note, hookimpl
from semclf.formats.results import Writer
from semclf.learning.terms import Terms

def fail(text):
    raise ValueError(f"the gauge has no room for {text}")

class Failing(Terms):
    def tokens(self, note):
        fail(note.text)

class Classifier(LogisticRegression):
    def fit(self, X, y):
        fail(X.shape)

class Bag(TransformerMixin, BaseEstimator):
    needs_findings = False
    def __init__(self, analyzer="word", fixed=False, min_patients=2):
        self.analyzer, self.fixed, self.min_patients = analyzer, fixed, min_patients
    def fit(self, notes, y=None):
        texts = ["quackenbush smokes"] if self.fixed else [note.text for note in notes]
        size = 1 if self.analyzer == "word" else 5
        self.bag_ = CountVectorizer(analyzer=self.analyzer, ngram_range=(size, size)).fit(texts)
        return self
    def transform(self, notes):
        return self.bag_.transform([note.text for note in notes]).astype(float)

class Counted(Terms):
    needs_findings = False
    def tokens(self, note):
        return note.text.split()

class Careless(Counted):
    min_patients = 1

class Out(Writer):
    def convert(self, result):
        return fail(result.note.text) if hasattr(result, "note") else b""

def read(source, reading):
    with source.text() as file:
        yield fail(file.read())

@hookimpl
def semclf_features():
    return {"failing": Failing, "bag": Bag, "counted": Counted, "careless": Careless}
@hookimpl
def semclf_classifiers():
    return {"failing": Classifier}
@hookimpl
def semclf_stages():
    return {"failing": lambda: lambda notes: fail(notes[0].text), "unmade": lambda: fail("stages")}
@hookimpl
def semclf_readers():
    return {"failing": read}
@hookimpl
def semclf_writers():
    return {"failing": Out}
"""


@pytest.fixture
def plugin(tmp_path):
    (tmp_path / "mine.py").write_text(PLUGIN)
    return tmp_path / "mine.py"


@pytest.fixture
def named(corpus):
    corpus.write_text(
        json.dumps({"id": "z", "text": NOTE.text, "label": "UNKNOWN"}) + "\n" + corpus.read_text()
    )
    return corpus


@pytest.mark.parametrize(
    "command",
    [
        "train --features failing",
        "train --classifier failing",
        "train --features triples --stage failing",
        "extract --stage failing",
        "extract --stage unmade",
        "extract --input-format failing",
        "extract --format failing",
    ],
)
def test_a_failure_shows_its_message_and_line_and_no_note(
    command, plugin, named, tmp_path, capsys, monkeypatch
):
    monkeypatch.setenv(DEBUG, "")
    arguments = [
        *command.split(),
        named,
        "--plugin",
        plugin,
        "-j",
        1,
        "-o",
        tmp_path / ("out.failing" if "--format f" in command else "out.jsonl"),
    ]
    assert run(arguments)
    said = capsys.readouterr().err
    assert "ValueError at mine.py:10: the gauge has no room for" in said
    assert not any(private in said for private in ("Quackenbush", "4471920", "Knee", "Traceback"))
    monkeypatch.setattr("semclf.blame._shown", set())
    assert run([*arguments, "--debug"])
    assert 'mine.py", line 10, in fail' in capsys.readouterr().err


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("\nimport not_here", "mine.py:2: No module named 'not_here'"),
        ("\n\ndef f(:", "SyntaxError at mine.py:3"),
    ],
)
def test_a_failed_import_shows_its_line(source, said, plugin, caplog):
    plugin.write_text(source)
    assert run(["plugins", "--plugin", plugin]) == 1 and said in caplog.text


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (lambda: float(NOTE.text), "could not convert string to float: '"),
        (lambda: {}[NOTE.text.split()[2].lower()[:7]], "KeyError"),
        (lambda: {}[int(NOTE.text.split()[4][:-1])], "KeyError"),
        (lambda: NOTE.lower(), "'Note' object has no attribute 'lower'"),
        (lambda: Path(NOTE.text).stat(), "No such file or directory"),
    ],
)
@pytest.mark.parametrize("notes", [[NOTE], None])
def test_pythons_own_messages_lose_only_the_notes_words(fault, said, notes):
    with pytest.raises((ValueError, KeyError, AttributeError, OSError)) as caught:
        fault()
    described = describe(caught.value, notes)
    assert said in described and not any(part in described.lower() for part in ("zebu", "quack", "4471"))


@pytest.mark.parametrize("features", ["bag", "bag:char", "words+careless"])
def test_one_patients_words_are_refused_whichever_feature_kept_them(features, plugin, named):
    with pytest.raises(SemclfError, match="seen for only one patient") as caught:
        semclf.train(named, features=features, plugins=[plugin])
    assert "quack" not in str(caught.value).lower()


@pytest.mark.parametrize("features", ["counted", "bag:fixed=true", "bag:min_patients=1"])
def test_counted_words_a_fixed_vocabulary_and_an_explicit_wish_pass(features, plugin, named):
    assert len(semclf.train(named, features=features, plugins=[plugin]).labels) == 4
