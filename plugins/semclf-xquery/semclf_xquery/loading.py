"""Reads an .xq file: a YAML header in a comment, then a query that returns <rule> elements."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from semclf.query.diagnostics import Diagnostic, Located, RuleError, RuleText, unknown
from semclf.query.reading import read_spec
from semclf.query.rulefile import RuleFile
from semclf.query.spec import Rule
from semclf.query.tasks import check_task
from semclf.query.vocabulary import Lexicons
from semclf.query.xpath.language import BARRED, function_fault
from semclf.query.xpath.shapes import ELEMENTS, Literal, Shape, along, short
from semclf.query.xpath.traps import Traps
from semclf_xquery.saxon import XQueryEvaluator

_HEADER = re.compile(r"\(:~(.*?)^[ \t]*:\)", re.S | re.M)
_STRING = r"""'[^']*'|"[^"]*\""""
_NAME = r"[^\W\d][\w-]*"
_BARRED = re.compile(rf"(?<![\w$-])({'|'.join(name for names in BARRED.values() for name in names)})\s*[(#]")
_STEP = re.compile(rf"(?:(?<!<)/(?={_NAME}(?![\w-]|\s*[(:]))|(?=@\w))(@?{_NAME})")
_COMPARISON = re.compile(rf"(?<![\w$-])(@?{_NAME})\s*(!?=)\s*(\((?:\s*(?:{_STRING})\s*,?)+\s*\)|{_STRING})")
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
    code = re.sub(rf"({_STRING})|(?s:\(:.*?:\))", lambda part: part[1] or _blank(part[0]), query)
    spec = replace(spec, rules=list(_rules(code, source)))
    task, lexicon, faults = check_task(spec, source, lexicons)
    evaluator = XQueryEvaluator(query, source, {str(rule.id): str(rule.label) for rule in spec.rules})
    traps = Traps(lexicon, task.concepts)
    if faults := [*faults, *evaluator.static_faults(), *_faults(code, source, traps)]:
        raise RuleError(faults)
    return RuleFile(source, spec, task, evaluator, tuple(traps.columns))


def _rules(code: str, source: RuleText) -> Iterator[Rule]:
    for tag in re.finditer(r"<rule\b[^>]*>", code):
        values = {
            found[1]: Located.at(found[2][1:-1], source, tag.start() + found.start(2))
            for found in re.finditer(rf"({_NAME})\s*=\s*({_STRING})", tag[0])
        }
        if values.keys() != {"id", "label"} or "{" in tag[0]:
            raise source.error(tag.start(), 'Write <rule id="..." label="...">, with both spelt out.')
        yield Rule(**values, when=Located.at(tag[0], source, tag.start()))


def _faults(code: str, source: RuleText, traps: Traps) -> Iterator[Diagnostic]:
    """Names and literals that the XML never holds. Without a parse, a name may stand in any element."""
    names = {*map(short, _KINDS), "rule", "@label"}
    for step in _STEP.finditer(re.sub(_STRING, lambda string: _blank(string[0]), code)):
        if step[1] not in names:
            yield _fault(source, step, unknown("attribute" if "@" in step[1] else "element", step[1], names))
    for test in _COMPARISON.finditer(code):
        kinds = frozenset(kind for kind in _KINDS if short(kind) == test[1])
        literals = tuple(
            Literal(string[0][1:-1], source.place(test.start(3) + string.start()))
            for string in re.finditer(_STRING, test[3])
        )
        nodes = Shape(kinds if "meta" in code else kinds - {"meta/@name"})
        yield from traps.comparison(test[2], nodes, Shape(literals=literals), source.place(test.start(2)))


def _fault(source: RuleText, match: re.Match[str], message: str) -> Diagnostic:
    return Diagnostic(source.place(match.start(1)), message)


def _blank(text: str) -> str:
    """Spaces in place of the text, so that every place after it holds."""
    return re.sub(".", " ", text)
