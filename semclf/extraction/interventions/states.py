"""How a state word, such as "stopped" or "scheduled", reaches through a clause or a list to its mentions.

A word of the class `ahead` speaks of what follows it, one of the class `behind` of what it is the predicate
of, and one of the class `either` of both. A `near` word speaks only of the list that it directly leads,
and a `noun` only of the one that it directly follows. Any of them can be governed by a state word or a
`governor` before it, as in "will not be stopping".
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct

from semclf.errors import SemclfError
from semclf.extraction.scan.grammar import Grammar
from semclf.extraction.scan.knowledge import Entry
from semclf.extraction.scan.phrases import Scan

STATE_CLASSES = "ahead behind either near noun governor link halt condition it from"
"""The first classes of both grammars, so that the patterns here serve both."""
_grammar = Grammar(STATE_CLASSES)
pattern = _grammar.pattern

WORDS = "ahead behind either noun condition"
BOUNDS = "contrast cause from who which halt report verb shield with onset order"
JOINTS = "comma and or"
FINITE = "copula pronoun it governor"
IN_ITEM = f"[^ {WORDS} {BOUNDS} {JOINTS} {FINITE}]"
NEXT_ITEM = f"([{JOINTS}]{{1,2}} (?! participle) {IN_ITEM}{{0,9}})"

STATE_WORD = pattern(f"[{WORDS} near governor]")
NEAR = pattern("(near [article word link adverb region place colon number]{0,2} | governor link?) $")
AHEAD = pattern(
    f"""[ahead either condition] (?! [{JOINTS} it]) [^ {WORDS} {BOUNDS} {JOINTS}]{{0,9}}
        {NEXT_ITEM}{{0,20}} $"""
)
LISTED = pattern(
    f"""({IN_ITEM}{{0,24}} ({NEXT_ITEM}{{1,20}} | with article?)
         | ((?! [to preposition span near]) {IN_ITEM}){{0,8}}) $"""
)
"""What may stand between two mentions of one list, such as the first one's dose."""
PREDICATE = pattern(
    f"""(?P<details> [^ {WORDS} {BOUNDS} and or {FINITE}]{{0,20}}?) (?P<which> which pronoun?)?
        (?P<verbs> ([copula governor adverb link] | to (?= copula) | [ahead either] (?= to? copula)){{0,6}})
        (?P<word> [behind either noun])"""
)
REFERRED = pattern(
    """(?= [ahead either it article pronoun contrast which])
      ((?P<active> [ahead either]) it (?! [word problem])
       | (it | article (?= copula)) [copula adverb governor link]{1,3} (?P<passive> either) (?! [problem to])
       | [pronoun contrast] [copula adverb link]{0,2} (?P<alone> either)
            (?= [end cause about number lately] | preposition [year month])
       | which [pronoun governor] [copula adverb governor link to]{0,4} (?P<relative> ahead)
            (?= [end comma cause]))"""
)
"""As in "but she stopped it", "it was stopped", "but she declined" and "which we will stop"."""
ASIDE = pattern("comma | [open colon dash] $")
"""What keeps a predicate to one item of a list, as in "aspirin, Plavix (stopped)"."""
OBJECT = pattern("[article word problem gerund pronoun it link region place ahead]")
GOVERNED = pattern(f"[{WORDS} near governor] [copula adverb to pronoun article of which link]{{0,4}} $")
CONJOINED = pattern(f"[^ {WORDS} {BOUNDS} {FINITE}]{{0,12}} [{JOINTS} slash open] [article region]? $")
LONGEST_CHAIN = 4
COPULA, COMMA, AND, BEHIND, NOUN = _grammar.kinds("copula comma and behind noun")
MARKS = _grammar.kinds("colon dash open")


class StateVerdict(Struct, frozen=True, gc=False):
    """A state, with the offsets of the words that give it."""

    state: str
    action: str
    start: int
    end: int


class DraftMention(Struct, gc=False):
    """A mention in the making. Its phrases run from `first` to before `last`."""

    name: str
    concept: str
    """The name, or for an unlisted one the concept that it is a kind of, if any."""
    first: int
    last: int
    verdict: StateVerdict | None = None


class States(NamedTuple):
    """The states of one kind of mention."""

    names: tuple[str, ...]
    default: str
    """That of a mention which no word reaches. A word with this state changes no other that it governs."""
    governed: Mapping[tuple[str, str], str]
    """What one state makes of an action or a state that it governs, where it does not simply win."""
    sections: Mapping[str, str]
    """The state of a mention in each of these sections, where no word reaches it."""
    own_section: str
    """The section whose header may hold a state word, as "Past medications" does."""

    def check(self, entries: Iterable[Entry]) -> None:
        """A user's state word must give one of these states."""
        for entry in entries:
            if STATE_WORD.match(entry.kind) and entry.value.partition(" ")[0] not in self.names:
                raise SemclfError(
                    f"A word list gives a state word the value '{entry.value}'. Use: {', '.join(self.names)}."
                )

    def reach(self, scan: Scan, drafts: Sequence[DraftMention], lo: int, hi: int) -> None:
        """Gives a verdict to each mention of a sentence that a state word reaches."""
        kinds = scan.kinds
        if not STATE_WORD.search(kinds, lo, hi):
            return
        verdict, after = None, lo
        for index, draft in enumerate(drafts):
            first, last = draft.first, draft.last
            lead = NEAR.search(kinds, max(after, first - 3), first) or AHEAD.search(kinds, after, first)
            if lead:
                verdict = self.verdict(scan, lead.start(), after)
            elif verdict and not LISTED.match(kinds, after, first):
                verdict = None
            draft.verdict, after = verdict, last
            limit = drafts[index + 1].first if index + 1 < len(drafts) else hi + 1
            if STATE_WORD.search(kinds, last, limit):
                after = self._reach_back(scan, drafts, index, limit)

    def _reach_back(self, scan: Scan, drafts: Sequence[DraftMention], index: int, limit: int) -> int:
        """Lets the words after a mention speak of it and of its list. Gives the first that is not spent."""
        kinds, draft = scan.kinds, drafts[index]
        spent = last = draft.last
        if (tail := PREDICATE.match(kinds, last, limit)) and _is_predicate(kinds, tail):
            word = tail.start("word")
            verdict = self.verdict(scan, word, last)
            if self._overrules(kinds, draft, tail, verdict):
                spent = word + 1
                alone = tail["which"] or ASIDE.search(tail["details"])
                shared = not (alone or scan.any_has(range(last, word), "singular"))
                for subject in _listed_before(kinds, drafts, index) if shared else (draft,):
                    subject.verdict = verdict
        if referred := REFERRED.search(kinds, spent, limit):
            verdict = self.verdict(scan, referred.start(referred.lastgroup or 0), last)
            if verdict.state != self.default:
                draft.verdict = verdict
        return spent

    def _overrules(self, kinds: str, draft: DraftMention, tail: re.Match[str], verdict: StateVerdict) -> bool:
        """A participle does not, in "will get a line placed" and "no CT was performed"."""
        if not draft.verdict or tail["which"] or kinds[tail.start("word")] in (BEHIND, NOUN):
            return True
        if draft.verdict.state == "no" and kinds[draft.first - 1] not in (COMMA, AND):
            return False
        return COPULA in tail["verbs"] or verdict.state != self.default

    def verdict(self, scan: Scan, word: int, lo: int) -> StateVerdict:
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
            elif exception := self.governed.get((mood, action)) or self.governed.get((mood, state)):
                state, action = exception, ""
            else:
                state, action = mood, outer_action or action
        return StateVerdict(state, action, scan.starts[first], scan.ends[word])


def _is_predicate(kinds: str, tail: re.Match[str]) -> bool:
    """In "on aspirin, stopped smoking", the participle has an object of its own."""
    word, details = tail.start("word"), tail["details"]
    if kinds[word] == NOUN:
        return not (tail[0][:-1].strip(MARKS))
    if tail["which"]:
        return True
    if COPULA in tail["verbs"]:
        return not details.endswith(COMMA)
    return (kinds[word] == BEHIND and COMMA not in details[:-1]) or not OBJECT.match(kinds, word + 1)


def _listed_before(kinds: str, drafts: Sequence[DraftMention], index: int) -> Iterator[DraftMention]:
    """A mention and those before it in its list, back to one that has a predicate of its own."""
    yield drafts[index]
    while index and CONJOINED.match(kinds, drafts[index - 1].last, drafts[index].first):
        index -= 1
        yield drafts[index]
