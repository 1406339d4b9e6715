"""Walks expressions without a note, to find their faults and the parts of the XML that they read."""

from collections.abc import Mapping

from elementpath import XPathFunction, XPathToken
from msgspec.structs import replace

from semclf.query.diagnostics import Located, RuleError, unknown
from semclf.query.xpath import traps
from semclf.query.xpath.functions import TESTS
from semclf.query.xpath.language import function_fault, parse, parts
from semclf.query.xpath.operations import is_union
from semclf.query.xpath.shapes import ATOMIC, MENTIONS, OPAQUE, ROOT, Literal, Shape, along
from semclf.query.xpath.steps import BEYOND, PathSteps

Bound = Mapping[str, Shape]
"""The variables that an expression has bound itself."""
_CONDITIONS = {*traps.COMPARISONS, *TESTS, "and", "or", "not", "exists", "empty", "some", "every", "matches"}


class ExpressionWalk(PathSteps):
    """One file's expressions. Each of `lets` is examined when it is first used."""

    def __init__(self, lets: Mapping[Located, Located], checks: traps.Traps) -> None:
        super().__init__(checks)
        self.lets = {str(name): value for name, value in lets.items()}
        self.variables: dict[str, tuple[Shape, set[str]]] = {}
        """Those used so far, each after those that it needs, with its shape and its `uses`."""

    def rule(self, when: Located) -> tuple[Shape, list[str], bool]:
        """Its shape, the variables that it needs, and whether it reads more than it finds by mentions."""
        shape, uses = self._examine(when)
        self._use(shape)
        is_anchored = shape.kinds and shape.kinds <= MENTIONS and parse(when).symbol in ("[", "/", "//")
        return shape, [name for name in self.variables if name in uses], BEYOND in uses and not is_anchored

    def variable(self, name: str) -> Shape:
        if name not in self.variables:
            self.variables[name] = self._examine(self.lets[name])
        shape, uses = self.variables[name]
        self.uses |= uses | {name}
        return shape

    def _examine(self, expression: Located) -> tuple[Shape, set[str]]:
        outer, self.uses = self.uses, set()
        self._open.append(expression)
        try:
            return self._selection(parse(expression), ROOT, {}), self.uses
        except RuleError as error:
            self.faults += error.diagnostics
        except RecursionError:
            self.faults.append(self._open[0].fault("Too many variables depend on one another. Join some."))
        finally:
            self._open.pop()
            self.uses = outer
        return OPAQUE, set()

    def _visit(self, token: XPathToken, context: Shape, scope: Bound) -> Shape:
        """An operand, all of whose mentions matter."""
        return self._use(self._selection(token, context, scope))

    def _selection(self, token: XPathToken, context: Shape, scope: Bound) -> Shape:
        """What a filter may yet narrow to some concepts."""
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
                    shape = _moved(self._visit(value, context, scope))
                    scope = {**scope, str(name.value): shape if symbol == "let" else shape.part()}
                result = self._visit(token[-1], context, scope)
                return result if symbol in ("for", "let") else ATOMIC
            case "function":
                scope = {**scope, **{str(name.value): OPAQUE for name in operands if name.symbol == "$"}}
                return self._apply(token, [self._visit(operands[-1], OPAQUE, scope)], context)
            case "#" | "=>":
                return self._indirect_call(token, context, scope)
            case ":" | "Q{":
                if isinstance(token[1], XPathFunction):
                    return self._visit(token[1], context, scope)
                return self._fault(token, "The XML has no namespaces. Remove the prefix.")
            case "?" | "instance" | "treat" | "cast" | "castable":
                operands = operands[:-1]  # The last names a key or a type, and is no step.
        visit = self._selection if is_union(token) else self._visit
        return self._apply(token, [visit(part, context, scope) for part in operands], context)

    def _variable(self, token: XPathToken) -> Shape:
        name = str(token.value)
        if name not in self.lets:
            return self._fault(token, unknown("variable", f"${name}", (f"${known}" for known in self.lets)))
        if any(self.lets[name] is expression for expression in self._open):
            return self._fault(token, f"${name} is defined by way of itself. Rename one of the two.")
        return self.variable(name)

    def _path(self, token: XPathToken, context: Shape, scope: Bound) -> Shape:
        if len(token) == 0:
            return ROOT
        start = self._visit(token[0], context, scope) if len(token) == 2 else ROOT
        if token.symbol == "//":
            below = start
            start = Shape(along("descendant-or-self", start.kinds), opaque=start.opaque)
            step = token[-1]
            tests: list[XPathToken] = []
            while step.symbol == "[":
                tests.append(step[1])
                step = step[0]
            for test in tests:
                if test.symbol in ("(integer)", "last") and (name := step.value) in (*MENTIONS, "sentence"):
                    self._fault(test, f"This counts within each parent. For the note, write (//{name})[...].")
            self.whole |= step.symbol not in ("(name)", "@")
            if step.symbol == "@":
                self._descend(below, start.kinds)
        return _moved(self._selection(token[-1], start, scope))

    def _filter(self, token: XPathToken, context: Shape, scope: Bound) -> Shape:
        selected = self._selection(token[0], context, scope)
        predicate = self._visit(token[1], replace(selected, loose=frozenset()), scope)
        test = self._test(predicate, token[1])
        if not (predicate.kinds or token[1].symbol in _CONDITIONS) or any(token[1].iter("position", "last")):
            selected = self._use(selected)  # A position counts every mention.
        if test.concepts:
            selected = self._narrow(selected, test.concepts)
        both = self._checked(traps.conjunction(selected, test))
        narrowed = replace(selected, limits=both.limits, results=both.results)
        if all(selected.limits.values()):
            place = self._place(token)
            self.faults += self.traps.limits(test, place)
            self.faults += self.traps.limits(narrowed, place)
        return narrowed.part()

    def _indirect_call(self, token: XPathToken, context: Shape, scope: Bound) -> Shape:
        """`name#1`, or `argument => name()`."""
        self.whole = True
        function, arguments = token[0], []
        if token.symbol == "=>":
            function, arguments = token[1], [token[0], *token[2]]
        shapes = [self._visit(argument, context, scope) for argument in arguments]
        name = str(function.value)
        if function.symbol in ("$", "("):
            self._visit(function, context, scope)
        elif function.symbol in TESTS and shapes:
            self._our_test(function, shapes, context)
        elif name.rpartition(":")[2].rpartition("}")[2] not in token.parser.symbol_table:
            self._fault(function, function_fault(name))
        elif function.symbol == "(name)" and arguments:
            self._fault(function, f"The XPath library cannot call this after =>. Write {name}(...).")
        return OPAQUE


def _moved(shape: Shape) -> Shape:
    """A test's limits say nothing of another context."""
    return shape if shape.kinds else replace(shape, limits={}, exact=False, concepts=None, results=())
