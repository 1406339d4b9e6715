"""Which problems are a person's own. They own what they have, and not what they report or witness."""

from semclf.extraction.assertion.clauses import Clauses
from semclf.extraction.scan.grammar import KINDS, kinds, pattern
from semclf.extraction.scan.phrases import DraftFinding, Scan

COMMA, WHO, OPEN, CLOSE, WITH, COPULA, PRONOUN = kinds("comma who open close with copula pronoun")
GOVERNED = pattern(
    """(?P<by> [with span to per of verb participle gerund report preposition open dash])?
       ([article number ordinal] word?){0,3} $"""
)
"""The word whose object a person is."""
REPORTS = pattern(
    "(and article? cue | adverb | copula | open word close | comma){0,4} (report | gerund | order)"
)
PERCEIVES = pattern("[adverb copula cue]{0,3} carrier (?! to)")
DESCRIBED = pattern(
    """(and article? cue | adverb | lately){0,3}
       ($ | [copula with dash colon who problem cue comma open number age place region course high low degree
             carrier dose onset month] | verb (problem | article? place))"""
)
ADJECTIVE = pattern("[article of] problem{1,2} [abnormal participle]? $")
JOINT = pattern("pronoun [and or] article $")
LEADING = kinds("report copula"), kinds("of copula"), kinds("verb with")
"""What may stand on each side of a subject: "says her son has", "has a sister with"."""
LABELS = pattern("[open dash comma contrast] [article cue]{0,2} $")
AFFLICTED = pattern(
    "(?<=problem) (?P<which> which)? (?P<verb> [verb participle word region])? article{0,3} $"
)
ROW_ENDS = pattern("number? end")
LABEL_ENDS = pattern("[close comma contrast end number age preposition and slash onset]")
PLACED = pattern("(copula? [participle report carrier word])? preposition $")
NEW_PREDICATE = pattern(
    "comma and? [adverb cue]? [copula verb report word] | and [adverb cue]? [copula report]"
)
MOST_UNKNOWN = 3
"""Words between a person and a first problem, beyond which the sentence is about something else."""
SEXES = frozenset({"male", "female"})


def owned(clauses: Clauses, at: int, person: int) -> list[DraftFinding]:
    """The problems of the `person`, who is named or stood for by the phrase `at`."""
    scan, classes = clauses.scan, clauses.kinds
    if JOINT.search(classes, max(0, at - 3), at):
        return []  # "he and his wife" includes the patient
    if classes[at - 1] == KINDS["number"] and scan.has(at, "age-and-sex"):
        return []
    if scan.words(at).lower().endswith(("'s", "’s")) or scan.has(at, "possessive"):
        return _possessed(clauses, at, person)
    if described := _described(clauses, at):
        return described + (_ahead(clauses, at, person) if _has(clauses, at) else [])
    if labelled := _labelled(clauses, at):
        return labelled
    if afflicting := _afflicting(clauses, at):
        return afflicting
    if _reports(clauses, at):
        return []
    if classes[at - 1] == WHO:  # "the patient, whose father has gout, ..."
        return _ahead(clauses, at, person, aside=True)
    if classes[at - 1] == KINDS["cue"] and scan.has(at - 1, "escorts"):
        return []  # "presents with daughter"
    governor = GOVERNED.search(classes, max(clauses.lo, at - 5), at)
    if governor and governor["by"] and not _is_subject(clauses, governor.start(), at):
        return _of_object(clauses, governor.start(), at, person)
    return _ahead(clauses, at, person) if not scan.has(person, "carer") or _has(clauses, at) else []


def _has(clauses: Clauses, at: int) -> bool:
    """Whether a carer is said to have something, and not just to do something."""
    scan, ahead = clauses.scan, range(at + 1, min(clauses.hi, at + 8))
    told = next((i for i in ahead if not scan.entry(i).tags.isdisjoint(("suffers", "cell", "alive"))), None)
    return bool(
        DESCRIBED.match(clauses.kinds, at + 1, clauses.hi)
        or (told and told - at < 6)
        or (told and WHO in clauses.kinds[at:told])
    )


def _any_tagged(scan: Scan, phrases: range, *tags: str) -> bool:
    return any(not scan.entry(i).tags.isdisjoint(tags) for i in phrases)


def _possessed(clauses: Clauses, at: int, person: int) -> list[DraftFinding]:
    """Her "mother's stroke" and "mother's biopsy" are the mother's, but not what "mother's concern" is."""
    noun = range(at + 1, min(clauses.hi, at + 3))
    near = clauses.next(at)
    if near and near[0].first <= at + 2 and clauses.kinds[near[0].first - 1] != COPULA:
        opens = clauses.kinds[at - 1] in kinds("end article word") and at - clauses.lo < 3
        return _ahead(clauses, at, person, aside=True) if opens else near
    return _ahead(clauses, at, person) if _any_tagged(clauses.scan, noun, "record", "assay") else []


def _described(clauses: Clauses, at: int) -> list[DraftFinding]:
    """As in "an HIV infected partner" and "infant of a diabetic mother"."""
    found = ADJECTIVE.search(clauses.kinds, max(clauses.lo, at - 5), at)
    return [clauses.at[i] for i in range(*found.span()) if i in clauses.at] if found else []


def _labelled(clauses: Clauses, at: int) -> list[DraftFinding]:
    """The person may follow as a label: "gout (father)", "Condition: gout  Relative: father"."""
    scan, classes = clauses.scan, clauses.kinds
    colon = classes.rfind(KINDS["colon"], max(clauses.lo, at - 3), at)
    if colon > 0 and scan.has(colon - 1, "kin"):
        return clauses.mentions
    mark = LABELS.search(classes, max(clauses.lo, at - 3), at)
    if not (mark and LABEL_ENDS.match(classes, at + 1)):
        return []
    if classes[mark.start()] in kinds("comma contrast") and at + 1 < clauses.hi:
        return []  # "gout, father, ..." may go on about the father
    return clauses.back(mark.start())


def _afflicting(clauses: Clauses, at: int) -> list[DraftFinding]:
    """The problem that comes first: "the stroke that killed her father", "Gout  Uncle  52"."""
    scan, classes = clauses.scan, clauses.kinds
    found = AFFLICTED.search(classes, max(clauses.lo, at - 7), at)
    if not found or scan.any_has(range(*found.span()), "agent") or _reports(clauses, at):
        return []
    between = range(*found.span())
    if found["verb"] is not None:
        fits = scan.any_has(between, "afflicts")
    elif found["which"]:
        fits = scan.any_has(range(at + 1, min(clauses.hi, at + 4)), "suffers")
    else:
        fits = bool(ROW_ENDS.match(classes, at + 1)) and not scan.any_has(between, "possessive")
    return clauses.back(found.start()) if fits else []


def _reports(clauses: Clauses, at: int) -> bool:
    """As in "mom says" and "mom did not notice", but not "mom was found to have" or "is said to have"."""
    scan, classes = clauses.scan, clauses.kinds
    found = PERCEIVES.match(classes, at + 1, clauses.hi)
    if found and scan.has(found.end() - 1, "perceives"):
        return True
    found = REPORTS.match(classes, at + 1, clauses.hi)
    return bool(found and not scan.has(found.end() - 1, "suffers") and not _is_said(clauses, found.end() - 1))


def _is_said(clauses: Clauses, verb: int) -> bool:
    return clauses.kinds.startswith(kinds("copula report to"), verb - 1)


def _is_subject(clauses: Clauses, governor: int, at: int) -> bool:
    role, following = clauses.kinds[governor], clauses.kinds[at + 1]
    if role in kinds("open dash") or role + following in LEADING:
        return True
    return following in kinds("dash colon copula") and role in kinds("preposition")


def _of_object(clauses: Clauses, governor: int, at: int, person: int) -> list[DraftFinding]:
    """An object owns what describes them: "a sister who has gout", and not "told mom of the rash"."""
    scan, classes = clauses.scan, clauses.kinds
    before = range(max(clauses.lo, governor - 3), governor + 1)
    after = at + 1 + (classes[at + 1] == COMMA)
    if classes[after] == WHO or classes[at + 1] == OPEN:
        return [] if _reports(clauses, after) else _ahead(clauses, at, person, aside=True)
    placed = scan.has(governor, "within") and PLACED.search(classes, max(0, governor - 2), governor + 1)
    if placed and (reached := clauses.back(placed.start()) or clauses.back(governor)):
        return reached  # "colon cancer in her father"
    if _any_tagged(scan, before, "bereaves") and classes[governor] != KINDS["of"]:
        described = classes[after] in kinds("to with preposition word") or scan.has(after, "suffers")
    elif classes[at + 1] == WITH:
        escorted = scan.any_has(before, "escorts") or scan.has(governor - 1, "custody")
        described = not escorted or scan.has(at - 1, "indefinite")
    else:
        described = scan.has(at + 1, "suffers") and classes[at + 1] in kinds("gerund participle cue onset")
    return _ahead(clauses, at, person, aside=True) if described else []


def _ahead(clauses: Clauses, at: int, person: int, aside: bool = False) -> list[DraftFinding]:
    """Up to where someone else is spoken of. An `aside` also ends where the main clause goes on."""
    scan, classes = clauses.scan, clauses.kinds
    sex = scan.entry(person).tags & SEXES
    aside = aside or (classes.startswith(COMMA + WHO, at + 1) and _is_resumed(clauses, at))
    reached: list[DraftFinding] = []
    unknown = 0
    for i in range(at + 1, clauses.hi):
        if _is_another(clauses, i, sex, bool(reached) or scan.has(person, "several")) and not (
            i == at + 1 and scan.has(at, "they")
        ):
            break
        if aside and (classes[i] == CLOSE or (i > at + 1 and NEW_PREDICATE.match(classes, i))):
            break
        unknown = 0 if scan.has(i, "suffers") else unknown + (classes[i] in kinds("word participle gerund"))
        if unknown > MOST_UNKNOWN and not reached and scan.has(person, "carer"):
            break
        if i in clauses.at:
            reached.append(clauses.at[i])
    return reached


def _is_resumed(clauses: Clauses, at: int) -> bool:
    """In "Mom, who has a cold, says...", the aside closes before the verb."""
    closing = clauses.kinds.find(COMMA, at + 2, clauses.hi)
    return closing > 0 and clauses.kinds[closing + 1] in kinds("report word")


def _is_another(clauses: Clauses, i: int, sex: frozenset[str], late: bool) -> bool:
    """Whether the phrase turns from the person of this sex to somebody else.

    `late`: they own a problem already, or are several.
    """
    scan, kind = clauses.scan, clauses.kinds[i]
    entry = scan.entry(i)
    if entry.tags & SEXES and kind in kinds("pronoun article"):
        if sex and sex.isdisjoint(entry.tags):
            return True
        if "possessive" in entry.tags:  # but "fell on her, ..." is no possessive
            return (late and not sex) or clauses.kinds[i + 1] in kinds(
                "comma end and preposition with span to"
            )
    if kind == PRONOUN:
        return "reflexive" not in entry.tags and "dummy" not in entry.tags
    if kind == KINDS["report"]:
        return not _is_said(clauses, i)
    return bool(entry.tags & {"hard", "patient"}) or (entry.cue is not None and entry.cue.scope == "person")
