"""A plugin's feature sees every kind of mention unless it asks for fewer."""

from semclf.experiments.study import Study
from semclf.extraction.pipeline import DEFAULT
from semclf.learning.model import NO_TASK
from semclf.learning.selection import Selector
from semclf.learning.terms import Terms
from semclf.notes import Note


def test_a_feature_that_names_no_mentions_is_given_them_all():
    recipe = Study().recipe("words", "logistic", "sentence", filtered=False)
    ((instance,),) = Selector(NO_TASK, recipe, [Terms()]).select(
        [Note("", "Takes warfarin, INR 2.1.")], DEFAULT
    )
    assert [mention.name for mention in instance.note.medications] == ["warfarin"]
    assert [mention.value for mention in instance.note.measurements] == [2.1]
