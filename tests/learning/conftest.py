import json
from itertools import product

import pytest

from semclf.notes import Note

HABITS = {
    "CURRENT SMOKER": ["She smokes daily.", "He still smokes a pack a day.", "He quit smoking 2 months ago."],
    "PAST SMOKER": [
        "She quit smoking 12 years ago.",
        "He is a former smoker.",
        "He quit smoking 3 years ago.",
    ],
    "NON-SMOKER": ["She does not smoke.", "Denies tobacco.", "He never smoked."],
    "UNKNOWN": ["She walks daily.", "His wife smokes.", "Lives alone."],
}
VISITS = ["Knee pain", "Mild cough", "Sore throat", "Headache", "Rash on the arm", "Itchy eyes"]


@pytest.fixture(scope="session")
def notes():
    texts = [
        (f"{visit} for a week. Seen in clinic. {habit} Pulse is regular. Return in a month.", label)
        for label, habits in HABITS.items()
        for habit, visit in product(habits, VISITS)
    ]
    return [Note(str(n), text, metadata={"label": label}) for n, (text, label) in enumerate(texts)]


@pytest.fixture
def corpus(notes, tmp_path):
    path = tmp_path / "notes.jsonl"
    path.write_text("".join(json.dumps({"id": n.id, "text": n.text, **n.metadata}) + "\n" for n in notes))
    return path
