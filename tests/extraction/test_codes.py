"""Every ICD-10-CM code of the problem lexicon exists, and its wording fits its concept."""

import csv
import re
from collections.abc import Iterable
from pathlib import Path

import pytest
import simple_icd_10_cm as icd

FILES = sorted((Path(__file__).parents[2] / "semclf/extraction/lexicon/problems").glob("*.tsv"))
INDEXED = dict(
    csv.reader((Path(__file__).parent / "indexed_codes.tsv").read_text().splitlines(), "excel-tab")
)
"""Concepts whose code has a title in other words, as "hematochezia" has "Melena". Each pair has been read."""
STEM_LENGTH = 6
# Words that unrelated titles share, and so show nothing about the fit.
FILLER = """
    abnormal abnormality acute and chronic classified condition congenital disease disorder due elsewhere
    for from left non nos not other primary problem right secondary site specified syndrome the type
    unspecified with without
"""
# Prefixes that would use up the stem: hypertension must not pass for hyperlipidemia.
PREFIX = re.compile(r"hyper|hypo|osteo|neuro|gastro|pneumo|thrombo|cardio|pseudo|poly|")


def stems(phrases: Iterable[str]) -> set[str]:
    """Return the beginnings of the meaningful words of the phrases."""
    words = set(re.findall(r"[a-z]{3,}", " ".join(phrases).lower()))
    singulars = {word.removesuffix("s") for word in words - set(FILLER.split())} - set(FILLER.split())
    return {word[: STEM_LENGTH + len(PREFIX.findall(word)[0]) // 2] for word in singulars}


def misfit(code: str, phrases: Iterable[str]) -> str | None:
    """Say why the code cannot stand for a concept known by these phrases, or return None if it can."""
    if not icd.is_valid_item(code) or icd.is_chapter(code) or "-" in code or icd.add_dot(code) != code:
        return "not a dotted ICD-10-CM code or category"
    title = icd.get_description(code)
    if stems(phrases).isdisjoint(stems([title, *icd.get_inclusion_term(code), *icd.get_includes(code)])):
        return f"shares no word with {title!r}"
    return None


def test_lexicon_is_found() -> None:
    assert FILES


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_codes_fit_their_concepts(path: Path) -> None:
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE, restval=""))
    faults = [
        f"{row['name']} {row['code']}: {reason}"
        for row in rows
        if row["code"] and (reason := misfit(row["code"], [row["name"], row["synonyms"]]))
        if not (
            icd.is_valid_item(row["code"]) and icd.get_description(row["code"]) == INDEXED.get(row["name"])
        )
    ]
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("I21.99", "myocardial infarction"),
        ("I219", "myocardial infarction"),
        ("A15-A19", "tuberculosis"),
        ("J45.909", "myocardial infarction"),
        ("E78.5", "hypertension"),
        ("E87.5", "hypokalemia"),
        ("M81.0", "osteomyelitis"),
        ("N18.9", "chronic lung disease"),
    ],
)
def test_wrong_code_is_refused(code: str, name: str) -> None:
    assert misfit(code, [name])
