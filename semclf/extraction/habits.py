"""What is particular to the language of habits: one habit in several words, and "quit" with no object."""

from itertools import pairwise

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
OBJECT = pattern(
    "(?: article | degree | frequency | some | of | number | dose | adverb | carrier | open ){0,3} $"
)
OTHER_OBJECT = pattern(
    "(?: word | aspect | harmless | problem | measure | article (?! unit | number | about ) )"
)
OTHER_SUBJECT = pattern("(?: word | harmless | problem | measure | aspect ) adverb? copula{0,2} adverb? $")
MOST_ENDED = 8
COLON = KINDS["colon"]


def select(
    scan: Scan, mentions: list[Mention], lo: int, hi: int, in_company: bool, before: Problem | None
) -> list[Mention]:
    """Drops the words that only look like habits, and names the habit that a bare "quit" refers to."""
    certain = [m for m in mentions if m.problem.habit and not scan.entry(m.head).needs]
    in_company = in_company or bool(certain)
    mentions = [
        m
        for m in mentions
        if not (m.problem.habit and scan.entry(m.head).needs) or is_habit(scan, m.head, lo, hi, in_company)
    ]
    kept = []
    for mention, following in zip(mentions, [*mentions[1:], None], strict=False):
        if mention.problem.name == HABIT and scan.entry(mention.head).cue:
            if (
                following
                and following.problem.habit
                and OBJECT.match(scan.kinds, mention.last, following.first)
            ):
                mention.problem = following.problem
            elif before and not (
                OTHER_OBJECT.match(scan.kinds, mention.last, hi)
                or OTHER_SUBJECT.search(scan.kinds, max(lo, mention.first - 4), mention.first)
            ):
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
    habits: list[Mention] = []
    for mention in clauses.mentions:
        if mention.problem.habit:
            before = habits[-1] if habits else None
            if (
                before
                and _is_bare(clauses, mention)
                and not _has_object(clauses, mention)
                and _ends(mention, habits[-MOST_ENDED:])
            ):
                continue
            if before and before is mentions[-1] and _join(clauses, before, mention):
                continue
            habits.append(mention)
        mentions.append(mention)
    for mention in habits:
        _add_frequency(clauses, mention)
        _abstinence(clauses, mention)
    for earlier, later in pairwise(habits):
        joined = (
            clauses.kinds[earlier.last : later.first] == KINDS["and"]
            and clauses.kinds[later.head] != KINDS["verb"]
        )
        if joined and _has(earlier, "change", "stopped") and _is_bare(clauses, earlier):
            _end(later, earlier)  # "quit smoking and drinking"
        elif _is_bare(clauses, later) and (
            earlier.problem.is_a(later.problem.name) or later.problem.is_a(earlier.problem.name)
        ):
            _ends(later, [earlier])  # "smoked for years and quit smoking in May"
    return [mention for mention in mentions if not (mention.problem.habit and _is_heading(clauses, mention))]


def _has(mention: Mention, field: str, *values: str) -> bool:
    return field in mention.said and mention.said[field][0] in values


def _is_bare(clauses: Clauses, mention: Mention) -> bool:
    """Whether its head is a word such as "quit", which names no habit itself."""
    return clauses.scan.entry(mention.head).problem == HABIT


def _has_object(clauses: Clauses, mention: Mention) -> bool:
    following = clauses.next(mention.head)
    return bool(
        following
        and following[0].problem.habit
        and OBJECT.match(clauses.kinds, mention.last, following[0].first)
    )


def _ends(ending: Mention, earlier: list[Mention]) -> bool:
    """Applies a "quit" to the mentions of its habit before it, if there are any."""
    if not _has(ending, "status", "previous"):
        return False
    same = [m for m in earlier if m.problem.habit == ending.problem.habit and not _has(m, "certainty", "no")]
    ended = [m for m in same if not _has(m, "status", "now")]
    for mention in ended:
        _end(mention, ending)
    return bool(ended)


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
    first.last, first.twins = second.last, first.twins + second.twins
    return True


def _add_frequency(clauses: Clauses, mention: Mention) -> None:
    behind = mention.last + 1 + (clauses.kinds[mention.last] in kinds("colon adverb copula carrier"))
    for i in range(max(clauses.lo, mention.first - 1), min(clauses.hi, behind)):
        if clauses.kinds[i] in kinds("frequency degree") and i not in clauses.at:
            mention.modifiers.append(
                clauses.scan.modifier("frequency" if clauses.kinds[i] == KINDS["frequency"] else "degree", i)
            )


def _abstinence(clauses: Clauses, mention: Mention) -> None:
    """ "No cigarette in ten years" and "no longer drinks" tell of a habit that ended."""
    value, start, end = mention.said.get("certainty", ("", 0, 0))
    if (
        value == "no"
        and (own := clauses.scan.entry(mention.head).cue)
        and ("certainty", "high") in own.values
    ):
        say(
            mention, own, clauses.scan.starts[mention.head], clauses.scan.ends[mention.head]
        )  # "not ready to quit"
        return
    if _has(mention, "status", "now") or (
        value == "no" and start < mention.said.get("change", ("", -1))[1] < clauses.scan.starts[mention.head]
    ):
        mention.said.pop("change", None)  # "denies former smoking"
    if value != "no" or clauses.scan.text[start:end].lower().startswith(("never", "non")):
        return
    spans = [
        m for m in mention.modifiers if m.name == "duration" and m.start >= clauses.scan.ends[mention.head]
    ]
    since = KINDS["onset"] in clauses.kinds[mention.last : min(clauses.hi, mention.last + 2)]
    if spans or since or "change" in mention.said:
        mention.said |= {
            "certainty": ("high", start, end),
            "status": ("previous", start, end),
            "change": ("stopped", start, end),
        }
        mention.modifiers = [
            Modifier("ago", m.value, m.start, m.end, m.number, m.unit) if m in spans else m
            for m in mention.modifiers
        ]


def _end(mention: Mention, ended: Mention) -> None:
    mention.said |= {field: ended.said[field] for field in ("status", "change") if field in ended.said}
    if not any(modifier.name in ("ago", "date") for modifier in mention.modifiers):
        mention.modifiers += [
            modifier for modifier in ended.modifiers if modifier.name in ("ago", "date", "age")
        ]


def _is_heading(clauses: Clauses, label: Mention) -> bool:
    """ "Tobacco:" is a finding only if it is answered, and not by another mention of tobacco."""
    classes, scan = clauses.kinds, clauses.scan
    colon = classes.find(COLON, label.last, min(clauses.hi, label.last + 6))
    if colon < 0 or classes[label.last : colon].strip(kinds("cue word and slash comma problem carrier")):
        return False
    answers = range(colon + 1, min(clauses.hi, colon + 12))
    others = [clauses.at[i] for i in answers if i in clauses.at and classes[clauses.at[i].last] != COLON]
    if any(other.problem.habit == label.problem.habit for other in others):
        return not all(_is_bare(clauses, other) and not _has_object(clauses, other) for other in others)
    if any(start > scan.starts[colon] for _, start, _ in label.said.values()) or label.modifiers:
        return False
    for i in answers:
        if (rule := scan.entry(i).cue) and not others:
            say(label, rule, scan.starts[i], scan.ends[i])
            return False
    return not any(classes[i] in kinds("frequency degree number some") for i in answers)
