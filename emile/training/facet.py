"""`emile train classifier`: labels to a measured facet, in one file."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from emile.extractors.concept_prompts import pack_facet
from emile.extractors.facets.heads import UNKNOWN, Facet, Head
from emile.extractors.facets.pixels import cropped, view_features
from emile.extractors.model_files import SUFFIX, write_model
from emile.extractors.prompts import embed_groups
from emile.extractors.training.facet_head import NEVER_HELD_OUT, Recipe, Targets, choose_recipe
from emile.extractors.training.fine_tune_options import FineTune
from emile.extractors.training.fitting import folds, threshold_for
from emile.extractors.training.likeness import Gatekeeper, duplicates, joined
from emile.facets import LibraryFacets, facet_name
from emile.loaders.class_labels import Labelled, TableShape
from emile.loaders.pictures import decode
from emile.ontology.errors import InputError
from emile.ontology.values import Concept, Kind
from emile.progress import Progress
from emile.shelf import Shelf
from emile.training.card import PRECISION, Account
from emile.training.examples import Embedder, Item, gathered, labelled_files, marks
from emile.training.reviewed import reviewed_claims
from emile.training.scores import Scores, listed

LEAST_THRESHOLD = 0.6
PLENTY = 200  # examples of every class, from which prompts no longer help, and their model need not load
TESTED, CHECKED = 0, 1  # the folds of fine-tuning that measure it, and that stop it
_YES, _NO = {"yes", "y", "true", "1"}, {"no", "n", "false", "0"}
_SAMPLED, _SMALL_PX, _WHITE = 12, 96, 245


@dataclass(frozen=True)
class Teaching:
    """What is None is decided from the labels and the pictures."""

    shape: TableShape = field(default_factory=TableShape)
    figures: bool | None = None
    several: bool | None = None
    strict: bool | None = None
    five_crop: bool = False
    fine_tune: FineTune | None = None
    encoder: str | None = None


def train_facet(shelf: Shelf, name: str, labels: Path | None, how: Teaching, progress: Progress) -> pd.DataFrame:
    name = facet_name(name)
    if labels:
        labelled = labelled_files(shelf, labels, name, how.shape)
    else:
        labelled = reviewed_claims(shelf, how.shape.column or name, how.shape.group)
    return _Training(shelf, name, labelled, how, progress).run()


class _Training:
    def __init__(self, shelf: Shelf, name: str, labelled: Labelled, how: Teaching, progress: Progress) -> None:
        self._shelf, self._name, self._how, self._progress = shelf, name, how, progress
        self._encoder = shelf.weight_folders(how.encoder).encoder
        found = gathered(labelled, how.several, progress)
        _class_keys(found.items, labelled.source)  # before the slow part
        embedder = Embedder(shelf, self._encoder, progress)
        self._items, self._embeddings = embedder.embed(found.items)
        self._keys = _class_keys(self._items, labelled.source)
        self._classes = _concepts(
            name, {key: labelled.names.get(key) or found.labels[key] for key in self._keys}, labelled
        )
        self._targets = Targets(np.array([[key in i.keys for key in self._keys] for i in self._items]), found.several)
        self._account = Account(name, Path(labelled.source).name, self._encoder, self._keys, self._targets.truth)
        self._account.several, self._account.grouped_by = found.several, labelled.grouped_by
        self._account.fast = len(embedder.fast)
        self._groups, self._fold = self._split()
        self._keeper = Gatekeeper(self._embeddings, self._targets.truth, self._groups, how.strict)
        self._checkpoints = shelf.folder / "checkpoints"

    def run(self) -> pd.DataFrame:
        account, targets, figures = self._account, self._targets, self._of_figures()
        arrays: dict[str, np.ndarray] = {"pictures": marks(self._items)}
        notes: dict[str, Any] = {"five_crop": self._how.five_crop, "fast": account.fast > len(self._items) / 2}
        if options := self._how.fine_tune:
            head, calibrating, measuring = self._fine_tuned(options, arrays, notes)
        else:
            head, calibrating = self._cross_validated()
            measuring = calibrating
        threshold = _threshold(self._keeper.gated(calibrating), targets)
        held = ~np.isnan(measuring).any(1)
        confidences = self._keeper.gated(measuring)[held]
        account.scores = Scores.of(self._keys, targets.truth[held], confidences, threshold, targets.several)
        account.threshold, account.figures, account.strict = threshold, figures, self._keeper.strict
        account.five_crop = self._how.five_crop
        notes |= {
            "facet": self._name, "classes": self._keys, "several": targets.several, "figures": figures,
            "encoder": self._encoder, "threshold": threshold, "reach": self._keeper.gate.reach, "card": account.card(),
        }  # fmt: skip
        self._keep(Facet.arrays_of(head, self._keeper.gate) | arrays, notes)
        return account.scores.table

    def _keep(self, arrays: dict[str, np.ndarray], notes: dict[str, Any]) -> None:
        store, facets = self._shelf.created(), LibraryFacets(self._shelf, self._progress)
        if not store.meta("encoder"):
            with store.writing():
                store.insert("meta", [("encoder", self._encoder)], "REPLACE")
        path = self._shelf.facets_folder / f"{self._name}{SUFFIX}"
        write_model(path, arrays, [concept for concept in self._classes if concept.key != UNKNOWN], notes)
        for checkpoint in self._checkpoints.glob(f"{self._name}-*") if self._how.fine_tune else ():
            checkpoint.unlink()
        card, picture = facets.papers(self._name)
        card.write_text(notes["card"], "utf-8")
        picture.unlink(missing_ok=True)
        if self._account.measured:
            self._account.scores.draw(picture, self._name)
        for line in (*self._account.summary(), *self._account.warnings()):
            self._progress.note(line)
        self._progress.note(f"Written: {', '.join(str(p) for p in (path, card, picture) if p.exists())}")
        facets.apply(self._name)

    def _split(self) -> tuple[np.ndarray, np.ndarray]:
        """The figures of one picture stay together, as do duplicates and the pictures of one group."""
        account, makers = self._account, [item.example.group for item in self._items]
        links = duplicates(self._embeddings, partial(self._picture, side_px=_SMALL_PX))
        account.duplicates = len(dict(links))
        for _ in range(2):
            names = [maker or item.picture for maker, item in zip(makers, self._items, strict=True)]
            groups = joined(names, links)
            fold = folds(groups.tolist(), self._targets.truth)
            if self._targets.measurable(fold).any() or not any(makers):
                break
            self._progress.note(f"No class has more than one {account.grouped_by}, so the split is by picture instead.")
            makers = [""] * len(makers)
        account.grouped_by, account.groups = account.grouped_by * any(makers), len(set(groups))
        return groups, fold

    def _cross_validated(self) -> tuple[Head, np.ndarray]:
        features = self._embeddings[:, None]
        if self._how.five_crop:
            from emile.extractors.encoding.encoder import encoder_called

            features = self._features(encoder_called(self._encoder))
        advance = partial(self._progress.advance, "Cross-validating")
        recipe, chances = choose_recipe(features, self._targets, self._fold, self._prompts(), advance)
        self._account.from_prompts = recipe.prompts is not None
        return self._final(recipe, features), chances

    def _fine_tuned(
        self, options: FineTune, arrays: dict[str, np.ndarray], notes: dict[str, Any]
    ) -> tuple[Head, np.ndarray, np.ndarray]:
        """The head, and held-out chances of the examples that set it and of those that measure it."""
        from emile.extractors.facets.backbones import Backbone
        from emile.extractors.training.fine_tuning import FineTuner

        targets, fold = self._targets, self._fold
        train, check, tested = fold > CHECKED, fold == CHECKED, fold == TESTED
        if scarce := [key for key, taught in zip(self._keys, targets.truth[train].any(0), strict=True) if not taught]:
            cause = f"fine-tuning holds out two fifths of the groups, which leaves no picture of {listed(scarce)}"
            raise InputError(self._account.source, f"{cause}; add pictures, or leave out --fine-tune")
        backbone = Backbone.pretrained(options.backbone)
        # More epochs may be asked of a run that was interrupted; any other change starts afresh.
        run = replace(options, epochs=1), self._how.five_crop, [(i.picture, i.example.box) for i in self._items]
        key = hashlib.sha256(repr(run).encode() + targets.truth.tobytes() + fold.tobytes()).hexdigest()[:12]
        checkpoint = self._checkpoints / f"{self._name}-{key}{SUFFIX}"
        self._shelf.created()
        if checkpoint.exists():
            self._progress.note(f"Going on from {checkpoint}.")
        tuner = FineTuner(backbone, options, self._picture, targets, self._how.five_crop, self._progress.advance)
        self._account.losses = tuner.run(np.flatnonzero(train), np.flatnonzero(check), checkpoint)
        self._account.fine_tune = options
        arrays |= backbone.arrays
        notes["backbone"] = backbone.plan
        features = self._features(backbone)
        calibrating, measuring = np.full((2, *targets.truth.shape), np.nan)
        inner = np.where(check, 0, NEVER_HELD_OUT)[~tested]
        recipe, calibrating[~tested] = choose_recipe(features[~tested], targets[~tested], inner)
        measuring[tested] = recipe.fit(features[~tested], targets[~tested]).chances(features[tested])
        return self._final(recipe, features), calibrating, measuring

    def _final(self, recipe: Recipe, features: np.ndarray) -> Head:
        """Fitted to all the examples. With nothing held out, a second stage is the mean of the views."""
        head, classes = recipe.fit(features, self._targets), len(self._keys)
        if self._how.five_crop and head.second is None:
            return replace(head, second=np.zeros((classes, features.shape[1] * classes), np.float32))
        return head

    def _features(self, network: Any) -> np.ndarray:
        found = []
        for number in range(len(self._items)):
            self._progress.advance("Looking", number, len(self._items))
            found.append(view_features(network, self._picture(number), self._how.five_crop))
        self._progress.advance("Looking", len(found), len(found))
        return np.stack(found)

    def _picture(self, number: int, side_px: int = 1024) -> Image.Image:
        example = self._items[number].example
        return cropped(decode(example.path, side_px).image, example.box)

    def _prompts(self) -> np.ndarray | None:
        if self._targets.truth.sum(0).min() >= PLENTY:
            return None
        prompts = pack_facet(self._shelf.knowledge.vocabulary, self._name, self._classes).prompts
        return embed_groups(list(prompts.values()), self._encoder)

    def _of_figures(self) -> bool:
        """Labels with boxes are of figures, as are those of a pack's facet of figures, and cut-outs on white."""
        if self._how.figures is not None:
            return self._how.figures
        if any(item.example.box for item in self._items):
            return True
        if pack_facet(self._shelf.knowledge.vocabulary, self._name, ()).figures:
            return True
        sample = self._items[:: len(self._items) // _SAMPLED + 1]
        return all(_on_white(item.example.path) for item in sample)


def _class_keys(items: Sequence[Item], source: str) -> list[str]:
    keys = sorted({key for item in items for key in item.keys})
    if len(keys) < 2:
        have = f"only {keys[0]}" if keys else "none"
        raise InputError(source, f"a facet needs pictures of two classes or more, and it has {have}")
    return keys


def _concepts(name: str, labels: dict[str, str], labelled: Labelled) -> list[Concept]:
    """The yes and no of a facet `standing` read as "standing" and "not standing"."""
    if labels.keys() <= _YES | _NO:
        labels = {key: f"{'not ' * (key in _NO)}{name.replace('_', ' ')}" for key in labels}
    return [
        Concept(f"{name}.{key}", Kind.FACET, label, "", labelled.descriptions.get(key, ""), group=name)
        for key, label in labels.items()
    ]


def _threshold(confidences: np.ndarray, targets: Targets) -> float:
    held = ~np.isnan(confidences).any(1)
    if not held.any():
        return PRECISION
    return threshold_for(confidences[held].ravel(), targets.truth[held].ravel(), PRECISION, LEAST_THRESHOLD)


def _on_white(path: Path) -> bool:
    pixels = np.asarray(decode(path, _SMALL_PX).image).min(-1)
    return bool((np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]]) >= _WHITE).mean() >= 0.6)
