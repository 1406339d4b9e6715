"""Turns clinical notes into decisions.

`extract` finds what a note mentions. `load_rules`, `train` and `load_model` give classifiers, and `sample`,
`evaluate` and `compare` measure them. Each public name is imported when it is first used.

Examples
--------
>>> import semclf
>>> semclf.extract("Denies SOB.").findings[0].triple
('dyspnea', 'no', 'unk')
>>> semclf.load_rules("smoking").classify("Quit smoking in 1990.").label
'PAST SMOKER'
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "Concept": "notes",
    "Decision": "notes",
    "Evidence": "notes",
    "Finding": "notes",
    "Measurement": "notes",
    "Medication": "notes",
    "Note": "notes",
    "Patient": "notes",
    "Procedure": "notes",
    "Rejected": "notes",
    "Classifier": "runtime.classifier",
    "Rules": "runtime.rulesets",
    "RuleFolder": "runtime.rulesets",
    "Model": "learning.model",
    "Sample": "experiments.sheets",
    "Comparison": "evaluation.comparison",
    "Explanation": "extraction.explaining.explanations",
    "ExtractionKeywords": "runtime.extractions",
    "SemclfError": "errors",
    "hookimpl": "hookspecs",
    "extract": "api.extracting",
    "explain": "api.extracting",
    "load": "api.extracting",
    "read_notes": "api.corpora",
    "classify_patients": "api.corpora",
    "extract_frame": "api.frames",
    "classify_frame": "api.frames",
    "load_rules": "api.rules",
    "train": "api.models",
    "load_model": "api.models",
    "sample": "api.studies",
    "evaluate": "api.studies",
    "compare": "api.studies",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'semclf' has no attribute '{name}'")
    return globals().setdefault(name, getattr(import_module(f"semclf.{_HOMES[name]}"), name))


def __dir__() -> list[str]:
    return __all__
