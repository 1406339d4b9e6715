"""Trains the adapters and the last step of the network."""

import random
from collections.abc import Iterator

import torch
from torch import Tensor

from semclf_careful.lessons import Lesson
from semclf_careful.network import VerdictNetwork, encode
from semclf_careful.verdicts import Verdict

BATCH = 32


def train(network: VerdictNetwork, lessons: list[Lesson], epochs: int, rate: float) -> Iterator[float]:
    """Gives the mean loss after each epoch. The learning rate climbs quickly to `rate`, and then falls."""
    chance = random.Random(0)
    examples = [
        (encode(network.base, lesson.window), torch.tensor([[v in r for v in Verdict] for r in lesson.right]))
        for lesson in lessons
    ]
    starts = range(0, len(examples), BATCH)
    optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, rate, epochs * len(starts), pct_start=0.06, anneal_strategy="linear", cycle_momentum=False
    )
    quick = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    for _ in range(epochs):
        examples.sort(key=lambda example: len(example[0].tokens) + 4 * chance.random())  # little to pad
        total = 0.0
        for start in chance.sample(starts, len(starts)):
            windows, right = zip(*examples[start : start + BATCH], strict=True)
            with torch.autocast("cpu", torch.bfloat16, enabled=quick):
                logits = network(windows)
            loss = _loss(logits.float(), torch.cat(right))
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            total += loss.item()
        yield total / len(starts)


def _loss(logits: Tensor, right: Tensor) -> Tensor:
    """A wrong verdict costs once, and once more if it is wrong about whether the patient has the problem."""
    present = torch.arange(len(Verdict)) == Verdict.PRESENT
    same_side = right[:, [Verdict.PRESENT]] == present
    logs = logits.log_softmax(1)
    verdict, side = (logs.masked_fill(~counted, -torch.inf).logsumexp(1) for counted in (right, same_side))
    return -(verdict + side).mean()
