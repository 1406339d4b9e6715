"""`semclf terms`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from semclf.cli.console import warn
from semclf.cli.options import TermFiles
from semclf.errors import SemclfError


def terms(
    phrase: Annotated[
        str | None, Argument(help="A problem, drug, test or procedure, a synonym, or a part of one.")
    ] = None,
    kinds: Annotated[bool, Option("--kinds", help="List the kinds of the concept too.")] = False,
    added: TermFiles = None,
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
    """Look up concepts and their synonyms, or import an ontology.

    A rule names a concept as the first line of its entry does. The command exits 1 if nothing is found.

    \b
    Examples:
      semclf terms SOB
      semclf terms "direct oral anticoagulant" --kinds
    """
    from semclf.highlight import printable
    from semclf.runtime.lookup import import_terms, look_up

    if ontology and output:
        warn(f"Wrote {import_terms(ontology, output):,} concepts to {output}.")
        return
    if ontology or output or phrase is None:
        raise SemclfError("Give a phrase to look up, or --import PATH with -o TSV.")
    found = look_up(phrase, added or (), kinds)
    for concept, ancestors in found:
        print(printable(concept.name + (f"  ({concept.code})" if concept.code else "")))
        details = {
            "kind": [concept.kind] if concept.kind != "problem" else [],
            "is a": ancestors,
            "place": [concept.place],
            "unit": [concept.unit],
            "codes": [f"{each.vocabulary}:{each.code}" for each in concept.codes],
            "synonyms": concept.synonyms,
        }
        for label, values in details.items():
            if any(values):
                print(printable(f"    {label}: {', '.join(map(str, values))}"))
    if not found:
        warn("No concept has that phrase. Add your own with --terms, or under `terms` in a rule file.")
        raise Exit(1)
