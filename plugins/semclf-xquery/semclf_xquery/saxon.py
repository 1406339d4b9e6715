"""Runs a query on a note's XML, in a Saxon that can open no URI and sees no environment.

Saxon cannot be interrupted, so it runs in a process of its own, which a query that takes too long ends.
"""

import atexit
import re
import signal
from collections.abc import Iterator
from functools import cache
from threading import Lock

from lxml import etree
from msgspec import Struct
from saxonche import PySaxonApiError, PySaxonProcessor

from semclf.errors import RecordError
from semclf.markup import NotePart, Tree
from semclf.notes import Evidence, Note, Step
from semclf.query.deadline import too_long
from semclf.query.diagnostics import Diagnostic, Position, RuleText
from semclf.query.rulefile import TIME_LIMIT, Question
from semclf.registry import Registry
from semclf.runtime.workers import WorkerError, Workers

_FEATURE = "http://saxon.sf.net/feature/"
_ONE_QUERY = Lock()
_CODE = re.compile(r"^  ([A-Z]{4}\d{4})  ", re.M)


@cache
def _saxon() -> PySaxonProcessor:
    saxon = PySaxonProcessor(license=False)
    saxon.set_configuration_property(_FEATURE + "allowedProtocols", "")
    saxon.set_configuration_property(_FEATURE + "allow-external-functions", "false")
    return saxon


@cache
def _process() -> Workers:
    workers = Workers(1, _items, Registry(()))
    atexit.register(workers.close)
    return workers


class XQueryEvaluator(Struct, frozen=True):
    query: str
    source: RuleText
    labels: dict[str, str]
    """By rule id."""

    def static_faults(self) -> Iterator[Diagnostic]:
        """Saxon compiles a query only to run it, so it is run on an empty note."""
        error = self._run(Tree([NotePart.whole(Note("", ""))]), TIME_LIMIT)
        if isinstance(error, str) and re.search(r"Static error|X[PQ]ST|prohibited", error):
            yield Diagnostic(self._place(error), " ".join(error.partition("\n")[2].split()))

    def steps(self, question: Question) -> list[Step]:
        tree = Tree(question.parts, question.patient)
        results = self._run(tree, question.seconds)
        if isinstance(results, str):  # It may quote the note, so only its code is kept.
            code = found[1] if (found := _CODE.search(results)) else "an error"
            raise RecordError(f"{self._place(results)}: the query failed with {code}.")
        steps = []
        for result in results:
            if result is None or result.tag != "rule" or (id := result.get("id")) not in self.labels:
                raise RecordError(f"{self.source.path}: the query returned something other than its <rule>s.")
            steps.append(Step(id, self.labels[id], tuple(_evidence(result, tree))))
            if steps[-1].evidence and not question.exhaustive:
                break
        return steps

    def _run(self, tree: Tree, seconds: float) -> list[etree._Element | None] | str:
        """Each item of the result, with None for one that is no element; or else Saxon's message."""
        for position, element in enumerate(tree.root.iter()):
            element.set("position", str(position))  # by which its copy in a result is known
        xml = etree.tostring(tree.root, encoding="unicode")
        with _ONE_QUERY:
            try:
                items = _process().submit((self.query, xml, seconds)).result()
            except WorkerError:
                _process().close()
                _process.cache_clear()
                cause = f"the query ran out of memory, or {too_long(seconds)}"
                raise RecordError(f"{self.source.path}: {cause}") from None
        return items if isinstance(items, str) else [item and etree.fromstring(item) for item in items]

    def _place(self, error: str) -> Position:
        found = re.search(r"on line (\d+) (?:at )?column (\d+)", error)
        return (
            Position(str(self.source.path), int(found[1]), int(found[2])) if found else self.source.place(0)
        )


def _items(call: tuple[str, str, float]) -> list[str | None] | str:
    query, xml, seconds = call
    if hasattr(signal, "setitimer"):  # The signal has no handler, and so ends the process.
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        xquery = _saxon().new_xquery_processor()
        xquery.set_context(xdm_item=_saxon().parse_xml(xml_text=xml, encoding="UTF-8"))
        return [
            item.get_node_value().to_string("UTF-8")
            if item.is_node and item.get_node_value().node_kind_str == "element"
            else None
            for item in xquery.run_query_to_value(query_text=query, encoding="UTF-8") or ()
        ]
    except PySaxonApiError as error:
        return str(error)


def _evidence(rule: etree._Element, tree: Tree) -> Iterator[Evidence]:
    if rule.attrib.keys() != ["id", "label"]:
        raise RecordError(f"Rule '{rule.get('id')}' selects an attribute. Select its element.")
    for copy in rule.iterchildren(etree.Element):
        position = copy.get("position", "")
        is_copy = position.isdecimal() and int(position) < len(tree.nodes)
        yield tree.evidence(int(position)) if is_copy else Evidence(copy.text or str(copy.tag))
    text = "".join(rule.xpath("text()"))
    if set(text.split()) - {"false", "0", "NaN"}:
        yield Evidence(text.strip())
