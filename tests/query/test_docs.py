"""Holds the tables of the manual's pages on rules to the product."""

import re
from pathlib import Path

import pytest

from semclf import Note, markup
from semclf.query.diagnostics import RuleError

DOCS = Path(__file__).parents[2] / "docs/reference"


def page(name):
    return (DOCS / name).read_text("utf-8")


def table(start, end):
    """The expressions in a part of the reference."""
    part = page("rules.md").partition(start)[2].partition(end)[0]
    return re.findall(r"`(\(?//.*?)`", part) or pytest.fail(f"No expressions after {start}")


@pytest.mark.parametrize("when", table("| to select", "\n\n"))
def test_each_recipe_runs(rule, when):
    assert rule(when).classify(Note("1", "", metadata={"ward": ""})).label == "no"


@pytest.mark.parametrize("when", table("| mistake", "\n\n"))
def test_each_listed_mistake_is_caught(rule, when):
    with pytest.raises(RuleError):
        rule(when)


def test_the_page_on_xml_lists_the_whole_vocabulary():
    names = {*markup.ATTRIBUTES}.union(*markup.ATTRIBUTES.values(), *markup.VALUES.values())
    assert names <= set(re.findall(r"`([\w<>=-]+)`", page("xml.md")))
