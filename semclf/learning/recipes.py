"""How a model is made, and how specs such as `words+lda:50:alpha=0.1` become estimators."""

import inspect
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from msgspec import Struct

from semclf.blame import describe
from semclf.errors import SemclfError, did_you_mean
from semclf.learning.learner import Learner
from semclf.learning.merging import MERGES
from semclf.learning.thresholds import read_target
from semclf.notes import LEVELS, Level
from semclf.specs import PluginSpec

Lookup = Callable[[str, str], Any]
"""From a kind and a name to a factory."""


class Recipe(Struct, frozen=True):
    features: str = "words"
    classifier: str = "boostexter"
    level: Level = "document"
    filtered: bool = True
    gate: str | None = None
    """A note that this regular expression does not match gets the default."""
    merge: str = "confident"
    options: dict[str, Any] = {}
    """By `part.option`, or by `option` for each part that names it."""
    seed: int = 0
    operating_point: str | None = None
    """Such as `sensitivity=0.95`."""
    positive: str | None = None
    """The label that the operating point is for. By default it is the first in precedence."""

    def __post_init__(self) -> None:
        if self.merge not in MERGES:
            hint = did_you_mean(self.merge, MERGES)
            raise SemclfError(f"Sentences merge by {', '.join(MERGES)}, not by '{self.merge}'.{hint}")
        if self.operating_point:
            read_target(self.operating_point)

    def feature_specs(self) -> list[PluginSpec]:
        return [PluginSpec.parse(text) for text in self.features.split("+")]


class Parts(NamedTuple):
    learner: Learner
    used: set[str]
    """The recipe's options that some part took."""
    known: set[str]
    """Every option that some part would take, with and without the part's name."""


def build(recipe: Recipe, lookup: Lookup) -> Parts:
    """The recipe's estimators, not yet fitted."""
    used: set[str] = set()
    known: set[str] = set()

    def make(kind: str, spec: PluginSpec, suited: Mapping[str, Any]) -> Any:
        factory = lookup(kind, spec.name)
        takes = _options(factory, spec)
        known.update(takes, (f"{spec.name}.{option}" for option in takes))
        shared = {
            key: option
            for option in takes
            for key in (option, f"{spec.name}.{option}")
            if key in recipe.options
        }
        used.update(shared)
        given = {option: recipe.options[key] for key, option in shared.items()} | spec.options
        for option in given.keys() - takes:
            hint = did_you_mean(option, takes) or f" It has: {', '.join(sorted(takes)) or 'none'}."
            raise SemclfError(f"'{spec.name}' has no option '{option}'.{hint}")
        seeds = {option: recipe.seed for option in takes if option.endswith("random_state")}
        return _call(factory, spec, seeds | {k: v for k, v in suited.items() if k in takes} | given)

    classifier = make("classifiers", PluginSpec.parse(recipe.classifier), {})
    suited = getattr(classifier, "feature_options", {})
    features = {
        spec.text: make("features", spec, suited.get(spec.name, {})) for spec in recipe.feature_specs()
    }
    return Parts(Learner(features, classifier), used, known)


def check_options(options: Mapping[str, Any], built: list[Parts]) -> None:
    """In a grid, an option need suit only one of the systems."""
    for key in options:
        if not any(key in parts.used for parts in built):
            hint = did_you_mean(key, set().union(*(parts.known for parts in built)))
            hint = hint or " `semclf plugins` lists the options."
            raise SemclfError(f"No chosen feature or classifier takes the option '{key}'.{hint}")


def check_level(level: Level) -> Level:
    if level not in LEVELS:
        raise SemclfError(f"A level is sentence, document or patient, not '{level}'.")
    return level


def compile_pattern(pattern: str, what: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern, re.IGNORECASE)
    except re.error as error:
        raise SemclfError(f"The {what} is not a regular expression: {error}.") from None


def _options(factory: Any, spec: PluginSpec) -> set[str]:
    """What the factory names and what its estimator's `set_params` takes, less the spec's arguments."""
    signature = inspect.signature(factory)
    named = {
        p.name for p in signature.parameters.values() if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)
    }
    estimator = _call(factory, spec, {key: value for key, value in spec.options.items() if key in named})
    return (named | set(estimator.get_params())) - set(signature.bind_partial(*spec.arguments).arguments)


def _call(factory: Any, spec: PluginSpec, options: dict[str, Any]) -> Any:
    named = inspect.signature(factory).parameters
    try:
        estimator = factory(*spec.arguments, **{k: v for k, v in options.items() if k in named})
        estimator.set_params(**{k: v for k, v in options.items() if k not in named})
    except SemclfError:
        raise
    except Exception as error:
        raise SemclfError(
            f"Cannot make '{spec.text}': {describe(error, ())}. `semclf plugins` lists the options."
        ) from error
    return estimator
