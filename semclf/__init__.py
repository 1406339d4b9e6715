"""Turns clinical notes into decisions. Each public name is imported when it is first used."""

from importlib import import_module
from typing import Any

_HOMES = {
    "Concept": "notes",
    "Decision": "notes",
    "Finding": "notes",
    "Note": "notes",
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
