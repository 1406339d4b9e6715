"""The hooks that plugins implement. The built-in parts come through the same ones.

Each hook returns a mapping from a name to an object, or to `"module:attribute"` to import it on first use.
"""

from collections.abc import Mapping

import pluggy

hookspec = pluggy.HookspecMarker("semclf")
hookimpl = pluggy.HookimplMarker("semclf")


@hookspec
def semclf_readers() -> Mapping[str, object]:
    """Readers by format name."""
    raise NotImplementedError


@hookspec
def semclf_writers() -> Mapping[str, object]:
    """Writers by format name."""
    raise NotImplementedError


@hookspec
def semclf_rule_engines() -> Mapping[str, object]:
    """Loaders of rule files, by file suffix without its dot."""
    raise NotImplementedError


@hookspec
def semclf_features() -> Mapping[str, object]:
    """Feature extractors by name."""
    raise NotImplementedError


@hookspec
def semclf_classifiers() -> Mapping[str, object]:
    """Classifiers by name."""
    raise NotImplementedError
