"""Finds plugins, and turns a name into the object that one of them provides."""

import logging
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from hashlib import sha256
from importlib import import_module
from importlib.metadata import entry_points, version
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any, NamedTuple

import pluggy

from semclf import hookspecs
from semclf.blame import describe
from semclf.errors import SemclfError, did_you_mean

KINDS = ("classifiers", "features", "stages", "rule_engines", "readers", "writers")
HOOKS = [f"semclf_{kind}" for kind in KINDS]


class Provision(NamedTuple):
    origin: str
    """A distribution's name, or a plugin file's path."""
    target: object


class HookError(SemclfError):
    """A plugin was imported, but its hooks are wrong."""


class Registry:
    """A kind is a hook's name without its prefix: `readers`, `classifiers` and so on.

    A plugin that cannot be loaded is logged, kept in `problems` and left out. Wrong hooks in one of
    `plugin_files`, which the caller asked for by name, are an error.
    """

    def __init__(self, plugin_files: str | Path | Iterable[str | Path] = ()) -> None:
        files = [plugin_files] if isinstance(plugin_files, str | Path) else plugin_files
        self.plugin_files = tuple(dict.fromkeys(Path(file).resolve() for file in files))
        self.problems: list[str] = []
        self._provisions: dict[str, dict[str, list[Provision]]] = {kind: {} for kind in KINDS}
        self._add("semclf", partial(import_module, "semclf.builtin"))
        for entry in entry_points(group="semclf"):
            try:
                self._add(entry.dist.name if entry.dist else entry.name, entry.load)
            except HookError as error:
                self._report(str(error))
        for file in self.plugin_files:
            if not file.is_file() or file.suffix != ".py":
                raise SemclfError(f"The plugin {file} is not a Python file that exists.")
            self._add(str(file), partial(_import_file, file, file.stat().st_mtime_ns))

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """Another process finds the plugins for itself."""
        return Registry, (self.plugin_files,)

    def names(self, kind: str) -> list[str]:
        return sorted(self._provisions[kind])

    def origins(self, kind: str, name: str) -> list[str]:
        return [provision.origin for provision in self._provisions[kind].get(name, ())]

    def version(self, kind: str, name: str) -> str:
        """Changes when the plugin's file does, or its distribution's version."""
        self.get(kind, name)
        (origin,) = self.origins(kind, name)
        return sha256(Path(origin).read_bytes()).hexdigest() if origin.endswith(".py") else version(origin)

    def get(self, kind: str, name: str) -> Any:
        origins, plural = self.origins(kind, name), kind.replace("_", " ")
        if not origins:
            hint = did_you_mean(name, self._provisions[kind]) or f" They are: {', '.join(self.names(kind))}."
            raise SemclfError(" ".join([f"'{name}' is not among the {plural}.{hint}", *self.problems]))
        if len(origins) > 1:
            owners = " and ".join(origins)
            raise SemclfError(f"Among the {plural}, '{name}' is claimed by {owners}. Rename or remove one.")
        target = self._provisions[kind][name][0].target
        try:
            found = resolve_name(target) if isinstance(target, str) else target
        except SemclfError:
            raise
        except Exception as error:
            raise SemclfError(f"'{name}' from {origins[0]} failed to load: {describe(error, ())}.") from error
        if callable(found):
            return found
        if not hasattr(found, "get_params"):
            raise SemclfError(f"'{name}' from {origins[0]} must be a class or a function.")
        return _copier(found)

    def _add(self, origin: str, load: Callable[[], object]) -> None:
        try:
            answers = _ask(origin, load())
        except HookError:
            raise
        except (Exception, SystemExit) as error:
            self._report(f"The plugin {origin} failed to load and is left out: {describe(error, ())}.")
            return
        for kind, answer in answers.items():
            for name, target in answer.items():
                self._provisions[kind].setdefault(name, []).append(Provision(origin, target))

    def _report(self, problem: str) -> None:
        self.problems.append(problem)
        _log_once(problem)


def _copier(estimator: object) -> Callable[[], object]:
    """An estimator that is offered in place of its class is a pattern for fresh ones."""
    from sklearn.base import clone

    return lambda: clone(estimator)


def _ask(origin: str, plugin: object) -> dict[str, Mapping[str, object]]:
    """What one plugin offers, by kind."""
    manager = pluggy.PluginManager("semclf")
    manager.add_hookspecs(hookspecs)
    try:
        manager.register(plugin, origin)
    except pluggy.PluginValidationError:
        raise HookError(f"A hook of the plugin {origin} takes arguments. Hooks take none.") from None
    hooks = [caller.name for caller in manager.get_hookcallers(plugin) or ()]
    for name in dir(plugin):
        # pluggy passes over a marked function whose name it does not know.
        if name not in HOOKS and manager.parse_hookimpl_opts(plugin, name) is not None:
            hint = did_you_mean(name, HOOKS) or f" The hooks are: {', '.join(HOOKS)}."
            raise HookError(f"The plugin {origin} has '{name}', which is not a hook.{hint}")
    # A file may be there only to define the components of a --spacy pipeline.
    if not hooks and not any(hasattr(plugin, name) for name in ("spacy", "Language")):
        raise HookError(f"The plugin {origin} has no hooks. Mark each with @semclf.hookimpl.")
    answers = {}
    for hook in hooks:
        answer = next(iter(getattr(manager.hook, hook)()), None)
        if not isinstance(answer, Mapping):
            raise HookError(f"{hook} in the plugin {origin} must return a dict from names to objects.")
        answers[hook.removeprefix("semclf_")] = answer
    return answers


@cache
def _import_file(file: Path, modified: int) -> ModuleType:
    """Imports a file once. Its module's name does not depend on its folder, since model files record it."""
    spec = spec_from_file_location(f"semclf_plugin_{file.stem}", file)
    assert spec and spec.loader
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@cache
def _log_once(problem: str) -> None:
    logging.getLogger("semclf").warning(problem)
