"""Runs a query on a note's XML, in a Saxon that can open no URI and sees no environment."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from lxml import etree
from msgspec import Struct
from saxonche import PySaxonApiError, PySaxonProcessor

from semclf.errors import RecordError
from semclf.markup import Tree
from semclf.notes import Evidence, Note, Step
from semclf.query.diagnostics import Diagnostic, Place, Source

_FEATURE = "http://saxon.sf.net/feature/"
_CODE = re.compile(r"^  ([A-Z]{4}\d{4})  ", re.M)


@cache
def _saxon() -> PySaxonProcessor:
    saxon = PySaxonProcessor(license=False)
    saxon.set_configuration_property(_FEATURE + "allowedProtocols", "")
    saxon.set_configuration_property(_FEATURE + "allow-external-functions", "false")
    return saxon


class XQueryEvaluator(Struct, frozen=True):
    query: str
    source: Source
    labels: dict[str, str]
    """By rule id."""

    def static_faults(self) -> Iterator[Diagnostic]:
        """Saxon compiles a query only to run it, so it is run on an empty note."""
        try:
            self._run(Tree(Note("", "")))
        except PySaxonApiError as error:
            if re.search(r"Static error|X[PQ]ST|prohibited", str(error)):
                yield Diagnostic(self._place(error), " ".join(str(error).partition("\n")[2].split()))

    def steps(
        self, note: Note, findings: Sequence[int], sentences: Sequence[int], exhaustive: bool
    ) -> list[Step]:
        tree = Tree(note, findings, sentences)
        try:
            results = self._run(tree)
        except PySaxonApiError as error:  # Saxon's message may quote the note, so only its code is kept.
            code = found[1] if (found := _CODE.search(str(error))) else "an error"
            raise RecordError(f"{self._place(error)}: the query failed with {code}.") from None
        positions = {_identity(element): n for n, element in enumerate(tree.root.iter())}
        steps = []
        for result in results:
            if result is None or result.tag != "rule" or (id := result.get("id")) not in self.labels:
                raise RecordError(f"{self.source.path}: the query returned something other than its <rule>s.")
            steps.append(Step(id, self.labels[id], tuple(_evidence(result, tree, positions))))
            if steps[-1].evidence and not exhaustive:
                break
        return steps

    def _run(self, tree: Tree) -> list[etree._Element | None]:
        """Each item of the result, or None for one that is no element."""
        saxon = _saxon()
        xquery = saxon.new_xquery_processor()
        xml = etree.tostring(tree.root, encoding="unicode")
        xquery.set_context(xdm_item=saxon.parse_xml(xml_text=xml, encoding="UTF-8"))
        items = xquery.run_query_to_value(query_text=self.query, encoding="UTF-8") or ()
        return [
            etree.fromstring(item.get_node_value().to_string("UTF-8"))
            if item.is_node and item.get_node_value().node_kind_str == "element"
            else None
            for item in items
        ]

    def _place(self, error: PySaxonApiError) -> Place:
        found = re.search(r"on line (\d+) (?:at )?column (\d+)", str(error))
        return Place(str(self.source.path), int(found[1]), int(found[2])) if found else self.source.place(0)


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
