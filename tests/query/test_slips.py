"""One character left out of a rule file is marked on its own line, with its own remedy."""

from pathlib import Path

import pytest

from semclf import load_rules
from semclf.query.diagnostics import RuleError

FILE = """\
about: "Falls: present or not"
labels: [yes, maybe, no]
default: no
concepts:
  - fall
  - syncope
let:
  own: >
    //problem[@subject = 'patient']
      [not(@status = ('history', 'previous'))]
rules:
  - id: stated
    label: yes
    when: $own[@certainty = 'high']
  - id: hedged
    label: maybe
    when: "$own[@certainty = 'low']"
  - {id: denied, label: no, when: "$own[@certainty = 'no']"}
examples:
  - {text: "Fell, twice.", label: yes}
  - text: "No falls."
    label: no
"""
WORDS = {'"': '"', "'": "'", ":": "colon", "-": "dash", "[": "[]", "]": "[]", "{": "{}", "}": "{}"}
HARMLESS = {(1, ":", 13), (21, '"', 10)}
SLIPS = [
    (number, character, column)
    for number, line in enumerate(FILE.splitlines(), 1)
    for column, character in enumerate(line)
    if character in WORDS and (number, character, column) not in HARMLESS
]


def faults(text):
    Path("task.yaml").write_text(text, "utf-8")
    with pytest.raises(RuleError) as caught:
        load_rules("task.yaml")
    return caught.value.diagnostics


@pytest.mark.parametrize(("number", "character", "column"), SLIPS)
def test_a_slip_is_marked_on_its_own_line(folder, number, character, column):
    lines = FILE.splitlines()
    line = lines[number - 1]
    lines[number - 1] = line[:column] + " " * (character == "-") + line[column + 1 :]
    (fault,) = faults("\n".join(lines))
    assert fault.place.line == number, fault
    word = WORDS[character]
    assert word in fault.message or (word in "[]{}" and set(word) & set(fault.message)), fault


@pytest.mark.parametrize(
    "example", ["text: Fell, # left hip.\n    label: yes", "{text: Fell in bay #4, label: yes}"]
)
def test_a_hash_does_not_cut_an_example(folder, example):
    (fault,) = faults(f"{FILE}  - {example}\n")
    assert (fault.place.line, "# starts a comment" in fault.message) == (23, True)


def test_a_comment_may_follow_a_quoted_text(write):
    write("task.yaml", FILE + '  - text: "Fell in bay #4."  # a number\n    label: yes\n')
    assert load_rules("task.yaml").files["task"].spec.examples[-1].text == "Fell in bay #4."
