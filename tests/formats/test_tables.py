"""Tables as people save them."""

import datetime
import gzip
import io
import json
import sqlite3
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from semclf import read_notes
from semclf.errors import SemclfError
from semclf.formats.labels import true_labels
from semclf.notes import Note, Rejected

FIRST, SECOND = 'Café; “no” fever, "mild"\ncough', "NA"
CLEAN = 'id,text,label\n007,"Café; “no” fever, ""mild""\ncough",no\n12345678901234567890,NA,NA\n'
EXPECTED = [("007", FIRST, "no"), ("12345678901234567890", SECOND, "NA")]


def triples(name, **options):
    return [(n.id, n.text, n.metadata["label"]) for n in read_notes(name, require=["label"], **options)]


def separated(by):
    return (
        CLEAN.replace("id,text,label", by.join(["id", "text", "label"]))
        .replace("7,", f"7{by}")
        .replace('",no', f'"{by}no')
        .replace("0,NA,", f"0{by}NA{by}")
    )


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        separated(";"),
        separated("\t"),
        separated("|"),
        separated(", "),
        "sep=;\n" + separated(";"),
        "Ward 4, last week,,\n\n# exported today\n" + CLEAN,
        CLEAN.replace("id,text,label", '"ID "," Text","LABEL"'),
        CLEAN.replace("no\n", "no\n\n,,\n   \n") + ",,\n",
        CLEAN.replace("label\n", "label,\r\n").replace("no\n", "no,\r").replace("NA\n", "NA,"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_csv_as_saved(save, content, encoding):
    assert triples(save("notes.csv", content, encoding)) == EXPECTED


def test_windows_1252_far_into_a_file(save):
    name = save("notes.csv", "id,text\n" + "1,cough\n" * 20_000 + "2,it’s 38°\n", "cp1252")
    assert list(read_notes(name))[-1].text == "it’s 38°"


def test_excel_s_unicode_text_is_a_table(save):
    assert triples(save("notes.txt", separated("\t"), "utf-16")) == EXPECTED


def test_one_column_keeps_its_commas_and_is_numbered(save):
    notes = read_notes(save("notes.csv", 'text\nfever, cough\n"a\nb"\n'))
    assert [(note.id, note.text) for note in notes] == [("1", "fever, cough"), ("2", "a\nb")]


def test_quotes_in_unquoted_tsv_are_text(save):
    notes = read_notes(save("notes.tsv", 'id\ttext\n1\t"I fell" she said\n2\t"open\n3\tcough\n'))
    assert [note.text for note in notes] == ['"I fell" she said', '"open', "cough"]


def test_slipped_cells_are_rejected_and_swallow_nothing(save):
    name = save("notes.csv", 'id,text,label\n1,fever, cough,a\n2,"open,a\n3,rash,a\n4,"ok",a\n5,cut\n')
    records = list(read_notes(name))
    assert [type(record) for record in records] == [Rejected, Rejected, Note, Note, Rejected]
    assert records[0].error.startswith("notes.csv, row 2, id 1: it has 4 cells and the header has 3")
    assert "row 3" in records[1].error
    assert records[4].id == "5"


@pytest.mark.parametrize(
    "content",
    [
        '"Note\nID";"Note\r\ndate";text\n7;2024-01-31;Cut of 2"\n',
        'Cuts under 5" long\nid,date,text,size in "\n7,2024-01-31,Cut of 2",\n',
        'id,date,text\nid,date,text\n7,2024-01-31,Cut of 2"\n',
    ],
    ids=["wrapped", "inches", "repeated"],
)
def test_headers_as_people_leave_them(save, content):
    (note,) = read_notes(save("notes.csv", content))
    assert (note.id, str(note.date), note.text) == ("7", "2024-01-31", 'Cut of 2"')


def test_a_warehouse_s_binary_strings_and_decimal_ids():
    pq.write_table(pa.table({"id": [b"007"], "date": [b"2024-01-31"], "text": [b"Cough"]}), "a.parquet")
    pq.write_table(pa.table({"id": pa.array([70], pa.decimal128(38, 10)), "text": ["Well"]}), "b.parquet")
    notes = [Note("007", "Cough", datetime.date(2024, 1, 31)), Note("70", "Well")]
    assert list(read_notes(["a.parquet", "b.parquet"])) == notes


def test_an_object_without_text_keeps_its_id(save):
    records = read_notes(save("a.jsonl", [{"Note ID": 5, "text": "Cough"}, {"Note ID": 6}]))
    assert [record.id for record in records] == ["5", "6"]


def test_an_unclear_text_column_lists_the_columns(save):
    name = save("notes.csv", "Visits\nvisit;complaint;plan\n1;fever;rest\n")
    with pytest.raises(SemclfError, match=r"columns are: visit, complaint, plan.*--text-column"):
        list(read_notes(name))
    assert next(read_notes(name, text_column="Complaint", id_column="VISIT")) == Note(
        "1", "fever", metadata={"plan": "rest"}
    )


def test_a_missing_header_does_not_show_a_note(save):
    with pytest.raises(SemclfError, match="first row must name the columns") as raised:
        list(read_notes(save("notes.csv", "1,Mrs Example has had a fever for three days.\n")))
    assert "Example" not in str(raised.value)


@pytest.mark.parametrize(
    "spelt",
    [
        "2024-01-31",
        "2024-01-31 23:00:00-05:00",
        "20240131",
        "1/31/2024",
        "31.01.2024",
        "31 Jan 2024",
        "31-JAN-24",
    ],
)
def test_spellings_of_dates(save, spelt):
    (note,) = read_notes(save("notes.csv", f"id,text,date\n1,a,{spelt}\n"))
    assert note.date == datetime.date(2024, 1, 31)


def test_dates_are_never_guessed(save):
    name = save(
        "notes.csv", "id,text,date\n1,a,NULL\n2,a,March 2024\n3,a,45000\n4,a,1/2/2024\n5,a,2024/01/02\n"
    )
    with pytest.raises(SemclfError, match=r"notes\.csv: row 5: .*--date-order"):
        list(read_notes(name))
    absent, partial, serial, either, year_first = read_notes(name, date_order="dmy")
    assert (absent.date, type(partial), type(serial)) == (None, Rejected, Rejected)
    assert (either.date, year_first.date) == (datetime.date(2024, 2, 1), datetime.date(2024, 1, 2))
    assert {note.date for note in read_notes(name, date_column="")} == {None}


def test_one_plain_date_settles_the_order_of_a_file(save):
    name = save("notes.csv", "text,date\na,1/2/2024 9:30 PM\nb,\nc,31/1/2024\nd,3/4/2024\ne,1/31/2024\n")
    *notes, other_order = read_notes(name)
    assert [str(note.date) for note in notes] == ["2024-02-01", "None", "2024-01-31", "2024-04-03"]
    assert "not in the order of the others" in other_order.error


def test_a_missing_id_is_never_another_note_s(save):
    assert [note.id for note in read_notes(save("a.csv", "id,text\n,a\n1,b\n"))] == ["row 2", "1"]


def test_labels_that_differ_in_case_or_spaces_are_one_class(save):
    name = save("notes.csv", "text,label\na,Past  smoker\nb, PAST SMOKER\nc,no\nd,No \ne,\n")
    labels = true_labels(read_notes(name), "label", known=["PAST SMOKER"])
    assert list(labels) == ["PAST SMOKER", "PAST SMOKER", "no", "no", None]


ROWS = [dict(zip(["id", "text", "label"], row, strict=True)) for row in EXPECTED]


@pytest.mark.parametrize("name", ["notes.json", "notes.jsonl", "notes"])
@pytest.mark.parametrize(
    "content",
    [
        "\r\n\r\n".join(map(json.dumps, ROWS)),
        json.dumps(ROWS),
        json.dumps(ROWS, indent=2, ensure_ascii=False),
        json.dumps({"count": 2, "notes": ROWS}, indent=1),
        "\n".join(json.dumps(row | {"age": float("nan")}) for row in ROWS),
        json.dumps(ROWS).replace('"12345678901234567890"', "12345678901234567890"),
    ],
)
def test_json_as_saved(save, name, content):
    assert triples(save(name, content, "utf-8-sig")) == EXPECTED


def test_a_json_array_streams_past_its_buffer(save):
    rows = [{"id": n, "text": "x" * 1000} for n in range(3000)]
    assert [note.id for note in read_notes(save("notes.json", json.dumps(rows)))] == list(
        map(str, range(3000))
    )


def test_half_an_emoji_keeps_the_offsets(save):
    for name in ("notes.json", "notes.jsonl"):
        assert next(read_notes(save(name, '{"text": "a\\ud83d b"}'))).text == "a? b"


def test_excel(folder):
    with xlsxwriter.Workbook("notes.xlsx") as book:
        book.add_worksheet("Empty")
        book.add_worksheet("Read me").write(0, 0, "About this export")
        sheet = book.add_worksheet()
        sheet.write(0, 0, "Ward 4")
        for n, row in enumerate([["ID", "Text", "Label", "Date"], *EXPECTED, [], [20240000123, "a", 1]], 2):
            sheet.write_row(n, 1, row)
        sheet.write_datetime(3, 4, datetime.date(2024, 1, 2), book.add_format({"num_format": "d/m/yy"}))
        more = book.add_worksheet()
        more.write_row(0, 0, ["id", "text", "label"])
        more.write(1, 0, 9)
        more.write_formula(1, 1, "=NA()", value="#N/A")
    with pytest.warns(UserWarning, match="Read me"):
        first, second, third, broken = read_notes("notes.xlsx", require=["label"])
    assert [(n.id, n.text, n.metadata["label"]) for n in (first, second)] == EXPECTED
    assert (first.date, third.id) == (datetime.date(2024, 1, 2), "20240000123")
    assert broken.error == "notes.xlsx, row 2, id 9: its text is missing or is not a string."


def test_parquet_with_omop_s_names():
    when = pa.array([1_700_000_000_123_456_789, None], pa.timestamp("ns"))
    pq.write_table(
        pa.table({"NOTE_ID": [2**62, 2], "NOTE_TEXT": ["a", None], "NOTE_DATE": when}), "n.parquet"
    )
    note, missing = read_notes("n.parquet")
    assert note == Note(str(2**62), "a", datetime.date(2023, 11, 14), time=datetime.time(22, 13, 20, 123456))
    assert isinstance(missing, Rejected)


def test_sql():
    with sqlite3.connect("cdm.db") as database:
        database.execute("CREATE TABLE note (note_id, person_id, note_date, note_text)")
        database.execute("INSERT INTO note VALUES (2, 7, '2024-01-02', 'at 10:30, 5%'), (1, 8, NULL, 'b')")
    assert [note.id for note in read_notes("cdm.db")] == ["1", "2"]
    query = "SELECT * FROM note WHERE note_text LIKE '% 10:30%'"
    (note,) = read_notes("sqlite:///cdm.db", query=query)
    assert note == Note("2", "at 10:30, 5%", datetime.date(2024, 1, 2), {"person_id": 7})
    with pytest.raises(SemclfError, match="Give a SELECT"):
        list(read_notes("cdm.db", query="DELETE FROM note"))
    assert len(list(read_notes("cdm.db"))) == 2
    with pytest.raises(SemclfError, match="no such file"):
        list(read_notes("sqlite:///absent.db"))


def test_folders_and_archives(save):
    files = {
        "b/2.txt": "fièvre\r\n".encode("cp1252"),
        "a.csv.gz": gzip.compress(b"text\ncough\n"),
        "scan.pdf": b"%PDF-1.4",
        ".DS_Store": b"\0",
        "1.5": b"rash",
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            save(f"notes/{name}", content)
            archive.writestr(name, content)
    for name in ("notes", save("notes.zip", packed.getvalue())):
        *notes, scan = read_notes(name)
        assert notes == [Note("1.5", "rash"), Note("a:1", "cough"), Note("b/2", "fièvre\r\n")]
        assert "its PDF is damaged" in scan.error


def test_real_files(shared):
    ktas = list(read_notes(shared / "files/ktas.csv", text_column="chief complain"))
    assert (len(ktas), {type(note) for note in ktas}, ktas[0].text) == (1267, {Note}, "right ocular pain")
    triage = read_notes(shared / "files/mimic-iv-ed-demo/triage.csv", text_column="chiefcomplaint")
    assert next(triage).text == "PICC EVAL"
    path = shared / "files/ctakes-current-smoker.txt"
    assert next(read_notes(path)).text == path.read_bytes().decode("cp1252")


@pytest.mark.parametrize("text", ["Cough.", 'Cough {"a": 1}, then {}, fever.', "Cut \ud83d"])
@pytest.mark.parametrize("extra", [1, {"a": {}, "b": 2}, float("nan")])
def test_a_long_json_array_reads_as_its_lines_do(save, text, extra):
    rows = [{"id": n, "text": text if n % 7 else "Well.", "extra": extra} for n in range(4000)]
    notes = list(read_notes(save("notes.json", json.dumps(rows))))
    assert [note.id for note in notes] == [str(n) for n in range(4000)]
    assert notes == list(read_notes(save("notes.jsonl", rows)))
