"""What the grammar did in one note. It is kept only for an explanation."""

from collections import defaultdict

from semclf.extraction.lexicon.cues import CueRule


class Trace:
    """Cues and mentions are known by the number of their phrase, or of their head."""

    def __init__(self) -> None:
        self.reached: defaultdict[tuple[int, CueRule], list[int]] = defaultdict(list)
        self.passed: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
        """The mentions that each cue went by, each with the phrase that kept the cue from it."""
        self.ended: dict[int, int] = {}
        """The phrase at which each cue stopped."""
        self.muted: set[int] = set()
        """Cues that lay in the reach of a stronger one, or in an option that is not ticked."""
