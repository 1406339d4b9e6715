"""Each construction has an example that it must read, and a counter-example that it must leave alone."""

import re

import pytest

import semclf
from semclf.extraction.tables import shipped

ROWS = shipped("assertion/constructions", "cue", "example", "counterexample")
ROLES = shipped("assertion/owners", "role", "example", "counterexample")


def reached(name, marked):
    """The marked words, and those that the construction reached. A doubled brace is text."""
    marked = marked.replace("\\n", "\n")
    sentences = semclf.explain(re.sub(r"([{}])(\1?)", r"\2", marked)).sentences
    words = [w for sentence in sentences for cue in sentence.cues if cue.name == name for w in cue.reached]
    return re.findall(r"(?<!{){([^{}]+)}", marked), words


@pytest.mark.parametrize(("name", "example", "counterexample"), ROWS, ids=[row[0] for row in ROWS])
def test_construction(name, example, counterexample):
    targets, words = reached(name, example)
    assert targets
    assert [target for target in targets if not any(word in target for word in words)] == []
    targets, words = reached(name, counterexample)
    assert targets
    assert [target for target in targets if any(word in target for word in words)] == []


@pytest.mark.parametrize("marked", [text for _, *texts in ROLES for text in texts])
def test_role_of_a_person(marked):
    text = re.sub(r"[][{}]", "", marked)
    findings = semclf.extract(text).findings
    for bracket, words in re.findall(r"([\[{])(.*?)[]}]", marked):
        subjects = {f.subject for f in findings if words in text[f.start : f.end]}
        assert subjects in ([{"patient"}] if bracket == "[" else [{"family"}, {"other"}])


def write(folder, *rows):
    (folder / "mine.tsv").write_text("\n".join(["cue\tsets\tscope\tpattern", *rows]))
    return [folder / "mine.tsv"]


def test_a_user_adds_one_and_takes_one_away(tmp_path):
    cues = write(tmp_path, "twice\tlow\t\t<mention> !again", "name of a place, job, scale or thing\t\tnone\t")
    text = "Gout again. Seen on the cancer ward."
    assert [f.certainty for f in semclf.extract(text).findings] == ["high"]
    assert [f.certainty for f in semclf.extract(text, cues=cues).findings] == ["low", "high"]


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("<mention> again", "needs 'sets', an anchor"),
        ("<mention> !agian", "Did you mean 'again'"),
        ("<mention> (!again", "faulty"),
    ],
)
def test_a_faulty_pattern_is_refused_with_its_line(tmp_path, pattern, message):
    with pytest.raises(semclf.SemclfError, match=f"line 2: .*{message}"):
        semclf.extract("Gout again.", cues=write(tmp_path, f"twice\tlow\t\t{pattern}"))


def test_a_users_term_may_be_the_job_itself():
    (finding,) = semclf.extract("Retired miner.", terms=[semclf.Concept("miner")]).findings
    assert finding.problem == "miner"
    assert semclf.extract("Retired diabetes educator.").findings == ()
