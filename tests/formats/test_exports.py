"""Tables as hospitals export them."""

import bz2
import csv
import datetime
import io
import lzma
import sqlite3
import tarfile
import textwrap
from contextlib import closing

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import semclf
from semclf import Note, SemclfError, read_notes
from semclf.formats.dates import read_time
from semclf.formats.labels import true_labels

SMOKING = "--rules", "smoking"


def texts(name, **options):
    """By id, with None for a bad record."""
    return {record.id: getattr(record, "text", None) for record in read_notes(name, **options)}


def table(*rows):
    content = io.StringIO()
    csv.writer(content).writerows(rows)
    return content.getvalue()


def test_the_lines_of_a_note_are_joined_in_order_wherever_they_stand(save, cli, caplog):
    rows = "5|Z1|10|smoking.\n6|Z2|1|Smokes.\n5||2|denies\n5|Z1|1|Patient\n5|Z1|1|Patient\n"
    name = save("n.txt", "NOTE_ID|PAT_ID|LINE|NOTE_TEXT\n" + rows)
    first, second = read_notes(name)
    assert (first.text, first.metadata) == ("Patient denies smoking.", {"PAT_ID": "Z1", "LINE": "1"})
    assert second.text == "Smokes."
    ran = cli("classify", name, *SMOKING)
    assert [line["label"] for line in ran.records] == ["NON-SMOKER", "CURRENT SMOKER"]
    assert caplog.messages[0] == "Reading NOTE_TEXT as the text, NOTE_ID as the id, LINE as the line number."


def test_a_note_may_be_split_over_files_and_in_a_frame(save):
    parts = pd.DataFrame({"note_id": [7, 8, 7], "line": [2, 1, 1], "text": ["smoking.", "Smokes.", "Denies"]})
    save("parts/a.csv", parts[:2].to_csv(index=False))
    save("parts/b.jsonl", parts[2:].to_dict("records"))
    assert texts("parts") == {"7": "Denies smoking.", "8": "Smokes."}
    labels = semclf.classify_frame(
        parts.assign(ward=[None, "B", "A"]), semclf.load_rules("smoking"), keep="ward"
    )
    assert list(labels["ward"]) == ["A", "B"]
    assert labels[["id", "label"]].to_numpy().tolist() == [[7, "NON-SMOKER"], [8, "CURRENT SMOKER"]]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("1,A,1,Denies\n1,A,1,Likes\n", "two of its rows are line 1"),
        ("1,A,1,Denies\n1,B,2,smoking\n", "differ in 'mrn'"),
        ("1,A,1,Denies\n1,A,,smoking\n", "no line number"),
        ("1,A,2,smoking\n1,A,1,Denies, ever\n", "5 cells"),
    ],
)
def test_a_note_whose_rows_do_not_add_up_is_rejected_whole(save, rows, cause):
    (bad,) = read_notes(save("n.csv", "id,mrn,line,text\n" + rows))
    assert (bad.id, cause in bad.error, bad.metadata["mrn"]) == ("1", True, "A")


def test_a_column_named_line_that_numbers_nothing_joins_nothing(save):
    name = save("n.csv", "id,line,text\n1,central,Clean.\n1,arterial,Red.\n")
    assert [note.text for note in read_notes(name)] == ["Clean.", "Red."]


@pytest.mark.parametrize(
    ("rows", "text"),
    [
        (["no fever", "cough"], "no fever\ncough"),
        (["FINDINGS", "No effusion", "", "  Stable."], "FINDINGS\nNo effusion\n\n  Stable."),
        (["Well. " * 30 + "Denies", "COPD."], "Well. " * 30 + "Denies COPD."),
        (["Well. " * 30 + "No rash", "PLAN: rest"], "Well. " * 30 + "No rash\nPLAN: rest"),
    ],
)
def test_rows_that_are_lines_stay_lines(save, rows, text):
    name = save("n.csv", table(("id", "line", "text"), *((1, n, row) for n, row in enumerate(rows, 1))))
    assert texts(name) == {"1": text}


def test_split_rows_need_an_id(save):
    name = save("n.csv", "report_key,line,text\n1,1,Denies\n1,2,smoking.\n")
    with pytest.raises(SemclfError, match="--id-column"):
        list(read_notes(name))
    assert texts(name, id_column="report_key") == {"1": "Denies smoking."}
    assert len(texts(name, id_column="")) == 2


SENTENCES = [
    "Patient denies smoking.",
    "No fever or cough.",
    "Mother had breast cancer.",
    "Possible pneumonia.",
]
FORMS = {"text": "{}", "html": "<p>{}</p>", "rtf": "{{\\rtf1\\ansi {}\\par}}"}


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.permutations(SENTENCES), st.sampled_from(list(FORMS)), st.integers(12, 40), st.booleans(), st.randoms()
)
def test_a_note_has_the_same_findings_in_any_form_and_however_it_is_split(
    save, said, form, width, cut, chance
):
    text = " ".join(said * 8)
    body = FORMS[form].format(text)
    if cut:
        lines = [body[at : at + width] for at in range(0, len(body), width)]
    else:
        lines = textwrap.wrap(body, width, drop_whitespace=False, break_long_words=False)
    rows = [(1, number, line) for number, line in enumerate(lines, 1)]
    chance.shuffle(rows)
    (note,) = read_notes(save("n.csv", table(("id", "line", "text"), *rows)))
    assert semclf.extract(note).findings == semclf.extract(text).findings


def test_lines_that_are_equally_long_by_chance_are_not_run_together(save):
    rows = [(n, line, text) for n in range(30) for line, text in [(1, "Patient denies"), (2, "smoking.")]]
    assert set(texts(save("n.csv", table(("id", "line", "text"), *rows))).values()) == {
        "Patient denies smoking."
    }


@pytest.mark.parametrize(
    ("header", "broken", "whole"),
    [
        ("id|text", "2|Chest pain.\nSmokes daily", "{}|Well."),
        ("id,text", "2,Chest pain.\n\nSmokes daily, drinks\n120", "{},Well."),
        ("id,text,ward", "2,Chest pain.\nSmokes\ndaily,A", "{},Well.,A"),
        ("id,text,ward", "2,Chest pain, cough\nSmokes daily,A", "{},Well.,A"),
        ("text,id", "Denies\nsmoking,2", "Well.,{}"),
        ("ward\ttext\tid", "A\tDenies\nsmoking\t2", "A\tWell.\t{}"),
    ],
)
def test_an_unquoted_line_end_rejects_its_row_and_no_other(save, header, broken, whole):
    name = save("n.csv", "\n".join([header, whole.format(1), broken, whole.format(3)]))
    assert texts(name) == {"1": "Well.", "2": None, "3": "Well."}


def test_a_stray_line_does_not_reject_a_quoted_note_or_a_database_s_last_row(save):
    assert texts(save("a.csv", 'id,text\n1,"Well."\nThank you\n')) == {"1": "Well.", "row 3": None}
    assert texts(save("b.txt", "id|text\n--|----\n1|Well.\n\n(1 row affected)\n")) == {"1": "Well."}


TABLE = "id|text\n1|Never smoked.\n2|Smokes daily.\n"
NOTES = {"1": "Never smoked.", "2": "Smokes daily."}


def tarred(compression):
    packed, member = io.BytesIO(), tarfile.TarInfo("export/n.txt")
    member.size = len(TABLE)
    with tarfile.open(fileobj=packed, mode=f"w:{compression}") as archive:
        archive.addfile(member, io.BytesIO(TABLE.encode()))
    return packed.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("n.dat", "ED report, March\nRun by: reporting\n\n" + TABLE),
        ("n.txt", "Report\n" + TABLE.replace("|", "\t")),
        ("n.csv.bz2", bz2.compress(TABLE.encode())),
        ("n.xz", lzma.compress(TABLE.encode())),
        ("n.tar", tarred("")),
        ("n.tgz", tarred("gz")),
        ("n.tar.xz", tarred("xz")),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_a_table_is_found_whatever_its_suffix_title_or_archive(save, name, content):
    assert texts(save(name, content)) == NOTES


@pytest.mark.parametrize(
    "header", ["NOTE_ID|BODY\n", "Title\nMRN|Story\n", "Visit|Story\n", "ID|BODY\n0|a\nb\nc\nd\ne\n", ""]
)
def test_a_table_without_a_text_column_is_no_note(save, header):
    with pytest.raises(SemclfError, match="there is no column 'text'"):
        texts(save("n.txt", header + TABLE.partition("\n")[2]))


@pytest.mark.parametrize(
    "text",
    [
        "Labs:\nTest|Result|Date\nNa|140|1/2\nK|4.1|1/2\n",
        "Name|MRN|DOB\nJo|12|1950\n\nCough for a week.\nNo fever.\nSmokes daily.\n",
        "MRN: 12 | Ward: 4\nBP 120/80 | HR 70\n",
        "1\tTake aspirin daily\n2\tStop smoking now\n",
        "Cough.\nReminders by phone,text,email\nNo fever.\nSmokes daily.\n",
    ],
)
def test_a_note_that_holds_a_table_or_a_list_stays_a_note(save, text):
    assert texts(save("n.txt", text)) == {"n": text}


@pytest.mark.parametrize("output", ["found.csv", "found.xlsx", "found.parquet"])
def test_our_findings_are_not_notes(cli, save, output):
    cli("extract", save("notes/a.txt", "Denies smoking."), "-o", f"notes/{output}")
    assert "holds semclf's findings" in cli("classify", f"notes/{output}", *SMOKING).err
    assert [line.get("label") for line in cli("classify", "notes", *SMOKING).records] == ["NON-SMOKER", None]


def test_what_a_query_selected_is_not_notes(cli):
    cli("rules", "query", "//problem", "demo:smoking", "-o", "found.csv")
    assert "holds semclf's findings" in cli("classify", "found.csv", *SMOKING).err


@pytest.mark.parametrize(
    ("header", "cells", "time"),
    [
        ("note_id,note_date,note_datetime", "7,2023-06-01,2023-06-01 16:05:00", datetime.time(16, 5)),
        ("note_id,note_datetime", "7,2023-06-01T16:05:00+02:00", datetime.time(16, 5)),
        ("ROW_ID,CHARTDATE,CHARTTIME", "7,2023-06-01,", None),
        ("ROW_ID,CHARTDATE,CHARTTIME", "7,,2023-06-01 16:05", datetime.time(16, 5)),
        ("NOTE_ID,CONTACT_DATE", "7,01-JUN-2023 12:00:00 AM", None),
    ],
)
def test_a_warehouse_s_columns_are_found_and_named(cli, save, caplog, header, cells, time):
    cli("extract", save("n.csv", f"{header},text\n{cells},Cough.\n"), "-o", "saved.jsonl")
    (said,) = caplog.messages
    assert all(name in said for name in header.split(","))
    (note,) = read_notes("saved.jsonl")
    assert (note.id, note.date, note.time) == ("7", datetime.date(2023, 6, 1), time)


@pytest.mark.parametrize(
    ("cell", "time"),
    [
        ("1/2/2024 4:05 PM", "16:05:00"),
        ("Jan 2, 2024 12:30am", "00:30:00"),
        ("2 Jan 2024 4 pm", "16:00:00"),
        ("20240102160530-0500", "16:05:30"),
        ("02JAN2024:08:00:00", "08:00:00"),
        ("20240102", "None"),
        ("2024-01-02 25:00", "None"),
    ],
)
def test_times_of_day(cell, time):
    assert str(read_time(cell)) == time


def dates_in(note):
    return [each.value for finding in note.findings for each in finding.modifiers if each.name == "date"]


def test_the_order_of_dates_reaches_the_text(cli, save):
    text = "Quit smoking on 01/10/2023. Stroke on 2020-03-04. Fracture on 12/25/2019."
    name = save("n.csv", f"id,date,text\n1,2024-01-25,{text}\n")
    cli("extract", name, "-o", "mdy.jsonl")
    assert dates_in(next(read_notes("mdy.jsonl")))[0] == "2023-01-10"
    for source in name, "mdy.jsonl":
        cli("extract", source, "--date-order", "dmy", "-o", "dmy.jsonl")
        assert dates_in(next(read_notes("dmy.jsonl"))) == ["2023-10-01", "2020-03-04", "2019-12-25"]
    assert semclf.extract_frame(pd.read_csv(name), date_order="dmy")["finding_date"][0] == "2023-10-01"
    # Saved notes keep their order when other terms have them extracted again.
    cli("extract", "dmy.jsonl", "--terms", save("t.tsv", "name\nzorbitis\n"), "-o", "again.jsonl")
    assert dates_in(next(read_notes("again.jsonl")))[0] == "2023-10-01"


def test_the_date_column_tells_the_order_of_the_text_s_dates(save):
    name = save("n.csv", "date,text\n01/01/2024,Stroke on 01/10/2023.\n25/01/2024,Well.\n")
    assert dates_in(semclf.extract(next(read_notes(name)))) == ["2023-10-01"]


def test_omop_s_own_table_gives_the_time_of_day():
    with closing(sqlite3.connect("cdm.db")) as database, database:
        database.execute("CREATE TABLE note (note_id, person_id, note_date, note_datetime, note_text)")
        database.execute("INSERT INTO note VALUES (1, 2, '2024-01-02', '2024-01-02 16:05:00', 'Cough.')")
    assert next(read_notes("cdm.db")).time == datetime.time(16, 5)


def test_partitions_give_their_columns():
    columns = {"id": [1, 2], "text": ["a", "b"], "note_date": ["2024-01-02"] * 2, "ward": ["A/E 1", None]}
    pq.write_to_dataset(pa.table(columns), "notes", partition_cols=["note_date", "ward"])
    day = datetime.date(2024, 1, 2)
    assert list(read_notes("notes")) == [
        Note("1", "a", day, {"ward": "A/E 1"}),
        Note("2", "b", day, {"ward": None}),
    ]


def test_a_missing_label_is_no_class_unless_the_task_has_it():
    cells = ["NULL", "na", "#N/A", "\\N", float("nan"), "none", "-", "N/A"]
    notes = [Note(str(n), "", metadata={"label": cell}) for n, cell in enumerate(cells)]
    assert list(true_labels(notes, "label", known=["n/a"])) == [None] * 5 + ["none", "-", "n/a"]


def test_where_chooses_the_notes_to_label(cli, save, caplog):
    name = save("n.csv", "id,Ward,age,text\n1,ICU,70,Smokes.\n2,ED,70,Smokes.\n3,icu,,Smokes.\n")
    ran = cli("classify", name, *SMOKING, "--where", "ward=ICU", "--where", "age>=18")
    assert ([line["id"] for line in ran.records], caplog.messages) == (["1"], ["--where kept 1 of 3 rows."])


@pytest.mark.parametrize(
    "footer",
    ["Total: 2", "\nCompletion time: 2024-01-02T10:00", "Printed on May 2, 2024\nPage 1 of 1", "Count: 2,"],
)
def test_a_footer_is_passed_over(save, footer):
    assert texts(save("n.csv", f"id,text\n1,Gout\n2,No cough\n{footer}\n")) == {"1": "Gout", "2": "No cough"}


@pytest.mark.parametrize("rest", ["Total: 2\n2,Gout", "run on a treadmill", "Total cholesterol 200"])
def test_the_rest_of_a_note_is_no_footer(save, rest):
    assert texts(save("n.csv", f"id,text\n1,Cannot\n{rest}\n"))["1"] is None


@pytest.mark.parametrize("separator", "^~\x01")
def test_the_separators_of_warehouses(save, separator):
    content = "NOTE_ID|NOTE_TEXT\n1|Gout, mild\n2|Cough\n".replace("|", separator)
    assert texts(save("n.txt", content)) == {"1": "Gout, mild", "2": "Cough"}


def test_a_table_without_separators_is_not_one_note(save):
    assert texts(save("n.txt", "NOTE_TEXT\nGout\nCough\n")) == {"1": "Gout", "2": "Cough"}
    with pytest.raises(SemclfError, match="table of notes"):
        texts(save("n.rpt", "NOTE_ID NOTE_TEXT\n------- ---------\n1       Gout\n"))
    for note in "Text\nGout\n", "ID consult ___ by text\n", '{"Gout"} again', "K ~4\nWBC 10^3\n":
        assert texts(save("n.txt", note)) == {"n": note}


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        ({1: "Has", 3: "smoking."}, None),
        ({1: "Word. " * 200, 4: "End."}, None),
        ({1: "Findings:", 3: "gout."}, "Findings:\ngout."),
        ({"1.0E+00": "Denies", "2.0E+00": "smoking."}, "Denies smoking."),
        ({10: "Denies", 20: "smoking."}, "Denies smoking."),
        ({1: "Gout.", 2: "NULL", 3: "Cough."}, "Gout.\n\nCough."),
    ],
)
def test_a_split_note_may_lack_blank_lines_but_not_text(save, lines, text):
    rows = [(7, *line) for line in lines.items()]
    assert texts(save("n.csv", table(("note_id", "line", "text"), *rows))) == {"7": text}


def test_a_timestamp_as_oracle_prints_it(save):
    (note,) = read_notes(save("n.csv", "text,note_datetime\nGout,02-JAN-24 08.30.00.000000 PM\n"))
    assert (note.date, note.time) == (datetime.date(2024, 1, 2), datetime.time(20, 30))


def test_our_decisions_are_not_notes(cli, save):
    cli("classify", save("n.txt", "Smokes daily."), *SMOKING, "-o", "labels.jsonl")
    with pytest.raises(SemclfError, match="decisions, not notes"):
        texts("labels.jsonl")


@pytest.mark.parametrize(("name", "status"), [("out.xls", 2), ("out.pdf", 2), ("out.dat", 0)])
def test_no_format_goes_under_the_suffix_of_one_that_we_only_read(cli, save, name, status):
    assert cli("extract", save("n.txt", "Gout."), "--format", "csv", "-o", name).status == status
