"""Loads a YAML rule file, and evaluates its expressions with elementpath."""

import re
from collections.abc import Collection, Iterator
from copy import copy
from functools import lru_cache
from threading import Lock
from typing import Any

from elementpath import XPathNode
from lxml import etree
from msgspec import Struct

from semclf.errors import RecordError
from semclf.markup.tree import ENCLOSING, Node, Tree, built
from semclf.notes import Evidence, Step
from semclf.query.deadline import OutOfTime, deadline, too_long
from semclf.query.diagnostics import Diagnostic, Located, RuleError, RuleText
from semclf.query.known_names import Lexicons
from semclf.query.reach import Reach, Requests
from semclf.query.rulefile import Question, RuleFile
from semclf.query.spec import Spec
from semclf.query.tasks import check_task
from semclf.query.xpath.expression_walk import ExpressionWalk
from semclf.query.xpath.functions import RuleContext
from semclf.query.xpath.language import compiled, offset
from semclf.query.xpath.traps import Traps
from semclf.query.yaml_file import read_spec

Selected = list[int | str]
"""Elements by their position in the tree, and other values as text."""

_PARTICULAR = {
    "text",
    "meta",
    "date",
    *["@text", "@value", "@id", "@date", "@n", "@sentence", "@start", "@end", "@body"],
    *["@time", "@written"],
}
"""A tree that holds any of these is unlikely to recur, and may quote the note."""
_WHOLE_VARIABLE = re.compile(r"\$([\w.-]++)(?!\s*[\[/!]|\s*(?:except|intersect)\b)")
"""One that is not narrowed. Its elements are the evidence of a rule that gives only true."""
_REMEMBERED_NODES = 30
_EVALUATING = Lock()
"""A parsed expression is shared, and elementpath keeps the arguments of some calls in it."""
_REMEDIES = {
    "XPTY0004": "An operator or function got the wrong type, or several items where it takes one.",
    "FORG0001": "Some text is not a valid number or date. Test it first with `castable as`.",
    "FODT0001": "days() and distinct-days() need the date of each note.",
    "FORG0006": "Several values were used as one condition. Use `some ... satisfies`.",
}


def load(source: RuleText, lexicons: Lexicons) -> RuleFile:
    return build(read_spec(source), source, lexicons)


def build(spec: Spec, source: RuleText, lexicons: Lexicons) -> RuleFile:
    task, known, faults = check_task(spec, source, lexicons)
    requests = Requests(known)
    walk = ExpressionWalk(spec.let, Traps(known, requests))
    rules, unbound = [], []
    for rule in spec.rules:
        shape, variables, is_unbound = walk.rule(rule.when)
        if rule.when.startswith(("'", '"')):
            faults += walk.traps.condition(shape, rule.when.place())
        needs = tuple((name, walk.lets[name]) for name in variables)
        rules.append(_CheckedRule(str(rule.id), str(rule.label), rule.when, needs))
        unbound += [str(rule.id)] * is_unbound
    # A shared definition that this file does not use may be about other concepts.
    unused = ExpressionWalk(spec.let, Traps(known, Requests(known)))
    unused.variables |= walk.variables
    for name in spec.let:
        unused.variable(name)
    reach, left_out = requests.reach(spec, unbound)
    if faults := [*faults, *walk.faults, *unused.faults, *left_out, *_dead_parts(spec, reach)]:
        raise RuleError(faults)
    # A sentence's position depends on the sections around it.
    names = walk.names | ({ENCLOSING} if "sentence" in walk.names else set())
    problems = known["problem"]
    wholes = {place: tuple(problems.wholes(place)) for place in problems.places if "bodyloc" in names}
    evaluator = XPathEvaluator(rules, None if walk.whole else frozenset(names), wholes)
    return RuleFile(source, spec, task, evaluator, reach)


def _dead_parts(spec: Spec, reach: Reach) -> Iterator[Diagnostic]:
    for name in spec.let:
        if not re.fullmatch(r"[^\W\d][\w.-]*", name):
            yield name.fault("A variable's name has letters, digits and hyphens only, and no $ under `let`.")
    earlier: dict[str, Located] = {}
    for rule in spec.rules:
        when = " ".join(rule.when.split())
        if (first := earlier.setdefault(when, rule.id)) is not rule.id:
            yield rule.when.fault(f"This can never fire: '{first}' has the same test. Remove one.")
        only_problems = spec.concepts and [*reach.mentions] == ["problem"]
        if only_problems and when in ("not(//problem)", "empty(//problem)"):
            yield rule.when.fault("This can never fire: a note with none of `concepts` gets `default`.")


class _CheckedRule(Struct, frozen=True):
    id: str
    label: str
    when: Located
    needs: tuple[tuple[str, Located], ...]
    """The variables that it uses, each after those that it needs."""


class XPathEvaluator:
    """Builds only what the expressions read. Such small trees recur, so each is evaluated once."""

    def __init__(
        self, rules: list[_CheckedRule], names: frozenset[str] | None, wholes: dict[str, tuple[str, ...]]
    ) -> None:
        self.rules, self.names, self.wholes = rules, names, wholes
        self._recurs = names is not None and names.isdisjoint(_PARTICULAR)
        self._recall = lru_cache(maxsize=2048)(self._select)

    def __reduce__(self) -> tuple[Any, ...]:
        return XPathEvaluator, (self.rules, self.names, self.wholes)

    def steps(self, question: Question) -> list[Step]:
        tree = Tree(question.parts, question.patient, self.names)
        select = self._recall if self._recurs and len(tree.nodes) <= _REMEMBERED_NODES else self._select
        selections = select(tuple(tree.nodes), question.rules, question.exhaustive, question.seconds)
        return [Step(rule.id, rule.label, _evidence(selection, tree)) for rule, selection in selections]

    def _select(
        self, nodes: tuple[Node, ...], ids: Collection[str] | None, exhaustive: bool, seconds: float
    ) -> list[tuple[_CheckedRule, Selected]]:
        root = built(nodes)
        positions = {element: n for n, element in enumerate(root.iter())}
        context = RuleContext(root.getroottree())
        context.wholes = self.wholes
        selections, rule = [], self.rules[0]
        try:
            with _EVALUATING, deadline(seconds):
                for rule in self.rules:
                    if ids is None or rule.id in ids:
                        selected = [
                            _refer(item, positions) for item in _items(rule, context) if _counts(item)
                        ]
                        selections.append((rule, selected))
                        if selected and not exhaustive:
                            break
        except OutOfTime:
            raise RecordError(f"{rule.when.place()}: rule '{rule.id}' {too_long(seconds)}") from None
        return selections


def _items(rule: _CheckedRule, context: RuleContext) -> list[Any]:
    for name, expression in rule.needs:
        if name not in context.variables:
            context.variables[name] = _evaluate(expression, context, rule.id)
    items = _evaluate(rule.when, context, rule.id)
    if len(items) == 1 and items[0] is True:
        tested: Any = (context.variables.get(name, ()) for name in _WHOLE_VARIABLE.findall(rule.when))
        return [item for own in tested for item in own if isinstance(item, XPathNode)] or items
    return items


def _evaluate(expression: Located, context: RuleContext, rule: str) -> list[Any]:
    try:
        return list(compiled(expression).select(copy(context)))
    except Exception as error:  # The library's message may quote the note, so only its code is kept.
        code = str(getattr(error, "code", None) or type(error).__name__).removeprefix("err:")
        place = expression.place(offset(getattr(error, "token", None)))
        remedy = _REMEDIES.get(code, "Try the expression on this note with `semclf rules query`.")
        raise RecordError(f"{place}: rule '{rule}' failed with {code}. {remedy}") from None


def _counts(item: Any) -> bool:
    """A node counts as selected; so does any value but false, zero, NaN and the empty string."""
    return isinstance(item, XPathNode) or (bool(item) and item == item)


def _refer(item: Any, positions: dict[etree._Element, int]) -> int | str:
    if not isinstance(item, XPathNode):
        return "true" if item is True else str(item)
    node = item if item.parent is None or item.value in positions else item.parent
    return positions.get(node.value, 0)


def _evidence(selection: Selected, tree: Tree) -> tuple[Evidence, ...]:
    found = (Evidence(item) if isinstance(item, str) else tree.evidence(item) for item in selection)
    return tuple(dict.fromkeys(found)) if selection else ()
