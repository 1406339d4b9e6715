"""Our own parts, offered through the same hooks as a plugin's. The registry loads this module by name."""

from collections.abc import Mapping

from semclf import extraction, formats, learning, query
from semclf.hookspecs import hookimpl
from semclf.learning import topics


@hookimpl
def semclf_readers() -> Mapping[str, object]:
    return formats.READERS


@hookimpl
def semclf_writers() -> Mapping[str, object]:
    return formats.WRITERS


@hookimpl
def semclf_stages() -> Mapping[str, object]:
    return extraction.STAGES


@hookimpl
def semclf_rule_engines() -> Mapping[str, object]:
    return query.ENGINES


@hookimpl
def semclf_features() -> Mapping[str, object]:
    return learning.FEATURES | topics.FEATURES


@hookimpl
def semclf_classifiers() -> Mapping[str, object]:
    return learning.CLASSIFIERS | topics.CLASSIFIERS
