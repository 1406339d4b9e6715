"""The columns by which a sample says how it was drawn, and the weights that follow from them."""

import math
import re
import struct
from base64 import b32decode, b32encode
from collections import defaultdict
from collections.abc import Sequence
from hashlib import sha256, shake_128
from typing import NamedTuple, Self

import numpy as np
from msgspec.structs import replace

from semclf.columns import cell_of
from semclf.errors import SemclfError
from semclf.evaluation.weighting import Weighting
from semclf.formats.records import as_text
from semclf.notes import Level, Note
from semclf.runtime.classifier import Classifier
from semclf.runtime.rulesets import Rules

STRATUM, WEIGHT = "sample_stratum", "sample_weight"
UNFIT = "for training only, unfit for evaluation"
"""The stratum of notes that were picked, and not drawn at random. They have no weight."""
MOST_UNREVIEWED = 0.1
"""The share of a corpus that may lie in strata of which nothing was reviewed."""
_PACKED = struct.Struct(">HII?3s")
"""The fields of a `StratumCode`, in 14 bytes."""


class StratumCode(NamedTuple):
    """A stratum's name in a sheet. It hides the prediction, and survives deleted rows and joined sheets."""

    number: int
    size: int
    corpus: int
    unit: str
    drawer: str
    """The `drawer_mark` of the rules or model that drew the sample."""

    @classmethod
    def parse(cls, text: str) -> Self | None:
        """From its name, plain or `blinded`."""
        if match := re.fullmatch(r"blind-(\d+)-([A-Z2-7]{23})", text):
            number, size, corpus, patients, drawer = _PACKED.unpack(
                _masked(b32decode(f"{match[2]}="), match[1])
            )
            return cls(number, size, corpus, "patient" if patients else "note", drawer.hex())
        match = re.fullmatch(r"S(\d+): (\d+) of (\d+) (note|patient)s \((\w+)\)", text)
        return match and cls(int(match[1]), int(match[2]), int(match[3]), match[4], match[5])

    def __str__(self) -> str:
        return f"S{self.number}: {self.size} of {self.corpus} {self.unit}s ({self.drawer})"

    def blinded(self, row: int) -> str:
        """A name that differs from row to row, so that a reader cannot see which rows share a stratum."""
        packed = _PACKED.pack(*self[:3], self.unit == "patient", bytes.fromhex(self.drawer))
        return f"blind-{row}-{b32encode(_masked(packed, str(row))).decode().rstrip('=')}"


def _masked(data: bytes, key: str) -> bytes:
    """Its own inverse. It keeps nothing secret from a program."""
    return bytes(a ^ b for a, b in zip(data, shake_128(key.encode()).digest(len(data)), strict=True))


def drawer_mark(classifier: Classifier, level: Level | None) -> str:
    """Changes with whatever can change an answer. A YAML file's name, comments and examples cannot."""
    parts: list[object] = [classifier.fingerprint]
    if isinstance(classifier, Rules):
        (file,), (extraction,) = classifier.files.values(), classifier.extractions.values()
        if file.source.path.suffix.lower() in (".yaml", ".yml"):
            parts = [extraction.fingerprint, replace(file.spec, about=None, examples=[])]
    return sha256(f"{parts} {level}".encode(errors="replace")).hexdigest()[:6]


class Membership(NamedTuple):
    stratum: str
    weight: float

    @classmethod
    def of(cls, note: Note) -> Self | None:
        """None for a note that was not drawn at random."""
        cells = cell_of(note.metadata, STRATUM), cell_of(note.metadata, WEIGHT)
        if cells == (None, None):
            return None
        stratum, weight = (as_text(cell).strip() for cell in cells)
        if code := StratumCode.parse(stratum):
            return cls(str(code), 1)  # the code has the stratum's size, and its notes count alike
        if stratum == UNFIT or not (stratum or weight):
            return None
        try:
            if 0 < (number := float(weight.replace(",", "."))) < math.inf:
                return cls(stratum, number)
        except ValueError:
            pass
        raise SemclfError(f"Note {note.id}: its '{WEIGHT}' must be a number above 0.")


def is_picked(note: Note) -> bool:
    return cell_of(note.metadata, STRATUM) == UNFIT


class SampleRegister:
    """Every member of a sample, reviewed or not. The reviewed members of a stratum stand for all of it."""

    def __init__(self, unit: str) -> None:
        self.unit = unit
        self.members: dict[object, Membership] = {}
        self.reviewed: set[object] = set()

    def enter(self, member: object, note: Note, reviewed: bool) -> None:
        """A patient is one member, and is entered with each of their notes."""
        if membership := Membership.of(note):
            self.members[member] = membership
            if reviewed:
                self.reviewed.add(member)

    def admits(self, note: Note) -> bool:
        """Whether a labelled note may be scored."""
        return Membership.of(note) is not None if self.members else not is_picked(note)

    def codes(self) -> list[StratumCode]:
        return list(filter(None, map(StratumCode.parse, sorted({m.stratum for m in self.members.values()}))))

    def weighting(self, notes: Sequence[Note], groups: np.ndarray, notices: list[str]) -> Weighting:
        """For notes that it admits."""
        if not self.members:
            return Weighting.even(groups)
        sizes, reviewed = self._sizes(), defaultdict(list)
        for member in self.members.keys() & self.reviewed:
            reviewed[self.members[member].stratum].append(self.members[member].weight)
        self._check_gaps(sum(size for name, size in sizes.items() if name not in reviewed), sizes, notices)
        scales = {name: sizes[name] / math.fsum(own) for name, own in reviewed.items()}
        steps = [max(reviewed[name]) * scales[name] if name in scales else sizes[name] for name in sizes]
        places = {name: place for place, name in enumerate(sizes)}
        own = list(filter(None, map(Membership.of, notes)))
        return Weighting(
            groups,
            strata=np.array([places[stratum] for stratum, _ in own]),
            weights=np.array([weight * scales[stratum] for stratum, weight in own]),
            sizes=np.array(list(sizes.values())),
            steps=np.array(steps),
        )

    def _sizes(self) -> dict[str, float]:
        sizes: dict[str, float] = defaultdict(float)
        for stratum, weight in self.members.values():
            sizes[stratum] += weight
        if codes := self.codes():
            if len({(code.drawer, code.corpus) for code in codes}) > 1 or len(codes) < len(sizes):
                raise SemclfError(
                    "These samples were drawn by different rules or from different notes, so their weights "
                    "cannot be joined. Score one at a time."
                )
            if (drawn := codes[0].unit) != self.unit:
                remedy = "Add" if drawn == "patient" else "Leave out"
                raise SemclfError(f"This is a sample of {drawn}s. {remedy} --level patient.")
            sizes = {str(code): float(code.size) for code in codes}
            if absent := codes[0].corpus - sum(sizes.values()):
                sizes["absent"] = absent
        return dict(sorted(sizes.items()))

    def _check_gaps(self, unreviewed: float, sizes: dict[str, float], notices: list[str]) -> None:
        corpus = sum(sizes.values())
        gap = f"Nothing is labelled in strata that hold {unreviewed:,.0f} of the {corpus:,.0f} {self.unit}s"
        if unreviewed > MOST_UNREVIEWED * corpus:
            raise SemclfError(
                f"{gap}, so no figure can be estimated. Label some rows of each {STRATUM}, "
                "and give the sheets of all rounds together."
            )
        if unreviewed:
            notices.append(
                f"{gap}. The figures leave them out, and the intervals allow for any labels there."
            )
