"""How far a cue reaches in its sentence. Scope follows clauses and lists, and has no fixed length.

A walk ends at the next cue of its own sort, which takes over, so the work is linear in the sentence.
"""

from bisect import bisect_left
from collections.abc import Iterator

from semclf.extraction.cues import CueRule
from semclf.extraction.grammar import KINDS, SEPARATORS, kinds, pattern
from semclf.extraction.scan import Mention, Scan

COMMA, AND, OR, COLON, OPEN, CLOSE, CONTRAST, WHICH, WHO, PRONOUN, REPORT, ORDER, PARTICIPLE, CAUSE, WITH = (
    kinds("comma and or colon open close contrast which who pronoun report order participle cause with")
)
VERB, CARRIER, SHIELD = kinds("verb carrier shield")
FINITE = kinds("verb copula report pronoun")
ENDS = kinds("contrast who")
PAUSES = kinds("cause with which onset span shield")
NOUNS = kinds("word cue place")
JOINTS = SEPARATORS + FINITE + ENDS + PAUSES + kinds("colon open close order participle")
BOUNDS = kinds("comma contrast who which open close colon")
CLOSED_LIST = pattern("[^ contrast who verb copula report pronoun colon ]{0,80}? or")
"""A list that ends in "or" is one list, whatever its items begin with."""
FRESH_ITEM = pattern("and? (?: degree | some | frequency | number | cue | with | lately | adverb )")
ACTS = pattern("participle (?: preposition | to | article | pronoun | with | adverb | number | region word )")
NEAR = pattern(
    "(?: article | adverb | of | colon | word | participle | degree | course | region | place | cue | carrier | number ){0,3} $"
)
JOINED = pattern("(?: or | slash ) $")
LISTED = pattern(
    "close? (?P<comma> comma )? (?P<word> and | or | slash )? (?: article | word | participle ){0,3} $"
)
LINK = pattern(
    "(?: article | adverb | of | preposition | to | word | participle | place | region | copula | carrier | number"
    " | cue | degree | open | close | span | unit | symbol | measure | harmless ){0,8} (?: colon | dash )? adverb? $"
)


class Clauses:
    """A sentence with its mentions."""

    __slots__ = ("at", "heads", "hi", "kinds", "lo", "mentions", "muted", "scan")

    def __init__(self, scan: Scan, mentions: list[Mention], lo: int, hi: int) -> None:
        self.scan, self.kinds, self.mentions, self.lo, self.hi = scan, scan.kinds, mentions, lo, hi
        self.at = {mention.head: mention for mention in mentions}
        self.heads = list(self.at)
        self.muted: set[int] = set()
        """Cues that lie in the scope of a stronger one: "no opacity to suggest pneumonia"."""

    def forward(self, cue: int, rule: CueRule, whole_list: bool = True) -> list[Mention]:
        """The mentions from the cue to the end of its clause."""
        classes, at, hi, scan = self.kinds, self.at, self.hi, self.scan
        field, value = rule.values[0]
        negates, supposes = value == "no", value == "hypothetical"
        reached: list[Mention] = []
        paused, fresh, depth, closed = "", False, 0, -1
        for i in range(cue + 1, min(hi, self.heads[-1] + 1)):
            kind = classes[i]
            if kind in JOINTS:
                listed = classes[i - 1] in SEPARATORS
                if depth and kind in ENDS + FINITE:
                    paused = OPEN  # an aside with a clause of its own
                elif kind in ENDS or (kind == CLOSE and not depth):
                    break
                elif kind in FINITE or (kind == PARTICIPLE and listed and ACTS.match(classes, i, hi)):
                    if supposes:
                        if kind == PRONOUN and classes[i - 1] in (COMMA, AND):
                            break
                    elif paused != WHICH:
                        # The cue's own clause may have a verb: "denies that he has", "no reported".
                        if (
                            reached
                            or listed
                            or (kind == VERB and negates and classes[i - 1] in NOUNS and i > cue + 1)
                        ):
                            break
                elif kind in SEPARATORS:
                    if kind == COMMA and not depth:
                        if closed < i and (found := CLOSED_LIST.match(classes, i, hi)):
                            closed = found.end()
                        if closed < i and self._list_ends(i, rule, whole_list, bool(reached)):
                            break
                    if paused == SHIELD and classes[i - 1] == KINDS["problem"]:
                        break  # "no change in the effusion or the atelectasis"
                    if kind == OR or (kind == COMMA and (closed > i or not negates)):
                        paused = ""
                    fresh = kind != OR and closed < i
                elif kind in PAUSES:
                    if kind == SHIELD:
                        paused = kind if negates else paused
                    elif kind == WHICH and not reached:
                        pass  # "denies that she fell"
                    elif (
                        value not in ("history", "family")
                        and (reached or negates or value == "previous")
                        and i not in at
                    ):
                        paused = paused if paused == SHIELD else kind
                elif kind == ORDER:
                    if (listed or reached) and classes[i - 1] not in (OR, KINDS["to"]):
                        break
                elif kind == COLON:
                    if reached:
                        break
                elif kind != PARTICIPLE:
                    depth += 1 if kind == OPEN else -1
                    paused = "" if paused == OPEN else paused
            other = scan.entries[scan.values[i]].cue
            if other and other.scope in ("list", "phrase", "both", "verb") and not depth:
                other_field, other_value = other.values[0]
                if other_value == value and other.scope == rule.scope:
                    break
                if other_value == "unk" or (
                    field == "status" and other_value == "low" and other.scope == "list"
                ):
                    if not supposes and (reached or i > cue + 2):
                        break
                elif other_field == field:
                    if not paused and (
                        supposes or (negates and not fresh and other_value in ("moderate", "low"))
                    ):
                        self.muted.add(i)
                    elif other.scope == "list" or negates:
                        break
            if i in at and not paused:
                reached.append(at[i])
        return reached

    def _list_ends(self, comma: int, rule: CueRule, whole_list: bool, reached: bool) -> bool:
        """Whether the cue stops at this comma, which no "or" follows."""
        if not whole_list:
            return True
        if rule.values[0][1] == "hypothetical":  # the main clause, after its condition
            return self.kinds[comma + 1] == CARRIER
        if rule.values[0][1] != "no":
            return False
        # "No pets, smokes daily"; "no fever, mild cough"
        return bool(FRESH_ITEM.match(self.kinds, comma + 1, self.hi)) or (
            not reached and self._no_problem_before(comma)
        )

    def _no_problem_before(self, comma: int) -> bool:
        following = self.heads[bisect_left(self.heads, comma)]
        return self.kinds.find(COMMA, comma + 1, following) < 0 and self.kinds[following + 1] != AND

    def next(self, cue: int) -> list[Mention]:
        """The mention that the cue stands before, and its alternatives."""
        index = bisect_left(self.heads, cue + 1)
        if index == len(self.heads):
            return []
        mention = self.mentions[index]
        if not NEAR.match(self.kinds, min(cue + 1, mention.first), mention.first):
            return []
        reached = [mention]
        while index + 1 < len(self.heads) and JOINED.match(
            self.kinds, reached[-1].last, self.mentions[index + 1].first
        ):
            index += 1
            reached.append(self.mentions[index])
        return reached

    def back(self, cue: int, whole_list: bool = True) -> list[Mention]:
        """The mention of which the cue is the predicate, and those that are listed with it."""
        index = bisect_left(self.heads, cue) - 1
        if index < 0 or not LINK.match(self.kinds, min(self.mentions[index].last, cue), cue):
            return []
        reached, joined = [self.mentions[index]], False
        while index and whole_list:
            index -= 1
            link = LISTED.match(self.kinds, self.mentions[index].last, reached[-1].first)
            if not link or not (link["word"] or (link["comma"] and joined)):
                break
            if link["comma"] and link["word"] == AND and "certainty" in self.mentions[index].said:
                break
            joined = True
            reached.append(self.mentions[index])
        return reached

    def around(self, first: int, last: int) -> Iterator[list[Mention]]:
        """The mentions that an adverbial may belong to: those before it in its clause, then those after."""
        classes, start = self.kinds, first
        while start > self.lo and first - start < 24 and classes[start - 1] not in BOUNDS + PRONOUN + CAUSE:
            if classes[start - 1] == AND and (start == first or classes[start] in FINITE):
                break
            start -= 1
        if start == first and start > self.lo and classes[start - 1] in (OPEN, COMMA, COLON):
            yield self.back(start - 1, whole_list=False) if last == self.hi or classes[last] in BOUNDS else []
        else:
            yield self.mentions[bisect_left(self.heads, start) : bisect_left(self.heads, first)]
        end = last + (start == self.lo and classes[last] == COMMA)
        while end < self.hi and end - last < 24 and classes[end] not in BOUNDS + CAUSE + WITH * (end > last):
            if classes[end] == AND and classes[end + 1] in FINITE:
                break
            end += 1
        yield self.mentions[bisect_left(self.heads, last) : bisect_left(self.heads, end)]
