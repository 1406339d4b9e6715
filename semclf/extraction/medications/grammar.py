"""The word classes of a medication, which `words.tsv` explains."""

from semclf.extraction.interventions.states import STATE_CLASSES
from semclf.extraction.scan.grammar import Grammar

GRAMMAR = Grammar(f"{STATE_CLASSES} strength route often needed times form salt dosed assay specimen panel")
kinds, pattern = GRAMMAR.kinds, GRAMMAR.pattern
COUNT = "[number year] ([comma to or dash slash]? [number year]){0,3}"
"""A number, such as 50,000 or 1/2, or a range."""
