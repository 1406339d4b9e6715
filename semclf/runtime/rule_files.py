"""Finds rule files by name or path, and the engine that reads each."""

import os
from collections import Counter
from pathlib import Path
from typing import Any

from semclf.errors import SemclfError, did_you_mean
from semclf.files import shipped
from semclf.registry import Registry

NameOrPath = str | os.PathLike[str]
XQUERY = ("xq", "xquery")


def rule_paths(name_or_path: NameOrPath, registry: Registry) -> tuple[Path, list[Path]]:
    """The file or folder that a name means, and its rule files."""
    suffixes = {*registry.names("rule_engines"), *XQUERY}
    path = _locate(os.fspath(name_or_path), suffixes)
    members = _members(path, suffixes) if path.is_dir() else [path]
    for name, count in Counter(member.stem for member in members).items():
        if count > 1:
            raise SemclfError(f"{path} has two rule files named {name}. Rename or move one.")
    return path, members


def library() -> dict[str, Path]:
    """The shipped folders and tasks, by name."""
    root = shipped("rules")
    paths = (path for path in root.rglob("[!_.]*") if path.is_dir() or path.suffix == ".yaml")
    return dict(sorted((path.relative_to(root).with_suffix("").as_posix(), path) for path in paths))


def _locate(name: str, suffixes: set[str]) -> Path:
    path = Path(name)
    if path.is_file() and path.name.startswith("_"):
        raise SemclfError(f"{path} holds shared definitions. Name its folder, or a file that includes it.")
    if (path.is_file() and path.suffix) or (name and path.is_dir() and _members(path, suffixes)):
        return path
    if shelved := library().get(name.rstrip("/")):
        return shelved
    if path.exists():
        raise SemclfError(f"'{name}' is not a rule file, and holds none. `semclf rules new` writes one.")
    beside = map(str, _members(path.parent, suffixes)) if path.parent.is_dir() else ()
    hint = did_you_mean(name, [*library(), *beside]) or " `semclf rules list` shows the library."
    raise SemclfError(f"There is no rule file, folder or library task '{name}'.{hint}")


def _members(folder: Path, suffixes: set[str]) -> list[Path]:
    """A name that starts with an underscore marks shared definitions, which are no task."""
    return sorted(path for path in folder.glob("[!_.]*") if path.suffix[1:].lower() in suffixes)


def engine(path: Path, registry: Registry) -> Any:
    suffix = path.suffix[1:].lower()
    if suffix in XQUERY and suffix not in registry.names("rule_engines"):
        raise SemclfError(f"{path} is XQuery. In a clone of semclf, run: pip install ./plugins/semclf-xquery")
    return registry.get("rule_engines", suffix)
