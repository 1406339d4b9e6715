"""Reads an .xq file: a YAML header in a comment, then a query that returns <rule> elements."""

import re
from collections.abc import Iterator
from itertools import pairwise

from msgspec.structs import replace

from semclf.query.diagnostics import Diagnostic, Located, RuleError, RuleText, unknown
from semclf.query.known_names import Lexicons
from semclf.query.reach import Requests
from semclf.query.rulefile import RuleFile
from semclf.query.spec import RuleEntry
from semclf.query.tasks import check_task
from semclf.query.xpath.functions import TESTS
from semclf.query.xpath.language import BARRED, function_fault
from semclf.query.xpath.shapes import ELEMENTS, MENTIONS, Literal, Shape, along, short
from semclf.query.xpath.traps import Traps
from semclf.query.yaml_file import read_spec
from semclf_xquery.functions import STRING, calls, with_functions
from semclf_xquery.saxon import XQueryEvaluator

_HEADER = re.compile(r"\(:~(.*?)^[ \t]*:\)", re.S | re.M)
_NAME = r"[^\W\d][\w-]*"
_BARRED = re.compile(rf"(?<![\w$-])({'|'.join(name for names in BARRED.values() for name in names)})\s*[(#]")
_STEP = re.compile(rf"(?:(?<!<)/(?={_NAME}(?![\w-]|\s*[(:]))|(?=@\w))(@?{_NAME})")
_COMPARISON = re.compile(rf"(?<![\w$-])(@?{_NAME})\s*(!?=)\s*(\((?:\s*(?:{STRING})\s*,?)+\s*\)|{STRING})")
_MEASUREMENT = re.compile(r"\bmeasurement(\s*\[[^\[\]]*\])+(/@value\s*[<>=!]+\s*[\d.]+)?")
_VALUE = re.compile(r"@value\s*[<>=!]+\s*(\d+(?:\.\d+)?)")
_KINDS = ELEMENTS | along("attribute", ELEMENTS)


def load(source: RuleText, lexicons: Lexicons) -> RuleFile:
    if (header := _HEADER.search(source.text)) is None:
        raise source.error(0, "Begin with `labels` and `default`, in YAML, between lines `(:~` and `:)`.")
    spec = read_spec(replace(source, text=_blank(source.text[: header.start(1)]) + header[1]))
    if spec.let or spec.rules:
        raise source.error(header.start(), "`let` and `rules` are for YAML files. Write them in the query.")
    query = source.text[: header.start()] + _blank(header[0]) + source.text[header.end() :]
    # Searched for even in comments and strings, so that nothing can hide one.
    if barred := [_fault(source, name, function_fault(name[1])) for name in _BARRED.finditer(query)]:
        raise RuleError(barred)
    code = re.sub(rf"({STRING})|(?s:\(:.*?:\))", lambda part: part[1] or _blank(part[0]), query)
    spec = replace(spec, rules=list(_rules(code, source)))
    task, names, faults = check_task(spec, source, lexicons)
    bare = re.sub(STRING, lambda string: string[0][0] + _blank(string[0][1:]), code)
    labels = {str(rule.id): str(rule.label) for rule in spec.rules}
    evaluator = XQueryEvaluator(with_functions(query, bare, names), source, labels)
    requests = Requests(names)
    is_unbound = _note_requests(bare, source, requests)
    faults += _faults(code, bare, source, Traps(names, requests))
    reach, left_out = requests.reach(spec, labels if is_unbound else ())
    if faults := [*faults, *left_out, *evaluator.static_faults()]:
        raise RuleError(faults)
    return RuleFile(source, spec, task, evaluator, reach)


def _rules(code: str, source: RuleText) -> Iterator[RuleEntry]:
    for tag in re.finditer(r"<rule\b[^>]*>", code):
        values = {
            found[1]: Located.at(found[2][1:-1], source, tag.start() + found.start(2))
            for found in re.finditer(rf"({_NAME})\s*=\s*({STRING})", tag[0])
        }
        if values.keys() != {"id", "label"} or "{" in tag[0]:
            raise source.error(tag.start(), 'Write <rule id="..." label="...">, with both spelt out.')
        yield RuleEntry(**values, when=Located.at(tag[0], source, tag.start()))


def _note_requests(bare: str, source: RuleText, requests: Requests) -> bool:
    """Without a parse, a query is shown all that it names. True if that is more than mentions."""
    words = set(re.findall(rf"(?<![\w$@-])(?<!ancestor::)(?<!parent::){_NAME}", bare))
    requests.loose |= words & MENTIONS
    requests.vague = not words & MENTIONS or bool(re.search(r"//\s*(\*|@|node\b)", bare))
    requests.patient, requests.every_sentence = "patient" in words, "sentence" in words
    for root in re.finditer(r"(?<![\w/.)\]*])/(note|record)(?![\w-])", bare):
        requests.root(root[1], source.place(root.start(1)))
    return not words.isdisjoint(("record", "note", "meta", "text", "patient", "section", "sentence"))


def _faults(code: str, bare: str, source: RuleText, traps: Traps) -> Iterator[Diagnostic]:
    """Names and literals that the XML never holds. Without a parse, a name may stand in any element."""

    def literals(start: int, end: int) -> tuple[Literal, ...]:
        found = re.compile(STRING).finditer(code, start, end)
        return tuple(Literal(string[0][1:-1], source.place(string.start())) for string in found)

    names = {*map(short, _KINDS), "rule", "@label"}
    for step in _STEP.finditer(bare):
        if step[1] not in names:
            yield _fault(source, step, unknown("attribute" if "@" in step[1] else "element", step[1], names))
    tags = traps.requests.loose or {"problem"}
    present = ELEMENTS - (MENTIONS - tags) - {tag for tag in ("meta", "section") if tag not in bare}
    for test in _COMPARISON.finditer(code):
        kinds = frozenset(kind for kind in present | along("attribute", present) if short(kind) == test[1])
        if test[1] == "@name" and re.search(r"meta\s*(\[|/)\s*$", bare[: test.start()]):
            kinds = frozenset(["meta/@name"])
        other = Shape(literals=literals(*test.span(3)))
        yield from traps.comparison(test[2], Shape(kinds), other, source.place(test.start(2)))
    for name, _, marks in calls(bare):
        for start, end in pairwise(marks) if name in TESTS else ():
            for literal in literals(start, end) if re.match(r"[\s(]*['\"]", bare[start + 1 :]) else ():
                yield from traps.argument(name, literal, tags)
    for step in _MEASUREMENT.finditer(code):
        known = traps.names["measurement"]
        named = known.kinds_of(str(literal.value) for literal in literals(*step.span()))
        values = _VALUE.finditer(code, *step.span())
        numbers = [Literal(float(value[1]), source.place(value.start(1))) for value in values]
        yield from traps.literals.results(named, numbers)


def _fault(source: RuleText, match: re.Match[str], message: str) -> Diagnostic:
    return Diagnostic(source.place(match.start(1)), message)


def _blank(text: str) -> str:
    """Spaces in place of the text, so that every place after it holds."""
    return re.sub(".", " ", text)
