import shutil
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from semclf_embeddings.feature import Embeddings

import semclf
from semclf.errors import SemclfError
from semclf.testing import check_feature


def test_it_meets_the_contract():
    check_feature(Embeddings)


def test_a_model_knows_words_that_it_never_saw(tmp_path):
    texts = ["Broke her wrist.", "Fractured ankle.", "Sprained knee.", "Coughing.", "Wheezing.", "Pneumonia."]
    semclf.train(texts, ["injury"] * 3 + ["lung"] * 3, features="embeddings", classifier="svm").save(
        tmp_path / "m"
    )
    decisions = semclf.load_model(tmp_path / "m").classify_all(["Dislocated elbow.", "Asthma attack."])
    assert [decision.label for decision in decisions] == ["injury", "lung"]


def test_the_end_of_a_long_note_counts():
    opening, end = (
        "The patient was seen in clinic today. " * 10,
        "Smokes two packs of cigarettes a day. " * 10,
    )
    start, whole, habit = Embeddings(window=32).fit_transform([opening, opening + end, end])
    assert whole @ habit > start @ habit + 0.2 and np.linalg.norm(whole) == pytest.approx(1)


def test_a_folder_serves_as_the_hub_does(tmp_path):
    with pytest.raises(SemclfError, match=r"needs tokenizer\.json"):
        Embeddings(str(tmp_path)).fit([])
    from_hub = Embeddings().fit_transform(["No fever."])
    for name in "tokenizer.json", "onnx/model.onnx":
        shutil.copy(hf_hub_download(Embeddings().model, name), tmp_path / Path(name).name)
    assert (Embeddings(str(tmp_path)).fit_transform(["No fever."]) == from_hub).all()


def test_other_weights_are_refused():
    fitted = Embeddings().fit([])
    fitted.digest_ = "0" * 64
    with pytest.raises(SemclfError, match="other weights"):
        fitted.transform(["No fever."])
