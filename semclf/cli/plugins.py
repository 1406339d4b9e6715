"""The command `plugins`."""

from itertools import groupby

from typer import Exit

from semclf.cli.console import warn
from semclf.cli.options import Plugins


def plugins(plugin: Plugins = None) -> None:
    """List classifiers, features, stages, engines and formats.

    Each comes with its origin and its options. The command exits 1 if a plugin is unusable.

    \b
    Examples:
      semclf plugins
    """
    from rich.console import Console

    from semclf.evaluation.terminal import table
    from semclf.registry import Registry
    from semclf.runtime.inventory import inventory

    registry = Registry(plugin or ())
    entries = list(inventory(registry))
    for kind, own in groupby(entries, lambda entry: entry.kind):
        rows = (
            [
                e.name,
                ", ".join(e.origins),
                "\n".join(filter(None, [e.about, " ".join(e.options), e.problem and "unusable"])),
            ]
            for e in own
        )
        Console().print(
            table(kind.replace("_", " ").capitalize(), ["name", "origin", "about and options"], rows, words=3)
        )
    problems = [entry.problem for entry in entries if entry.problem]
    for problem in problems:
        warn(problem)
    if problems or registry.problems:
        raise Exit(1)
