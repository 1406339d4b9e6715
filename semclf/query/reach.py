"""What of a note a file's rules can see, worked out from `concepts` and from what the expressions ask for."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property

from msgspec import Struct

from semclf.markup import MENTIONS
from semclf.markup.tree import Held
from semclf.notes import Mention, Note
from semclf.query.diagnostics import Diagnostic, Position
from semclf.query.known_names import KnownNames
from semclf.query.spec import Spec


class Reach(Struct, frozen=True, dict=True):
    mentions: dict[str, frozenset[str] | None]
    """Each kind of mention that the rules see, with its concepts; None for all of that kind."""
    named: dict[str, frozenset[str]]
    """The concepts that the file is about, by kind."""
    patient: bool
    every_sentence: bool
    """Otherwise the rules see only the sentences that hold their mentions."""
    unbound: frozenset[str] | None
    """The rules that are tried on a note with none of those mentions; None for all."""
    columns: tuple[str, ...]
    """The columns that the rules ask for, as they spell them."""
    level_faults: dict[str, list[Diagnostic]]
    """Why the rules cannot run at a level."""

    @cached_property
    def needs(self) -> tuple[str, ...]:
        """What must be extracted, as `Extraction.extract_all` takes it."""
        reads_outline = self.every_sentence or self.unbound != frozenset()
        needs = ["sentences"] * reads_outline + ["patient"] * self.patient
        for tag, concepts in self.mentions.items():
            field = MENTIONS[tag]
            needs += [field] if concepts is None else [f"{field}:{name}" for name in sorted(concepts)]
        return tuple(needs)

    def seen(self, note: Note) -> list[Held]:
        return list(_mentions(note, self.mentions))

    def about(self, note: Note) -> Iterator[Mention]:
        """The note's mentions of the concepts that the file is about."""
        return (mention for _, _, mention in _mentions(note, self.named))


def _mentions(note: Note, wanted: Mapping[str, frozenset[str] | None]) -> Iterator[Held]:
    for tag, concepts in wanted.items():
        for n, mention in enumerate(getattr(note, MENTIONS[tag])):
            if concepts is None or mention.name in concepts or not concepts.isdisjoint(mention.ancestors):
                yield tag, n, mention


class Requests:
    """Gathers what a file's expressions ask for, as an engine examines them."""

    def __init__(self, names: KnownNames) -> None:
        self._names = names
        self.narrowed: dict[str, set[str]] = defaultdict(set)
        """The concepts to which a step narrows its mentions, as in //problem[is-a('gout')]."""
        self.loose: set[str] = set()
        """The kinds of mention that are used without being narrowed so."""
        self.touched: set[str] = set()
        """The kinds that are named in some other way, such as by an attribute that problems lack."""
        self.vague = False
        """A step, such as //cue or //*, may reach any kind."""
        self.patient = self.every_sentence = False
        self.columns: dict[str, None] = {}
        self.level_faults: dict[str, list[Diagnostic]] = defaultdict(list)
        self._tested: list[tuple[str, Collection[str], str, Position]] = []
        self._confined: dict[Position, tuple[str, frozenset[str]]] = {}

    def test(self, tag: str, concepts: Collection[str], value: str, position: Position) -> None:
        """An expression tests for a value that only mentions of these concepts and their kinds have."""
        self._tested.append((tag, concepts, value, position))
        self.touched.add(tag)

    def confine(self, tag: str, names: frozenset[str], position: Position) -> None:
        """A step accepts only mentions that have one of these names, as not(is-a(...)) does."""
        self._confined[position] = tag, names

    def root(self, tag: str, position: Position) -> None:
        """A step takes this element to be the root."""
        if tag == "note":
            message = "At patient level the root is <record>. Write //note, or ancestor::note from a mention."
            self.level_faults["patient"].append(Diagnostic(position, message))
            return
        message = "There is a <record> only at patient level. Give `level: patient` or --level patient."
        for level in "document", "sentence":
            self.level_faults[level].append(Diagnostic(position, message))

    def reach(self, spec: Spec, unbound: Iterable[str]) -> tuple[Reach, list[Diagnostic]]:
        """`unbound` lists the rules that read more than mentions, and may select without any."""
        listed: dict[str, set[str]] = defaultdict(set)
        for concept in spec.concepts:
            for tag in self._names.tags_of(concept):
                listed[tag].add(str(concept))
        tags = listed.keys() | self.narrowed.keys() | self.touched | self.loose
        loose = self.loose | (self.touched - self.narrowed.keys())
        if self.vague:
            tags = loose = tags | {"problem"}
        named = {
            t: frozenset(listed.get(t, set()) | self.narrowed.get(t, set())) for t in MENTIONS if t in tags
        }
        mentions = {
            tag: (frozenset(listed[tag]) if tag in listed else None) if tag in loose else concepts
            for tag, concepts in named.items()
        }
        reach = Reach(
            mentions,
            named,
            self.patient,
            self.every_sentence,
            frozenset(unbound) if spec.concepts else None,
            tuple(self.columns),
            dict(self.level_faults),
        )
        faults = list(self._left_out({tag: listed[tag] for tag in loose & listed.keys()}))
        return reach, faults + self.level_faults.get(str(spec.level), [])

    def _left_out(self, filters: dict[str, set[str]]) -> Iterator[Diagnostic]:
        """Where a bare //problem stands for `concepts`, showing another concept would change its meaning."""
        seen = {tag: self._names[tag].kinds_of(concepts) for tag, concepts in filters.items()}
        faulted = False
        for tag, concepts, value, position in self._tested:
            if tag in seen and seen[tag].isdisjoint(self._names[tag].kinds_of(concepts)):
                message = f"'{value}' can never match, since `concepts` leaves it out. Add it there."
                faulted = True
                yield Diagnostic(position, message)
        for position, (tag, names) in () if faulted else self._confined.items():
            if tag in seen and seen[tag].isdisjoint(names):
                remedy = "Add what it should find to `concepts`, or delete that key."
                yield Diagnostic(position, f"This is never true: it rules out all of `concepts`. {remedy}")
