"""DeBERTa-v3 (He et al., 2021), with a small trained adapter on each linear map (LoRA: Hu et al., 2021).

The layers are written out here because `transformers` cannot be installed beside `tokenizers` 1.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from semclf_careful.base import BaseModel

RANK = 16


class AdaptedLinear(nn.Module):
    """One of the base's linear maps, plus a trained one of low rank."""

    def __init__(self, base: BaseModel, name: str) -> None:
        super().__init__()
        self.weight = nn.Buffer(base.weights[f"{name}.weight"], persistent=False)
        self.bias = nn.Buffer(base.weights[f"{name}.bias"], persistent=False)
        self.down = nn.Linear(self.weight.shape[1], RANK, bias=False)
        self.up = nn.Linear(RANK, self.weight.shape[0], bias=False)
        nn.init.zeros_(self.up.weight)

    def forward(self, x: Tensor) -> Tensor:
        return functional.linear(x, self.weight, self.bias) + self.up(self.down(x))


def _normalised(base: BaseModel, name: str, x: Tensor) -> Tensor:
    weight, bias = (base.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
    return functional.layer_norm(x, weight.shape, weight, bias, base.config["layer_norm_eps"])


class DebertaLayer(nn.Module):
    """Attention, in which the words and the distance between them have a say, and then a wide step."""

    def __init__(self, base: BaseModel, name: str) -> None:
        super().__init__()
        self.base, self.name = base, name
        self.query, self.key, self.value = (
            AdaptedLinear(base, f"{name}.attention.self.{part}_proj") for part in ("query", "key", "value")
        )
        self.mix, self.widen, self.narrow = (
            AdaptedLinear(base, f"{name}.{part}.dense")
            for part in ("attention.output", "intermediate", "output")
        )

    def forward(self, x: Tensor, real: Tensor, distances: Tensor, between: Tensor) -> Tensor:
        """`between` picks, for each pair of tokens, a row of `distances`."""
        query, key, value = (self._heads(part(x)) for part in (self.query, self.key, self.value))
        between = between.expand(*query.shape[:2], -1, -1)
        scores = (
            query @ key.mT
            + (query @ self._heads(self.key(distances)).mT).gather(3, between)
            + (self._heads(self.query(distances)) @ key.mT).gather(2, between)
        )
        scores = (scores / (3 * key.shape[-1]) ** 0.5).masked_fill(~real[:, None, None], -torch.inf)
        seen = (scores.softmax(-1) @ value).transpose(1, 2).flatten(2)
        x = _normalised(self.base, f"{self.name}.attention.output", x + self.mix(seen))
        return _normalised(self.base, f"{self.name}.output", x + self.narrow(functional.gelu(self.widen(x))))

    def _heads(self, x: Tensor) -> Tensor:
        return x.unflatten(-1, (self.base.config["num_attention_heads"], -1)).transpose(-3, -2)


class Deberta(nn.Module):
    """Gives a vector for each token of a padded batch. Its parameters are the adapters alone."""

    def __init__(self, base: BaseModel) -> None:
        super().__init__()
        self.base = base
        self.layers = nn.ModuleList(
            DebertaLayer(base, f"encoder.layer.{i}") for i in range(base.config["num_hidden_layers"])
        )

    def forward(self, tokens: Tensor, real: Tensor) -> Tensor:
        """The base tells distances apart exactly up to 128 tokens. The few longer ones count as that."""
        weights, places = self.base.weights, torch.arange(tokens.shape[1])
        middle = self.base.config["position_buckets"]
        reach = min(len(places) - 1, middle // 2)
        distances = weights["encoder.rel_embeddings.weight"][middle - reach : middle + reach + 1]
        distances = _normalised(self.base, "encoder", distances)
        between = (places[:, None] - places).clamp(-reach, reach) + reach
        x = _normalised(self.base, "embeddings", weights["embeddings.word_embeddings.weight"][tokens])
        for layer in self.layers:
            x = layer(x, real, distances, between)
        return x
