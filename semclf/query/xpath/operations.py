"""What each operator and function makes of its operands' shapes, and what it reads."""

import re
from functools import reduce
from operator import or_

from elementpath import XPathToken
from elementpath.regex import RegexError, translate_pattern
from msgspec.structs import replace

from semclf.query.diagnostics import Diagnostic, Located, Position
from semclf.query.xpath import traps
from semclf.query.xpath.functions import PICKS, READS, TESTS
from semclf.query.xpath.language import offset
from semclf.query.xpath.shapes import ATOMIC, MENTIONS, OPAQUE, Literal, Shape

_SELECTING = {"head", "tail", "reverse", "subsequence", "remove", "except", "intersect", *PICKS}
_COUNTING = {"count", "exists", "empty", "boolean", "true", "false", "position", "last"}
_MATCHING = {"matches", "replace", "tokenize"}
_SAME_UNIT = {"number", "min", "max", "avg"}
_VALUING = _MATCHING | {
    *("string", "data", "number", "sum", "min", "max", "avg", "abs", "round", "floor", "ceiling"),
    *("distinct-values", "concat", "string-join", "contains", "starts-with", "ends-with", "lower-case"),
    *("upper-case", "normalize-space", "substring", "substring-before", "substring-after", "string-length"),
    *("+", "-", "*", "div", "idiv", "mod", "||", "to"),
}


class Operations:
    """Gathers the faults of the expressions in hand, and the parts of the XML that they read."""

    def __init__(self, checks: traps.Traps) -> None:
        self.traps = checks
        self.faults: list[Diagnostic] = []
        self.names: set[str] = set()
        """The elements and attributes that are read."""
        self.whole = False
        """Something may read more than `names`."""
        self._open: list[Located] = []
        """The expression being examined, after those that led to it."""

    def _apply(self, token: XPathToken, operands: list[Shape], context: Shape) -> Shape:
        symbol, place = token.symbol, self._place(token)
        self.names.update(READS.get(symbol, ()))
        if symbol in traps.COMPARISONS:
            left, right = operands
            self.faults += self.traps.comparison(symbol, left, right, place)
            return self.traps.field_test(symbol, left, right) if token[0].symbol == "@" else ATOMIC
        if symbol in ("and", "or"):
            join = traps.conjunction if symbol == "and" else traps.disjunction
            return self._checked(join(*map(self._test, operands, token)))
        if symbol == "not":
            return self.traps.negation(*map(self._test, operands, token))
        if symbol == "if":
            self._test(operands[0], token[0])
            return (operands[1] | operands[2]).part()
        if is_union(token):
            return reduce(or_, operands) if operands else ATOMIC
        if symbol in _SELECTING and operands:
            return operands[0].part()
        if symbol in TESTS and operands:
            return self._our_test(token, operands, context)
        if symbol in _VALUING:
            for operand in operands or [context]:
                self.faults += self.traps.text(operand, place)
            if symbol in _MATCHING and len(operands) > 1:
                self.faults += filter(None, map(_pattern_fault, operands[1].literals))
            if symbol in _SAME_UNIT and len(operands) == 1:
                return Shape(opaque=True, limits=operands[0].limits, measured=operands[0].is_result)
            return OPAQUE
        self.whole |= symbol not in _COUNTING and symbol not in READS
        return ATOMIC if symbol in _COUNTING else OPAQUE

    def _checked(self, shape: Shape) -> Shape:
        """Checks the values that are asked of a measurement, if its name is known by now."""
        self.faults += self.traps.results(shape)
        return replace(shape, results=()) if "measurement/@name" in shape.limits else shape

    def _test(self, shape: Shape, token: XPathToken) -> Shape:
        """A shape used as a condition. The limits of mentions that it selects are not the context's."""
        self.faults += self.traps.condition(shape, self._place(token))
        return ATOMIC if shape.kinds or shape.opaque else shape

    def _our_test(self, token: XPathToken, operands: list[Shape], context: Shape) -> Shape:
        name = token.symbol
        self.names.update(READS[name])
        subject = operands[0] if len(operands) > 1 and not operands[0].literals else context
        tested = {"is-a": MENTIONS, "at": {"problem", "procedure"}}.get(name, MENTIONS | {"sentence"})
        if not subject.opaque and subject.kinds.isdisjoint(tested):
            what = "a problem or procedure" if name == "at" else "a problem or other mention"
            self._fault(token, f"{name}() tests {what}. Write //problem[{name}('...')].")
        tags = MENTIONS if subject.opaque else (subject.kinds & MENTIONS) or MENTIONS
        for operand in operands:
            for literal in operand.literals:
                self.faults += self.traps.argument(name, literal, tags)
        if name == "is-a" and all(operand.literals for operand in operands):
            return self.traps.kind_test(reduce(or_, operands), tags)
        return ATOMIC

    def _place(self, token: XPathToken) -> Position:
        return self._open[-1].place(offset(token))

    def _fault(self, token: XPathToken, message: str) -> Shape:
        self.faults.append(Diagnostic(self._place(token), message))
        return OPAQUE


def is_union(token: XPathToken) -> bool:
    """It gives just what its operands do. Parentheses do, unless they follow an expression and so call it."""
    is_call = len(token) > 0 and token[0].span[0] < token.span[0]
    return token.symbol in (",", "|", "union") or (token.symbol == "(" and not is_call)


def _pattern_fault(literal: Literal) -> Diagnostic | None:
    try:
        re.compile(translate_pattern(str(literal.value)))
    except (RegexError, re.error) as error:
        return Diagnostic(literal.place, f"Not an XPath regular expression: {error}. For \\b, use says().")
    return None
