"""Walks expressions without a note, to find their faults and the parts of the XML that they read."""

import re
from collections.abc import Mapping
from functools import reduce
from operator import or_

from elementpath import XPathFunction, XPathToken
from elementpath.regex import RegexError, translate_pattern
from msgspec.structs import replace

from semclf.query.diagnostics import Diagnostic, Located, Place, RuleError, unknown
from semclf.query.xpath import traps
from semclf.query.xpath.language import function_fault, offset, parse, parts
from semclf.query.xpath.shapes import ATOMIC, ELEMENTS, OPAQUE, ROOT, Literal, Shape, along, short, step_fault

Scope = Mapping[str, Shape]

_OURS = {
    "at": {"bodyloc"},
    "is-a": {"@name", "kind-of"},
    "in-section": {"@section", "section", "@name"},
    "says": {"@text"},
}
"""Our own functions, with what each reads."""
_SELECTING = {"head", "tail", "reverse", "subsequence", "remove", "unordered", "zero-or-one", "exactly-one"}
_COUNTING = {"count", "exists", "empty", "boolean", "not", "true", "false", "position", "last"}
_VALUING = {
    *[
        "string",
        "data",
        "number",
        "sum",
        "min",
        "max",
        "avg",
        "abs",
        "round",
        "floor",
        "ceiling",
        "distinct-values",
        "concat",
        "string-join",
    ],
    *[
        "contains",
        "starts-with",
        "ends-with",
        "matches",
        "replace",
        "tokenize",
        "lower-case",
        "upper-case",
        "normalize-space",
    ],
    *[
        "substring",
        "substring-before",
        "substring-after",
        "string-length",
        "+",
        "-",
        "*",
        "div",
        "idiv",
        "mod",
        "||",
        "to",
    ],
}


class Analysis:
    """One file's expressions. Each of `lets` is examined when it is first used."""

    def __init__(self, lets: Mapping[Located, Located], checks: traps.Traps) -> None:
        self.lets, self.traps = {str(name): value for name, value in lets.items()}, checks
        self.faults: list[Diagnostic] = []
        self.names: set[str] = set()
        """The elements and attributes that are read."""
        self.whole = False
        """Something may read more than `names`."""
        self.shapes: dict[str, Shape] = {}
        """The variables used so far, each after those that it needs."""
        self._open: list[Located] = []

    def examine(self, expression: Located) -> Shape:
        self._open.append(expression)
        try:
            return self._visit(parse(expression), ROOT, {})
        except RuleError as error:
            self.faults += error.diagnostics
        except RecursionError:
            self.faults.append(self._open[0].fault("Too many variables depend on one another. Join some."))
        finally:
            self._open.pop()
        return OPAQUE

    def variable(self, name: str) -> Shape:
        if name not in self.shapes:
            self.shapes[name] = self.examine(self.lets[name])
        return self.shapes[name]

    def _visit(self, token: XPathToken, context: Shape, scope: Scope) -> Shape:
        symbol, operands = token.symbol, list(parts(token))
        match symbol:
            case "(string)" | "(integer)" | "(decimal)" | "(float)":
                return Shape(literals=(Literal(token.value, self._place(token)),))
            case "$":
                return scope.get(str(token.value)) or self._variable(token)
            case ".":
                return context
            case "..":
                return self._step("parent", token, context)
            case "@":
                return self._step("attribute", token[0], context)
            case _ if token.label == "axis":
                return self._step(symbol, token[0], context)
            case _ if (symbol in ("(name)", "*") and not operands) or token.label == "kind test":
                return self._step("child", token, context)
            case "/" | "//" | "!":
                return self._path(token, context, scope)
            case "[" if token.label != "array":
                return self._filter(token, context, scope)
            case "for" | "let" | "some" | "every":
                for name, value in zip(operands[:-1:2], operands[1::2], strict=True):
                    scope = {**scope, str(name.value): _moved(self._visit(value, context, scope))}
                result = self._visit(token[-1], context, scope)
                return result if symbol in ("for", "let") else ATOMIC
            case "function":
                scope = {**scope, **{str(name.value): OPAQUE for name in operands if name.symbol == "$"}}
                return self._operation(token, [self._visit(operands[-1], OPAQUE, scope)], context)
            case "#" | "=>" | "?" | ":" | "Q{" | "instance" | "treat" | "cast" | "castable":
                return self._opaque(token, context, scope)
        return self._operation(token, [self._visit(part, context, scope) for part in operands], context)

    def _variable(self, token: XPathToken) -> Shape:
        name = str(token.value)
        if name not in self.lets:
            return self._fault(token, unknown("variable", f"${name}", (f"${known}" for known in self.lets)))
        if any(self.lets[name] is expression for expression in self._open):
            return self._fault(
                token, f"${name} is defined by way of itself. Give one of the two another name."
            )
        return self.variable(name)

    def _step(self, axis: str, test: XPathToken, context: Shape) -> Shape:
        kinds = along(axis, ELEMENTS | ROOT.kinds if context.opaque else context.kinds)
        if test.symbol == "(name)":
            name = f"@{test.value}" if axis == "attribute" else str(test.value)
            if not (kinds := frozenset(kind for kind in kinds if short(kind) == name)):
                return self._fault(test, step_fault(axis, name, context))
            if axis == "child" and name == "sentence" and context.kinds == {"note"}:
                return self._fault(test, "This misses the sentences in sections. Did you mean '//sentence'?")
        elif test.symbol not in ("*", ".."):
            self.whole = True
            return OPAQUE
        self.names.update(name for kind in kinds for name in kind.split("/"))
        return Shape(kinds)

    def _path(self, token: XPathToken, context: Shape, scope: Scope) -> Shape:
        if len(token) == 0:
            return ROOT
        start = self._visit(token[0], context, scope) if len(token) == 2 else ROOT
        if token.symbol == "//":
            start = Shape(along("descendant-or-self", start.kinds), opaque=start.opaque)
            step = token[-1]
            while step.symbol == "[":
                step, position = step[0], step[1]
                if position.symbol in ("(integer)", "last") and _first(step).value in ("problem", "sentence"):
                    name = _first(step).value
                    self._fault(
                        position, f"This counts within each parent. Write (//{name})[...] for the note."
                    )
            self.whole |= step.symbol not in ("(name)", "@")
        return _moved(self._visit(token[-1], start, scope))

    def _filter(self, token: XPathToken, context: Shape, scope: Scope) -> Shape:
        selected = self._visit(token[0], context, scope)
        test = self._test(self._visit(token[1], selected, scope), token[1])
        narrowed = replace(selected, limits=traps.conjunction(selected, test).limits)
        if all(selected.limits.values()):
            place = self._place(token)
            self.faults += self.traps.limits(test, place)
            self.faults += self.traps.limits(narrowed, place)
        return narrowed

    def _test(self, shape: Shape, token: XPathToken) -> Shape:
        """A shape used as a condition. The limits of problems that it selects are not the context's."""
        self.faults += self.traps.condition(shape, self._place(token))
        return ATOMIC if shape.kinds or shape.opaque else shape

    def _operation(self, token: XPathToken, operands: list[Shape], context: Shape) -> Shape:
        symbol, place = token.symbol, self._place(token)
        if symbol in traps.COMPARISONS:
            left, right = operands
            self.faults += self.traps.comparison(symbol, left, right, place)
            return traps.field_test(symbol, left, right) if token[0].symbol == "@" else ATOMIC
        if symbol in ("and", "or", "not"):
            tests = [self._test(shape, part) for shape, part in zip(operands, token, strict=True)]
            return {"and": traps.conjunction, "or": traps.disjunction, "not": traps.negation}[symbol](*tests)  # type: ignore[operator]
        if symbol == "if":
            self._test(operands[0], token[0])
            return operands[1] | operands[2]
        if symbol in (",", "|", "union") or (symbol == "(" and not _is_call(token)):
            return reduce(or_, operands) if operands else ATOMIC
        if symbol in _SELECTING or symbol in ("except", "intersect"):
            return operands[0]
        if symbol in _OURS:
            return self._our_function(token, operands, context)
        if symbol in _VALUING:
            for operand in operands or [context]:
                self.faults += self.traps.text(operand, place)
            if symbol in ("matches", "replace", "tokenize") and len(operands) > 1:
                self.faults += filter(None, map(_pattern_fault, operands[1].literals))
            return OPAQUE
        self.whole |= symbol not in _COUNTING
        return ATOMIC if symbol in _COUNTING else OPAQUE

    def _our_function(self, token: XPathToken, operands: list[Shape], context: Shape) -> Shape:
        self.names |= _OURS[token.symbol]
        subject = operands[0] if len(operands) > 1 and not operands[0].literals else context
        tested = {"problem"} if token.symbol in ("is-a", "at") else {"problem", "sentence"}
        if not subject.opaque and tested.isdisjoint(subject.kinds):
            self._fault(token, f"{token.symbol}() tests a problem. Write //problem[{token.symbol}('...')].")
        for literal in reduce(or_, operands).literals:
            self.faults += self.traps.argument(token.symbol, literal)
        return ATOMIC

    def _opaque(self, token: XPathToken, context: Shape, scope: Scope) -> Shape:
        """Syntax in which a name is no step: a type, a key, a prefix or a function."""
        self.whole = True
        match token.symbol:
            case "=>":
                arguments = [token[0], *(token[2][0].get_argument_tokens() if len(token[2]) else ())]
                function, values = token[1], arguments
            case "#":
                function, values = token[0], []
            case ":" | "Q{":
                if not isinstance(token[1], XPathFunction):
                    return self._fault(token, "The XML has no namespaces. Remove the prefix.")
                return self._visit(token[1], context, scope)
            case _:
                function, values = (
                    token,
                    [part for part in token[:1] if part.symbol != "(name)" or token.symbol != "?"],
                )
        shapes = [self._visit(value, context, scope) for value in values]
        if function.symbol == "$":
            self._visit(function, context, scope)
        elif function.symbol in _OURS and shapes:
            self._our_function(function, shapes, context)
        elif function.symbol in ("(name)", ":") and _local(function) not in token.parser.symbol_table:
            self._fault(function, function_fault(str(function.value)))
        elif function.symbol == "(name)" and token.symbol == "=>":
            self._fault(
                function, f"The XPath library cannot call this after =>. Write {function.value}(...)."
            )
        return OPAQUE

    def _place(self, token: XPathToken) -> Place:
        return self._open[-1].place(offset(token))

    def _fault(self, token: XPathToken, message: str) -> Shape:
        self.faults.append(Diagnostic(self._place(token), message))
        return OPAQUE


def _moved(shape: Shape) -> Shape:
    """A test's limits say nothing of another context."""
    return shape if shape.kinds else replace(shape, limits={}, exact=False)


def _local(name: XPathToken) -> str:
    return str(name.value).rpartition(":")[2]


def _first(step: XPathToken) -> XPathToken:
    return _first(step[0]) if step.symbol == "[" else step


def _is_call(token: XPathToken) -> bool:
    """Parentheses after an expression call it."""
    return len(token) > 0 and token[0].span[0] < token.span[0]


def _pattern_fault(literal: Literal) -> Diagnostic | None:
    try:
        re.compile(translate_pattern(str(literal.value)))
    except (RegexError, re.error) as error:
        return Diagnostic(literal.place, f"Not an XPath regular expression: {error}. For \\b, use says().")
    return None
