"""Finds the pretrained model, whose own weights never change."""

import json
from functools import cache
from hashlib import file_digest
from pathlib import Path

from huggingface_hub import snapshot_download
from safetensors.torch import load_file
from tokenizers import Tokenizer

from semclf.errors import SemclfError

DEFAULT_BASE = "cross-encoder/nli-deberta-v3-xsmall"
FILES = CONFIG, TOKENIZER, WEIGHTS = "config.json", "tokenizer.json", "model.safetensors"


class BaseModel:
    """The files of a DeBERTa-v3 encoder."""

    def __init__(self, folder: Path) -> None:
        if not all((folder / name).is_file() for name in FILES):
            raise SemclfError(f"A base model needs {', '.join(FILES)} in {folder}.")
        self.config = json.loads((folder / CONFIG).read_bytes())
        if not self.config.get("share_att_key"):
            raise SemclfError(f"The base model in {folder} is no DeBERTa-v3.")
        with (folder / WEIGHTS).open("rb") as file:
            self.digest = file_digest(file, "sha256").hexdigest()
        self.weights = {name.removeprefix("deberta."): w for name, w in load_file(folder / WEIGHTS).items()}
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER)).compile()
        self.opening, self.closing = self._tokenizer.encode("").ids

    def tokens(self, word: str) -> list[int]:
        """The word begins with a space unless it touches the one before, as a comma does."""
        touching = None if word.startswith(" ") else self._tokenizer.token_to_id(word)
        return [touching] if touching else self._tokenizer.encode(word, add_special_tokens=False).ids


@cache
def open_base(name: str) -> BaseModel:
    """A hub's model is downloaded once, and from then on is read from the cache with no request."""
    if Path(name).is_dir():
        return BaseModel(Path(name))
    try:
        return BaseModel(Path(snapshot_download(name, allow_patterns=list(FILES), local_files_only=True)))
    except (OSError, ValueError, SemclfError):
        pass
    try:
        return BaseModel(Path(snapshot_download(name, allow_patterns=list(FILES))))
    except (OSError, ValueError) as error:
        cause = type(error).__name__
        raise SemclfError(f"'{name}' is no folder, and the model hub did not give it ({cause}).") from error
