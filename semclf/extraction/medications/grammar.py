"""The word classes of a medication, which `words.tsv` explains."""

from semclf.extraction.interventions.states import STATE_CLASSES
from semclf.extraction.scan.grammar import Grammar

GRAMMAR = Grammar(f"{STATE_CLASSES} strength route often needed times form salt dosed assay specimen panel")
kinds, pattern = GRAMMAR.kinds, GRAMMAR.pattern
