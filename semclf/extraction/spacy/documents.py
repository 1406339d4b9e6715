"""Puts a Note into a spaCy Doc, and reads it back with whatever later components have done to it.

The span groups say which mentions there are, so a component may filter them or add to them. The details of
each lie in the attributes of `doc.spans["sections"]`, which spaCy saves with a Doc and sends between
processes. `Doc.to_json` keeps only a span's place, label and `kb_id`: so the label is the mention's name,
the `kb_id` holds what is asserted of it, and the other details are extracted again.
"""

import datetime
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import msgspec
from msgspec.structs import replace
from spacy.attrs import IDX
from spacy.tokens import Doc, Span, SpanGroup

from semclf.extraction.lexicon.cues import Values
from semclf.extraction.pipeline import DEFAULT, EDITED
from semclf.extraction.spacy.tokenizer import text_of
from semclf.extraction.stages import filled
from semclf.notes import Finding, Measurement, Medication, Note, Patient, Procedure, Section, Sentence

SECTIONS = "sections"
TYPES: dict[str, Any] = {
    "findings": Finding,
    "medications": Medication,
    "measurements": Measurement,
    "procedures": Procedure,
}
ASSERTED = {
    "findings": ("certainty", "status", "subject"),
    "medications": ("state", "subject"),
    "measurements": ("subject",),
    "procedures": ("state", "subject"),
}
_encode = msgspec.msgpack.Encoder().encode
_DECODERS = {field: msgspec.msgpack.Decoder(kind).decode for field, kind in TYPES.items()}
_decode_layout = msgspec.msgpack.Decoder(
    tuple[tuple[Section, ...], tuple[Sentence, ...], dict[str, Values]]
).decode


def put_layout(doc: Doc, note: Note, defaults: Mapping[str, Values]) -> None:
    """`defaults` is what each section says of its findings."""
    said = {section.name: defaults[section.name] for section in note.sections if section.name in defaults}
    attrs = {"layout": _encode((note.sections, note.sentences, said))}
    bounds = token_bounds(doc, note.sections)
    spans = [Span(doc, *bound, section.name) for section, bound in zip(note.sections, bounds, strict=True)]
    doc.spans[SECTIONS] = SpanGroup(doc, name=SECTIONS, attrs=attrs, spans=spans)


def has_layout(doc: Doc) -> bool:
    return SECTIONS in doc.spans and "layout" in doc.spans[SECTIONS].attrs


def laid_out(doc: Doc) -> tuple[Note, dict[str, Values]]:
    """What `put_layout` was given."""
    sections, sentences, defaults = _decode_layout(doc.spans[SECTIONS].attrs["layout"])
    return Note("1", text_of(doc), _date(doc), {}, sections, sentences), defaults


def put_mentions(doc: Doc, note: Note) -> None:
    details, starts = _keep_details(doc, note), _token_starts(doc)
    for field in TYPES:
        group = doc.spans[field] = SpanGroup(doc, name=field)
        for place, mention in enumerate(getattr(note, field)):
            group.append(_span(doc, _bounds(starts, mention), field, mention, place))
    details["edited"] = note.lexicon == EDITED


def note_of(doc: Doc) -> Note | None:
    if "findings" not in doc.spans:
        return None
    details = _details(doc)
    mentions = {field: tuple(_mention(field, s) for s in doc.spans.get(field, ())) for field in TYPES}
    edited = details["edited"] or any(
        mentions[field] != tuple(map(_DECODERS[field], details[field])) for field in TYPES
    )
    patient = msgspec.msgpack.decode(details["patient"], type=Patient)
    lexicon = EDITED if edited else details["lexicon"]
    return replace(laid_out(doc)[0], **mentions, patient=patient, lexicon=lexicon)


def token_bounds(doc: Doc, parts: Sequence[Any]) -> list[tuple[int, int]]:
    starts = _token_starts(doc) if parts else []
    return [_bounds(starts, part) for part in parts]


def _token_starts(doc: Doc) -> Sequence[int]:
    return doc.to_array(IDX).data  # a search reads few of them, so they are not made a list


def _bounds(starts: Sequence[int], part: Any) -> tuple[int, int]:
    """The first token that it touches, and the one after its last."""
    return bisect_right(starts, part.start) - 1, bisect_right(starts, part.end - 1)


def _span(doc: Doc, bounds: tuple[int, int], field: str, mention: Any, place: int) -> Span:
    """Its id is the place of its details."""
    asserted = " ".join([getattr(mention, name) for name in ASSERTED[field]])
    return Span(doc, *bounds, mention.name, kb_id=asserted, span_id=place)


def _date(doc: Doc) -> datetime.date | None:
    return doc._.note_date and datetime.date.fromisoformat(str(doc._.note_date)[:10])


def _keep_details(doc: Doc, note: Note) -> dict[str, Any]:
    details = doc.spans[SECTIONS].attrs
    details |= {field: list(map(_encode, getattr(note, field))) for field in TYPES}
    details |= {"patient": _encode(note.patient), "lexicon": note.lexicon, "edited": False}
    return details


def _details(doc: Doc) -> dict[str, Any]:
    if not has_layout(doc) or "lexicon" not in doc.spans[SECTIONS].attrs:
        note = DEFAULT.extract(Note("1", text_of(doc), _date(doc)))
        put_layout(doc, note, DEFAULT.extractor.layout.defaults)
        _keep_details(doc, note)
        for field in TYPES.keys() & doc.spans.keys():
            _number(doc.spans[field], token_bounds(doc, getattr(note, field)))
    return doc.spans[SECTIONS].attrs


def _number(group: SpanGroup, bounds: list[tuple[int, int]]) -> None:
    """Gives the spans their ids back, so that their details need no search."""
    places = {bound: place for place, bound in enumerate(bounds)}
    for i, span in enumerate(group):
        span.id = places.get((span.start, span.end), 0)
        group[i] = span  # type: ignore[index]


def _stored(field: str, span: Span) -> tuple[int, Any] | None:
    """The details that lie in the span, with their place. Those of the span's id are tried first."""
    kept, within = _details(span.doc)[field], []
    for place in [span.id] * (span.id < len(kept)), range(len(kept)):
        for i in place:
            mention = _DECODERS[field](kept[i])
            if span.start_char <= mention.start and mention.end <= span.end_char:
                if mention.name == span.label_:
                    return i, mention
                within.append((i, mention))
    return within[0] if within else None


def _mention(field: str, span: Span) -> Any:
    """Of a span in the field's group. A label in lower case is a name; one such as PROBLEM is not."""
    stored = _stored(field, span)
    mention = stored[1] if stored else _judged(field, span)
    asserted = span.kb_id_.split()
    changes = dict(zip(ASSERTED[field], asserted, strict=True)) if _is_asserted(field, asserted) else {}
    if span.label_ and span.label_ == span.label_.lower():
        changes["problem" if field == "findings" else "name"] = span.label_
    changed = replace(mention, **changes)
    return mention if changed == mention else _filled(span.doc, field, changed, mention)


def _is_asserted(field: str, values: list[str]) -> bool:
    """A linker may have put an id of its own in the span's `kb_id`."""
    types = {each.name: each.type for each in msgspec.structs.fields(TYPES[field])}
    return len(values) == len(ASSERTED[field]) and all(
        value in types[name].__args__ for name, value in zip(ASSERTED[field], values, strict=True)
    )


def _judged(field: str, span: Span) -> Any:
    """A span that came without details: our cues say whether it is so, when, and whose."""
    note, defaults = laid_out(span.doc)
    spans = [(span.start_char, span.end_char)]
    (finding,) = DEFAULT.extractor.find([note], [spans], ("findings",), [defaults])[0].findings
    if field == "findings":
        return finding
    shared = finding.subject, finding.start, finding.end, finding.text, finding.sentence, finding.section
    if field == "measurements":
        return Measurement(finding.problem, None, None, *shared)
    usual = "current" if field == "medications" else "done"
    return TYPES[field](finding.problem, "no" if finding.certainty == "no" else usual, *shared)


def _filled(doc: Doc, field: str, mention: Any, earlier: Any) -> Any:
    return filled(mention, laid_out(doc)[0], DEFAULT.extractor.lexicon_of(field), earlier)


def _member(field: str, span: Span) -> int | None:
    """The place in the field's group of this span, or of one with the same tokens, such as an entity has."""
    group, tokens = span.doc.spans.get(field, ()), (span.start, span.end)
    if span.id < len(group) and (group[span.id].start, group[span.id].end, group[span.id].id) == (
        *tokens,
        span.id,
    ):
        return span.id
    alike = [i for i, other in enumerate(group) if (other.start, other.end) == tokens]
    return next((i for i in alike if group[i].label == span.label), alike[0] if alike else None)


def _get(field: str, span: Span) -> Any:
    member = _member(field, span)
    return None if member is None else _mention(field, span.doc.spans[field][member])


def _set(field: str, span: Span, mention: Any) -> None:
    """Changes the span's mention, adds it if there was none, or drops it for None."""
    doc, member = span.doc, _member(field, span)
    details = _details(doc)
    details["edited"] = True
    if mention is None:  # a new group, so that a loop over the old one goes on
        doc.spans[field] = [other for i, other in enumerate(doc.spans.get(field, ())) if i != member]
        return
    if not isinstance(mention, TYPES[field]):
        raise TypeError(f"span._.{field[:-1]} takes a {TYPES[field].__name__} or None.")
    if not span.start_char <= mention.start < mention.end <= span.end_char:
        mention = replace(mention, start=span.start_char, end=span.end_char)
    group = doc.spans.setdefault(field)
    stored = None if member is None else _stored(field, group[member])
    place = stored[0] if stored else len(details[field])
    mention = _filled(doc, field, mention, stored and stored[1])
    details[field][place : place + 1] = [_encode(mention)]
    new = _span(doc, (span.start, span.end), field, mention, place)
    if member is None:
        group.append(new)
    else:
        group[member] = new


Doc.set_extension("note_date", default=None, force=True)
Doc.set_extension("note", getter=note_of, force=True)
for _field in TYPES:
    Span.set_extension(_field[:-1], getter=partial(_get, _field), setter=partial(_set, _field), force=True)
