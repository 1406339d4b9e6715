"""Describes what the plugins provide."""

import inspect
from collections.abc import Iterator
from typing import Any, NamedTuple

from semclf.errors import SemclfError
from semclf.registry import KINDS, Registry


class Provided(NamedTuple):
    kind: str
    name: str
    origins: list[str]
    about: str = ""
    options: tuple[str, ...] = ()
    problem: str | None = None


def inventory(registry: Registry) -> Iterator[Provided]:
    """Loads everything, so that a clash or a failure shows."""
    for kind in KINDS:
        for name in registry.names(kind):
            entry = Provided(kind, name, registry.origins(kind, name))
            try:
                found = registry.get(kind, name)
            except SemclfError as error:
                yield entry._replace(problem=str(error))
                continue
            if kind in ("classifiers", "features"):
                about = (getattr(found, "func", found).__doc__ or "").strip().partition("\n")[0]
                entry = entry._replace(about=about, options=tuple(_options(found)))
            yield entry


def _options(factory: Any) -> Iterator[str]:
    """The factory's parameters or, if it has none, its estimator's. `--seed` and `--jobs` set two of them."""
    parameters = inspect.signature(factory).parameters.values()
    named = {p.name: p.default for p in parameters if p.kind != p.VAR_KEYWORD}
    named = named or factory().get_params(deep=False)
    for name, default in named.items():
        if name not in ("random_state", "n_jobs"):
            yield name.upper() if default is inspect.Parameter.empty else f"{name}={default}"
