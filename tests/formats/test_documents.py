"""HTML, RTF, C-CDA, Word and PDF give the text that a person would have typed."""

import base64
import csv
import datetime
import io
import zipfile
from html import escape

import docx
import pandas as pd
import pytest
from docx.oxml import parse_xml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import semclf
from semclf.errors import RecordError
from semclf.formats import limits
from semclf.formats.documents import document_text, plain_text


@pytest.mark.parametrize(
    "text",
    [
        "BP <120 and HR >60.\r\n\r\n\r\n  K <3.5 ",
        "Seen by <NAME> on <DATE>, <a few days> after the fall.",
        "<S> cough <O> clear <A> viral <P> rest",
        "She typed <b> and {\\rtf1 into the portal. {Smokes: yes/no}",
        "H&P &amp; R&R",
    ],
)
def test_plain_text_is_untouched(text):
    assert plain_text(text) == text


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<p>Patient denies&nbsp;smoking.</p>", "Patient denies smoking."),
        ("<span>Den</span><span>ies\n\n</span><b>smoking</b>", "Denies smoking"),
        ("<div>Denies:</div>\r\n\r\n<div>fever</div>\n<div>&nbsp;</div><p>a\n\nb", "Denies:\nfever\n\na b"),
        ("<h3>Family</h3><ul><li><p>Gout</p><ul><li>toe</ul></ul><ol><li>x", "Family\n* Gout\n  * toe\n1. x"),
        ("<table><tr><td><p>a</p><td><p>b</p><tr><td><td>c<td><tr><td>d</table>e", "a\tb\n\tc\nd\ne"),
        ("<p class=MsoNormal>a</p><p class=MsoNormal>b</p><p>c</p>", "a\nb\n\nc"),
        ("<html><title>t</title><style>p {}</style><pre>a  b\n\n c</pre><script>x</script>", "a  b\n\n c"),
        ("<p>No <del>known </del>rash<span style='display: none'> hidden</span></p>", "No rash"),
        ("<p>10<sup>9</sup> kg/m<sup>2</sup> &amp;lt; R&amp;notes</p>", "10^9 kg/m2 &lt; R&notes"),
        ("<p><input type=checkbox checked>Fever <input type=checkbox>Cough", "[x] Fever [ ] Cough"),
        ("<div style='margin-top: 999999999em'>a</div>", "a"),
        ("For <NAME>:\n<b>No</b> rash\n\nK <3<br>\nWell", "For <NAME>:\nNo rash\n\nK <3\nWell"),
        (r"{\rtf1\ansi doesn\rquote t\~smoke\par 38\'b0\line\u-10179?\u-8704?}", "doesn’t smoke\n38°\n😀"),
        (r"{\rtf1{\fonttbl{\f1\fcharset161 Greek;}}{\f1\'e2}-blocker \\v}", "β-blocker \\v"),
        (r"{\rtf1 x\par\trowd a\cell b\cell\row\trowd\cell c\cell\row}", "x\na\tb\n\tc"),
        (r"{\rtf1 {\strike No }rash\v  hidden\v0  seen{\pict\bin2 }{}}", "rash seen"),
        (r"{\rtf1 One.}{\rtf1 Two.} Addendum.", "One.\nTwo.\nAddendum."),
    ],
)
def test_markup_becomes_typed_text(body, text):
    assert plain_text(body) == text


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("<div>" * 300, "nested deeper"),
        ("{\\rtf1 " + "{" * 300, "nested deeper"),
        ("<p>" + "x" * 2000, "longer than the limit"),
        ("{\\rtf1 " + "x" * 2000 + "}", "longer than the limit"),
        (r"{\rtf1 She has never", "cut short"),
        ('<!DOCTYPE d [<!ENTITY e "x">]><ClinicalDocument>&e;</ClinicalDocument>', "DOCTYPE"),
    ],
    ids=lambda value: value[:12],
)
def test_refusals(monkeypatch, body, cause):
    monkeypatch.setattr(limits, "MARKUP", 2000)
    with pytest.raises(RecordError, match=cause):
        plain_text(body)


LINES = [
    *("Family History:", "Denies:", "ASSESSMENT:", "fever", "Colon cancer", "No evidence of", "pneumonia."),
    *("She doesn’t smoke.", "K <3.5 & rising {sic}", "Takes warfarin 5 mg daily.", "Cough\tNo", "T 38.5 °C"),
]


def as_html(paragraphs, gap):
    def line(text):
        return " ".join(f"<span>{escape(word)}</span>" for word in text.split(" "))

    return gap.join(f"<p>{f'<br>{gap}'.join(map(line, lines))}</p>" for lines in paragraphs)


def as_rtf(text, gap):
    special = {"\n": f"\\par {gap.strip(' ')}", "\t": "\\tab ", "{": "\\{", "}": "\\}"}
    return "{\\rtf1\\ansi " + "".join(special.get(c, c if c < "~" else f"\\u{ord(c)}?") for c in text) + "}"


def said(note):
    return [(m.kind, m.name, m.subject, getattr(m, "triple", None), m.section) for m in note.mentions]


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.lists(st.sampled_from(LINES), min_size=1, max_size=4), min_size=1, max_size=3),
    st.sampled_from(["", "\n", "\r\n\r\n  "]),
    st.randoms(use_true_random=False),
)
def test_a_note_has_the_same_findings_as_text_html_rtf_and_split_rows(save, paragraphs, gap, random):
    text = "\n\n".join("\n".join(lines) for lines in paragraphs)
    rows = [["text", 1, text], ["html", 1, as_html(paragraphs, gap)], ["rtf", 1, as_rtf(text, gap)]]
    rows += [["split", n, part] for n, part in enumerate(text.splitlines(keepends=True), 1)]
    random.shuffle(rows)
    table = io.StringIO()
    csv.writer(table).writerows([["note_id", "line", "note_text"], *rows])
    notes = {note.id: semclf.extract(note) for note in semclf.read_notes(save("n.csv", table.getvalue()))}
    expected = said(semclf.extract(text))
    assert {id: said(note) for id, note in notes.items()} == dict.fromkeys(notes, expected)
    assert len(notes) == 4


def test_every_way_in_converts(save):
    body, text = "<p>Denies&nbsp;fever.</p>", "Denies fever."
    files = [
        save("n.jsonl", [{"text": body}]),
        save("n.txt", body),
        save("n.html", "Denies fever&#46;"),
        save("n.rtf", r"{\rtf1 Denies\~fever.}"),
        save("n.xml", f"<ROOT><RECORD ID='1'><TEXT>{escape(body)}</TEXT></RECORD></ROOT>"),
    ]
    assert [note.text for note in semclf.read_notes(files)] == [text] * 5
    row = semclf.extract_frame(pd.DataFrame({"text": [body]})).iloc[0]
    assert (row["certainty"], text[row["start"] : row["end"]]) == ("no", "fever")


def test_a_table_of_notes_in_a_page_is_not_one_note(save):
    page = "<h1>Export</h1><table><tr><th>{}<th>Text<tr><td>1<td>Fever.</table>"
    with pytest.raises(semclf.SemclfError, match="table of notes"):
        list(semclf.read_notes(save("n.html", page.format("Note ID"))))
    assert len(list(semclf.read_notes(save("n.html", page.format("Question"))))) == 1


CCDA = """<?xml version="1.0"?>
<?xml-stylesheet href="cda.xsl"?><!-- exported -->
<ClinicalDocument xmlns="urn:hl7-org:v3"><id root="1.2.3" extension="d1"/>
<effectiveTime value="202403041530-0500"/><recordTarget><patientRole>
<id root="2.16.840.1.113883.4.1" extension="111"/><id root="1.2" extension="7"/></patientRole></recordTarget>
<component>{}</component></ClinicalDocument>"""
SECTIONS = """<structuredBody><component><section><title>Family History</title><text>
  <list>
    <item>Gout</item>
    <item><content revised="delete">Asthma</content>Ménière disease</item>
  </list></text><entry><observation><text>coded</text></observation></entry>
<component><section><title>Review</title><text><table><tbody><tr><td>Fever</td>
<td>No</td></tr></tbody></table></text></section></component></section></component></structuredBody>"""


@pytest.mark.parametrize(
    ("name", "encoding", "end"),
    [("n.xml", "utf-8-sig", "\n"), ("n", "utf-16", "\r"), ("n.xml", "cp1252", "\r\n")],
)
def test_ccda(save, name, encoding, end):
    (note,) = semclf.read_notes(save(name, CCDA.format(SECTIONS).replace("\n", end), encoding))
    text = "Family History:\n* Gout\n* Ménière disease\n\nReview:\nFever\tNo"
    day, time = datetime.date(2024, 3, 4), datetime.time(15, 30)
    assert note == semclf.Note("d1", text, day, {"patient_id": "7^^^1.2"}, time=time)


def pdf(*pages):
    """Each page is a content stream."""
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"]
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    for n, page in enumerate(pages):
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 200]{font}/Contents {4 + 2 * n} 0 R>>")
        objects.append(f"<</Length {len(page)}>>stream\n{page}\nendstream")
    body = "".join(f"{n} 0 obj{each}\nendobj\n" for n, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>".encode()


TYPED = "BT /F 9 Tf 9 90 Td (No fever.) Tj 0 -12 Td (Cough.) Tj ET"
SCANNED = "200 0 0 200 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI"


def test_pdf(save):
    files = [
        save(f"{n}.pdf", pdf(*pages)) for n, pages in enumerate([[TYPED, ""], [SCANNED], [TYPED, SCANNED]])
    ]
    typed, scan, part, damaged = semclf.read_notes([*files, save("3.pdf", b"%PDF-1.4")])
    assert typed.text == "No fever.\nCough."
    assert ("page 1" in scan.error, "page 2" in part.error, "damaged" in damaged.error) == (True, True, True)


def test_a_stamp_on_a_scan_is_not_its_text():
    stamp = "BT /F 9 Tf 9 9 Td (FAX 555-0100 Page 1 of 1) Tj ET"
    with pytest.raises(RecordError, match="scan"):
        document_text(pdf(f"{stamp} {SCANNED}"))
    assert document_text(b"\xef\xbb\xbf" + pdf(f"{TYPED} {SCANNED}")) == "No fever.\nCough."


def test_a_pdf_inside_ccda(save):
    body = '<nonXMLBody><text representation="B64">{}</text></nonXMLBody>'
    files = [
        save(f"{len(each)}.xml", CCDA.format(body.format(base64.b64encode(pdf(each)).decode())))
        for each in (TYPED, "")
    ]
    typed, blank = semclf.read_notes(files)
    assert typed.text == "No fever.\nCough."
    assert ("no text" in blank.error, blank.metadata) == (True, {"patient_id": "7^^^1.2"})


def test_word(save):
    document, file = docx.Document(), io.BytesIO()
    paragraph = document.add_paragraph("Has ")
    paragraph.add_run("always ").font.strike = True
    space = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    paragraph._p.append(parse_xml(f"<w:ins {space}><w:r><w:t>never smoked.</w:t></w:r></w:ins>"))
    document.add_paragraph("Gout", style="List Bullet")
    for cell, text in zip(document.add_table(2, 2)._cells, ["Fever", "No", "", "Yes"], strict=True):
        cell.text = text
    document.save(file)
    (note,) = semclf.read_notes(save("visit.docx", file.getvalue()))
    assert (note.id, note.text) == ("visit", "Has never smoked.\n* Gout\nFever\tNo\n\tYes")
    with pytest.raises(RecordError, match="damaged"):
        document_text(file.getvalue()[:-40])


@pytest.mark.parametrize("target", ["word/document2.xml", "/word/document2.xml"])
def test_word_s_main_part_may_have_any_name(target):
    document, file, renamed = docx.Document(), io.BytesIO(), io.BytesIO()
    document.add_paragraph("No fever.")
    document.save(file)
    with zipfile.ZipFile(file) as old, zipfile.ZipFile(renamed, "w") as new:
        new.writestr("_rels/.rels", old.read("_rels/.rels").replace(b"word/document.xml", target.encode()))
        new.writestr("word/document2.xml", old.read("word/document.xml"))
    assert document_text(renamed.getvalue()) == "No fever."


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<p>Glucose <normal, denies smoking.</p>", "Glucose <normal, denies smoking."),
        ("<p>K <normal and Na >140</p>", "K <normal and Na >140"),
        ('<p><st1:City w:st="on">Ely</st1:City> <abbr>CT</abbr><wbr/></p>', "Ely CT"),
        ("&lt;p&gt;Denies&amp;nbsp;smoking.&lt;/p&gt;", "Denies smoking."),
        ("&lt;5 a day", "&lt;5 a day"),
    ],
)
def test_html_whose_signs_are_escaped_too_little_or_too_much(body, text):
    assert plain_text(body) == text


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (r"{\rtf1\ansi{\pntext\'b7\tab}gout\par{\listtext\u-3913\'b7\tab}cough}", "* gout\n* cough"),
        (r"{\rtf1\ansi{\pntext 1.\tab}gout}", "1.\tgout"),
        ("<dl><dt>Fever</dt>\n<dd>no</dd><dt>Cough</dt><dd>yes</dd></dl>End", "Fever\tno\nCough\tyes\nEnd"),
    ],
)
def test_lists_keep_their_marks_and_terms_their_answers(body, text):
    assert plain_text(body) == text


def test_an_answer_stays_in_its_row():
    def certainties(text):
        return [finding.certainty for finding in semclf.extract(plain_text(text)).findings]

    rows = "<tr><td>Fever</td><td>no</td></tr><tr><td>Cough</td><td>yes</td></tr>"
    assert certainties(f"<table>{rows}</table>") == ["no", "high"]
    assert certainties("Lungs:\tThere is no\n\tcough.") == ["no"]
