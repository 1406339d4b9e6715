"""Features, classifiers and model files."""

FEATURES: dict[str, str] = {}
CLASSIFIERS: dict[str, str] = {}
