import pytest

import semclf

WRAPPED = "The patient was brought in by ambulance and says that she has had no\nfever or chills this week."


@pytest.mark.parametrize(
    "sentences",
    [
        ["No fever.", "Has cough."],
        ["Dr. Lee gave 1.5 mg b.i.d. for E. coli vs. viral illness.", "It helped."],
        ["1. Asthma.", "2. Gout."],
        ["CRP was 6 . 7 .", "It fell ."],
        ["?fracture of wrist"],
        [WRAPPED],
        [WRAPPED.upper()],
    ],
)
def test_sentences_on_one_line(sentences):
    assert split(" ".join(sentences)) == sentences


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "lines", [["no fever", "cough for a week"], ["- gout", "- asthma"], ["Weight: 80", "Height: 170"]]
)
def test_list_lines(lines, end):
    assert split(end.join(lines)) == lines


def test_a_missing_space():
    assert split("No rash.Eats normally") == ["No rash.", "Eats normally"]


def split(text):
    return [text[s.start : s.end] for s in semclf.extract(text).sentences]


def sections(text):
    return [(s.name, text[s.body : s.end].strip()) for s in semclf.extract(text).sections]


def test_inline_empty_and_colonless_headers():
    assert sections("PMH: gout Meds: none\nALLERGIES:\n\nFAMILY HISTORY\nAsthma") == [
        ("past medical history", "gout"),
        ("medications", "none"),
        ("allergies", ""),
        ("family history", "Asthma"),
    ]


def test_nested_headers():
    text = "PHYSICAL EXAMINATION:\nHEENT: Clear.\nLungs: Wheezing."
    assert sections(text) == [
        ("physical examination", "HEENT: Clear.\nLungs: Wheezing."),
        ("heent", "Clear."),
        ("lungs", "Wheezing."),
    ]
    (finding,) = semclf.extract(text).findings
    assert (finding.section, finding.sentence, finding.text) == ("physical examination", 2, "Wheezing")
