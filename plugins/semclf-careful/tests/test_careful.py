import doctest
from pathlib import Path

import pytest
import torch
from huggingface_hub import hf_hub_download
from hypothesis import given, settings
from hypothesis import strategies as st
from semclf_careful import command, stage
from semclf_careful.base import DEFAULT_BASE, FILES, open_base
from semclf_careful.deberta import Deberta
from semclf_careful.lessons import lessons_of, unmarked
from semclf_careful.stage import Careful
from semclf_careful.verdicts import Verdict, verdict_of
from semclf_careful.windows import AFTER, BEFORE, SPREAD, windows_of
from typer.testing import CliRunner

import semclf
from semclf.cli import app
from semclf.errors import SemclfError
from semclf.testing import check_stage

UNREAD = Path(__file__).with_name("unread.txt")
"""Marked lines that nobody trains or tunes on. Only their number of errors is ever shown."""
GUIDE = Path(__file__).parents[3] / "docs/guides/read-more-carefully.md"
MISREAD = "The insurer's letter wrongly lists diabetes."


def verdicts(text, **keywords):
    return [verdict_of(finding) for finding in semclf.extract(text, **keywords).findings]


def errors(lines, **keywords):
    count = 0
    for text, marks in map(unmarked, lines):
        present = [f for f in semclf.extract(text, **keywords).findings if verdict_of(f) == Verdict.PRESENT]
        for start, end, letter in marks:
            count += any(f.start < end and start < f.end for f in present) != (letter == "y")
    return count


def seen(text):
    return ["".join(word.text for word in window.words) for window in windows_of(semclf.extract(text))]


def run(*arguments):
    return CliRunner().invoke(command.app, list(map(str, arguments)))


@pytest.fixture
def few_lines(tmp_path, monkeypatch):
    (tmp_path / "lines").mkdir()
    (tmp_path / "lines/few.txt").write_text("She has [y:gout].\nBox 9 [n:gout].\n")
    monkeypatch.setattr(command, "LINES", tmp_path / "lines")


def test_it_meets_the_contract_and_its_example_is_right():
    check_stage(Careful)
    assert doctest.testmod(stage) == (0, 3)


def test_the_guide_shows_what_the_command_prints(tmp_path):
    guide = GUIDE.read_text("utf-8")
    (tmp_path / "letters.csv").write_text(guide.partition("# letters.csv\n")[2].partition("```")[0])
    arguments = ["extract", str(tmp_path / "letters.csv"), "--stage", "careful", "--format", "text"]
    assert f"```text\n{CliRunner().invoke(app, arguments).stdout.strip()}\n```" in guide


def test_it_removes_a_quarter_of_the_errors_on_unread_lines():
    lines = UNREAD.read_text("utf-8").splitlines()
    careful, grammar = errors(lines, stages=["careful"]), errors(lines)
    assert careful <= 0.75 * grammar


def test_it_withdraws_what_the_grammar_misreads():
    assert verdicts(MISREAD) == verdicts(MISREAD, stages=["careful:sure=1"]) == [Verdict.PRESENT]
    assert verdicts(MISREAD, stages=["careful"]) == [Verdict.ABSENT]


@pytest.mark.parametrize(
    "text",
    [
        "He has had a cough for a week, but no fever. His father had asthma. He likely has bronchitis.",
        "Asymptomatic. She takes ibuprofen as needed for pain.",
        "Used to smoke, but at present does not.",
    ],
)
def test_it_leaves_plain_notes_denials_and_habits(text):
    assert semclf.extract(text, stages=["careful:sure=0.9"]).findings == semclf.extract(text).findings


@pytest.mark.parametrize(
    ("cue", "verdict"), [("wrongly lists", Verdict.PRESENT), ("hints at", Verdict.ABSENT)]
)
def test_it_yields_to_a_users_cue_where_that_applies(tmp_path, cue, verdict):
    (tmp_path / "cues.tsv").write_text(f"cue\tsets\tscope\n{cue}\tmoderate\tphrase\n")
    assert verdicts(MISREAD, stages=["careful"], cues=[tmp_path / "cues.tsv"]) == [verdict]


def test_the_layers_give_what_transformers_gives():
    """The expected numbers are those of transformers 5.27's DebertaV2Model, which saw no padding."""
    tokens = torch.tensor([[1, 363, 7553, 261, 1428, 507, 1240, 988, 40131, 1540, 2, 0, 0]])
    vectors = Deberta(open_base(DEFAULT_BASE))(tokens, tokens > 0)
    assert vectors[0, :4, 0].tolist() == pytest.approx([-1.0405, -0.3317, 0.0782, -0.2354], abs=1e-3)


def test_each_finding_is_in_one_short_window():
    note = semclf.extract("He has left knee pain, " * 50 + "and says little " * 50 + "of his gout")
    windows = list(windows_of(note))
    assert [finding for window in windows for finding in window.findings] == list(note.findings)
    for findings, words in windows:
        assert words[0].start <= findings[0].start and findings[-1].end <= words[-1].end
        assert words[-1].end - words[0].start <= BEFORE + SPREAD + AFTER


def test_a_window_shows_a_far_header_and_the_layout_of_a_form():
    assert seen("Family History:\n" + "All are well. " * 30 + "Gout.")[0].startswith(" family history: all")
    assert seen("Cough\tYes\n\n☐ Fever") == [" cough | yes ¶ [ ] fever"]


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.sampled_from([str, str.upper]), st.sampled_from([" ", "\xa0"]), st.sampled_from(["fi", "ﬁ"]))
def test_the_form_of_the_text_does_not_show(case, space, fi):
    text = "She has fibroids and a cough."
    assert seen(case(text.replace(" ", space).replace("fi", fi).replace("and" + space, "and\n"))) == seen(
        text
    )


def test_given_spans_keep_their_findings_whatever_they_hold():
    text = "Cough \ud800 [SEP] " + "very " * 600 + "bad."
    spans = [(8, len(text)), (0, 5), (5, 6)]
    findings = semclf.extract(text, spans=spans, stages=["careful"]).findings
    assert [(finding.start, finding.end) for finding in findings] == spans


def test_only_marks_teach_and_the_grammar_tells_family_from_others():
    (lesson,) = lessons_of("[N: Zorbitis]\\nNo fever. Mother has [o:asthma].")
    assert lesson.right == [{Verdict.ABSENT}, {Verdict.FAMILY}]


def test_teach_learns_a_correction(tmp_path, few_lines):
    theirs, weights = tmp_path / "theirs.txt", tmp_path / "w.safetensors"
    theirs.write_text("Blue sheet: [h:asthma].\n\nOn the blue sheet, [h:cough].\n")
    assert run("teach", theirs, "-o", weights, "--epochs", 12).exit_code == 0
    taught = [Careful(weights)]
    assert verdicts("Blue sheet: asthma.", stages=["careful"]) == [Verdict.PRESENT]
    assert verdicts("Blue sheet: asthma.", stages=taught) == [Verdict.HYPOTHETICAL]
    assert verdicts("She has gout.", stages=taught) == [Verdict.PRESENT]


def test_rebuild_learns_the_lines(tmp_path, few_lines):
    assert run("rebuild", "-o", tmp_path / "w", "--epochs", 20).exit_code == 0
    rebuilt = [Careful(tmp_path / "w", sure=0.9)]
    assert verdicts("She has gout.", stages=rebuilt) == [Verdict.PRESENT]
    assert verdicts("Box 9 gout.", stages=rebuilt) == [Verdict.ABSENT]


@pytest.mark.parametrize(
    ("lines", "message"), [("He has gout.", "nothing to learn"), ("[y:Gout]\n[q:Gout]", "line 2: a mark's")]
)
def test_teach_refuses_faulty_lines(tmp_path, lines, message):
    (tmp_path / "lines.txt").write_text(lines)
    refused = run("teach", tmp_path / "lines.txt", "-o", tmp_path / "w")
    assert refused.exit_code == 2 and message in refused.output and "Gout" not in refused.output
    assert [file.name for file in tmp_path.iterdir()] == ["lines.txt"]


def test_a_folder_serves_as_the_hub_does(tmp_path):
    with pytest.raises(SemclfError, match=r"needs config\.json"):
        Careful(base=str(tmp_path))
    for name in FILES:
        (tmp_path / name).symlink_to(hf_hub_download(DEFAULT_BASE, name))
    assert verdicts(MISREAD, stages=[Careful(base=str(tmp_path))]) == [Verdict.ABSENT]


def test_other_weights_are_refused(monkeypatch):
    with pytest.raises(SemclfError, match="no file of weights"):
        Careful(Path(__file__))
    monkeypatch.setattr(open_base(DEFAULT_BASE), "digest", "0" * 64)
    with pytest.raises(SemclfError, match="not trained on this base"):
        Careful()
