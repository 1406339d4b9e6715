"""The network that gives each finding of a window a verdict, and its file of weights."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from semclf.errors import SemclfError
from semclf_careful.base import BaseModel
from semclf_careful.deberta import Deberta
from semclf_careful.verdicts import Verdict
from semclf_careful.windows import Window

SHIPPED = Path(__file__).with_name("weights.safetensors")


class Encoded(NamedTuple):
    """A window as numbers."""

    tokens: Tensor
    shares: Tensor
    """For each finding, the weight of each token in its mean."""


def encode(base: BaseModel, window: Window) -> Encoded:
    placed = [(token, word.start, word.end) for word in window.words for token in base.tokens(word.text)]
    tokens, starts, ends = torch.tensor([(base.opening, 0, 0), *placed, (base.closing, 0, 0)]).T
    inside = torch.stack([(starts < finding.end) & (finding.start < ends) for finding in window.findings])
    return Encoded(tokens, functional.normalize(inside.float(), p=1))


class VerdictNetwork(nn.Module):
    """It reads the text alone, so its weights stay good when the grammar changes."""

    def __init__(self, base: BaseModel) -> None:
        super().__init__()
        self.base, self.encoder = base, Deberta(base)
        self.head = nn.Linear(base.config["hidden_size"], len(Verdict))

    def forward(self, windows: Sequence[Encoded]) -> Tensor:
        """A row for each finding of the windows, with a logit for each verdict."""
        tokens = pad_sequence([window.tokens for window in windows], batch_first=True)
        real = torch.arange(tokens.shape[1]) < torch.tensor([[len(window.tokens)] for window in windows])
        vectors = zip(windows, self.encoder(tokens, real), strict=True)
        return self.head(torch.cat([window.shares @ rows[: len(window.tokens)] for window, rows in vectors]))

    def to_bytes(self) -> bytes:
        return save({name: w.half() for name, w in self.state_dict().items()}, {"base": self.base.digest})

    @classmethod
    def load(cls, base: BaseModel, path: Path) -> Self:
        try:
            with safe_open(path, "pt") as file:
                if (file.metadata() or {}).get("base") != base.digest:
                    raise SemclfError(f"{path} was not trained on this base model.")
                network = cls(base)
                network.load_state_dict({name: file.get_tensor(name) for name in file.keys()})  # noqa: SIM118
        except (OSError, SafetensorError, RuntimeError) as error:
            raise SemclfError(f"{path} is no file of weights that semclf-careful wrote.") from error
        return network
