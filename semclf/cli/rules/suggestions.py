"""What `rules suggest` prints."""

from rich.text import Text

from semclf.cli.rules.reports import as_json, print_csv, say
from semclf.experiments.authoring.suggestions import Quotation, Suggestions, as_terms
from semclf.highlight import Mark, styled


def show_suggestions(found: Suggestions, format: str, limit: int) -> None:
    if format in ("json", "jsonl"):
        print(as_json(found))
    elif format == "csv":
        rows = [[p.phrase, p.concept, p.notes, p.reason, p.examples[0].text] for p in found.phrases]
        rows += [[None, m.matched, m.notes, "near miss", m.examples[0].text] for m in found.near_misses]
        print_csv(["phrase", "concept", "notes", "reason", "example"], rows)
    else:
        _show_text(found, limit)


def _show_text(found: Suggestions, limit: int) -> None:
    read = f"{found.notes:,} notes" if found.is_whole else f"the first {found.notes:,} notes"
    say(
        Text(f"Phrases that the lexicon does not know, in {read}:", "bold"), "" if found.phrases else " none."
    )
    for each in found.phrases:
        say(f'"{each.phrase}" may be {each.concept} ({each.reason}): {each.notes:,} notes')
        _show_examples(each.examples)
    total = sum(group.notes for group in found.near_misses)
    say("\n", Text(f"Near misses, in which something matched but no rule fired: {total:,} notes", "bold"))
    for group in found.near_misses[:limit]:
        say(f"{group.matched}: {group.notes:,} notes")
        _show_examples(group.examples)
    if found.phrases:
        say("\nPaste this into the rule file, and delete each phrase that you do not accept:\n")
        say(as_terms(found.phrases))


def _show_examples(examples: list[Quotation]) -> None:
    for each in examples:
        say(f"    {each.id}: ", styled(each.text, [Mark(each.start, each.end)]))
