"""The region namer: looks for every symbol of the vocabulary at every spot, whoever is depicted."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_softmax

from emile.extractors.concept_prompts import embed_concepts, embed_plain
from emile.extractors.encoding.windows import Windows, box_around
from emile.extractors.sight import Sight
from emile.extractors.weight_files import SHIPPED, WeightFile, WeightFolders
from emile.ontology.values import Channel, Kind, Observation
from emile.ontology.vocabulary import Vocabulary

KEPT = 24  # symbols a picture
LEAST_CONFIDENCE = 0.03
SCALE = 30  # brings differences of cosines to about the size of log-odds


@dataclass(frozen=True)
class SymbolPrompts:
    """The symbols' directions in the embedding space, followed by those of the backgrounds."""

    ids: list[str]
    vectors: np.ndarray

    @classmethod
    def of(cls, vocabulary: Vocabulary, encoder: str) -> "SymbolPrompts":
        symbols = vocabulary.of_kind(Kind.SYMBOL)
        vectors = np.concatenate(
            [embed_concepts(vocabulary, symbols, encoder), embed_plain(vocabulary, "background", encoder)]
        )
        return cls([symbol.id for symbol in symbols], vectors - vectors.mean(0))

    def features(self, windows: Windows, means: np.ndarray) -> np.ndarray:
        """(features, spots, symbols): likeness at each scale, and against rival names.

        The whole picture is left out, so that a saint's usual attribute is not seen merely because the saint is.
        """
        likeness = [
            windows.at_spots(scale, SCALE * (embeddings - means[scale]) @ self.vectors.T)
            for scale, embeddings in enumerate(windows.scales)
        ]
        among_rivals = log_softmax(likeness[0] + likeness[1], axis=1) / 2
        return np.stack([*likeness, among_rivals])[..., : len(self.ids)]


class RegionNamer:
    """A logistic model over `SymbolPrompts.features`, with a small correction for each symbol that had labels."""

    def __init__(self, vocabulary: Vocabulary, folders: WeightFolders, file: WeightFile | None = None) -> None:
        file = file or folders.find("regions")
        self.model = folders.model_name(file)
        self.prompts = SymbolPrompts.of(vocabulary, folders.encoder)
        self.ids = self.prompts.ids
        # Untrained for this encoder, it borrows the shipped blend, centres on the picture, and asserts nothing.
        blend = (file or WeightFile.read(SHIPPED / "regions.safetensors")).arrays["blend"]
        self._blend, self._bias = blend[:-1], np.full(len(self.ids), blend[-1])
        self._corrections = np.zeros((len(self.ids), self.prompts.vectors.shape[1]), np.float32)
        self._means = file.arrays["means"] if file else None
        self.threshold: float = file.notes["threshold"] if file else np.inf
        for row, id_ in enumerate(file.notes["ids"] if file else ()):
            if file and id_ in self.ids:
                self._corrections[self.ids.index(id_)] = file.arrays["corrections"][row]
                self._bias[self.ids.index(id_)] += file.arrays["offsets"][row]

    def log_odds(self, windows: Windows) -> np.ndarray:
        """(spots, symbols)"""
        means = self._means
        if means is None:
            means = np.stack([embeddings.mean(0) for embeddings in windows.scales])
        blended = np.tensordot(self._blend, self.prompts.features(windows, means), 1)
        return blended + (windows.scales[0] - means[0]) @ self._corrections.T + self._bias

    def observe(self, sight: Sight) -> list[Observation]:
        sight.symbol_log_odds = log_odds = self.log_odds(sight.windows)
        found = []
        for column in np.argsort(-log_odds.max(0))[:KEPT]:
            spot = int(log_odds[:, column].argmax())
            confidence = round(float(expit(log_odds[spot, column])), 4)
            if confidence >= LEAST_CONFIDENCE:
                box = box_around(log_odds[:, column], spot, sight.encoder.grid)
                sure = confidence >= self.threshold
                found.append(
                    Observation(self.ids[column], Channel.SEEN, "regions", self.model, confidence, box, None, sure)
                )
        return found
