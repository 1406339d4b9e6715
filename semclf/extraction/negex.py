"""negspacy's NegEx, as a baseline: it decides `no` against `high`, and nothing else."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from semclf.extraction.lexicon.cues import read_termset
from semclf.extraction.pipeline import Extraction
from semclf.notes import Finding, Note

if TYPE_CHECKING:
    from spacy.language import Language

SPANS, FLAG = "targets", "semclf_negex"


class NegEx:
    """negspacy's NegEx sets every certainty, to `no` or `high`."""

    def __init__(self, extraction: Extraction) -> None:
        """negspacy's clinical termset, with those among the cue files added."""
        import negspacy.negation  # noqa: F401  registers the factory
        import spacy
        from negspacy.termsets import termset

        patterns = {group: list(phrases) for group, phrases in termset("en_clinical").get_patterns().items()}
        for file in extraction.cues:
            if file.suffix == ".json":
                for group, phrases in read_termset(file).items():
                    patterns[group] += phrases
        self._nlp: Language = spacy.blank("en")
        self._negex = self._nlp.add_pipe(
            "negex", config={"neg_termset": patterns, "extension_name": FLAG, "span_keys": [SPANS]}
        )

    def __call__(self, notes: list[Note]) -> list[Note]:
        return [replace(n, findings=tuple(self._judged(n, finding) for finding in n.findings)) for n in notes]

    def _judged(self, note: Note, finding: Finding) -> Finding:
        sentence = note.sentences[finding.sentence] if note.sentences else finding
        start, end = min(sentence.start, finding.start), max(sentence.end, finding.end)
        doc = self._nlp.tokenizer(note.text[start:end])
        for token in doc:
            token.is_sent_start = token.i == 0
        span = doc.char_span(finding.start - start, finding.end - start, alignment_mode="expand")
        doc.spans[SPANS] = [span] if span else []
        denied = any(target._.get(FLAG) for target in self._negex(doc).spans[SPANS])
        cues = tuple(cue for cue in finding.cues if cue.field != "certainty")
        return replace(finding, certainty="no" if denied else "high", cues=cues)
