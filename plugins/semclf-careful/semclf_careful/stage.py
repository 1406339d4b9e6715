"""The stage `careful`."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import torch
from msgspec.structs import replace

from semclf import Finding, Note
from semclf.errors import SemclfError
from semclf.extraction.pipeline import DEFAULT, Extraction
from semclf.extraction.scan.knowledge import HABIT
from semclf_careful.base import DEFAULT_BASE, open_base
from semclf_careful.network import SHIPPED, VerdictNetwork, encode
from semclf_careful.verdicts import Verdict, verdict_of, withdrawn
from semclf_careful.windows import START, windows_of

AT_ONCE = 8


class Careful:
    """A small language model checks each problem that the patient is said to have, and may withdraw it.

    Parameters
    ----------
    weights : str, optional
        A file that `semclf-careful teach` wrote. By default, the one that comes with the plugin.
    base : str, default="cross-encoder/nli-deberta-v3-xsmall"
        The model that they were trained on: a name on the Hugging Face hub, or a folder.
    sure : float, default=0.995
        How probable it must find it that the grammar is wrong, before it changes a finding.
    extraction : Extraction, optional
        semclf passes this. What its added cues and sections say of a finding is never changed.

    Examples
    --------
    >>> import semclf
    >>> note = semclf.extract("The insurer's letter wrongly lists diabetes.", stages=["careful"])
    >>> note.findings[0].certainty
    'no'
    """

    def __init__(
        self,
        weights: str | Path = SHIPPED,
        base: str = DEFAULT_BASE,
        sure: float = 0.995,
        extraction: Extraction = DEFAULT,
    ) -> None:
        if not isinstance(sure, int | float) or not 0.5 <= sure <= 1:
            raise SemclfError(f"sure must be a number from 0.5 to 1, not '{sure}'.")
        torch.set_num_threads(1)  # semclf shares out the cores, and more threads change the last bits
        self._network = VerdictNetwork.load(open_base(base), Path(weights))
        self._sure, self._extraction = sure, extraction

    def __call__(self, notes: list[Note]) -> list[Note]:
        return list(map(self._checked, notes))

    def _checked(self, note: Note) -> Note:
        changes = dict(self._objections(note))
        for finding in self._decided_by_user(note) if changes else ():
            changes.pop(finding, None)
        findings = (withdrawn(f, changes[f]) if f in changes else f for f in note.findings)
        return replace(note, findings=tuple(findings))

    def _objections(self, note: Note) -> Iterator[tuple[Finding, Verdict]]:
        """Denials and habits are not checked: on real notes, the grammar reads them better."""
        affirmed = [f for f in note.findings if verdict_of(f) == Verdict.PRESENT and not f.is_a(HABIT)]
        affirmed.sort(key=START)
        for finding, chances in zip(affirmed, self._chances(note, affirmed), strict=True):
            if 1 - chances[Verdict.PRESENT] > self._sure:
                yield finding, max(Verdict, key=lambda v: (v != Verdict.PRESENT, chances[v]))

    def _chances(self, note: Note, findings: list[Finding]) -> Iterator[list[float]]:
        """Windows of two notes are never padded together, so a note's result is the same in any batch."""
        windows = windows_of(replace(note, findings=tuple(findings)))
        while batch := [encode(self._network.base, window) for window in islice(windows, AT_ONCE)]:
            with torch.inference_mode():
                logits = self._network(batch)
            yield from logits.softmax(1).tolist()

    def _decided_by_user(self, note: Note) -> list[Finding]:
        """The findings whose cues would be others without the user's files."""
        own = self._extraction
        if not (own.cues or own.sections or own.words):
            return []
        spans = [[(finding.start, finding.end) for finding in note.findings]]
        (added,), (plain,) = (e.extractor([note], spans) for e in (own, Extraction(terms=own.terms)))
        readings = zip(note.findings, added.findings, plain.findings, strict=True)
        return [f for f, a, b in readings if (a.cues, verdict_of(a)) != (b.cues, verdict_of(b))]
