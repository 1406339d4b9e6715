"""How a state word, such as "stopped" or "scheduled", reaches through a clause or a list to its mentions.

A word of the class `ahead` speaks of what follows it, one of the class `behind` of what it is the predicate
of, and one of the class `either` of both. A `near` word speaks only of the list that it directly leads.
Any of them can be governed by a state word or a `governor` before it, as in "will not be stopping".
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct

from semclf.extraction.scan.grammar import Grammar
from semclf.extraction.scan.phrases import Scan
from semclf.notes import Cue

STATE_CLASSES = "ahead behind either near governor link halt condition"
"""The first classes of both grammars, so that the patterns here serve both."""
_grammar = Grammar(STATE_CLASSES)
pattern = _grammar.pattern

WORDS = "ahead behind either near condition"
BOUNDS = "contrast cause who which halt report verb shield with onset order"
JOINTS = "comma and or"
IN_ITEM = f"[^ {WORDS} {BOUNDS} {JOINTS} copula pronoun governor]"
LATER_ITEMS = f"([{JOINTS}]{{1,2}} (?! participle) {IN_ITEM}{{0,9}}){{0,20}}"
AHEAD = pattern(
    f"""[ahead either condition] (?! [{JOINTS} end]) [^ {WORDS} {BOUNDS} {JOINTS}]{{0,9}} {LATER_ITEMS} $
        | near [article word adverb region place colon]{{0,2}} $"""
)
LISTED = pattern(f"{IN_ITEM}{{0,24}} {LATER_ITEMS} (with article?)? $")
"""What may stand between two mentions of one list, such as the first one's dose."""
PREDICATE = pattern(
    f"""(?P<details> [^ {WORDS} {BOUNDS} and or copula pronoun governor]{{0,20}}?)
        (?P<which> comma? [which open])?
        (?P<verbs> ([copula governor adverb link] | to (?= [copula link])
                   | [ahead either] (?= to? copula)){{0,6}})
        (?P<word> [behind either])"""
)
OBJECT = pattern("[article word problem gerund pronoun link region place ahead]")
GOVERNED = pattern(f"[{WORDS} governor] [copula adverb to pronoun article of which link]{{0,4}} $")
CONJOINED = pattern(f"[^ {WORDS} {BOUNDS} copula pronoun]{{0,12}} [{JOINTS} slash open] article? $")
STATE_WORD = pattern(f"[{WORDS}]")
LONGEST_CHAIN = 4
COPULA, COMMA, BEHIND = _grammar.kinds("copula comma behind")


class Verdict(Struct, frozen=True, gc=False):
    """A state, with the offsets of the words that give it."""

    state: str
    action: str
    start: int
    end: int

    def cue(self, text: str) -> Cue:
        return Cue("state", self.start, self.end, text[self.start : self.end])


class Draft(Struct, gc=False):
    """A mention in the making. Its phrases run from `first` to before `last`."""

    name: str
    concept: str
    """The name, or for an unlisted one the concept that it is a kind of, if any."""
    first: int
    last: int
    verdict: Verdict | None = None


class States(NamedTuple):
    """The states of one kind of mention."""

    default: str
    """That of a mention which no word reaches. A word with this state governs no other."""
    governed: Mapping[tuple[str, str], str]
    """What one state makes of another that it governs, where the first does not simply win."""
    sections: Mapping[str, str]
    """The state of a mention in each of these sections, where no word reaches it."""
    shared: Mapping[tuple[str, str], str]
    """The state that each field and value of the cues for problems amounts to."""

    def reach(self, scan: Scan, drafts: Sequence[Draft], lo: int, hi: int) -> None:
        """Gives a verdict to each mention of a sentence that a state word reaches."""
        kinds = scan.kinds
        if not STATE_WORD.search(kinds, lo, hi):
            return
        verdict, after = None, lo
        predicates = []
        for index, draft in enumerate(drafts, 1):
            if lead := AHEAD.search(kinds, after, draft.first):
                verdict = self.verdict(scan, lead.start(), after)
            elif verdict and not LISTED.match(kinds, after, draft.first):
                verdict = None
            draft.verdict, after = verdict, draft.last
            tail = PREDICATE.match(kinds, after, drafts[index].first if index < len(drafts) else hi)
            if tail and _is_predicate(kinds, tail.start("word"), tail["verbs"], tail["details"]):
                alone = tail["which"] or COMMA in tail["details"] or _singular(scan, after, tail.end())
                predicates.append((index - 1, self.verdict(scan, tail.start("word"), after), alone))
                if COPULA in tail["verbs"]:
                    verdict = None
        for index, verdict, alone in predicates:
            drafts[index].verdict = verdict
            while not alone and index and CONJOINED.match(kinds, drafts[index - 1].last, drafts[index].first):
                index -= 1
                drafts[index].verdict = verdict

    def verdict(self, scan: Scan, word: int, lo: int) -> Verdict:
        """What a state word says, once the words that govern it have had their say."""
        state, _, action = scan.entry(word).value.partition(" ")
        first = word
        for _ in range(LONGEST_CHAIN):
            if not (outer := GOVERNED.search(scan.kinds, max(lo, first - 5), first)):
                break
            first = outer.start()
            mood, _, outer_action = scan.entry(first).value.partition(" ")
            if mood == self.default:
                action = action or outer_action
            else:
                governed = self.governed.get((mood, state), mood)
                action = outer_action if governed == mood else action if governed == state else ""
                state = governed
        return Verdict(state, action, scan.starts[first], scan.ends[word])


def _is_predicate(kinds: str, word: int, verbs: str, details: str) -> bool:
    """In "on aspirin, stopped smoking", the participle has an object of its own."""
    if COPULA in verbs:
        return COMMA not in details[-1:]
    return (kinds[word] == BEHIND and COMMA not in details[:-1]) or not OBJECT.match(kinds, word + 1)


def _singular(scan: Scan, first: int, last: int) -> bool:
    return scan.any_has(range(first, last), "singular")
