import json

import msgspec
import pytest

import semclf
from semclf.cli import run
from semclf.extraction.tables import DATA

TEXT = (
    "FAMILY HISTORY: Gout.\n\nDenies fevers, chest pain with coughing or rash but takes aspirin for headache."
)


def line_of(source):
    name, _, number = source.partition(", line ")
    return (DATA / name).read_text("utf-8").splitlines()[int(number) - 1]


def test_a_cue_shows_its_reach_and_its_end():
    (cue,) = semclf.explain(TEXT).sentences[2].cues
    assert (cue.text, cue.sets, cue.scope) == ("Denies", {"certainty": "no"}, "list")
    assert cue.reached == ("fevers", "chest pain", "rash")
    assert cue.remarks == ('passed "coughing", because of "with" (with)', 'ended at "but" (contrast)')


def test_each_source_is_the_line_that_lists_it():
    _, family, denial = semclf.explain(TEXT).sentences
    assert line_of(denial.cues[0].source).startswith("denies\tno\tlist")
    assert line_of(family.mentions[0].reasons[2].source).startswith("family history\t")
    sources = {phrase.text: phrase.source for phrase in denial.phrases}
    assert line_of(sources["fevers"]).startswith("fever\t")
    assert line_of(sources["but"]).startswith("but\tcontrast")
    assert line_of(denial.mentions[-1].source).startswith("aspirin\t")


def test_the_cue_that_lost_says_to_which():
    (sentence,) = semclf.explain("Possible pneumonia was ruled out.").sentences
    assert sentence.cues[0].remarks == ('lost the certainty of "pneumonia" to "ruled out"',)
    assert sentence.mentions[0].reasons[0].cue == "ruled out"


def test_a_users_file_is_cited(tmp_path):
    (tmp_path / "mine.tsv").write_text("cue\tsets\nnada|likely\tno\n")
    (sentence,) = semclf.explain("Likely gout.", cues=[tmp_path / "mine.tsv"]).sentences
    assert sentence.cues[0].source.endswith("mine.tsv, line 2")


def test_it_explains_the_mentions_that_extraction_gives():
    explained = [m for sentence in semclf.explain(TEXT).sentences for m in sentence.mentions]
    expected = semclf.extract(TEXT).mentions
    assert sorted((m.name, m.start, m.end) for m in explained) == sorted(
        (m.name, m.start, m.end) for m in expected
    )


@pytest.mark.parametrize("output", [None, "why.txt", "why.jsonl"])
def test_the_command_gives_the_same(tmp_path, capsys, output):
    (tmp_path / "1.txt").write_text(TEXT)
    to = ["-o", tmp_path / output] if output else []
    assert run(["extract", tmp_path / "1.txt", "--explain", *to]) == 0
    written = (tmp_path / output).read_text("utf-8") if output else capsys.readouterr().out
    if output == "why.jsonl":
        assert json.loads(written) == json.loads(msgspec.json.encode(semclf.explain(TEXT)))
    else:
        assert written.strip() == str(semclf.explain(TEXT))
