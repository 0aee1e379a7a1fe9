"""The choices of fine-tuning, apart from the code that needs torch."""

from dataclasses import dataclass

from emile.ontology.errors import UsageError


@dataclass(frozen=True)
class FineTune:
    backbone: str = "timm/resnet50.a1_in1k"
    layers: int = 2  # how many of the last ones learn
    epochs: int = 20  # at most
    learning_rate: float = 1e-4
    flip: bool = True
    seed: int = 0

    def __post_init__(self) -> None:
        if min(self.layers, self.epochs) < 1 or not 0 < self.learning_rate < 1 or self.seed < 0:
            raise UsageError("fine-tuning needs at least one layer and one epoch, and a learning rate between 0 and 1")
