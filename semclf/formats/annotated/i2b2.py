"""The files of two i2b2 challenges: smoking (2006) and obesity (2008)."""

from collections import defaultdict
from contextlib import closing
from functools import partial
from io import FileIO
from pathlib import Path

from lxml.etree import _Element as Element

from semclf.errors import RecordError, SemclfError
from semclf.formats.annotated.elements import DECLARATION, add, elements, serialised
from semclf.formats.documents import plain_text
from semclf.formats.results import OutputPlan, Result, Writer
from semclf.formats.sources import InputFile
from semclf.notes import Decision, Note, Rejected

JUDGMENTS = "Y", "N", "Q", "U"


def smoking_note(record: Element) -> Note:
    """Its smoking status, if it has one, is in the column `label`."""
    text, metadata = None, {}
    for child in record:
        if child.tag == "TEXT":
            text = _text(child)
        elif child.tag == "SMOKING":
            metadata["label"] = child.get("STATUS")
    if text is None:
        raise RecordError(record.get("ERROR", "it has no <TEXT>"))
    return Note(record.get("ID", ""), text, None, metadata)


def _text(element: Element) -> str:
    return plain_text("".join(element.itertext()))


class Judgments:
    """The obesity labels. A disease's column is its name for the textual one, and `intuitive NAME`."""

    def __init__(self, path: Path | None) -> None:
        self._labels: dict[str, dict[str, str | None]] = defaultdict(dict)
        if path:
            try:
                self._load(InputFile(str(path), path.name, partial(FileIO, path)))
            except (SemclfError, OSError) as error:
                raise SemclfError(f"its judgments, {path}: {getattr(error, 'strerror', error)}") from None
        self._columns = dict.fromkeys(column for labels in self._labels.values() for column in labels)

    def _load(self, source: InputFile) -> None:
        with closing(source):
            for disease in elements(source, ["disease"], ["diseaseset"]):
                kind, name = disease.getparent().get("source", "textual"), disease.get("name", "")
                for doc in disease.iterchildren("doc"):
                    if (judgment := doc.get("judgment")) not in JUDGMENTS:
                        raise SemclfError(f"line {doc.sourceline}: a judgment is not Y, N, Q or U.")
                    column = name if kind == "textual" else f"{kind} {name}"
                    self._labels[doc.get("id")][column] = judgment

    def note(self, doc: Element) -> Note:
        if doc.get("judgment"):
            raise SemclfError("it holds labels, not notes. Give it with --judgments, beside the notes' file.")
        if (text := doc.find("text")) is None:
            raise RecordError("it has no <text>")
        id = doc.get("id", "")
        return Note(id, _text(text), None, self._columns | self._labels.get(id, {}))


class I2b2(Writer):
    """The 2006 form. After extraction alone it is unlabelled."""

    head, tail = DECLARATION + b"<ROOT>\n", b"</ROOT>\n"

    def __init__(self, plan: OutputPlan) -> None:
        super().__init__(plan)
        plan.refuse("folder", keep=True)

    def convert(self, result: Result | Rejected) -> bytes:
        if isinstance(result, Rejected):
            return serialised(add(None, "RECORD", ID=result.id, ERROR=result.error))
        record = add(None, "RECORD", ID=result.note.id)
        if isinstance(result.decision, Decision):
            add(record, "SMOKING", "", STATUS=result.decision.label)
        add(record, "TEXT", result.note.text)
        return serialised(record)
