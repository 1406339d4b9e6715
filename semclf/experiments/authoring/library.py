"""Lists the library of rule files."""

from collections.abc import Iterator

from semclf.query.yaml_file import read_source, read_spec
from semclf.runtime.rule_files import library


def catalogue() -> Iterator[tuple[str, str]]:
    """The name and purpose of each library task and folder. Labels that a folder shares are given once."""
    for name, path in library().items():
        spec = read_spec(read_source(path / "_shared.yaml" if path.is_dir() else path))
        has_labels = spec.labels and ("/" not in name or spec.labels[0].source.path == path)
        yield name, str(spec.about) + (f" Labels: {', '.join(spec.labels)}." if has_labels else "")
