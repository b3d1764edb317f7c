"""What a model supplies to the training loop: its network, its batches and its loss."""

import random
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal

import torch
from PIL import Image
from torch import Tensor, nn


@dataclass(frozen=True)
class Schedule:
    """The rate climbs for `warmup` steps, holds, then falls to zero over the last `decay` share of the steps."""

    steps: int
    rate: float
    warmup: int = 100
    decay: float = 0.4
    optimiser: Literal["muon", "adamw"] = "muon"
    weight_decay: float = 0.02
    accumulate: int = 1  # batches in a step, over all workers together
    save_every: int = 500
    cpu_bfloat16: bool = False  # use bfloat16 on a CPU that computes it natively, as is always done on such a GPU

    def rate_at(self, step: int) -> float:
        return self.rate * min(1.0, (step + 1) / max(1, self.warmup), (self.steps - step) / (self.decay * self.steps))


@dataclass(frozen=True)
class Request:
    """What the user asks of a recipe."""

    preset: str = "compact"
    data: dict[str, str] = field(default_factory=dict)  # the set's format, such as "sroie" -> its folder
    init: str | None = None  # a model's name, folder or hub id to start from
    options: dict[str, str] = field(default_factory=dict)  # the recipe's own
    seed: int = 0


class Recipe(ABC):
    """The jobs refuse a preset, data format or option that is not declared here."""

    presets: ClassVar[Mapping[str, Any]] = {}  # by name; each recipe has its own named tuple for them
    formats: ClassVar[tuple[str, ...]] = ()  # the keys that `request.data` may have
    option_names: ClassVar[tuple[str, ...]] = ()  # the keys that `request.options` may have
    best_by: str | None = None  # a figure of `validate`: the model is exported only when that is at its highest yet
    schedule: Schedule
    step = 0  # the one in hand, for a curriculum

    def __init__(self, request: Request) -> None:
        self.request = request

    @abstractmethod
    def network(self) -> nn.Module:
        """A new network, with the weights of `request.init` where that is given."""

    @abstractmethod
    def batch(self, rng: random.Random) -> dict[str, Any]:
        """One batch, drawn by `rng` alone, so that a resumed run sees what an unbroken one would."""

    def draw(self, step: int, index: int) -> dict[str, Any]:
        """A step's batch of that number: the same in whichever process it is drawn."""
        rng = random.Random(f"{self.request.seed}/{step}/{index}")
        torch.manual_seed(rng.getrandbits(32))
        self.step = step
        return self.batch(rng)

    @abstractmethod
    def loss(self, network: nn.Module, batch: dict[str, Any]) -> Tensor | dict[str, Tensor]:
        """The loss; or, to give its parts curves of their own, those by name and the whole under "loss"."""

    @abstractmethod
    def validate(self, network: nn.Module) -> dict[str, float]:
        """Figures on held-out data."""

    def pictures(self, network: nn.Module) -> dict[str, Image.Image]:
        """Drawn predictions, by title. It is called after `validate`."""
        return {}

    @abstractmethod
    def export(self, network: nn.Module, folder: Path) -> None:
        """Write the model as inference loads it."""
