"""Compiles the data files and a user's additions into the tables that extraction runs on."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from semclf.errors import SemclfError, did_you_mean
from semclf.extraction.lexicon import concepts as marks
from semclf.extraction.lexicon.additions import extend
from semclf.extraction.lexicon.concepts import MARKS, Lexicon, plain, terms
from semclf.extraction.lexicon.cues import Construction, CueRule, read_constructions, read_cues
from semclf.extraction.lexicon.ontologies import read_concepts
from semclf.extraction.lexicon.stage_words import StageMeanings, read_stage_words
from semclf.extraction.lexicon.tags import parse_tags
from semclf.extraction.lexicon.variants import forms, spellings, words_of
from semclf.extraction.scan.grammar import KINDS, SHARED, Grammar
from semclf.extraction.scan.groups import read_groups
from semclf.extraction.scan.matcher import SHORTEST_STEM, Matcher
from semclf.extraction.tables import DATA, items, own, rows, shipped
from semclf.files import FileCopy
from semclf.notes import Concept

SHAPES = "word", "word", "number", "symbol", "year", "dash", "symbol", "end"
"""The class of an unknown token, by its shape."""
HABIT = "substance use"
DENIAL = CueRule((("certainty", "no"),), "self")


class Entry(Struct, frozen=True, array_like=True, gc=False):
    """All that a phrase can mean: `smoked` is a verb, a problem and a cue."""

    kind: str = KINDS["word"]
    value: str = ""
    """The normal name of a place, measure or modifier, or a quantity."""
    problem: str = ""
    needs: str = ""
    """What it takes to be the problem: a `place`, `context`, `capitals` and context, or just its `ending`."""
    cue: CueRule | None = None
    others: tuple[str, ...] = ()
    """The further problems of shorthand such as n/v/d."""
    tags: frozenset[str] = frozenset()


class Knowledge(Struct, frozen=True, array_like=True):
    concepts: list[Concept]
    entries: list[Entry]
    tables: list[bytearray]
    placed: dict[str, dict[str, str]] = {}
    """For a problem and a place, the concept that they make together: pain in the head is headache."""
    heads: dict[str, str] = {}
    """The single words that make such concepts, each with its problem."""
    results: dict[str, tuple[str, str]] = {}
    """The problems that a high and a low result of each measure amount to."""
    constructions: list[Construction] = []
    stages: StageMeanings = {}

    def matcher(self) -> Matcher:
        return Matcher(*(np.frombuffer(table, np.int64).reshape(-1, 2) for table in self.tables))


def compile_knowledge(
    added: Iterable[Concept], cue_files: Sequence[FileCopy], word_files: Sequence[FileCopy]
) -> Knowledge:
    files = map(FileCopy.read, sorted((DATA / "lexicon/problems").glob("*.tsv")))
    ours = Lexicon(concept for file in files for concept in read_concepts(file))
    lexicon = extend(ours, added)
    measures = shipped("lexicon/measures", "name", "high", "low", "synonyms")
    anatomy = shipped("lexicon/places", "name", "counts as", "synonyms")
    places = {plain(phrase): name for name, _, synonyms in anatomy for phrase in (*items(synonyms), name)}

    nouns = {
        plain(phrase): Entry(KINDS["measure"], name)
        for name, _, _, synonyms in measures
        for phrase in (*items(synonyms), name)
    }
    nouns |= {phrase: Entry(KINDS["place"], name) for phrase, name in places.items()}
    nouns |= {
        plain(phrase): Entry(KINDS["harmless"]) for (phrase,) in shipped("lexicon/lookalikes", "phrase")
    }
    words = read_words([own("scan/words"), *word_files])
    # A user's terms come last, so that they win a phrase from ours.
    phrases = _with_forms(nouns) | words
    for concept in lexicon.concepts.values():
        phrases.update(_problem_entries(concept, phrases, words))
    problems = {phrase: entry for phrase, entry in phrases.items() if entry.problem}
    phrases = _with_forms(problems) | phrases
    for phrase, named in shipped("lexicon/shorthand", "phrase", "problems"):
        first, *others = items(named)
        phrases[phrase] = Entry(KINDS["problem"], problem=first, others=tuple(others))
    for phrase, cue in chain.from_iterable(map(read_cues, [own("assertion/cues"), *cue_files])):
        if cue.only and cue.only not in lexicon.concepts:
            advice = did_you_mean(cue.only, ours.concepts)
            raise SemclfError(f"The cue '{phrase}' is only for '{cue.only}', which is no concept.{advice}")
        phrase = plain(phrase) if phrase[0].isalnum() and phrase[-1].isalnum() else phrase
        entry = phrases.get(phrase, Entry(KINDS["cue"]))
        if (cue.scope, cue.only) == ("self", HABIT):  # "quit" and its like
            entry = replace(words.get(phrase, Entry(KINDS["participle"])), problem=HABIT)
        elif cue.scope == "stop":
            entry = replace(entry, kind=KINDS["contrast"])
        tags = words.get(phrase, Entry()).tags | cue.tags
        phrases[phrase] = replace(entry, cue=cue if cue.values else None, tags=tags)

    endings = shipped_endings()
    for phrase, group in read_groups(word_files, nouns).items():
        entry = phrases.get(phrase) or _unlisted(phrase, endings)
        phrases[phrase] = replace(entry, tags=entry.tags | group)
    verbs = [phrase for phrase, entry in phrases.items() if entry.problem == HABIT and entry.cue]
    verbs += [phrase for phrase, entry in phrases.items() if "respelt" in entry.tags]
    clinical = words_of(
        [*places, *verbs, *(plain(term) for concept in ours.concepts.values() for term in terms(concept))]
    )
    entries, tables = tabulate(phrases, endings, spellings(clinical, phrases))
    placed = _placed(problems, places)
    for problem, other in shipped("lexicon/elsewhere", "problem", "becomes"):
        home = ours.concepts[problem].place
        placed[problem] = {place: other for place in ours.places if home not in (place, *ours.wholes(place))}
    for wholes in placed.values():  # a nodule in a lobe is a pulmonary nodule
        wholes |= {
            part: wholes[organ] for part, organ, _ in anatomy if organ in wholes and part not in wholes
        }
    return Knowledge(
        list(lexicon.concepts.values()),
        entries,
        tables,
        placed,
        {word: e.problem for word, e in problems.items() if e.problem in placed and " " not in word},
        {name: (high, low) for name, high, low, _ in measures},
        read_constructions(own("assertion/constructions"), cue_files),
        read_stage_words(word_files, lexicon.concepts),
    )


def shipped_endings() -> dict[str, Entry]:
    """Those that show the class of a word which no file lists, and for some the kind of problem."""
    return {
        ending: Entry(KINDS[kind], problem=parent, needs="ending" if parent else "")
        for ending, kind, parent in shipped("lexicon/endings", "ending", "class", "parent")
    }


def read_words(
    files: Iterable[FileCopy], grammar: Grammar = SHARED, kind: str | None = None
) -> dict[str, Entry]:
    """The small words of a grammar: the rows for one `kind` of mention, or else those that name none."""
    words = {}
    for file in files:
        for place, (listed, name, value, tags, serves) in rows(
            file, "words", "class", "value", "tags", "kind"
        ):
            if serves.lower() != (kind or "") or (tags and not name):
                continue
            if (letter := grammar.letters.get(name.lower())) is None:
                advice = did_you_mean(name, grammar.letters)
                raise SemclfError(f"{place}: '{name}' is no word class.{advice}")
            entry = Entry(letter, value, tags=parse_tags(tags, place))
            for phrase in items(listed.lower()):
                words[phrase.replace("-", " ") if phrase[0].isalnum() else phrase] = entry
    return words


def tabulate(
    phrases: Mapping[str, Entry], endings: Mapping[str, Entry], respelt: Mapping[str, str]
) -> tuple[list[Entry], list[bytearray]]:
    """The distinct entries, and the matcher's tables, whose values are their numbers."""
    entries = [Entry(KINDS[kind]) for kind in SHAPES]
    entries += dict.fromkeys([*phrases.values(), *endings.values()])
    number = {entry: i for i, entry in enumerate(entries)}
    matcher = Matcher.build(
        {phrase: number[entry] for phrase, entry in phrases.items()},
        {ending: number[entry] for ending, entry in endings.items()},
        respelt,
    )
    return entries, [bytearray(table) for table in matcher]


def _unlisted(phrase: str, endings: Mapping[str, Entry]) -> Entry:
    """What the scan would make of a phrase that no file lists."""
    if not any(map(str.isalpha, phrase)):
        return Entry(KINDS["number" if phrase[0].isdigit() else "symbol"])
    fitting = (entry for ending, entry in endings.items() if phrase[SHORTEST_STEM:].endswith(ending))
    return next((entry for entry in fitting if not entry.problem), Entry())


def _with_forms(entries: dict[str, Entry]) -> dict[str, Entry]:
    made = {
        form: entry
        for phrase, entry in entries.items()
        for form in ([phrase + "s"] if entry.needs == "capitals" else forms(phrase))
    }
    return made | entries


def _problem_entries(
    concept: Concept, phrases: dict[str, Entry], words: dict[str, Entry]
) -> Iterator[tuple[str, Entry]]:
    for term in terms(concept):
        phrase, needs = plain(term), ""
        if term.endswith(marks.NEEDS_PLACE):
            needs = "place"
        elif term.endswith(marks.NEEDS_CONTEXT):
            needs = "capitals" if term.strip(MARKS).isupper() else "context"
        # A word keeps its class. So does a place or measure that is only sometimes a problem.
        other = words.get(phrase) or (needs and phrases.get(phrase)) or Entry(KINDS["problem"])
        cue = DENIAL if term.startswith(marks.DENIES) else None
        kind = KINDS["problem"] if other.kind == KINDS["harmless"] and not needs else other.kind
        yield phrase, Entry(kind, other.value, concept.name, needs, cue, tags=other.tags)


def _placed(problems: dict[str, Entry], places: dict[str, str]) -> dict[str, dict[str, str]]:
    """Each term that is a place and then a problem teaches the other ways to say it."""
    placed: dict[str, dict[str, str]] = {}
    for phrase, whole in problems.items():
        place, _, head = phrase.rpartition(" ")
        if place in places and head in problems and not whole.needs and not whole.cue:
            known = placed.setdefault(problems[head].problem, {})
            # The head's own name is the best witness: "head pain" before "head ache".
            if head == problems[head].problem or places[place] not in known:
                known[places[place]] = whole.problem
    return placed
