"""Runs a query on a note's XML, in a Saxon that can open no URI and sees no environment."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from threading import Lock

from lxml import etree
from msgspec import Struct
from saxonche import PySaxonApiError, PySaxonProcessor

from semclf.errors import RecordError
from semclf.markup import Tree
from semclf.notes import Evidence, Note, Step
from semclf.query.diagnostics import Diagnostic, Place, RuleText

_FEATURE = "http://saxon.sf.net/feature/"
_ONE_THREAD = Lock()
_CODE = re.compile(r"^  ([A-Z]{4}\d{4})  ", re.M)


@cache
def _saxon() -> PySaxonProcessor:
    saxon = PySaxonProcessor(license=False)
    saxon.set_configuration_property(_FEATURE + "allowedProtocols", "")
    saxon.set_configuration_property(_FEATURE + "allow-external-functions", "false")
    return saxon


class XQueryEvaluator(Struct, frozen=True):
    query: str
    source: RuleText
    labels: dict[str, str]
    """By rule id."""

    def static_faults(self) -> Iterator[Diagnostic]:
        """Saxon compiles a query only to run it, so it is run on an empty note."""
        error = self._run(Tree(Note("", "")))
        if isinstance(error, str) and re.search(r"Static error|X[PQ]ST|prohibited", error):
            yield Diagnostic(self._place(error), " ".join(error.partition("\n")[2].split()))

    def steps(
        self, note: Note, findings: Sequence[int], sentences: Sequence[int], exhaustive: bool
    ) -> list[Step]:
        tree = Tree(note, findings, sentences)
        if isinstance(results := self._run(tree), str):  # It may quote the note, so only its code is kept.
            code = found[1] if (found := _CODE.search(results)) else "an error"
            raise RecordError(f"{self._place(results)}: the query failed with {code}.")
        positions = {_identity(element): n for n, element in enumerate(tree.root.iter())}
        steps = []
        for result in results:
            if result is None or result.tag != "rule" or (id := result.get("id")) not in self.labels:
                raise RecordError(f"{self.source.path}: the query returned something other than its <rule>s.")
            steps.append(Step(id, self.labels[id], tuple(_evidence(result, tree, positions))))
            if steps[-1].evidence and not exhaustive:
                break
        return steps

    def _run(self, tree: Tree) -> list[etree._Element | None] | str:
        """Each item of the result, with None for one that is no element; or else Saxon's message."""
        with _ONE_THREAD:
            # Saxon ends the process if a thread that is not attached calls it. Reading these does the work.
            _ = _saxon().attach_current_thread
            try:
                return _items(self.query, etree.tostring(tree.root, encoding="unicode"))
            except PySaxonApiError as error:
                return str(error)
            finally:
                _ = _saxon().detach_current_thread

    def _place(self, error: str) -> Place:
        found = re.search(r"on line (\d+) (?:at )?column (\d+)", error)
        return Place(str(self.source.path), int(found[1]), int(found[2])) if found else self.source.place(0)


def _items(query: str, xml: str) -> list[etree._Element | None]:
    xquery = _saxon().new_xquery_processor()
    xquery.set_context(xdm_item=_saxon().parse_xml(xml_text=xml, encoding="UTF-8"))
    return [
        etree.fromstring(item.get_node_value().to_string("UTF-8"))
        if item.is_node and item.get_node_value().node_kind_str == "element"
        else None
        for item in xquery.run_query_to_value(query_text=query, encoding="UTF-8") or ()
    ]


def _identity(element: etree._Element) -> tuple[object, ...]:
    """What a copy shares with its original alone."""
    return element.tag, *map(element.get, ("n", "start", "end"))


def _evidence(
    rule: etree._Element, tree: Tree, positions: dict[tuple[object, ...], int]
) -> Iterator[Evidence]:
    if rule.attrib.keys() != ["id", "label"]:
        raise RecordError(f"Rule '{rule.get('id')}' selects an attribute. Select its element.")
    for copy in rule.iterchildren(etree.Element):
        position = positions.get(_identity(copy)) if copy.get("start") else None
        yield Evidence(copy.text or str(copy.tag)) if position is None else tree.evidence(position)
    text = "".join(rule.xpath("text()"))
    if set(text.split()) - {"false", "0", "NaN"}:
        yield Evidence(text.strip())
