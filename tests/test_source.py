"""What must hold of the source, whichever Python runs the tests."""

import re
from pathlib import Path

import semclf

POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)([*+?]|\{+[\d,]+\}+)\+")


def test_no_pattern_repeats_a_group_possessively():
    """Python 3.11.2, which Debian 12 has, matches those wrongly. An atomic group, (?>...), does the same."""
    files = [file for file in Path(semclf.__file__).parent.rglob("*") if file.suffix in (".py", ".tsv")]
    assert [file.name for file in files if POSSESSIVE_GROUP.search(file.read_text("utf-8"))] == []
