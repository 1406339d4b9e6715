"""`semclf terms`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from semclf.cli.console import warn
from semclf.cli.options import Terms
from semclf.errors import SemclfError


def terms(
    phrase: Annotated[str | None, Argument(help="A problem, a synonym, or a part of either.")] = None,
    kinds: Annotated[bool, Option("--kinds", help="List the kinds of the problem too.")] = False,
    added: Terms = None,
    ontology: Annotated[
        Path | None,
        Option(
            "--import", help="Turn an OBO file, or a UMLS or OMOP folder, into a term list.", metavar="PATH"
        ),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Where the term list goes.", metavar="TSV")
    ] = None,
) -> None:
    """Look up concepts and their synonyms, or import an ontology."""
    from semclf.api import terms as api
    from semclf.highlight import printable

    if ontology and output:
        warn(f"Wrote {api.import_terms(ontology, output):,} concepts to {output}.")
        return
    if ontology or output or phrase is None:
        raise SemclfError("Give a phrase to look up, or --import PATH with -o TSV.")
    found = api.look_up(phrase, added or (), kinds)
    for concept, ancestors in found:
        print(printable(concept.name + (f"  ({concept.code})" if concept.code else "")))
        for label, values in ("is a", ancestors), ("place", [concept.place]), ("synonyms", concept.synonyms):
            if any(values):
                print(printable(f"    {label}: {', '.join(map(str, values))}"))
    if not found:
        warn("No concept has that phrase. Add your own with --terms, or under `terms` in a rule file.")
        raise Exit(1)
