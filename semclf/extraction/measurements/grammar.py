"""The word classes that measurements add to the shared ones. `words.tsv` gives each its words."""

from semclf.extraction.scan.grammar import Grammar

GRAMMAR = Grammar(
    """initial scale aspect bar link filler trend delta by from ranging compare over outof sign
       goal purpose reference counted dosing outcome normal method specimen panel"""
)
"""A test's name is a `measure`, or an `initial` if it may well be something else. A unit is a `scale`."""
kinds, pattern = GRAMMAR.kinds, GRAMMAR.pattern

NAME = "measure initial"
FIGURE = "number year decade"
UNIT = "(scale | initial slash | slash scale)"
"""How a unit begins. "Mg" is an initial, since it is magnesium too."""
FLAG = "high low abnormal"
QUIET = f"link filler trend copula adverb degree about article method specimen normal lately change {FLAG}"
"""The words that may stand between a name and its result without changing whose result it is."""
JOINT = "colon dash bar compare over sign from ranging to open close end"
"""So may these."""
