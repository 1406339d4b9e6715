import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semclf.errors import SemclfError, StaleError
from semclf.notes import Note
from semclf.query.diagnostics import RuleText
from semclf.query.yaml_file import read_spec
from semclf.web.workbench.open_files import Conflict, RuleDocument
from semclf.web.workbench.rewriting import with_example

LAYOUTS = [
    "labels: [a]  # no examples, and no last line end",
    "---\nlabels:\n- a\n# The end.\n...\n",
    "examples:  # none yet\nlabels: [a]\n",
    "labels: [a]\nexamples:",
    "examples: []\nlabels: [a]\n",
    "examples: [{text: one, label: a},]\n",
    "examples:\n- {text: one, label: a}  # mine\n\n# Labels.\nlabels: [a]\n",
    "  examples:\n      - label: a\n        text: |\n          one\n          # two\n\n  labels: [a]\n",
    "examples:\n  - label: a\n    text: one\n      and more\n",
    '{"labels": ["a"], "examples": [{"text": "one", "label": "a"}]}',
]


def examples(text):
    return [(each.text, each.label) for each in read_spec(RuleText(Path("a.yaml"), text)).examples]


@pytest.mark.parametrize("text", LAYOUTS)
@given(
    note=st.text().filter(str.strip)
    | st.sampled_from(["a: b #c", "x\r\n- y", "no", "(:~ :)", 'long  \\ text " - # a\n' * 40])
)
def test_an_example_is_added_and_nothing_else_changes(text, note):
    edited = with_example(text, [Note("1", note)], "no, never")
    assert examples(edited) == [*examples(text), (note.strip(), "no, never")]
    characters = iter(edited)
    assert all(character in characters for character in text)


def test_an_example_stays_inside_an_xquery_header():
    edited = with_example("(:~\nlabels: [a]\n:)\n<rule/>\n", [Note("1", "Better :) (: sure")], "a")
    header, query = edited.removeprefix("(:~").split(":)")
    assert (examples(header), query) == ([("Better :) (: sure", "a")], "\n<rule/>\n")
    assert "(:" not in header


def test_a_layout_without_a_place_is_refused():
    with pytest.raises(SemclfError, match="as a list"):
        with_example("examples: {text: one, label: a}", [Note("1", "two")], "a")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_saving_keeps_line_ends_permissions_and_links(tmp_path, encoding):
    real, link = tmp_path / "real.yaml", tmp_path / "link.yaml"
    real.write_bytes("# The café’s own rules\r\nlabels: [a]\r\n".encode(encoding))
    real.chmod(0o640)
    link.symlink_to(real)
    document = RuleDocument(link, writable=True)
    opened = document.read()
    assert document.save(opened.text + "default: a\n", opened) == document.read()
    assert real.read_bytes() == "# The café’s own rules\r\nlabels: [a]\r\ndefault: a\r\n".encode()
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o640


def test_a_full_disk_leaves_the_old_file(tmp_path, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "a.yaml").write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    document = RuleDocument(path, writable=True)
    with pytest.raises(SemclfError, match="No space"):
        document.save("new", document.read())
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_a_long_example_is_folded():
    edited = with_example("labels: [a]\n", [Note("1", "No fever or cough today. " * 400)], "a")
    assert max(map(len, edited.splitlines())) < 120


@pytest.fixture
def document(tmp_path):
    (path := tmp_path / "a.yaml").write_text("a\nb\nc\nd\ne\n")
    return RuleDocument(path, writable=True)


def test_two_edits_in_different_places_are_both_saved(document):
    base = document.read()
    document.save("A\nb\nc\nd\ne\n", base)
    assert document.save("a\nb\nc\nd\nE", base).text == document.path.read_text() == "A\nb\nc\nd\nE\n"


@pytest.mark.parametrize(("prefer", "line"), [("mine", "X\n"), ("disk", "Y\n"), ("both", "Y\nX\n")])
def test_edits_of_one_place_are_shown_and_settled(document, prefer, line):
    base, mine = document.read(), "a\nb\nX\nd\ne\n"
    document.save("a\nb\nY\nd\nE\n", base)
    with pytest.raises(StaleError):
        document.save(mine, base)
    assert document.merge(mine, base).conflicts == [Conflict(3, "X\n", "Y\n")]
    assert document.merge(mine, base, prefer).text == f"a\nb\n{line}d\nE\n"
