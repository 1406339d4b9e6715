"""What is particular to the language of habits: one habit in several words, and "quit" with no object."""

from semclf.extraction.assertion import say
from semclf.extraction.grammar import KINDS, kinds, pattern
from semclf.extraction.scan import HABIT, Mention, Problem, Scan
from semclf.extraction.scope import Clauses
from semclf.extraction.senses import is_habit
from semclf.notes import Modifier

ONE_PHRASE = pattern(
    "(?: number (?: (?: to | or | and article? | slash | dash ) number )* | article | about | of | dose | word | adverb"
    " | degree | frequency | open | close | unit | per | to | cue | symbol | carrier | place ){0,7} $"
)
OBJECT = pattern("(?: article | degree | frequency | some | of | number | dose | adverb | carrier | open ){0,3} $")
OTHER_OBJECT = pattern("(?: word | aspect | harmless | problem | measure | article (?! unit | number | about ) )")
COLON = KINDS["colon"]


def select(scan: Scan, mentions: list[Mention], lo: int, hi: int, social: bool, before: Problem | None) -> list[Mention]:
    """Drops the words that only look like habits, and names the habit that a bare "quit" refers to."""
    certain = [m for m in mentions if m.problem.habit and not scan.entry(m.head).needs]
    in_company = social or bool(certain)
    mentions = [
        m
        for m in mentions
        if not (m.problem.habit and scan.entry(m.head).needs) or is_habit(scan, m.head, lo, hi, in_company)
    ]
    kept = []
    for mention, following in zip(mentions, [*mentions[1:], None], strict=False):
        if mention.problem.name == HABIT and scan.entry(mention.head).cue:
            if following and following.problem.habit and OBJECT.match(scan.kinds, mention.last, following.first):
                mention.problem = following.problem
            elif before and not OTHER_OBJECT.match(scan.kinds, mention.last, hi):
                mention.problem = before
            else:
                continue
        elif mention.problem.habit:
            before = mention.problem
        kept.append(mention)
    return kept


def conclude(clauses: Clauses) -> list[Mention]:
    """The sentence's mentions, with each habit's words joined and its end applied to all of them."""
    mentions: list[Mention] = []
    for mention in clauses.mentions:
        if not (mention.problem.habit and mentions and mentions[-1].problem.habit and _join(clauses, mentions[-1], mention)):
            mentions.append(mention)
    habits = [mention for mention in mentions if mention.problem.habit]
    for mention in habits:
        _add_frequency(clauses, mention)
        _abstinence(clauses, mention)
    for earlier, later in zip(habits[-2::-1], habits[::-1], strict=False):
        if "change" in later.said and earlier.problem == later.problem and earlier.said.get("status", "-")[0] != "now":
            if earlier.said.get("certainty", "-")[0] != "no":
                _end(earlier, later)
        elif "change" in later.said and later.problem.habit == earlier.problem.habit and _is_bare(clauses, later):
            _end(earlier, later)
    for earlier, later in zip(habits, habits[1:], strict=False):  # "quit smoking and drinking"
        joined = clauses.kinds[earlier.last : later.first] == KINDS["and"] and clauses.kinds[later.head] != KINDS["verb"]
        if joined and "change" in earlier.said and "status" not in later.said or joined and "change" in earlier.said and later.modifiers:
            _end(later, earlier)
            _end(earlier, later)
    return [mention for mention in mentions if not (mention.problem.habit and _is_heading(clauses, mention, habits))]


def _is_bare(clauses: Clauses, mention: Mention) -> bool:
    return mention.last - mention.first == 1 and clauses.scan.entry(mention.head).problem == HABIT


def _join(clauses: Clauses, first: Mention, second: Mention) -> bool:
    """ "Smokes two packs of cigarettes" is one finding, and "smokes marijuana" is no tobacco."""
    classes, one, other = clauses.kinds, first.problem, second.problem
    if one.is_a(other.name) or other.is_a(one.name):
        if not ONE_PHRASE.match(classes, first.last, second.first):
            return False
        if "certainty" in second.said and second.said["certainty"][1] >= clauses.scan.ends[first.head]:
            return False
        first.problem = one if one.is_a(other.name) else other
    elif clauses.scan.entry(first.head).value == "takes" and OBJECT.match(classes, first.last, second.first):
        first.problem = other
    else:
        return False
    if second.said.get("status", "-")[0] in ("previous", "now"):
        first.said["status"] = second.said["status"]
    first.said = second.said = second.said | first.said
    first.modifiers += [modifier for modifier in second.modifiers if modifier not in first.modifiers]
    first.last = second.last
    return True


def _add_frequency(clauses: Clauses, mention: Mention) -> None:
    for i in (mention.first - 1, *range(mention.first, min(clauses.hi, mention.last + 2))):
        if i >= clauses.lo and clauses.kinds[i] in kinds("frequency degree") and i not in clauses.at:
            mention.modifiers.append(clauses.scan.modifier("frequency" if clauses.kinds[i] == KINDS["frequency"] else "degree", i))


def _abstinence(clauses: Clauses, mention: Mention) -> None:
    """ "No cigarette in ten years" and "no longer drinks" tell of a habit that ended."""
    value, start, end = mention.said.get("certainty", ("", 0, 0))
    if value != "no" or clauses.scan.text[start:end].lower().startswith(("never", "non")):
        return
    spans = [m for m in mention.modifiers if m.name == "duration" and m.start >= clauses.scan.ends[mention.head]]
    since = KINDS["onset"] in clauses.kinds[mention.last : min(clauses.hi, mention.last + 2)]
    if spans or since or "change" in mention.said:
        mention.said |= {"certainty": ("high", start, end), "status": ("previous", start, end), "change": ("stopped", start, end)}
        mention.modifiers = [
            Modifier("ago", m.value, m.start, m.end, m.number, m.unit) if m in spans else m for m in mention.modifiers
        ]


def _end(mention: Mention, ended: Mention) -> None:
    mention.said |= {field: ended.said[field] for field in ("status", "change") if field in ended.said}
    if not any(modifier.name in ("ago", "date") for modifier in mention.modifiers):
        mention.modifiers += [modifier for modifier in ended.modifiers if modifier.name in ("ago", "date", "age")]


def _is_heading(clauses: Clauses, label: Mention, habits: list[Mention]) -> bool:
    """ "Tobacco:" is a finding only if it is answered, and not by another mention of tobacco."""
    classes, scan = clauses.kinds, clauses.scan
    colon = classes.find(COLON, label.last, min(clauses.hi, label.last + 6))
    if colon < 0 or classes[label.last : colon].strip(kinds("cue word and slash comma problem carrier")):
        return False
    answers = range(colon + 1, min(clauses.hi, colon + 12))
    others = [clauses.at[i] for i in answers if i in clauses.at and classes[clauses.at[i].last] != COLON]
    if any(other.problem.habit == label.problem.habit for other in others):
        return not all(_is_bare(clauses, other) for other in others)
    if any(start > scan.starts[colon] for _, start, _ in label.said.values()) or label.modifiers:
        return False
    for i in answers:
        if (rule := scan.entry(i).cue) and not others:
            say(label, rule, scan.starts[i], scan.ends[i])
            return False
    return not any(classes[i] in kinds("frequency degree number some") for i in answers)
