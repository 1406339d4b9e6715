"""Finds plugins, and turns a name into the object that one of them provides."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

import pluggy

from semclf import formats, hookspecs, learning, query
from semclf.errors import SemclfError, did_you_mean
from semclf.hookspecs import hookimpl
from semclf.learning import topics


class Builtins:
    @hookimpl
    def semclf_readers(self) -> Mapping[str, object]:
        return formats.READERS

    @hookimpl
    def semclf_writers(self) -> Mapping[str, object]:
        return formats.WRITERS

    @hookimpl
    def semclf_rule_engines(self) -> Mapping[str, object]:
        return query.ENGINES

    @hookimpl
    def semclf_features(self) -> Mapping[str, object]:
        return learning.FEATURES | topics.FEATURES

    @hookimpl
    def semclf_classifiers(self) -> Mapping[str, object]:
        return learning.CLASSIFIERS | topics.CLASSIFIERS


class Registry:
    """A kind is a hook's name without its prefix: `readers`, `classifiers` and so on."""

    def __init__(self) -> None:
        self._manager = pluggy.PluginManager("semclf")
        self._manager.add_hookspecs(hookspecs)
        self._manager.register(Builtins(), "semclf")
        self._manager.load_setuptools_entrypoints("semclf")

    def names(self, kind: str) -> list[str]:
        return sorted(self._provided(kind))

    def get(self, kind: str, name: str) -> Any:
        provided = self._provided(kind)
        if name not in provided:
            raise SemclfError(f"'{name}' is not among the {kind}.{did_you_mean(name, provided)}")
        found = provided[name]
        return resolve_name(found) if isinstance(found, str) else found

    def _provided(self, kind: str) -> dict[str, object]:
        answers = getattr(self._manager.hook, f"semclf_{kind}")()
        return {name: found for answer in answers for name, found in answer.items()}
