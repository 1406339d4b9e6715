"""Topic features."""

FEATURES: dict[str, str] = {}
CLASSIFIERS: dict[str, str] = {}
