"""A sentence with its mentions, and which of them a word beside them belongs to."""

from bisect import bisect_left

from semclf.extraction.scan.grammar import KINDS, kinds, pattern
from semclf.extraction.scan.phrases import DraftFinding, Scan

COMMA, AND = kinds("comma and")
FINITE = kinds("verb copula report pronoun")
BOUNDS = kinds("comma contrast who which open close colon cause")
TREATED = kinds("span shield of")
LONGEST_CLAUSE = 24
NEAR = pattern(
    """[article adverb of colon word participle degree course region place cue carrier number slash
        unit]{0,3} $"""
)
ASIDE = pattern("[open comma colon] [participle onset]? preposition? $")
"""As in "stroke (1998)" and "stroke, treated in 1998"."""
ENDS = pattern("symbol $")
ALTERNATIVE = pattern("(or | slash) $")
LISTED = pattern("close? (?P<comma> comma)? (?P<word> [and or slash open])? [article word participle]{0,3} $")
LINK = pattern(
    """[article adverb of preposition to word participle place region copula carrier number cue degree
        open close onset span unit symbol measure harmless per]{0,8}
       ([cause and] [article word abnormal place]{1,3} copula{1,2} | question article)?
       [colon dash question]{0,2} adverb? $"""
)


class Clauses:
    """Its phrases run from `lo` to before `hi`."""

    __slots__ = ("at", "heads", "hi", "kinds", "lo", "mentions", "muted", "scan")

    def __init__(self, scan: Scan, mentions: list[DraftFinding], lo: int, hi: int) -> None:
        self.scan, self.kinds, self.mentions, self.lo, self.hi = scan, scan.kinds, mentions, lo, hi
        self.at = {mention.head: mention for mention in mentions}
        self.heads = list(self.at)
        self.muted: set[int] = set()
        """Cues that lie in the scope of a stronger one."""

    def next(self, cue: int) -> list[DraftFinding]:
        """The mention that the cue stands before, and its alternatives."""
        mentions, index = self.mentions, bisect_left(self.heads, cue + 1)
        if index == len(mentions):
            return []
        reached = [mentions[index]]
        first = min(part.first for part in (reached[0], *reached[0].twins))
        if not NEAR.match(self.kinds, min(cue + 1, first), first):
            return []
        while (index := index + 1) < len(mentions):
            if not ALTERNATIVE.match(self.kinds, reached[-1].last, mentions[index].first):
                break
            reached.append(mentions[index])
        return reached

    def back(self, cue: int, whole_list: bool = True) -> list[DraftFinding]:
        """The mention of which the cue is the predicate, and those that are listed with it."""
        mentions, index = self.mentions, bisect_left(self.heads, cue) - 1
        if index < 0 or not LINK.match(self.kinds, min(mentions[index].last, cue), cue):
            return []
        reached = [mentions[index]]
        singular = self.scan.any_has(range(reached[0].last, cue), "singular")
        if singular and AND in self.kinds[reached[0].last : cue]:
            return []
        while whole_list and (index := index - 1) >= 0:
            link = LISTED.match(self.kinds, mentions[index].last, reached[-1].first)
            compound = link and not link[0] and len(reached) == 1  # "tumor perforation"
            if not link or not (link["word"] or compound or (link["comma"] and len(reached) > 1)):
                break
            if link["word"] == AND and (singular or (link["comma"] and "certainty" in mentions[index].said)):
                break  # "has a cough and pneumonia was ruled out"
            reached.append(mentions[index])
        return reached

    def around(self, first: int, last: int) -> tuple[list[DraftFinding], list[DraftFinding]]:
        """The mentions that an adverbial may belong to: those before it in its clause, and those after."""
        classes, start = self.kinds, self._clause_start(first)
        before = self._between(start, first)
        if not before and start > self.lo and ASIDE.match(classes, start - 1, first):
            closed = last >= self.hi or classes[last] in BOUNDS or ENDS.match(classes, last, self.hi)
            before = self.back(start - 1, whole_list=False) if closed else []
        end = last + (start == self.lo and classes[last] == COMMA)  # "In 1998, ..."
        while end < min(self.hi, last + LONGEST_CLAUSE) and classes[end] not in BOUNDS:
            if (classes[end] == AND and classes[end + 1] in FINITE) or (
                classes[end] == KINDS["with"] and end > last
            ):
                break
            end += 1
        return before, self._between(last, end)

    def _clause_start(self, first: int) -> int:
        classes = self.kinds
        for start in range(first, max(self.lo, first - LONGEST_CLAUSE), -1):
            before, cue = classes[start - 1], self.scan.entry(start - 1).cue
            if before in BOUNDS or before == KINDS["pronoun"]:
                return start
            if before == AND and (
                classes[start] in FINITE or (start == first and self.scan.entry(first).cue)
            ):
                return start
            if cue and cue.field == "status" and cue.scope in ("list", "phrase") and start < first:
                return start  # "CAD status post stenting in 2006" does not date the CAD
        return max(self.lo, first - LONGEST_CLAUSE)

    def _between(self, first: int, last: int) -> list[DraftFinding]:
        return self.mentions[bisect_left(self.heads, first) : bisect_left(self.heads, last)]


def is_known(scan: Scan, mention: DraftFinding, cue: int) -> bool:
    """In "possibly related to her lupus", the doubt is not about the lupus."""
    named = KINDS["copula"] not in scan.kinds[mention.first : mention.last]  # not "her knee is swollen"
    return named and scan.any_has(range(max(cue + 1, mention.first - 2), mention.first), "known")


def is_under_care(scan: Scan, mention: DraftFinding) -> bool:
    """In "had an injection for her pain in May", it is the injection that is past."""
    if not scan.has(mention.first - 1, "possessive"):
        return False
    treated = scan.kinds[mention.first - 2] in TREATED or scan.has(mention.first - 2, "relieves")
    return treated and not (mention.problem.habit or any(map(mention.problem.is_a, ("disease", "injury"))))
