"""What the name of an input or output means: a path, a demo corpus, a pipe or a database."""

import re
from pathlib import Path

from semclf.errors import SemclfError, did_you_mean
from semclf.files import shipped


def is_database(name: str) -> bool:
    return re.match(r"[\w+]+://", name) is not None


def public_name(url: str) -> str:
    """A database's URL without its user, password and options."""
    return re.sub(r"(?<=://).*@|\?.*", "", url)


def locate(name: str) -> Path | str:
    """An existing path, or else `-` or a database's URL."""
    if name == "-" or is_database(name):
        return name
    if name.startswith("demo:"):
        demos = {f"demo:{path.stem}": path for path in shipped("corpora").iterdir() if path.suffix != ".md"}
        if name not in demos:
            raise SemclfError(f"There is no {name}. The demo corpora are {', '.join(sorted(demos))}.")
        return demos[name]
    if not (path := Path(name)).exists():
        beside = map(str, path.parent.iterdir()) if path.parent.is_dir() else ()
        raise SemclfError(f"There is no file or folder {name}.{did_you_mean(name, beside)}")
    return path
