"""Check boxes. An option that is not ticked says nothing, or denies the problem that it names."""

from semclf.extraction.assertion.clauses import Clauses
from semclf.extraction.scan.grammar import kinds

TICKED, UNTICKED = BOXES = kinds("ticked unticked")


def read_boxes(clauses: Clauses) -> list[tuple[int, int]]:
    """Mutes the cues of options, and returns each head with the box or cue that answers for it."""
    classes, lo, hi = clauses.kinds, clauses.lo, clauses.hi
    boxes = [i for i in range(lo, hi) if classes[i] in BOXES]
    clauses.muted.update(boxes)
    if boxes[-1] < hi - 1:  # of two together, the first is for yes
        boxes = [box for box in boxes if classes[box - 1] not in BOXES]
    if boxes[-1] == hi - 1:  # each box stands behind its option
        marks = [i for i in range(lo, boxes[0]) if classes[i] in kinds("colon question")]
        edges = [marks[-1] if marks else lo - 1, *boxes]
        options = [range(edges[k] + 1, box) for k, box in enumerate(boxes)]
    else:
        options = [range(box + 1, end) for box, end in zip(boxes, [*boxes[1:], hi], strict=True)]

    label = next((head for head in reversed(clauses.heads) if head < options[0].start), None)
    answers, answered = [], False
    for box, option in zip(boxes, options, strict=True):
        cues = [i for i in option if clauses.scan.entry(i).cue]
        heads = [i for i in option if i in clauses.at]
        named = heads and clauses.at[heads[0]].first <= option.start + len(cues)
        named = named and "\n" not in clauses.scan.words(box, heads[0] + 1)
        if named and classes[clauses.at[heads[0]].last] not in kinds("colon question"):
            answered = True
            answers += [(head, box) for head in heads if classes[box] == UNTICKED or not cues]
            continue
        clauses.muted.update(cues)
        if classes[box] == TICKED and label is not None:
            answered = True
            answers += [(label, cue) for cue in cues]
        if heads:  # the next question
            label = heads[-1]
    if label is not None and not answered:
        start, end = clauses.scan.starts[boxes[0]], clauses.scan.ends[boxes[0]]
        clauses.at[label].said["certainty"] = "hypothetical", start, end
    return answers
