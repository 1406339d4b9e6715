"""Whether a visit's diagnosis codes mean infection, as the triage paper labels it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Self

from semclf.errors import RecordError, SemclfError

_LINES = Path(__file__).with_name("angus.tsv").read_text("utf-8").splitlines()[1:]
PREFIXES = tuple(prefix for line in _LINES for prefix in line.partition("\t")[0].split())
SHAPES = {
    9: re.compile(r"(\d{3}|V\d\d)(\.?\d\d?|\.)?|E\d{3}(\.?\d)?"),
    10: re.compile(r"[A-Z]\d[\dA-Z](\.?[\dA-Z]{1,4}|\.)?"),
}


class DiagnosisCode(NamedTuple):
    text: str
    """Without its dot."""
    versions: frozenset[int]
    """The revisions of ICD to which it may belong. Some in E and V fit both; a faulty one, neither."""

    @classmethod
    def parse(cls, text: str, version: str = "") -> Self:
        """A dot shows how many leading zeros a spreadsheet took: 38.9 is 038.9."""
        text = re.sub(r"^\d\d?(?=\.\d)", lambda match: match[0].zfill(3), text.strip().upper())
        stated = re.search(r"9|10", version)
        fits = {number for number, shape in SHAPES.items() if shape.fullmatch(text)}
        return cls(text.replace(".", ""), frozenset(fits & {int(stated[0])} if stated else fits))


def read_mapping(text: str, source: object) -> dict[str, list[str]]:
    """Lines of an ICD-10 code and an ICD-9 code for it, as in the General Equivalence Mappings of CMS."""
    mapping: dict[str, list[str]] = {}
    for line in text.splitlines():
        new, old, *_ = map(DiagnosisCode.parse, [*re.findall(r"[\w.]+", line), "", ""])
        if 10 in new.versions and 9 in old.versions:
            mapping.setdefault(new.text, []).append(old.text)
    if not mapping:
        raise SemclfError(f"{source} has no line that starts with an ICD-10 code and then an ICD-9 code.")
    return mapping


def is_infection(codes: Sequence[DiagnosisCode], mapping: Mapping[str, Sequence[str]], mixed: bool) -> bool:
    """Raises RecordError where the codes cannot tell. `mixed` says that ICD-10 is in use beside ICD-9."""
    doubts = [] if codes else ["it has no diagnosis code"]
    for code in codes:
        old = code.versions == {9} or (9 in code.versions and not mixed)
        equals = [code.text] if old else mapping.get(code.text, ()) if code.versions else ()
        answers = {equal.startswith(PREFIXES) for equal in equals}
        if answers == {True}:
            return True
        if not code.versions:
            doubts.append("a code is not in the form of its ICD revision, or has lost its leading zeros")
        elif not answers:
            doubts.append("an ICD-10 code has no mapping to ICD-9")
        elif True in answers:
            doubts.append("an ICD-10 code maps both to infection and to something else")
    if doubts:
        raise RecordError(doubts[0])
    return False


def may_have_lost_zeros(codes: Iterable[str]) -> bool:
    """No code starts with a zero, and some would mean infection if they did: 389 may be 0389."""
    short = set()
    for code in map(str.strip, codes):
        if code.startswith("0"):
            return False
        short |= {code} if code.isdigit() and len(code) < 5 and not code.startswith(PREFIXES) else set()
    return any(f"0{code}".startswith(PREFIXES) for code in short)
