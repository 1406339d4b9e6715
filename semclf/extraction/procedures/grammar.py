"""The word classes of a procedure, which `words.tsv` explains."""

from semclf.extraction.interventions.states import STATE_CLASSES
from semclf.extraction.scan.grammar import Grammar

GRAMMAR = Grammar(f"{STATE_CLASSES} manner generic thing voucher mishap")
kinds, pattern = GRAMMAR.kinds, GRAMMAR.pattern
