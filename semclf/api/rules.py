"""Loading rule files."""

from typing import Unpack

from semclf.runtime.extractions import ExtractionKeywords, read_extraction
from semclf.runtime.rule_files import NameOrPath
from semclf.runtime.rulesets import RuleFolder, Rules, open_rules


def load_rules(name_or_path: NameOrPath, **additions: Unpack[ExtractionKeywords]) -> Rules | RuleFolder:
    """Load a rule file, or a folder of them, and check it.

    Parameters
    ----------
    name_or_path : str or path
        A file, a folder, or a name in the library, which `semclf rules list` shows.
    **additions
        What `extract` takes to change how notes are read: `terms`, `cues`, `sections`, `words`, `stages`,
        `spacy`, `negex` and `plugins`. By default nothing is added.

    Returns
    -------
    Rules or RuleFolder
        A folder gives a decision for each of its files, by name.

    Raises
    ------
    SemclfError
        With every fault that the files have, each at its line and column.

    Examples
    --------
    >>> import semclf
    >>> semclf.load_rules("smoking").classify("Quit smoking in 1990.").label
    'PAST SMOKER'
    """
    return open_rules(name_or_path, read_extraction(**additions))
