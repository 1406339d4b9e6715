"""Reads the number of a dose, or of times, hours or days."""

import re

from semclf.extraction.scan.phrases import Scan

PLAIN = re.compile(r"[0-9]{1,12}(?:\.[0-9]{1,9})?")
FRACTION = re.compile(r"\b(?:(\d)[ -])?([13]) ?/ ?([24])\b(?!\.)")
THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
NUMBER = re.compile(r"(?P<joint>\D*?)(?P<digits>\d{1,12}(?:[.,]\d{1,9})?|\.\d{1,9})")


def read_amount(scan: Scan, first: int, last: int, changes: bool = False) -> float | None:
    """A range is its middle, but one that `changes` is its end. The 5/325 of a combination is no number."""
    if PLAIN.fullmatch(scan.text, scan.starts[first], scan.ends[last - 1]):
        return float(scan.words(first))
    if spelt := [float(scan.entry(i).value) for i in range(first, last) if _is_spelt(scan, i)]:
        if not _is_spelt(scan, last - 1):  # "two 500 mg tablets"
            return read_amount(scan, last - 1, last)
        is_sum = len(spelt) == last - first == 2 and spelt[0] >= 20 > spelt[1]
        is_range = len(spelt) == 2 < last - first and not changes
        return sum(spelt) if is_sum else sum(spelt) / 2 if is_range else spelt[-1]
    written = THOUSANDS.sub("", scan.words(first, last))
    written = FRACTION.sub(lambda part: str(int(part[1] or 0) + int(part[2]) / int(part[3])), written)
    numbers = [(joint, float(digits.replace(",", "."))) for joint, digits in NUMBER.findall(written)]
    if "/" in written or not numbers:
        return None
    joint, number = numbers[-1]
    is_range = len(numbers) > 1 and joint.strip(", \t") and not changes
    return (numbers[-2][1] + number) / 2 if is_range else number


def _is_spelt(scan: Scan, i: int) -> bool:
    return scan.entry(i).value[:1].isdigit() and not scan.words(i).isdigit()
