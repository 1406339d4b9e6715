"""How a note was typed, wrapped or exported changes no finding."""

import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import semclf

SENTENCES = [
    "She doesn't have atrial fibrillation or reflux, and the films show no pneumonia.",
    "Her father's stroke was in 1998, and she has a history of Crohn's disease.",
    "He does not report any significant alcohol use at the present time.",
    "Headache without nausea, vomiting.",
    "Take codeine p.r.n. pain, and return if fever or confusion develops.",
    "There is possible inflammation of the left knee, but no effusion is seen.",
    "Influenza screening was negative, as was the rest of the panel.",
]
FORMS = {
    "capitals": str.upper,
    "non-breaking spaces": lambda text: text.replace(" ", "\xa0"),
    "ligatures": lambda text: text.replace("fi", "ﬁ").replace("fl", "ﬂ"),
    "soft hyphens": lambda text: text.replace("ion", "\xadion"),
    "escaped line ends": lambda text: text.replace("\n", "\\r\\n"),
    **{
        f"apostrophe {mark}": lambda text, m=mark: text.replace("'", m) for mark in ("’", "¿", "â€™", "&#39;")
    },
}
paragraphs = st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=3).map(" ".join)
headers = st.sampled_from(["", "Past Medical History: ", "Family History: "])
notes = st.lists(st.tuples(headers, paragraphs).map("".join), min_size=1, max_size=3).map("\n\n".join)


def read(text):
    findings = semclf.extract(text).findings
    assert all(text[part.start : part.end] == part.text for f in findings for part in (f, *f.cues))
    return [(*finding.triple, finding.subject) for finding in findings]


@settings(max_examples=150)
@given(notes, st.sampled_from(sorted(FORMS)))
def test_a_form_changes_no_finding(text, form):
    assert read(FORMS[form](text)) == read(text) != []


@settings(max_examples=150)
@given(notes, st.integers(40, 100))
def test_a_hard_wrap_changes_no_finding(text, width):
    wrapped = "\n".join(textwrap.fill(line, width, break_on_hyphens=False) for line in text.split("\n"))
    assert read(wrapped) == read(text)


def test_a_backslash_in_a_note_with_real_lines_is_no_escape():
    assert read("No fever\\nausea\nCough") == read("No fever nausea\nCough")


def test_spans_keep_their_offsets():
    text = "Hasnâ€™t had ﬂank pain"
    (finding,) = semclf.extract(text, spans=[(13, len(text))]).findings
    assert (finding.text, finding.certainty) == ("ﬂank pain", "no")


LONG = (
    "The risks that were explained included minor bleeding, infection, Horner syndrome, stroke and "
    "chronic obstructive lung disease. There was no reported weakness, Raynaud phenomenon or Bell palsy."
)


@given(st.integers(32, 60), st.sampled_from(["\n", "\r\n"]))
def test_the_width_of_the_page_shows_which_breaks_are_wraps(width, line_end):
    text = f"HISTORY OF THE PRESENT ILLNESS AND FAMILY HISTORY: {LONG}\n\n{LONG}"
    wrapped = "\n".join(textwrap.fill(line, width) for line in text.split("\n"))
    assert read(wrapped.replace("\n", line_end)) == read(text)


def test_short_lines_and_items_of_a_wrapped_note_stay_apart():
    items = "No fever\nCough\n- No rash on the arms, legs, trunk or face\n- Nausea."
    findings = read(f"{textwrap.fill(LONG, 44)}\n{items}")
    assert [certainty for _, certainty, _, _ in findings[-4:]] == ["no", "high", "no", "high"]


def test_lines_of_one_length_are_no_page():
    text = "no fever or chills since the weekend\ncough that keeps her awake at night\nno rash anywhere"
    assert [certainty for _, certainty, _, _ in read(text)] == ["no", "no", "high", "no"]


@pytest.mark.parametrize(
    "text",
    [
        "The stool has no C. diff. She has hepatitis C. Cough is better.",
        "This was explained to Mr. Okafor. She has a history of MS. Cough is better.",
    ],
)
def test_capitals_keep_initials_and_titles(text):
    assert read(text.upper()) == read(text) != []
