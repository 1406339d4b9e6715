"""The feature plugins: transformers from notes, or plain strings, to a few dense columns."""

from collections.abc import Iterable
from itertools import islice
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from semclf.errors import SemclfError
from semclf.learning.topics.base import Supervised, TopicModel, check_topics
from semclf.learning.topics.gibbs import LDA, SLDA, MedLDA
from semclf.learning.topics.variational import MeanFieldLDA, VariationalMedLDA
from semclf.learning.topics.vocabulary import Vocabulary
from semclf.learning.words import NEGATIONS
from semclf.notes import Note

NotesOrTexts = Iterable[Note | str]
WORDS = 20
NAMING = 4
"""How many words name a topic."""
Description = tuple[list[str], list[dict[str, float]]]
_DESCRIBED: WeakKeyDictionary[TopicModel, Description] = WeakKeyDictionary()
"""Topics' names and words, which take longer to list than a note's topics to infer. They are not saved."""


class Reduced(TransformerMixin, BaseEstimator):
    input: str
    min_patients: int

    mentions = ("findings",)

    @property
    def needs_findings(self) -> bool:
        return self.input != "words"

    def fit(
        self, X: NotesOrTexts, y: Any = None, X_val: NotesOrTexts | None = None, y_val: Any = None
    ) -> Self:
        self.fit_transform(X, y, X_val=X_val, y_val=y_val)
        return self

    def _learn_words(self, notes: NotesOrTexts, weighting: str = "count") -> Any:
        self.vocabulary_ = Vocabulary(self.input, weighting, self.min_patients)
        counts = self.vocabulary_.fit_transform(notes)
        if not counts.nnz:
            raise SemclfError(
                f"No word was seen for {self.min_patients} patients, so there are no topics to learn. "
                "Add notes, or keep rare words with the option min_patients=1."
            )
        return counts


class Svd(Reduced):
    """Latent semantic analysis, of counts that sum to 1 in each note or else of tf-idf."""

    def __init__(
        self,
        n_topics: int = 50,
        weighting: str = "count",
        input: str = "both",
        min_patients: int = 2,
        random_state: int | None = 0,
    ) -> None:
        self.n_topics = n_topics
        self.weighting = weighting
        self.input = input
        self.min_patients = min_patients
        self.random_state = random_state

    def fit_transform(
        self, X: NotesOrTexts, y: Any = None, X_val: Any = None, y_val: Any = None
    ) -> np.ndarray:
        check_topics(self.n_topics)
        rows = self._scaled(self._learn_words(X, self.weighting))
        if self.n_topics > min(rows.shape):
            raise SemclfError(
                f"svd:{self.n_topics} needs as many notes and as many words, and has "
                f"{rows.shape[0]} and {rows.shape[1]}. Ask for fewer dimensions."
            )
        self.components_ = randomized_svd(rows, self.n_topics, random_state=self.random_state)[2]
        return rows @ self.components_.T

    def transform(self, X: NotesOrTexts) -> np.ndarray:
        return self._scaled(self.vocabulary_.transform(X)) @ self.components_.T

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        return np.array([f"svd {n}" for n in range(1, self.n_topics + 1)], dtype=object)

    def _scaled(self, rows: Any) -> Any:
        return rows if self.weighting == "tfidf" or not rows.nnz else normalize(rows, "l1")


class Topics(Reduced):
    """The square roots of a note's topic proportions, which suit a linear classifier better than they do.

    The parameters of `model` are this transformer's too, without a prefix.
    """

    def __init__(
        self, model: TopicModel, input: str = "both", min_patients: int = 2, n_jobs: int | None = 2
    ) -> None:
        self.model = model
        self.input = input
        self.min_patients = min_patients
        self.n_jobs = n_jobs

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        own = super().get_params(deep=False)
        return own.pop("model").get_params() | own if deep else own

    def set_params(self, **params: Any) -> Self:
        for name in params.keys() & self.get_params(deep=False):
            setattr(self, name, params.pop(name))
        self.model.set_params(**params)
        return self

    def fit_transform(
        self, X: NotesOrTexts, y: Any = None, X_val: Any = None, y_val: Any = None
    ) -> np.ndarray:
        """The training notes' topics are inferred afresh, without labels, as any later note's will be."""
        return self._learn(X, y, X_val, y_val, apart=False)

    def cross_fit_transform(
        self, X: NotesOrTexts, y: Any = None, X_val: Any = None, y_val: Any = None
    ) -> np.ndarray:
        """For training a classifier: supervised topics also leave out each note's own part in them."""
        return self._learn(X, y, X_val, y_val, apart=True)

    def _learn(
        self, X: NotesOrTexts, y: Any, X_val: NotesOrTexts | None, y_val: Any, apart: bool
    ) -> np.ndarray:
        counts, model = self._learn_words(X), clone(self.model).set_params(n_jobs=self.n_jobs)
        if isinstance(model, Supervised):
            held = None if X_val is None else self.vocabulary_.transform(X_val)
            learn = model.cross_fit_transform if apart else model.fit_transform
            proportions = learn(counts, y, X_val=held, y_val=y_val)
        else:
            proportions = model.fit_transform(counts)
        self.model_ = model.set_params(n_jobs=self.model.n_jobs)
        self.likeliest_ = np.argsort(-model.components_, axis=1, kind="stable")[:, :WORDS].copy()
        return np.sqrt(proportions)

    def transform(self, X: NotesOrTexts) -> np.ndarray:
        return np.sqrt(self.proportions(X))

    def typical_row(self, rows: np.ndarray) -> np.ndarray:
        """That of a note with the mean share of each topic. The mean of the roots is a far smaller share."""
        return np.sqrt(np.square(rows).mean(axis=0))

    def proportions(self, notes: NotesOrTexts) -> np.ndarray:
        """A row for each note, which sums to 1."""
        return self.model_.infer(self.vocabulary_.transform(notes))

    def words(self, most: int = WORDS) -> list[dict[str, float]]:
        """Each topic's most probable words, up to `WORDS`, with their probabilities."""
        return [dict(islice(words.items(), most)) for words in self._described()[1]]

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """Such as `topic 3: fever, cough, chills, aches`."""
        return np.array(self._described()[0], dtype=object)

    def _described(self) -> Description:
        if self.model_ not in _DESCRIBED:
            terms, model = self.vocabulary_.get_feature_names_out(), self.model_
            words = [
                {terms[word]: float(row[word]) for word in top if row[word] > least}
                for row, top, least in zip(model.components_, self.likeliest_, model.floor_, strict=True)
            ]
            names = [f"topic {n}: {_name(each) or 'unused'}" for n, each in enumerate(words, 1)]
            _DESCRIBED[model] = names, words
        return _DESCRIBED[self.model_]


def _name(words: Iterable[str]) -> str:
    """The first few words that say something alone, and are not part of a phrase among the words."""
    parts = NEGATIONS | {part for word in words if "_" in word for part in word.split("_")}
    return ", ".join(
        [word for word in words if word[1:] and not word.isdigit() and word not in parts][:NAMING]
    )


def lda(n_topics: int = 50) -> Topics:
    """LDA by collapsed Gibbs sampling."""
    return Topics(LDA(n_topics))


def slda(n_topics: int = 10) -> Topics:
    """Supervised LDA with a logistic response, by Gibbs sampling."""
    return Topics(SLDA(n_topics))


def medlda(n_topics: int = 10) -> Topics:
    """Max-margin supervised LDA, by Gibbs sampling."""
    return Topics(MedLDA(n_topics))


def variational_lda(n_topics: int = 50) -> Topics:
    """Mean-field LDA."""
    return Topics(MeanFieldLDA(n_topics))


def variational_medlda(n_topics: int = 10) -> Topics:
    """Max-margin supervised LDA, by mean field."""
    return Topics(VariationalMedLDA(n_topics))
