"""What we write, we read back."""

import csv
import io
import json
import tempfile
from pathlib import Path

import lxml.html
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from semclf import highlight, read_notes
from semclf.formats.records import ReadOptions
from semclf.markup import legal
from semclf.notes import Finding, Note
from semclf.runtime.corpus import Corpus
from semclf.runtime.jobs import ExtractionJob
from semclf.runtime.running import run

PHRASES = [
    "No fever",
    "chest\npain",
    "FAMILY HISTORY:",
    "quit smoking 3 years ago",
    "left knee pain",
    "1 ppd",
]
pieces = st.sampled_from([*PHRASES, ". ", "\r\n", "\n\n", '"', ",", "<&", "😀"]) | st.text(max_size=3)
texts = st.lists(pieces, max_size=10).map(" ".join).map("Seen. ".__add__)
corpora = st.lists(texts, min_size=1, max_size=3)
quick = settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])


def there_and_back(texts, out, *, format=None, keep=(), **reading):
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "in.jsonl"), Path(folder, out)
        rows = (
            {"id": f"00{n}", "text": text, "date": "2024-03-04", "body": text} for n, text in enumerate(texts)
        )
        source.write_text("\n".join(map(json.dumps, rows)))
        job = ExtractionJob()
        assert run(Corpus(source, ReadOptions()), job, target, format=format, keep=keep).rejected == 0
        return [result.note for result in job(list(read_notes(source)))], list(read_notes(target, **reading))


@pytest.mark.parametrize("out", ["out.jsonl", "out.json", "out.jsonl.gz", "out.xml"])
@quick
@given(corpora)
def test_our_own_forms_give_equal_notes(out, texts):
    written, read = there_and_back(texts, out)
    assert read == written
    for note in read:
        for finding in note.findings:
            assert all(note.text[part.start : part.end] == part.text for part in (finding, *finding.cues))


@pytest.mark.parametrize("out", ["out.csv", "out.tsv", "out.parquet", "out.xlsx"])
@quick
@given(corpora)
def test_tables_keep_ids_cells_and_offsets(out, texts):
    written, rows = there_and_back(texts, out, keep=("body",), text_column="body", date_column="")
    assert {row.id: row.text for row in rows} == {note.id: note.text for note in written}
    spans = [(r.id, int(r.metadata["start"]), int(r.metadata["end"])) for r in rows if r.metadata["problem"]]
    assert spans == [(note.id, f.start, f.end) for note in written for f in note.findings]


@quick
@given(corpora)
def test_medlee_keeps_the_text_and_the_findings(texts):
    def essence(note):
        findings = ((f.start, f.end, f.triple, f.subject, f.sentence) for f in note.findings)
        ago = [round(m.number or 0, 3) for f in note.findings for m in f.modifiers if m.name == "ago"]
        return note.id, legal(note.text), note.date, sorted(findings), ago

    written, read = there_and_back(texts, "out.xml", format="medlee")
    assert list(map(essence, read)) == list(map(essence, written))


@quick
@given(corpora)
def test_i2b2_keeps_the_text(texts):
    written, read = there_and_back(texts, "out.xml", format="i2b2")
    assert read == [Note(note.id, legal(note.text)) for note in written]


@quick
@given(corpora)
def test_brat_keeps_the_text_and_the_spans(texts):
    written, read = there_and_back(texts, "out", format="brat")
    assert read == [
        Note(n.id, n.text, None, {"spans": [[f.start, f.end] for f in n.findings]}) for n in written
    ]


@quick
@given(corpora, st.sampled_from(",;\t|"), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]), st.booleans())
def test_any_well_formed_csv_is_read_exactly(save, texts, delimiter, encoding, quote_all):
    content = io.StringIO()
    writer = csv.writer(
        content, delimiter=delimiter, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    )
    writer.writerows([("id", "text"), *enumerate(texts)])
    assert [note.text for note in read_notes(save("notes.csv", content.getvalue(), encoding))] == texts


@given(st.text("a<&\n ", min_size=1), st.lists(st.tuples(st.integers(0, 30), st.integers(1, 9)), max_size=5))
def test_highlighting_shows_the_whole_text_however_marks_overlap(text, places):
    spans = [(start, min(len(text), start + length)) for start, length in places if start < len(text)]
    findings = tuple(Finding("p", "no", "unk", "patient", a, b, text[a:b]) for a, b in spans)
    page = lxml.html.fromstring(highlight.html(Note("1", f"{text}.", findings=findings)))
    tags = page.xpath("sub")
    for tag in tags:
        tag.drop_tree()
    assert (page.text_content(), len(tags)) == (f"{text}.", len(findings))
    covered = {at for a, b in spans for at in range(a, b)}
    assert sum(len(mark.text) for mark in page.xpath("mark")) == len(covered)
