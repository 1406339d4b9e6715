"""The hooks that plugins implement. The built-in parts come through the same ones.

Each hook returns a mapping from a name to an object, or to `"module:attribute"` to import it on first use.
"""

from collections.abc import Mapping

import pluggy

hookspec = pluggy.HookspecMarker("semclf")
hookimpl = pluggy.HookimplMarker("semclf")


@hookspec
def semclf_readers() -> Mapping[str, object]:
    """Readers, by a format's name, which is also its suffix.

    `read(source, reading)` yields `(row, Note)` for each note, and `(row, Rejected)` for each record that it
    cannot read. `source` is one file: `source.lines()` gives its lines, and `source.text()` opens it as
    text. `reading` has what the user said of the input, such as `text_column` and `date_order`.
    """
    raise NotImplementedError


@hookspec
def semclf_writers() -> Mapping[str, object]:
    """Subclasses of `semclf.formats.results.Writer`, by a format's name, which is also its suffix.

    Its `convert(result)` returns the bytes of one result. That is a `Rejected`, or has a `note` and, after
    `classify`, a `decision`.
    """
    raise NotImplementedError


@hookspec
def semclf_stages() -> Mapping[str, object]:
    """Factories of extraction stages, by name. A stage takes a list of Notes and returns one of equal length.

    `--stage mine:3:strict=true` calls `factory(3, strict=True)`, and runs the result after semclf's own. A
    factory that has a parameter `extraction` is also given the `Extraction` that it is part of. A stage
    keeps each note's id and text, and gives a note the same result in any batch.
    """
    raise NotImplementedError


@hookspec
def semclf_rule_engines() -> Mapping[str, object]:
    """Loaders of rule files, by file suffix without its dot.

    `load(source, lexicons)` returns a `semclf.query.rulefile.RuleFile`, or raises RuleError.
    """
    raise NotImplementedError


@hookspec
def semclf_features() -> Mapping[str, object]:
    """Factories of scikit-learn transformers over a sequence of Notes, by name.

    `lda:50:alpha=0.1` calls `factory(50, alpha=0.1)`. An option that the factory does not name goes to
    `set_params`. `random_state` and `n_jobs` come from `--seed` and `--jobs`; results must not depend on
    `n_jobs`. Training calls `fit_transform(notes, labels)`, adding `X_val` and `y_val` if `fit` names them
    and the user set validation notes aside. A note may be a sentence or the filtered part of a whole one.

    The transformer may have:

    - `needs_findings = False`, so that its notes are not extracted;
    - `mentions`, such as `("findings", "medications")`: the fields of a Note that it needs filled. By
      default they are all filled;
    - `required_columns`, once it is fitted: those that the input must have;
    - `neighbours`: how many sentences a filter keeps on each side of one that it selects. By default 1;
    - `reads_text = False`, if it reads only the other columns;
    - `cross_fit_transform`, which training prefers: the training rows as they would be were each note new;
    - `get_feature_names_out()`, to name its columns in evidence and learned rules;
    - `trace(notes)`, as `semclf.learning.terms.Terms` has it, to place evidence in the notes.

    A model file keeps the fitted object's attributes, by skops and not by pickle. They may be numbers,
    strings, containers, NumPy and SciPy arrays and other estimators, but no functions other than
    scikit-learn's scores of features, such as `chi2`. Keep no note text, and no term seen for only one
    patient: build on `semclf.learning.terms.Terms`, which sees to both, or count
    `semclf.learning.terms.owners(notes)`. Training refuses a feature that keeps such a term, and
    `semclf.testing.check_feature` checks all of this.
    """
    raise NotImplementedError


@hookspec
def semclf_classifiers() -> Mapping[str, object]:
    """Factories of scikit-learn classifiers, by name. They are called and stored as features are.

    Labels are strings. Scores come from `predict_proba`, or else from `decision_function`.

    The classifier may have:

    - `feature_options`, such as `{"words": {"ngrams": 4}}`: the defaults that suit it, by feature;
    - `contributions(X, label)`: how far each cell of X speaks for the label, beyond what it does in a
      typical row. `coef_` serves as well;
    - `rules(names)`: what it learned, as `semclf.learning.boosting.Rule`s.
    """
    raise NotImplementedError
