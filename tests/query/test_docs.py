"""Follows the pages as a reader would, in an empty folder."""

import re
import shlex
from pathlib import Path

import pytest
from lxml import etree

from semclf import Note, markup
from semclf.query.diagnostics import RuleError

DOCS = Path(__file__).parents[2] / "docs"


def page(name):
    return (DOCS / name).read_text("utf-8")


def squeezed(text):
    return " ".join(text.split())


def table(start, end):
    """The expressions in a part of the reference."""
    part = page("rules.md").partition(start)[2].partition(end)[0]
    return re.findall(r"`(\(?//.*?)`", part) or pytest.fail(f"No expressions after {start}")


@pytest.mark.parametrize("name", ["rules-tutorial.md", "rules-phenotype.md", "rules.md", "xml.md"])
def test_the_examples_run(name, write, folder, semclf):
    names = {}
    for language, block in re.findall(r"(?s)```(\w+)\n(.*?)```", page(name)):
        title, _, body = block.partition("\n")
        file = title.removeprefix("# ")
        if language == "python":
            exec(block, names)
        elif language == "xml":
            assert markup.from_element(etree.fromstring(block)).findings
        elif language == "console":
            for command, shown in re.findall(r"(?ms)^\$ semclf (.*?)\n(.*?)(?=^\$|\Z)", block):
                pattern = ".*".join(re.escape(part.strip()) for part in squeezed(shown).split("..."))
                printed = semclf(*shlex.split(command))[1]
                assert re.fullmatch(pattern, squeezed(printed)), printed
        elif language == "diff":
            old, new = ("".join(x[1:] for x in body.splitlines(True) if x[0] != other) for other in "+-")
            write(file, (folder / file).read_text().replace(old, new))
        else:
            write(file, body)
            assert "examples:" not in body or name != "rules.md" or semclf("rules", "test", file)[0] == 0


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
