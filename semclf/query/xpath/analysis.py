"""Walks expressions without a note, to find their faults and the parts of the XML that they read."""

from collections.abc import Mapping

from elementpath import XPathFunction, XPathToken
from msgspec.structs import replace

from semclf.query.diagnostics import Located, RuleError, unknown
from semclf.query.xpath import traps
from semclf.query.xpath.language import function_fault, parse, parts
from semclf.query.xpath.operations import OURS, Operations
from semclf.query.xpath.shapes import ATOMIC, ELEMENTS, OPAQUE, ROOT, Literal, Shape, along, short, step_fault

Scope = Mapping[str, Shape]


class Analysis(Operations):
    """One file's expressions. Each of `lets` is examined when it is first used."""

    def __init__(self, lets: Mapping[Located, Located], checks: traps.Traps) -> None:
        super().__init__(checks)
        self.lets = {str(name): value for name, value in lets.items()}
        self.shapes: dict[str, Shape] = {}
        """The variables used so far, each after those that it needs."""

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
        return self._apply(token, [self._visit(part, context, scope) for part in operands], context)

    def _variable(self, token: XPathToken) -> Shape:
        name = str(token.value)
        if name not in self.lets:
            return self._fault(token, unknown("variable", f"${name}", (f"${known}" for known in self.lets)))
        if any(self.lets[name] is expression for expression in self._open):
            return self._fault(token, f"${name} is defined by way of itself. Rename one of the two.")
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
            tests: list[XPathToken] = []
            while step.symbol == "[":
                tests.append(step[1])
                step = step[0]
            for test in tests:
                if test.symbol in ("(integer)", "last") and (name := step.value) in ("problem", "sentence"):
                    self._fault(test, f"This counts within each parent. For the note, write (//{name})[...].")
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
        return narrowed.part()

    def _indirect_call(self, token: XPathToken, context: Shape, scope: Scope) -> Shape:
        """`name#1`, or `argument => name()`."""
        self.whole = True
        function, arguments = token[0], []
        if token.symbol == "=>":
            function, arguments = token[1], [token[0], *token[2]]
        shapes = [self._visit(argument, context, scope) for argument in arguments]
        name = str(function.value)
        if function.symbol in ("$", "("):
            self._visit(function, context, scope)
        elif function.symbol in OURS and shapes:
            self._our_function(function, shapes, context)
        elif name.rpartition(":")[2].rpartition("}")[2] not in token.parser.symbol_table:
            self._fault(function, function_fault(name))
        elif function.symbol == "(name)" and arguments:
            self._fault(function, f"The XPath library cannot call this after =>. Write {name}(...).")
        return OPAQUE


def _moved(shape: Shape) -> Shape:
    """A test's limits say nothing of another context."""
    return shape if shape.kinds else replace(shape, limits={}, exact=False)
