"""Follows the people of a note through its sentences, by pronoun, number, age and sex."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import cached_property

from semclf.extraction.assertion.clauses import LONGEST_CLAUSE, Clauses
from semclf.extraction.assertion.owners import SEXES, is_genitive, owners_of
from semclf.extraction.assertion.precedence import say
from semclf.extraction.lexicon.cues import CueRule
from semclf.extraction.scan.grammar import KINDS, kinds, pattern
from semclf.extraction.scan.phrases import DraftFinding, Scan
from semclf.extraction.tables import shipped
from semclf.notes import Patient

PRONOUN, OPEN = kinds("pronoun open")
DETERMINERS = pattern("[article pronoun number ordinal]{0,3} $")
BROUGHT_IN = pattern("[copula verb with of span to preposition gerund participle] [article word]{0,2} $")
LABEL_ENDS, LONGEST_LABEL = kinds("colon end"), 4
SOMEONE = pattern("(^ | [^ copula colon]) article cue (pronoun | preposition article [word harmless])")
AGED = pattern("copula (number [and end comma] | number? harmless) | comma number comma")
DESCRIBED = pattern("copula [article degree course adverb]{0,3} [problem word] | copula article")
"""Someone who is described, and not just present, is still the topic in the next sentence."""
INTRODUCES = pattern("copula [^ problem report pronoun end ]{1,8} end")
PERFECT = kinds("copula copula")
INFANCY, ADOLESCENCE = 1, 12
"""The ages in years at which one is no longer a baby, and may be a mother."""
MOTHERS_AGE_WITHIN = 60
"""In characters."""
OF_A_CHILD = "newborn", "infant-age", "prenatal", "birth"
MOTHERS = CueRule((("subject", "family"),), "person")
IN_A_BABY = {problem: whose for problem, whose in shipped("assertion/mothers", "problem", "whose")}  # noqa: C416


class People:
    """The patient's age and sex are asked for only where they would decide something."""

    def __init__(self, scan: Scan, patient: Callable[[], Patient]) -> None:
        self.scan, self._read_patient = scan, patient
        self._named = scan.all_marked("person")
        self.may_be_of_a_child = bool(scan.all_marked(*OF_A_CHILD))
        self._referents_of: dict[int, list[tuple[int, int]]] = {}

    def are_near(self, sentence: int) -> bool:
        """Whether someone is named in the sentence or in the one before."""
        named, bounds = self._named, self.scan.bounds
        after = bisect_left(named, bounds[sentence + 1])
        return after > 0 and named[after - 1] >= bounds[sentence and sentence - 1]

    def referents(self, sentence: int) -> list[tuple[int, int]]:
        """Each phrase that stands for someone other than the patient, with the cue that names them."""
        if sentence not in self._referents_of:  # each kind of mention asks
            self._referents_of[sentence] = list(self._referents(sentence)) if self.are_near(sentence) else []
        return self._referents_of[sentence]

    def apply(self, clauses: Clauses, sentence: int) -> None:
        if referents := self.referents(sentence):
            for mention, person in owners_of(self.scan.scanner).owned(clauses, referents):
                say(self.scan, mention, person)

    def give_to_mother(self, mention: DraftFinding, lo: int) -> None:
        """A baby does not smoke, and what complicated a child's time in the womb was the mother's."""
        problem, scan = mention.problem, self.scan
        if "subject" in mention.said or mention.value("certainty") == "no":  # a denial is true of both
            return
        whose = next(filter(None, map(IN_A_BABY.get, (problem.name, *problem.ancestors))), None)
        if whose == "mother" and (baby := self._baby) is not None:
            say(scan, mention, baby, MOTHERS)
        elif whose != "baby" and (prenatal := self._prenatal(lo, mention.head)) is not None:
            say(scan, mention, prenatal, MOTHERS)

    def _prenatal(self, lo: int, head: int) -> int | None:
        """A word for the pregnancy earlier in the clause or in its label, if the patient is its child."""
        lo -= LONGEST_LABEL * self.scan.kinds.endswith(LABEL_ENDS, 0, lo)
        for i in reversed(range(max(0, lo, head - LONGEST_CLAUSE), head)):
            if self.scan.entry(i).tags & {"hard", "offspring", "patient"} or self.scan.kinds[i] == PRONOUN:
                break
            if self.scan.has(i, "prenatal"):
                age = self._patient.age
                return i if self._baby is not None or (age is not None and age < ADOLESCENCE) else None
        return None

    def _between(self, first: int, sentence: int) -> list[int]:
        """Those who are named from this phrase to the end of the sentence."""
        named = self._named
        return named[bisect_left(named, first) : bisect_left(named, self.scan.bounds[sentence + 1])]

    def _referents(self, sentence: int) -> Iterator[tuple[int, int]]:
        scan, (lo, hi) = self.scan, self.scan.sentence(sentence)
        named = [i for i in self._between(scan.bounds[max(0, sentence - 1)], sentence) if self._is_other(i)]
        latest = {key: i for i in named if i < lo for key in self._keys(i)}
        own, first = set(named), lo if latest else next((i for i in named if i >= lo), hi)
        for i, value in enumerate(scan.values[first:hi], first):
            tags = scan.entries[value].tags
            if i in own:
                latest |= dict.fromkeys(self._keys(i), i)
                yield i, i
            elif "they" in tags:
                if "several" in latest and self._opens_clause(i, latest["several"]):
                    yield i, latest["several"]
            elif (
                not SEXES.isdisjoint(tags)
                and (sex := min(tags & SEXES)) in latest
                and self._stands_for(i, latest[sex], sex, lo)
            ):
                yield i, latest[sex]

    def _keys(self, person: int) -> frozenset[str]:
        return self.scan.entry(person).tags & {*SEXES, "several"}

    def _is_other(self, person: int) -> bool:
        """The baby is the patient in a baby's note, and "maternal" is the patient in the mother's."""
        scan = self.scan
        if scan.has(person, "stranger"):
            return bool(SOMEONE.match(scan.kinds, max(0, person - 2))) and not scan.has(person - 1, "this")
        if scan.has(person, "offspring"):
            before = range(max(0, person - 2), person)
            anothers = is_genitive(scan, person - 1) and scan.kinds[person - 1] == KINDS["cue"]
            counted = scan.has(person, "several") and scan.kinds[person - 1] in kinds("number article")
            if anothers or counted or scan.any_has(before, "possessive"):
                return True
            if scan.kinds[person - 1] == KINDS["harmless"]:  # "a 15-year-old child"
                return scan.has(person - 3, "possessive")
            return (scan.has(person - 1, "indefinite") and scan.kinds[person + 1] == KINDS["who"]) or (
                self._is_mother and self._baby is None
            )
        return not (scan.has(person, "maternal") and self._is_mother and self._baby is None)

    def _is_pronoun(self, i: int) -> bool:
        """One that could open a clause: "he" and "his cough", but not "him" or "his father"."""
        scan = self.scan
        if scan.has(i, "possessive"):
            return scan.kinds[i - 1] == KINDS["end"] or scan.kinds[i - 1] in kinds("and contrast")
        return scan.kinds[i] == PRONOUN and not scan.has(i, "reflexive")

    def _opens_clause(self, they: int, several: int) -> bool:
        scan = self.scan
        opens = scan.kinds[they - 1] in kinds("end and contrast who") and they > several + 1
        return opens and scan.any_has(range(they + 1, min(they + 3, len(scan.kinds))), "suffers")

    def _stands_for(self, pronoun: int, person: int, sex: str, lo: int) -> bool:
        """The person is of the pronoun's sex. So may the patient be, who then needs a reason to yield."""
        scan = self.scan
        if not self._is_pronoun(pronoun):
            return False
        if scan.has(person - 1, "possessive"):  # "his wife"
            patients = min(scan.entry(person - 1).tags & SEXES)
        else:
            patients = self._patient.sex or ""
        if patients != sex and (patients or scan.has(person, "spouse")):
            return True
        if scan.has(pronoun, "possessive") or scan.has(pronoun + 1, "reflexive"):
            return False
        if scan.kinds[pronoun - 1] == KINDS["verb"] and scan.has(pronoun - 1, "suffers"):
            return pronoun - person < 5  # "Dad found out he has"
        verb = pronoun + 1 + (scan.kinds[pronoun + 1] == KINDS["adverb"])
        if scan.has(verb, "death") or (scan.kinds[pronoun - 1] == OPEN and pronoun - person < 8):
            return True
        opened = scan.kinds.rfind(KINDS["end"], 0, person) + 1
        if not DETERMINERS.match(scan.kinds, opened, person):
            return person < lo and bool(AGED.match(scan.kinds, verb))  # "has one son. He is 9"
        dead = scan.any_has(range(person, lo), "death") and scan.has(verb, "past")
        if dead or AGED.match(scan.kinds, person + 1):
            return True
        if not patients and DESCRIBED.match(scan.kinds, person + 1):
            return True
        return self._is_introduced(person, pronoun) and not scan.kinds.startswith(PERFECT, verb)

    def _is_introduced(self, person: int, pronoun: int) -> bool:
        """A sentence that says nothing of anyone's health, and tells no story, leads up to the next."""
        scan, told = self.scan, range(person + 1, pronoun)
        idle = INTRODUCES.fullmatch(scan.kinds, told.start, told.stop)
        return bool(idle) and not any(scan.any_has(told, tag) for tag in ("escorts", "death", "possessive"))

    @cached_property
    def _patient(self) -> Patient:
        return self._read_patient()

    @cached_property
    def _is_mother(self) -> bool:
        age = self._patient.age
        adult = age is not None and age >= ADOLESCENCE and self._patient.sex != "male"
        return adult or (age is None and self.scan.first_tagged("pregnant") is not None)

    @cached_property
    def _baby(self) -> int | None:
        """The words that show the patient to be a baby."""
        scan = self.scan
        if scan.first_tagged("newborn", "infant-age", "birth") is None:
            return None
        word, aged, birth = map(scan.first_tagged, ("newborn", "infant-age", "birth"))
        patient = self._patient
        ages = [cue.start for cue in patient.cues if cue.field == "age"]
        if birth is not None and ages and 0 < ages[0] - scan.starts[birth] < MOTHERS_AGE_WITHIN:
            return birth  # the age in "born to a 30-year-old" is the mother's
        if (age := patient.age) is not None:
            return (aged if word is None else word) if age < INFANCY else None
        if word is None or (
            scan.has(word, "offspring") and BROUGHT_IN.search(scan.kinds, max(0, word - 3), word)
        ):
            return None  # "has a baby"
        named = scan.any_has(range(max(0, word - 2), word), "possessive")  # "her baby"
        grown = word > 0 and scan.first_tagged("pregnant", "grown") is not None  # a title settles it
        return None if named or grown else word
