"""FHIR, HL7 v2, i2b2 and MedLEE as they arrive."""

import base64
import datetime
import json
import shutil
from pathlib import Path

import pytest

from semclf import read_notes
from semclf.errors import SemclfError
from semclf.notes import Note, Rejected

DAY = datetime.date(2024, 3, 4)


def attachment(text, kind="text/plain", encoding="utf-8"):
    return {"contentType": kind, "data": base64.b64encode(text.encode(encoding)).decode()}


def document(id, *attachments, **more):
    return {
        "resourceType": "DocumentReference",
        "id": id,
        "status": "current",
        "date": "2024-03-04T23:30:00-05:00",
        "subject": {"reference": "Patient/p1"},
        "content": [{"attachment": each} for each in attachments],
    } | more


@pytest.mark.parametrize("bundled", [True, False])
def test_fhir(save, bundled):
    page = "<html><head><title>x</title></head><body><p>No <b>fever</b></p><p>Cough &amp; rash<br>Well</p>"
    resources = [
        {"resourceType": "Patient", "id": "p1"},
        document(
            "a",
            attachment("<p>x</p>", "text/html"),
            attachment("38°", "text/plain; charset=latin1", "latin1"),
        ),
        document("b", attachment(page, "text/html")),
        {"resourceType": "DiagnosticReport", "id": "c", "presentedForm": [attachment("é")], "issued": "2024"},
        document("d", {"contentType": "text/plain", "url": "notes/d.txt"}),
        document("e", {"contentType": "text/plain", "data": "not base64!"}),
        document("f", attachment("x"), status="entered-in-error"),
        document("g", content=7),
    ]
    bundle = {"resourceType": "Bundle", "entry": [{"resource": each} for each in resources]}
    a, b, c, *bad = read_notes(save("b.json", json.dumps(bundle)) if bundled else save("b.ndjson", resources))
    assert a == Note("a", "38°", DAY, {"patient_id": "p1"}, time=datetime.time(23, 30))
    assert b.text.split("\n") == ["No fever", "", "Cough & rash", "Well"]
    assert (c.text, c.date) == ("é", None)
    causes = "URLs are not followed", "not base64", "entered in error", "not a valid FHIR resource"
    assert [(each.id, cause in each.error) for each, cause in zip(bad, causes, strict=True)] == [
        (id, True) for id in "defg"
    ]


HL7 = r"""FHS|^~\&|RIS
MSH|^~\&|RIS|H|||20240305||ORU^R01|m1|P|2.5
PID|1||007^^^H^MR~9^^^S
OBR|1||a|XR|||202403041200
OBX|1|TX|||No effusion.~Heart \T\ lungs \H\normal\N\.||||||F
OBX|2|NM|||12
OBX|3|FT|||A&O, n\v, 10^9\.br\Done||||||F
OBX|4|TX|||Wrong patient||||||W
OBR|2||b|CT
OBX|1|ED|||^TEXT^plain^Base64^Tm9kdWxl
MSH|^~\&|EHR|H|||20240305||MDM^T02|m2|P|2.5
PID|1||8
TXA|1|DS||20240304
OBX|1|TX|||Quit smoking.
MSH|^~\&|EHR|H|||20240305||MDM^T01|m3|P|2.5
TXA|1|DS
MSH|^~\&|EHR|H|||20240305||ORU^R01|m4|P|2.5
OBX|1|TX|||No sign of
pneumonia
MSH|
FTS|1
"""


@pytest.mark.parametrize("line_end", ["\r", "\n", "\r\n"])
def test_hl7(save, caplog, line_end):
    first, second, third, no_text, broken, empty = read_notes(save("feed.txt", HL7.replace("\n", line_end)))
    text = "No effusion.\nHeart & lungs normal.\nA&O, n\\v, 10^9\nDone"
    assert first == Note("m1-1", text, DAY, {"patient_id": "007^^^H"}, time=datetime.time(12))
    assert (second.id, second.text, second.date) == ("m1-2", "Nodule", datetime.date(2024, 3, 5))
    assert third == Note("m2", "Quit smoking.", DAY, {"patient_id": "8", "patient_id_type": "MR"})
    assert no_text.error == "feed.txt, row 3, id m3: it has no text in OBX-5."
    assert "a line is not a segment" in broken.error
    assert isinstance(empty, Rejected)
    assert not caplog.records


def test_i2b2_smoking(save):
    content = """<ROOT><RECORD ID="01"><SMOKING STATUS="SMOKER"></SMOKING><TEXT>a &amp; é .</TEXT></RECORD>
        <RECORD ID="2"><TEXT>b</TEXT></RECORD><RECORD ID="3"/></ROOT>"""
    for encoding in ("utf-8", "utf-16", "cp1252"):
        labelled, unlabelled, empty = read_notes(save("smoking.xml", content, encoding))
        assert (labelled, unlabelled) == (Note("01", "a & é .", None, {"label": "SMOKER"}), Note("2", "b"))
        assert empty.error == "smoking.xml, row 2, id 3: it has no <TEXT>."


def test_i2b2_obesity(save):
    notes = save(
        "n.xml", '<root><docs><doc id="1"><text>a</text></doc><doc id="2"><text>b</text></doc></docs></root>'
    )
    diseases = '<diseases source="{}"><disease name="Asthma"><doc id="1" judgment="{}"/></disease></diseases>'
    labels = save(
        "j.xml",
        f"<diseaseset>{diseases.format('intuitive', 'N')}{diseases.format('textual', 'Q')}</diseaseset>",
    )
    first, second = read_notes(notes, judgments=Path(labels))
    assert first == Note("1", "a", None, {"intuitive Asthma": "N", "Asthma": "Q"})
    assert second.metadata["Asthma"] is None
    with pytest.raises(SemclfError, match="--judgments"):
        list(read_notes(labels))


MEDLEE = """<medlee><section c = "report social history item"><structured form = "xml">
<problem v = "smoking" idref = "p2"><certainty v = "high certainty"></certainty>
<status v = "end" idref = "p1"></status>
<reltime v = "ago"><numunit v = "6 month" idref = "p3"></numunit></reltime>
<sid idref = "s1"></sid></problem>
<problem v = "pain" idref = "p5 p6"><certainty v = "rule out"></certainty>
<family v = "mother" idref = "p4"></family>
<bodyloc v = "knee"><region v = "left"></region></bodyloc>
<date v = "20040000"></date><sid idref = "s2"></sid></problem>
</structured><tt><sent id = "s1"><phr id = "p1">Quit</phr> <phr id = "p2">smoking</phr>\
 <phr id = "p3">6 months</phr>\
 ago.</sent><sent id = "s2"> <phr id = "p4">Mother</phr> <undef>ails</undef>: <phr id = "p5">knee</phr>\
 <phr id = "p6">pain</phr>.</sent></tt></section></medlee>"""


def test_medlee(save, cli):
    (note,) = read_notes(save("visit.xml", MEDLEE))
    assert (note.id, note.lexicon) == ("visit", "medlee")
    assert note.text == "Quit smoking 6 months ago. Mother ails: knee pain."
    smoking, pain = note.findings
    assert (smoking.triple, smoking.section) == (("smoking", "high", "previous"), "social history")
    assert (pain.text, pain.certainty, pain.subject, pain.sentence) == ("knee pain", "low", "family", 1)
    assert {each.name: each.value for each in pain.modifiers} == {
        "bodyloc": "knee",
        "region": "left",
        "date": "2004",
    }
    (decision,) = cli("classify", "visit.xml", "--rules", "smoking").records
    assert (decision["label"], decision["rule"]) == ("CURRENT SMOKER", "quit-within-a-year")


def test_real_medlee_output(shared):
    notes = list(read_notes(shared / "files/medlee"))
    assert sorted(len(note.findings) for note in notes) == [41, 44]
    assert (notes[0].findings[1].problem, notes[0].findings[1].text) == ("cataract", "cataracts")
    for note in notes:
        for finding in note.findings:
            sentence = note.sentences[finding.sentence]
            assert sentence.start <= finding.start < finding.end <= sentence.end


def binary(id, text):
    return {"resourceType": "Binary", "id": id} | attachment(text, "text/html")


@pytest.mark.parametrize("packing", ["file", "files", "folder", "zip"])
def test_fhir_binaries_anywhere_in_the_export(save, packing):
    urls = "Binary/b1", "https://ehr.example/fhir/Binary/b1/_history/2", "Binary/twice", "Binary/absent"
    notes = [document(str(n), {"url": url}) for n, url in enumerate(urls)]
    binaries = [binary("b1", "<p>Fever.</p>"), binary("twice", "a"), binary("twice", "b")]
    files = [save("export/A.ndjson", notes), save("export/B.ndjson", binaries)]
    inputs = {"file": save("all.ndjson", notes + binaries), "files": files, "folder": "export"}
    read = list(read_notes(inputs.get(packing) or shutil.make_archive("export", "zip", "export")))
    assert [note.text for note in read[:2]] == ["Fever."] * 2
    assert [(type(bad), bad.metadata) for bad in read[2:]] == [(Rejected, {"patient_id": "p1"})] * 2


def test_fhir_reports(save):
    report, pdf = {"resourceType": "DiagnosticReport"}, attachment("%PDF-1.4", "application/pdf")
    ccda = "<ClinicalDocument><component><structuredBody><section><text>Gout.</text></section>"
    ccda += "</structuredBody></component></ClinicalDocument>"
    resources = [
        report | {"presentedForm": [pdf], "conclusion": "Fever."},
        report | {"result": [{"reference": "Observation/1"}]},
        document("a", {"url": "#b"}, contained=[binary("b", "Cough.")], status="superseded"),
        document(
            "b", {"contentType": "text/plain", "url": "elsewhere"}, attachment(r"{\rtf1 Rash.}", "text/rtf")
        ),
        document(
            "c",
            attachment(ccda, "application/xml"),
            subject={"identifier": {"system": "urn:h", "value": "5"}},
        ),
    ]
    notes = list(read_notes(save("n.ndjson", resources)))
    assert [note.text for note in notes] == ["Fever.", "Cough.", "Rash.", "Gout."]
    assert notes[-1].metadata == {"patient_id": "urn:h|5"}


def message(*segments, kind="ORU^R01", id="m", patient="5^^^H", more=""):
    return "\r".join(
        [f"MSH|^~\\&|A|B|||20240304||{kind}|{id}|P|2.5{more}", f"PID|1||{patient}", *segments, ""]
    )


def encoded(text):
    return attachment(text)["data"]


@pytest.mark.parametrize(
    ("segments", "text"),
    [
        (["OBX|1|TX|||No~rash", "NTE|1||See\\.br\\me~soon"], "No\nrash\nSee\nme\nsoon"),
        (["OBX|1|TX|||No pneu", "ADD|mon", "ADD|ia.||||||F"], "No pneumonia."),
        (["OBX|1|TX|||No||||||F", "ADD| rash."], "No rash."),
        (["OBX|1|ED|||^TEXT^plain^A^a \\T\\ b~^TEXT^plain^Hex^63"], "a & b\nc"),
        ([f"OBX|1|ED|||^TEXT^HTML^Base64^{encoded('<p>No&nbsp;rash</p>')}"], "No rash"),
        ([f"OBX|1|ED|||^AP^RTF^Base64^{encoded(part)}" for part in ("{\\rtf1 No ", "rash}")], "No rash"),
        (["OBX|1|TX|||{\\E\\rtf1 No\\E\\par", "OBX|2|TX|||rash}"], "No\nrash"),
        (["OBX|1|TX|||Rash.", "OBX|2|ED|||^IM^JPEG^Base64^/9j/"], "Rash."),
        (["OBX|1|NM|||4.1", "NTE|1||Hemolyzed."], "Hemolyzed."),
    ],
)
def test_hl7_drops_no_text(save, segments, text):
    assert [note.text for note in read_notes(save("n.hl7", message("OBR|1", *segments)))] == [text]


def test_hl7_text_that_cannot_be_read_rejects_its_report(save):
    parts = f"OBX|2|ED|||^AP^PDF^Base64^{encoded('%PDF-1.4')}", "OBX|2|ED|||^TEXT^^Base64^!", "DSC|next"
    feed = "".join(message("OBR|1", "OBX|1|TX|||See attached.", part) for part in parts)
    read = [(type(bad), bad.metadata) for bad in read_notes(save("n.hl7", feed))]
    assert read == [(Rejected, {"patient_id": "5^^^H"})] * 3


def test_hl7_continued_message(save):
    feed = (
        message("OBR|1", "OBX|1|TX|||No ", "DSC|p1") + "MSH|^~\\&|A|B|||20240304||ORU|m2|P|2.5||p1\rADD|rash."
    )
    assert [note.text for note in read_notes(save("n.hl7", feed))] == ["No rash."]


def test_hl7_passes_over_numbers_and_codes(save):
    results = "OBX|1|NM|||4.1", "OBX|2|ST|||<0.01", "OBX|3|CWE|||260385009^Negative"
    (note,) = read_notes(save("n.hl7", message("OBR|1", *results, "OBR|2", "OBX|1|ST|||2 nodules")))
    assert (note.id, note.text) == ("m-2", "2 nodules")


def test_hl7_cancellation_reaches_the_earlier_message(save):
    def sent(number, kind="MDM^T02", status="AV"):
        return message(f"TXA|1{'|' * 11}{number}{'|' * 7}{status}", "OBX|1|TX|||Gout.", kind=kind, id=number)

    feed = sent("a") + sent("b") + sent("c") + sent("a", "MDM^T11") + sent("b", status="CA")
    feed += message(f"OBR|1{'|' * 24}X", "OBX|1|TX|||Gout.")
    read = list(read_notes(save("n.hl7", feed)))
    assert [each.id for each in read if isinstance(each, Note)] == ["c"]
    assert [("cancelled" in bad.error, bad.metadata) for bad in read if bad.id != "c"] == [(True, {})] * 5


def test_each_hl7_message_has_its_own_character_set(save):
    sets = [("8859/15", "iso8859-15", "Œdema"), ("8859/7", "iso8859-7", "β"), ("UNICODE UTF-8", "utf-8", "é")]
    messages = [(message(f"OBX|1|TX|||{text}", more=f"||||||{name}"), codec) for name, codec, text in sets]
    texts = [text for *_, text in sets]
    feed = b"".join(text.encode(codec) for text, codec in messages)
    assert [note.text for note in read_notes(save("n.hl7", feed))] == texts
    resaved = save("n.hl7", "".join(text for text, _ in messages), "utf-16")
    assert [note.text for note in read_notes(resaved)] == texts
    (bad,) = read_notes(save("n.hl7", message("OBX|1|TX|||é", more="||||||CNS 11643-1992")))
    assert ("MSH-18" in bad.error, bad.metadata) == (True, {"patient_id": "5^^^H"})


@pytest.mark.parametrize(
    ("patient", "identifier"),
    [
        ("1^^^SSA^SS~555^^^HOSPA^MR", {"value": "555", "assigner": {"display": "HOSPA"}}),
        ("555^^^&1.2.3&ISO", {"system": "urn:oid:1.2.3", "value": "555"}),
        ("555", {"value": "555"}),
    ],
)
def test_a_record_number_is_never_a_fhir_id(cli, save, patient, identifier):
    feed = save("n.hl7", message("OBX|1|TX|||Gout.", patient=patient))
    (condition,) = cli("extract", feed, "--format", "fhir").records
    assert condition["subject"] == {"type": "Patient", "identifier": identifier}


def test_a_bad_record_keeps_its_patient_in_saved_xml(cli, save):
    cli("extract", save("n.hl7", message("OBR|1")), "-o", "saved.xml")
    assert [bad.metadata for bad in read_notes("saved.xml")] == [{"patient_id": "5^^^H"}]


@pytest.mark.parametrize("packed", [False, True])
def test_hl7_cancellation_reaches_other_files(save, packed):
    def sent(number, day, kind="MDM^T02"):
        text = message(f"TXA|1{'|' * 11}{number}", "OBX|1|TX|||Gout.", kind=kind, id=f"{number}{day}")
        return text.replace("20240304", f"2024030{day}")

    for name, text in enumerate([sent("a", 2, "MDM^T11"), sent("a", 1), sent("a", 3), sent("b", 1)]):
        save(f"feed/{name}.hl7", text)
    feed = shutil.make_archive("feed", "gztar", "feed") if packed else "feed"
    assert sorted(each.id for each in read_notes(feed) if isinstance(each, Note)) == ["a3", "b1"]


def test_fhir_attachments_of_one_type_are_all_read(save):
    parts = map(attachment, ["Gout.", "Gout.", "Addendum: cough."])
    save("export/notes.ndjson", [document("a", *parts, attachment("<p>Gout.</p>", "text/html"))])
    save("export/manifest.json", [{"transactionTime": "2024-03-04", "output": [{"type": "Patient"}]}])
    assert [note.text for note in read_notes("export")] == ["Gout.\n\nAddendum: cough."]
