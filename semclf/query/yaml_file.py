"""Reads YAML into a Spec, in which every value is text and knows its place."""

import re
from pathlib import Path
from typing import Any, get_args, get_origin

import yaml
from msgspec import Struct
from msgspec.structs import asdict, replace

from semclf.files import read_text, shipped
from semclf.query.diagnostics import Diagnostic, Located, RuleError, RuleText, unknown
from semclf.query.slips import DASH, HASH, find_slip
from semclf.query.spec import VERSION, DatedNote, RuleEntry, RuleExample, Spec, TermEntry, keys

MAX_BYTES = 1_000_000
MAX_DEPTH = 10
MAX_INCLUDES = 50
_NOUNS: dict[type, str] = {RuleEntry: "rule", TermEntry: "term", RuleExample: "example", DatedNote: "note"}
_YAML_REMEDY = (
    "Indent with spaces, and put double quotes round a value that starts with @ or holds ': ' "
    "or, between { } or [ ], a comma or a bracket."
)


def read_source(path: Path) -> RuleText:
    if path.is_file() and path.stat().st_size > MAX_BYTES:
        raise RuleText(path, "").error(0, "A rule file may hold 1 MB. Give long term lists with --terms.")
    # Text pasted from a page or a document often has no-break spaces.
    return RuleText(path, read_text(path).replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " "))


def read_spec(source: RuleText) -> Spec:
    """The file's definitions, joined with those that it includes."""
    return _with_includes(source, (), [])


def _with_includes(source: RuleText, chain: tuple[Path, ...], opened: list[Path]) -> Spec:
    spec, chain = _own_spec(source), (*chain, source.path.resolve())
    for name in spec.include:
        path = _included(name, source.path.parent)
        opened.append(path)
        if path.resolve() in chain:
            raise RuleError([name.fault(f"'{name}' leads back to this file. Remove one of the includes.")])
        if len(opened) > MAX_INCLUDES:
            raise RuleError([name.fault(f"A task may include {MAX_INCLUDES} files. Join some of them.")])
        spec = _join(spec, _with_includes(read_source(path), chain, opened))
    return spec


def _own_spec(source: RuleText) -> Spec:
    def faults(text: str) -> list[Diagnostic]:
        try:
            _Reader(RuleText(source.path, text)).spec()
        except RuleError as error:
            return error.diagnostics
        return []

    try:
        return _Reader(source).spec()
    except RuleError as error:
        slip = find_slip(source, error.diagnostics[0], faults) if source.text.strip() else None
        raise RuleError([slip] if slip else error.diagnostics) from None


def _included(name: Located, folder: Path) -> Path:
    """A name with a suffix is a file beside this one; one without is in the library."""
    if name.endswith((".yaml", ".yml")):
        if (folder / name).is_file():
            return folder / name
        raise RuleError([name.fault(unknown("file", name, (path.name for path in folder.glob("*.y*ml"))))])
    library = shipped("rules")
    paths = {path.relative_to(library).with_suffix("").as_posix(): path for path in library.rglob("*.yaml")}
    if name not in paths:
        message = unknown("library file", name, paths)
        raise RuleError([name.fault(f"{message} For a file of your own, add its .yaml suffix.")])
    return paths[name]


def _join(own: Spec, shared: Spec) -> Spec:
    """A file's own values win, and its own rules come first. Examples stay with their file."""
    values = {key: value or getattr(shared, key) for key, value in asdict(own).items()}
    # A file that arrives by two routes gives its rules once.
    places = {rule.id.place() for rule in own.rules}
    return replace(
        Spec(**values),
        terms=own.terms + [term for term in shared.terms if term not in own.terms],
        optional_columns=own.optional_columns + shared.optional_columns,
        let=own.let | {name: value for name, value in shared.let.items() if name not in own.let},
        rules=own.rules + [rule for rule in shared.rules if rule.id.place() not in places],
        examples=own.examples,
    )


class _Reader:
    def __init__(self, source: RuleText) -> None:
        self.source = source
        self.faults: list[Diagnostic] = []

    def spec(self) -> Spec:
        root = self._compose()
        for key, value in root.value:
            if key.value == "version" and value.value != VERSION:
                message = f"This release reads version {VERSION} of rule files. Upgrade semclf."
                raise self.source.error(value.start_mark.index, message)
        spec = self._value(root, Spec)
        if self.faults:
            raise RuleError(self.faults)
        return spec

    def _compose(self) -> yaml.MappingNode:
        source, data, depth = self.source, self.source.text.encode(errors="surrogatepass"), 0
        try:
            event: Any
            for event in yaml.parse(data, yaml.CBaseLoader):
                index = event.start_mark.index
                depth += isinstance(event, yaml.CollectionStartEvent)
                depth -= isinstance(event, yaml.CollectionEndEvent)
                if depth > MAX_DEPTH:
                    raise source.error(index, f"Nested more than {MAX_DEPTH} deep.")
                if isinstance(event, yaml.AliasEvent):
                    message = "YAML aliases are not read. Share definitions with `let` or `include`."
                    raise source.error(index, message)
            root: Any = yaml.compose(data, yaml.CBaseLoader)
        except yaml.MarkedYAMLError as error:
            index = error.problem_mark.index if error.problem_mark else 0
            raise source.error(index, f"Not valid YAML: {error.problem}. {_YAML_REMEDY}") from None
        except yaml.reader.ReaderError as error:
            index = len(data[: error.position].decode(errors="ignore"))
            raise source.error(index, "Remove the control character here.") from None
        if not isinstance(root, yaml.MappingNode):
            raise source.error(0, "Expected keys such as `labels:`. `semclf rules new` writes a starter.")
        return root

    def _value(self, node: yaml.Node, kind: Any) -> Any:
        if get_origin(kind) is list:
            items = node.value if isinstance(node, yaml.SequenceNode) else [node] if node.value else []
            for item in items:
                self._check_item(item, is_alone=item is node)
            return [self._value(item, *get_args(kind)) for item in items]
        if get_origin(kind) is dict:
            return {key: self._text(value) for key, value in self._entries(node).items()}
        if isinstance(kind, type) and issubclass(kind, Struct):
            return self._struct(node, kind)
        return self._text(node)

    def _struct(self, node: yaml.Node, kind: type[Struct]) -> Struct | None:
        known, entries, before = keys(kind), self._entries(node), len(self.faults)
        for key in entries.keys() - known.keys():
            cut = getattr(node, "flow_style", False) and not entries[key].value
            hint = " If it belongs to the value before it, put that value in quotes." if cut else ""
            self.faults.append(key.fault(unknown("key", key, known) + hint))
        if (text := entries.get("text")) is not None:  # type: ignore[call-overload]
            self._check_comment(text, node.start_mark.column)
        missing = [key for key, (_, _, required) in known.items() if required and key not in entries]
        if missing and len(self.faults) == before:
            self._fault(
                node, f"This {_NOUNS.get(kind, kind.__name__.lower())} needs `{'` and `'.join(missing)}`."
            )
        values = {
            key.replace("-", "_"): self._value(value, known[key][0])
            for key, value in entries.items()
            if key in known
        }
        return None if self.faults else kind(**values)

    def _check_item(self, item: Any, is_alone: bool) -> None:
        """Slips in a list that leave valid YAML, in which several items are one."""
        if not isinstance(item, yaml.ScalarNode) or item.style:
            return
        text, start, end = self.source.text, item.start_mark.index, item.end_mark.index
        if is_alone and item.value.endswith("]") and "[" not in item.value:
            self._fault(item, "An opening [ is missing on this line.")
        broken = re.compile(r"\n\s*").search(text, start, end)
        if broken and not text[start - item.start_mark.column : start].strip(" -"):
            self.faults.append(Diagnostic(self.source.place(broken.end()), DASH))

    def _check_comment(self, text: Any, indent: int) -> None:
        """Notes write # for a fracture or a number."""
        comment = re.compile(rf"[ \t]+#|[ \t]*\n {{{indent + 1},}}#").match(
            self.source.text, text.end_mark.index
        )
        if comment and isinstance(text, yaml.ScalarNode) and not text.style:
            self.faults.append(Diagnostic(self.source.place(comment.end() - 1), HASH))

    def _entries(self, node: yaml.Node) -> dict[Located, yaml.Node]:
        if not isinstance(node, yaml.MappingNode):
            if node.value:
                self._fault(node, "Expected `key: value` entries here, with a space after each colon.")
            return {}
        entries: dict[Located, yaml.Node] = {}
        for key, value in node.value:
            if (name := self._text(key)) in entries:
                self._fault(key, f"Duplicate key '{name}'. Remove one, or join the two.")
            entries[name] = value
        return entries

    def _text(self, node: yaml.Node) -> Located:
        start = node.start_mark.index
        if not isinstance(node, yaml.ScalarNode):
            self._fault(node, "Expected one value here. Put it in double quotes if it starts with [ or {.")
            return Located.at("", self.source, start)
        if node.style in ("|", ">"):
            start = self.source.text.find("\n", start) + 1 or start
        if not node.value.strip():
            self._fault(node, "A value is missing here. Put it in double quotes if it starts with # or !.")
        return Located.at(node.value.strip(), self.source, start)

    def _fault(self, node: yaml.Node, message: str) -> None:
        self.faults.append(Diagnostic(self.source.place(node.start_mark.index), message))
