"""Finds a sentence-embedding model, and runs it."""

import json
from functools import cache
from hashlib import file_digest
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import snapshot_download
from tokenizers import Tokenizer

from semclf.errors import SemclfError

GRAPHS = "onnx/model.onnx", "model.onnx"
TOKENIZER, POOLING = "tokenizer.json", "1_Pooling/config.json"


class Encoder:
    def __init__(self, folder: Path, window: int) -> None:
        graph = next((folder / name for name in GRAPHS if (folder / name).is_file()), None)
        if not graph or not (folder / TOKENIZER).is_file():
            raise SemclfError(f"An embedding model needs {TOKENIZER} and {' or '.join(GRAPHS)} in {folder}.")
        with graph.open("rb") as file:
            self.digest = file_digest(file, "sha256").hexdigest()
        tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        tokenizer.padding = tokenizer.truncation = None
        self._tokenizer = tokenizer.compile()
        self._marks = self._tokenizer.encode("").ids
        """The tokens that open and close a text."""
        self._room = window - len(self._marks)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # semclf shares out the cores, and more threads change the last bits
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        pooling = json.loads((folder / POOLING).read_bytes()) if (folder / POOLING).is_file() else {}
        self._pooled = slice(1 if pooling.get("pooling_mode_cls_token") else None)

    def embed(self, text: str) -> np.ndarray:
        """A vector of length 1. A long text is read in windows, which weigh by their number of tokens."""
        ids = self._tokenizer.encode(text.encode(errors="replace").decode(), add_special_tokens=False).ids
        pieces = [ids[start : start + self._room] for start in range(0, len(ids) or 1, self._room)]
        windows = [self._marks[:-1] + piece + self._marks[-1:] for piece in pieces]
        total = np.sum([self._window(window) * len(window) for window in windows], axis=0)
        return total / np.linalg.norm(total)

    def _window(self, ids: list[int]) -> np.ndarray:
        tokens = np.array([ids], np.int64)
        known = {"input_ids": tokens, "attention_mask": np.ones_like(tokens), "token_type_ids": 0 * tokens}
        vectors = self._session.run(None, {name: known[name] for name in self._inputs})[0][0]
        return vectors[self._pooled].mean(axis=0) if vectors.ndim == 2 else vectors


@cache
def open_encoder(model: str, window: int) -> Encoder:
    """A hub's model is downloaded once, and from then on is read from the cache with no request."""
    if Path(model).is_dir():
        return Encoder(Path(model), window)
    wanted = [*GRAPHS, TOKENIZER, POOLING]
    try:
        return Encoder(Path(snapshot_download(model, allow_patterns=wanted, local_files_only=True)), window)
    except (OSError, ValueError, SemclfError):
        pass
    try:
        return Encoder(Path(snapshot_download(model, allow_patterns=wanted)), window)
    except (OSError, ValueError) as error:
        cause = type(error).__name__
        raise SemclfError(f"'{model}' is no folder, and the model hub did not give it ({cause}).") from error
