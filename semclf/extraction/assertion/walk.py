"""How far forward a cue reaches. Scope follows clauses and lists, and has no fixed length.

A walk ends at the next cue of its own sort, which takes over, so the work is linear in the sentence.
"""

from bisect import bisect_left

from semclf.extraction.assertion.clauses import FINITE, Clauses, is_known
from semclf.extraction.lexicon.cues import HEDGES, CueRule
from semclf.extraction.scan.grammar import KINDS, SEPARATORS, kinds, pattern
from semclf.extraction.scan.phrases import DraftFinding

COMMA, AND, OR, OPEN, WHICH, SHIELD, CARRIER, WORD = kinds("comma and or open which shield carrier word")
CLOSED_LIST = pattern("[^ contrast who verb copula report pronoun colon ]{0,80}? or")
"""A list that ends in "or" is one list, whatever its items begin with."""
FRESH_ITEM = pattern("and? (degree | some | frequency | number | cue | with | lately | adverb | place dash)")
INTERRUPTS = kinds("copula comma")
ASIDE = pattern("(copula | comma [^ problem comma end ]{1,5}) comma (?= article)")
"""As in "denies, for now, any pain"."""
STATEMENT = pattern("problem (adverb participle | [adverb word]? change) | carrier participle")
OWN_TIME = pattern("span about? [number article]{1,2} unit | onset [lately number]")
MEASURED = pattern("[copula verb word]{1,2} [about preposition]? number")
RISK_ITEM = pattern("[^ contrast verb copula report pronoun order ]{1,12} (contrast | $)")
BARE_ITEM = pattern("and? [course region place]{0,2} problem ([contrast comma] | $)")
NOUN_THEN_CLAUSE = pattern(
    "[word place gerund dose] [verb pronoun] | cue (verb | copula [participle carrier])"
)
SUBJECT = pattern(
    """[article degree course region place word]{0,3} [problem word] (and place? problem)?
       adverb? [copula verb]"""
)
ACTS = pattern("participle (preposition | to | article | pronoun | with | adverb | number | region word)")
OPENS_STATEMENT = "known", "indefinite", "only"
DEEPEST = 3
WALKING = "list", "phrase", "both", "verb", "clause", "workup"
FRAMED = "opening", "order", "topic"
"""Such a word may be no cue, so a walk of its sort goes on past it and speaks for it."""


class Walk:
    """Each method for a joint of the sentence tells whether the scope ends there."""

    __slots__ = ("clauses", "closed", "cue", "depth", "fresh", "kinds", "paused", "reached", "rule", "value")

    def __init__(self, clauses: Clauses, cue: int, rule: CueRule) -> None:
        self.clauses, self.kinds, self.cue, self.rule = clauses, clauses.kinds, cue, rule
        self.value = rule.value
        self.reached: list[DraftFinding] = []
        self.paused = ""  # the joint that opened a phrase which the cue does not govern
        self.depth = 0  # of brackets
        self.closed = -1  # where the "or" that closes the list stands
        self.fresh = False  # whether an item has begun that may be a statement of its own

    def mentions(self) -> list[DraftFinding]:
        at, scan, classes = self.clauses.at, self.clauses.scan, self.kinds
        entries, values = scan.entries, scan.values
        aside = classes[self.cue + 1] in INTERRUPTS and ASIDE.match(classes, self.cue + 1)
        for i in range(aside.end() if aside else self.cue + 1, self.clauses.heads[-1] + 1):
            ends = classes[i] in JOINTS and JOINTS[classes[i]](self, i)
            ends = ends or ((other := entries[values[i]].cue) is not None and self._meets(i, other))
            if ends or (i in at and self._meets_mention(at[i])):
                if scan.trace:
                    scan.trace.ended[self.cue] = i
                break
        return self.reached

    def _meets_mention(self, mention: DraftFinding) -> bool:
        if self.paused:
            if trace := self.clauses.scan.trace:
                trace.passed[self.cue].append((mention.head, self.kinds.rfind(self.paused, 0, mention.head)))
        elif self.reached and self.value == "no" and "change" in mention.said:
            return True  # "denies smoking (quit in May)"
        elif not (self.value == "hypothetical" and self._exists(mention)):
            self.reached.append(mention)
        return False

    def _exists(self, mention: DraftFinding) -> bool:
        """In "if the rash spreads" there is a rash. In "if the fever is 101" there need be no fever."""
        known = mention.problem.name and is_known(self.clauses.scan, mention, mention.first - 2)
        return bool(known) and not MEASURED.match(self.kinds, mention.last)

    def _contrast(self, i: int) -> bool:
        """In brackets it only opens an aside, and semicolons may divide a list."""
        scan = self.clauses.scan
        if scan.has(i, "hard") and not self.depth:
            if self._lists_risks():
                self.paused = ""
                return not RISK_ITEM.match(self.kinds, i + 1, self.clauses.hi)
            if self.value == "history" or self.kinds[self.cue + 1] == KINDS["colon"]:
                return not BARE_ITEM.match(self.kinds, i + 1, self.clauses.hi)
        self.paused = OPEN
        return not self.depth

    def _lists_risks(self) -> bool:
        return "enumerates" in self.rule.tags

    def _finite(self, i: int) -> bool:
        """A new clause, unless it is the cue's own: "denies that he has", "no reported"."""
        kind, before = self.kinds[i], self.kinds[i - 1]
        if self.depth:
            return self._contrast(i)
        if self.value == "hypothetical":
            joint = i - 1 - (before == KINDS["article"])
            reason = (self.reached or before == KINDS["cause"]) and self.clauses.scan.has(joint, "because")
            return kind == KINDS["pronoun"] and bool(reason or self.kinds[joint] in (COMMA, AND))
        if self.value == "now" and kind == KINDS["pronoun"]:
            return True  # "continues to limp because he fell"
        if self.paused == WHICH or (before == OR and kind == KINDS["verb"]):
            return False
        after_noun = i > self.cue + 1 and NOUN_THEN_CLAUSE.match(self.kinds, i - 1) is not None
        after_noun = after_noun and self.value == "no" and "correlative" not in self.rule.tags
        return bool(self.reached) or before in SEPARATORS or after_noun

    def _participle(self, i: int) -> bool:
        """As in "no LOC, landed on his arm"."""
        return self.kinds[i - 1] in SEPARATORS and bool(ACTS.match(self.kinds, i)) and self._finite(i)

    def _gerund(self, i: int) -> bool:
        """In "may be aggravating the pain", the pain is not in doubt."""
        return self.value in HEDGES and self.kinds[i - 1] == KINDS["copula"] and i not in self.clauses.at

    def _article(self, i: int) -> bool:
        """In "nothing eases the pain", the pain is not denied."""
        unknown = self.value == "no" and not self.reached and self.kinds[i - 1] == WORD
        return unknown and self.clauses.scan.has(i, "known")

    def _exception(self, i: int) -> bool:
        """As in "no fever just tired"."""
        return self.value == "no" and i - 1 in self.clauses.at

    def _order(self, i: int) -> bool:
        before = self.kinds[i - 1]
        return bool(self.reached or before in SEPARATORS) and before not in kinds("or to")

    def _separator(self, i: int) -> bool:
        kind = self.kinds[i]
        if kind == COMMA and not self.depth and self.closed < i:
            if found := CLOSED_LIST.match(self.kinds, i, self.clauses.hi):
                self.closed = found.end()
            elif self._list_ends(i):
                return True
        if kind in (COMMA, AND) and self.closed < i and self._new_subject(i + 1):
            return True
        if self.paused == SHIELD and self.kinds[i - 1] == KINDS["problem"]:
            return True  # "no change in the effusion or the atelectasis"
        if kind == OR or (kind == COMMA and (self.closed > i or self.value != "no")):
            self.paused = ""
        self.fresh = kind != OR and self.closed < i
        return False

    def _new_subject(self, i: int) -> bool:
        """In "denies fever and the cough is better", the cue's clause has had its verb."""
        if self.value == "hypothetical":
            return False
        if self.value == "no" and not self.clauses.scan.entry(i).tags.isdisjoint(OPENS_STATEMENT):
            return True
        if not SUBJECT.match(self.kinds, i, self.clauses.hi):
            return False
        if self.value == "history" and self.clauses.scan.has(i, "possessive"):
            return True  # "given his history of ulcers, his pain is treated with ice"
        return any(kind in FINITE for kind in self.kinds[max(self.clauses.lo, self.cue - 3) : self.cue + 1])

    def _list_ends(self, comma: int) -> bool:
        """At a comma that no "or" follows."""
        if self.rule.scope in ("phrase", "both") or self._qualifies():
            return True
        if self.value == "hypothetical":  # the main clause, after its condition
            return self.kinds[comma + 1] == CARRIER or self.clauses.scan.has(comma + 1, "future")
        if self.value != "no":  # in "smoker, family history of stroke, obesity", the cue has one item
            return self.value == "family" and self.kinds.endswith(kinds("problem comma"), 0, self.cue)
        if self.kinds[comma - 1] in kinds("course degree participle region") and not self.reached:
            return False  # "no acute, displaced fracture"
        if STATEMENT.match(self.kinds, comma + 1) or self._is_repeated():
            return True  # "no allergies, asthma well controlled"
        if self.kinds[comma - 1] == CARRIER or FRESH_ITEM.match(self.kinds, comma + 1):
            return True  # "no effusion seen, ..." and "no fever, mild cough"
        head = self.clauses.heads[bisect_left(self.clauses.heads, comma)]
        alone = self.kinds.find(COMMA, comma + 1, min(head, comma + 20)) < 0 and self.kinds[head + 1] != AND
        return alone and (not self.reached or self._stands_alone(self.clauses.at[head]))  # "no pets, smoker"

    def _is_repeated(self) -> bool:
        """In "no rebound, no guarding, tender", each item that is denied has its own cue."""
        scan, cue = self.clauses.scan, self.cue
        earlier = range(max(self.clauses.lo, cue - 4), cue - 1)
        return self.kinds[cue - 1] == COMMA and any(scan.values[i] == scan.values[cue] for i in earlier)

    def _stands_alone(self, item: DraftFinding) -> bool:
        """An item with its own time or side is a statement: "no fever, cough for a week"."""
        scan, after = self.clauses.scan, item.last
        if scan.has(after, "without") and scan.has(self.cue, "without"):
            return True  # "nausea without vomiting, bloating without distension"
        if after < self.clauses.hi and (scan.has(after, "present") or OWN_TIME.match(self.kinds, after)):
            return len(self.reached) == 1
        return self.cue - 1 in self.clauses.at and any(m.name == "region" for m in item.modifiers)

    def _qualifies(self) -> bool:
        """As in a coder's list of diagnoses: "gout without complications, asthma"."""
        return self.cue - 1 in self.clauses.at and any(
            m.problem.is_a("complication") for m in self.reached[:1]
        )

    def _pause(self, i: int) -> bool:
        """In "no pain with coughing or fever", the cough is not denied."""
        kind, value = self.kinds[i], self.value
        if value == "history" and self.reached and self.clauses.scan.entry(i + 1).value in ("new", "worse"):
            return True  # "history of stroke with new weakness"
        if value == "history" and self.reached and self.clauses.scan.any_has(range(i - 2, i), "attends"):
            return kind in kinds("span with")  # "history of gout, here with a cough"
        if self.paused == SHIELD or i in self.clauses.at or value in ("history", "family"):
            return False
        if self._lists_risks() and self.kinds.find(COMMA, i, min(i + 8, self.clauses.hi)) > 0:
            return False
        if kind == SHIELD:
            applies = value != "hypothetical"
        elif kind == WHICH:
            applies = self.kinds[i - 1] == COMMA and self.clauses.scan.has(self.cue, "condition")
        else:
            applies = value == "no" or (value in HEDGES and kind == KINDS["span"])
            applies |= (value, self.rule.scope) == ("previous", "phrase")
        if applies or self.reached:
            self.paused = kind
        return False

    def _colon(self, i: int) -> bool:
        self.paused = "" if self.value in HEDGES else self.paused  # "the differential for the rash: ..."
        return bool(self.reached)

    def _open(self, i: int) -> bool:
        self.depth += 1
        if self.reached and FRESH_ITEM.match(self.kinds, i + 1):
            self.paused = OPEN
        return self.depth > DEEPEST

    def _close(self, i: int) -> bool:
        self.depth -= 1
        self.paused = "" if self.paused == OPEN else self.paused
        return self.depth < 0

    def _meets(self, i: int, other: CueRule) -> bool:
        alike = other.scope == self.rule.scope
        if alike and other.scope in FRAMED:
            self.clauses.muted.add(i)
        walks = other.scope in WALKING or (alike and other.scope == "next")
        return walks and not self.depth and self._rival(i, other)

    def _rival(self, i: int, other: CueRule) -> bool:
        """Whether another cue ends this one. A weaker one in its scope is muted."""
        value, field = self.value, self.rule.field
        if (other.value, other.scope) == (value, self.rule.scope):
            return True
        opens_item = field == "status" and other.scope in ("list", "workup") and other.value in ("low", "no")
        if other.value == "unk" or (opens_item and self.reached):
            return value != "hypothetical" and (bool(self.reached) or i > self.cue + 2)  # "presents with"
        if other.field != field:  # but "no fever hx asthma" runs two statements together
            return value == "no" and other.value == "history" and {i - 1, i + 1} <= self.clauses.at.keys()
        governs = (value == "no" and not self.fresh) or (value == "low" and not self.reached)
        if not self.paused and (value == "hypothetical" or (governs and other.value in HEDGES)):
            self.clauses.muted.add(i)  # "no opacity to suggest pneumonia", "may be consistent with"
            return False
        return other.scope == "list" or value == "no"


JOINTS = {
    kind: joint
    for letters, joint in (
        (kinds("contrast who"), Walk._contrast),
        (FINITE, Walk._finite),
        (kinds("participle"), Walk._participle),
        (kinds("gerund"), Walk._gerund),
        (kinds("article"), Walk._article),
        (kinds("some"), Walk._exception),
        (kinds("order"), Walk._order),
        (SEPARATORS, Walk._separator),
        (kinds("cause with which onset span shield"), Walk._pause),
        (kinds("colon"), Walk._colon),
        (kinds("open"), Walk._open),
        (kinds("close"), Walk._close),
    )
    for kind in letters
}
