"""A Note to and from our XML, and the vocabulary that rules may use. The manual describes the form."""

from semclf.markup.parsing import from_element
from semclf.markup.tree import NotePart, Tree, to_element
from semclf.markup.values import legal
from semclf.markup.vocabulary import ATTRIBUTES, CHILDREN, MENTIONS, NUMERIC, VALUES, VERSION

__all__ = [
    "ATTRIBUTES",
    "CHILDREN",
    "MENTIONS",
    "NUMERIC",
    "VALUES",
    "VERSION",
    "NotePart",
    "Tree",
    "from_element",
    "legal",
    "to_element",
]
