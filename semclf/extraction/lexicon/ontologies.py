"""Reads concepts from a term list, an OBO ontology, UMLS RRF files or an OMOP vocabulary."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import cast, get_args

from semclf.errors import SemclfError
from semclf.extraction.tables import items, rows
from semclf.files import FileCopy
from semclf.notes import Code, Concept, ConceptKind

COLUMNS = "name", "parents", "code", "place", "synonyms", "kind", "unit", "codes"
SEMANTIC_TYPES: dict[ConceptKind, set[str]] = {
    "problem": {
        "T019",
        "T020",
        "T033",
        "T037",
        "T046",
        "T047",
        "T048",
        "T049",
        "T050",
        "T184",
        "T190",
        "T191",
    },
    "medication": {"T121", "T127", "T195"},
    "measurement": {"T059", "T201"},
    "procedure": {"T060", "T061"},
}
"""Of UMLS. A clinical drug, such as "aspirin 81 mg tablet", is left out: it would swallow the dose."""
DOMAINS: dict[str, ConceptKind] = {
    "Condition": "problem", "Drug": "medication", "Measurement": "measurement", "Procedure": "procedure",
}  # fmt: skip
SOURCES = {"SNOMEDCT_US": "SNOMED", "RXNORM": "RxNorm", "LNC": "LOINC"}
"""The vocabularies within UMLS whose codes are kept, by our names for them, which are OMOP's."""
NO_PROBLEMS = {"HP:0000005", "HP:0012823", "HP:0020228", "HP:0032223", "HP:0032443", "HP:0040279"}
"""The branches of the Human Phenotype Ontology that hold modifiers, such as "Left" and "Mild"."""
RRF = "MRCONSO.RRF", "MRSTY.RRF", "MRREL.RRF"
OMOP = "CONCEPT.csv", "CONCEPT_SYNONYM.csv", "CONCEPT_RELATIONSHIP.csv"


class Graph:
    """Concepts under their ids, until all names are known."""

    def __init__(self, prefix: str = "") -> None:
        self.prefix = prefix
        """Makes an id into the `code` of a problem that we do not have."""
        self.names: dict[str, str] = {}
        self.kinds: dict[str, ConceptKind] = {}
        self.codes: defaultdict[str, dict[str, str]] = defaultdict(dict)
        """By vocabulary."""
        self.synonyms: defaultdict[str, list[str]] = defaultdict(list)
        self.parents: defaultdict[str, list[str]] = defaultdict(list)

    def prune(self, branches: set[str]) -> None:
        """Removes the branches, but not the concepts that have a parent elsewhere too."""
        gone = set(branches)
        while (
            more := {k for k, parents in self.parents.items() if parents and gone.issuperset(parents)} - gone
        ):
            gone |= more
        self.names = {key: name for key, name in self.names.items() if key not in gone}

    def concepts(self) -> Iterator[Concept]:
        for key, name in self.names.items():
            # An ontology's short forms have not been checked against ordinary words.
            phrases = (
                p + "?" * (len(p) < 5 and p.isupper()) for p in map(_clean, [name, *self.synonyms[key]])
            )
            kind = self.kinds.get(key, "problem")
            akin = [p for p in self.parents[key] if p in self.names and self.kinds.get(p, "problem") == kind]
            parents = {_clean(self.names[p]).lower(): None for p in akin}
            name = _clean(name).lower()
            synonyms = tuple(dict.fromkeys(phrase for phrase in phrases if phrase.lower() != name))
            yield Concept(
                name, synonyms, tuple(p for p in parents if p != name),
                self.prefix + key if kind == "problem" else None, kind=kind,
                codes=tuple(Code(*pair) for pair in self.codes[key].items()),
            )  # fmt: skip


def _clean(phrase: str) -> str:
    return " ".join(phrase.replace("|", " ").strip("!?@~ ").split())


def vocabulary(path: Path) -> list[Path]:
    """The files of the UMLS or OMOP vocabulary that is named by its folder or its main file, if it is one."""
    for main, *others in (RRF, OMOP):
        folder = path.parent if path.name == main else path
        if (folder / main).is_file():
            return [folder / name for name in (main, *others) if (folder / name).is_file()]
    return []


def read_concepts(terms: FileCopy | Path) -> Iterator[Concept]:
    """A path is a vocabulary, which is too large to hold."""
    if isinstance(terms, FileCopy):
        if terms.suffix != ".obo":
            return _term_list(terms)
        name, graph = terms.name, _obo(terms)
    else:
        name, main = str(terms), vocabulary(terms)[0]
        try:
            graph = _umls(main) if main.name == RRF[0] else _omop(main)
        except (IndexError, KeyError, ValueError, csv.Error):
            raise SemclfError(f"{main} or a file beside it is not laid out as its format requires.") from None
    if not graph.names:
        raise SemclfError(f"{name} holds no problems, drugs, tests or procedures.")
    return graph.concepts()


def _term_list(source: FileCopy) -> Iterator[Concept]:
    for where, (name, parents, code, place, synonyms, kind, unit, codes) in rows(source, *COLUMNS):
        if (kind := kind.lower() or "problem") not in get_args(ConceptKind):
            raise SemclfError(f"{where}: '{kind}' is no kind. Use: {', '.join(get_args(ConceptKind))}.")
        pairs = [each.partition(":") for each in items(codes)]
        if not all(vocabulary and own for vocabulary, _, own in pairs):
            raise SemclfError(f"{where}: write each code with its vocabulary, as in SNOMED:233604007.")
        yield Concept(
            name.lower(), items(synonyms), items(parents.lower()), code or None, place.lower() or None,
            cast(ConceptKind, kind), unit or None,
            tuple(Code(vocabulary, own) for vocabulary, _, own in pairs),
        )  # fmt: skip


def cells_of(concept: Concept) -> list[str | None]:
    """Its row in a term list, in the order of `COLUMNS`."""
    codes = (f"{each.vocabulary}:{each.code}" for each in concept.codes)
    return [
        concept.name, "|".join(concept.parents), concept.code, concept.place, "|".join(concept.synonyms),
        concept.kind, concept.unit, "|".join(codes),
    ]  # fmt: skip


def _obo(source: FileCopy) -> Graph:
    """The terms in use, with their exact synonyms."""
    graph = Graph()
    for stanza in re.split(r"^(?=\[\w+\]\s*$)", source.text(), flags=re.M):
        tags = dict(re.findall(r"^(id|name|is_obsolete): *(.*?)(?: +[!{].*)?\s*$", stanza, re.M))
        if (
            stanza.startswith("[Term]")
            and {"id", "name"} <= tags.keys()
            and tags.get("is_obsolete") != "true"
        ):
            key = tags["id"]
            graph.names[key] = tags["name"]
            vocabulary, _, code = key.rpartition(":")
            graph.codes[key][vocabulary or "OBO"] = code
            graph.parents[key] = re.findall(r"^is_a: *(\S+)", stanza, re.M)
            synonyms = re.findall(r'^synonym: *"((?:[^"\\]|\\.)*)" +EXACT', stanza, re.M)
            graph.synonyms[key] = [re.sub(r"\\(.)", r"\1", synonym) for synonym in synonyms]
    graph.prune(NO_PROBLEMS)
    graph.names.pop("HP:0000001", None)  # the root, "All"
    return graph


def _records(path: Path, separator: str) -> Iterator[list[str]]:
    if path.is_file():
        with path.open(encoding="utf-8-sig", newline="") as file:
            yield from filter(None, csv.reader(file, delimiter=separator, quoting=csv.QUOTE_NONE))


def _umls(path: Path) -> Graph:
    """English, unsuppressed names. Without MRSTY.RRF to tell their kinds, all are problems."""
    graph, types = Graph(), path.with_name(RRF[1])
    kinds = {tui: kind for kind, tuis in SEMANTIC_TYPES.items() for tui in tuis}
    for cui, tui, *_ in _records(types, "|"):
        if tui in kinds and graph.kinds.get(cui) != "problem":
            graph.kinds[cui] = kinds[tui]
    typed = types.is_file()
    for row in _records(path, "|"):
        cui, language, status, _, form, _, preferred, _, _, _, _, source, _, code, name, _, suppressed, *_ = (
            row
        )
        if language == "ENG" and suppressed == "N" and (cui in graph.kinds or not typed):
            graph.synonyms[cui].append(name)
            graph.codes[cui]["UMLS"] = cui
            if source in SOURCES:
                graph.codes[cui].setdefault(SOURCES[source], code)
            if cui not in graph.names or (status, form, preferred) == ("P", "PF", "Y"):
                graph.names[cui] = name
    for row in _records(path.with_name(RRF[2]), "|"):
        if row[3] == "PAR" and row[7] == "inverse_isa" and row[0] in graph.names:
            graph.parents[row[0]].append(row[4])
    return graph


def _omop(path: Path) -> Graph:
    """The standard concepts of the `DOMAINS`, from tab-separated files as Athena gives them."""

    def table(name: str) -> Iterator[dict[str, str]]:
        records = _records(path.with_name(name), "\t")
        header = [column.lower() for column in next(records, [])]
        return (dict(zip(header, record, strict=False)) for record in records)

    graph = Graph("OMOP:")
    for row in table(OMOP[0]):
        key, kind = row["concept_id"], DOMAINS.get(row["domain_id"])
        product = kind == "medication" and row.get("concept_class_id", "Ingredient") != "Ingredient"
        if kind and row["standard_concept"] == "S" and not product:
            graph.names[key], graph.kinds[key], graph.codes[key]["OMOP"] = row["concept_name"], kind, key
            if row.get("vocabulary_id") and row.get("concept_code"):
                graph.codes[key][row["vocabulary_id"]] = row["concept_code"]
    for row in table(OMOP[1]):
        if row["concept_id"] in graph.names and row["language_concept_id"] == "4180186":  # English
            graph.synonyms[row["concept_id"]].append(row["concept_synonym_name"])
    for row in table(OMOP[2]):
        if (
            row["relationship_id"] == "Is a"
            and row["concept_id_1"] in graph.names
            and not row.get("invalid_reason")
        ):
            graph.parents[row["concept_id_1"]].append(row["concept_id_2"])
    return graph
