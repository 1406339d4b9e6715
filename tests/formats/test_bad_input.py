import gzip
import io
import zipfile

import pytest

from semclf import read_notes
from semclf.errors import SemclfError
from semclf.formats import limits
from semclf.formats.results import Result
from semclf.notes import Note, Rejected
from semclf.runtime.jobs import Job


def test_bad_records_keep_their_place_and_never_get_a_label(cli, save):
    lines = [
        '{"id": "a"}',
        '{"id": "b", "text": "Smokes."}',
        '{"id": "c", "text": "SECRET',
        "",
        "7",
        '{"id": "d", "text": ["SECRET"]}',
        '{"id": "e", "text": "SECRET", "date": "SECRET"}',
        '{"id": "f", "text": "SECRET", "x": ' + "[" * 200 + "]" * 200 + "}",
        '{"x": ' + "[" * 100_000,
        '{"id": "g", "text": ""}',
    ]
    ran = cli("classify", save("notes.jsonl", "\n".join(lines)), "--rules", "smoking")
    assert [("label" in line, "error" in line) for line in ran.records] == [
        (n in (1, 8), n not in (1, 8)) for n in range(9)
    ]
    assert ran.status == 1
    assert "notes.jsonl, row 6, id d: its text is missing or is not a string.\n" in ran.err
    assert "1 of 9 notes are empty" in ran.err
    assert ran.err.endswith("9 read: 2 written, 7 rejected.\n")
    assert "SECRET" not in ran.out + ran.err


def test_bad_spans_are_reported_at_their_row(cli, save):
    notes = save("notes.csv", 'id,text,spans\na,no edema,"[[3, 8]]"\nb,cough,"[[2, 99]]"\nc,cough,x\n')
    ran = cli("extract", notes, "--spans", "spans")
    assert [(f["text"], f["certainty"]) for f in ran.records[0]["findings"]] == [("edema", "no")]
    assert [line["error"][:22] for line in ran.records[1:]] == [
        "notes.csv, row 3, id b",
        "notes.csv, row 4, id c",
    ]


def test_a_fault_on_one_note_spares_its_batch():
    class Faulty(Job):
        def _process(self, notes):
            return [Result(Note(note.id, str(int(note.text)))) for note in notes]

    results = Faulty()([Note("a", "1"), Note("b", "SECRET"), Rejected("c", "bad"), Note("d", "2")])
    assert [type(result) for result in results] == [Result, Rejected, Rejected, Result]
    assert "ValueError at test_bad_input.py" in results[1].error
    assert "SECRET" not in results[1].error


def zipped(**files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name.replace("_", "."), content)
    return packed.getvalue()


ENTITY = '<!DOCTYPE ROOT [<!ENTITY e {}>]><ROOT><RECORD ID="1"><TEXT>&e;</TEXT></RECORD></ROOT>'


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xml", ENTITY.format('"SECRET"'), "declares entities"),
        ("a.xml", ENTITY.format('SYSTEM "other.txt"'), "declares entities"),
        ("a.xml", '<ROOT><RECORD ID="1"><TEXT>a <SECRET b</TEXT>', "not well-formed"),
        ("a.xml", "<ROOT>" + "<a>" * 300, "not well-formed"),
        ("a.xml", "<ClinicalDocument/>", "not XML from semclf"),
        ("a.xml", "", "not well-formed"),
        ("a.json", '[{"text": "SECRET"}, {"text": "SECRET', "cut short"),
        ("a.json", '[{"text": "SECRET"}', "cut short"),
        ("a.json", '{"a": ' + "[" * 100_000, "nested deeper"),
        ("a.jsonl", '{"body": "SECRET"}', "columns are: body"),
        ("a.jsonl", '{"id": "1", "text": "SECRET", "semclf": 2}', "Upgrade"),
        ("a.csv", "", "empty"),
        ("a.csv", "1,SECRET", "first row must name"),
        ("a.csv", "id,text,x,y\n" + '1,a",b,"c\n' * 50_000, "quotation marks"),
        ("a.csv", "text,text\na,b", "two columns"),
        ("a.csv.gz", gzip.compress(b"text\nSECRET\n")[:-6], "cut short"),
        ("a.zip", "SECRET", "damaged"),
        ("a.zip", zipped(b_zip=zipped(c_txt="SECRET")), "archive in an archive"),
        ("a.xlsx", "SECRET", "not a workbook"),
        ("a.parquet", "SECRET", "not Parquet"),
        ("a.hl7", "SECRET", "MSH"),
        ("a.db", "SECRET" * 100, "database"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 24 else "",
)
def test_unusable_input_is_one_line_and_leaves_the_old_output(cli, save, folder, name, content, cause):
    save("other.txt", "SECRET")
    ran = cli("extract", save(name, content), "-o", save("out.jsonl", "old"))
    assert (ran.status, ran.err.count("\n"), ran.err[: len(name)]) == (2, 1, name)
    assert cause in ran.err
    assert "SECRET" not in ran.err
    assert (folder / "out.jsonl").read_text() == "old"
    assert len(list(folder.iterdir())) == 3


def test_limits(save, monkeypatch):
    (long,) = read_notes(save("long.txt", "a" * (limits.NOTE + 1)))
    assert "limit of 5,000,000 characters" in long.error
    monkeypatch.setattr(limits, "RECORD", 1_000_000)
    monkeypatch.setattr(limits, "SMALL", 1_000_000)
    with pytest.raises(SemclfError, match="a record is longer"):
        list(read_notes(save("line.jsonl", "a" * 2_000_000)))
    blank = (b" " * 50_000 + b"\n") * 200
    for name, content in [
        ("a.jsonl.gz", gzip.compress(blank)),
        ("a.zip", zipped(a_txt=blank)),
        ("a.xlsx", zipped(a=blank)),
    ]:
        with pytest.raises(SemclfError, match="expands more than"):
            list(read_notes(save(name, content)))


@pytest.mark.parametrize("out", ["notes/a.jsonl", "notes/../notes/a.jsonl", "link.jsonl", "terms.tsv"])
def test_an_input_is_never_overwritten(cli, save, folder, out):
    save("notes/a.jsonl", [{"text": "Cough."}])
    (folder / "link.jsonl").symlink_to("notes/a.jsonl")
    ran = cli("extract", "notes", "--terms", save("terms.tsv", "name\nzorbitis\n"), "-o", out)
    assert (ran.status, "is an input" in ran.err) == (2, True)


def test_an_edited_note_is_extracted_again(cli, save):
    (line,) = cli("extract", save("a.txt", "Cough.")).records
    (again,) = cli("extract", save("a.jsonl", [line | {"text": "No fever."}])).records
    assert [finding["problem"] for finding in again["findings"]] == ["fever"]
