"""`emile train head`: the classifier's heads, then the weights of the scoring edges, from one table of labels."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import ImageOps

from emile.extractors.classifier import Classifier
from emile.extractors.encoding.encoder import encoder_called
from emile.extractors.looking import Looker
from emile.extractors.text.titles import TitleReader
from emile.extractors.training.cache import TrainingCache
from emile.extractors.training.classifier import Example, Labels, fit_classifier
from emile.extractors.training.fitting import FOLDS, folds
from emile.extractors.weight_files import WeightFile, WeightFolders
from emile.loaders.labels import LabelRow, label_rows
from emile.ontology.errors import InputError, UsageError
from emile.ontology.values import Artwork, Effort, Kind, Picture, Reading
from emile.ontology.vocabulary import Vocabulary
from emile.progress import Progress
from emile.queries.fitting import Fit, fit_weights
from emile.shelf import Shelf
from emile.training.pictures import with_images
from emile.training.scratch import scratch_store

COLUMNS = {"figures", "scene", "religious", "artist", "artist_group", "title"}
FEWEST_ARTISTS = 2 * FOLDS


@dataclass(frozen=True)
class Work:
    """A labelled picture, and what the extractors saw in it."""

    labels: Labels
    title: str
    reading: Reading
    mirrored: np.ndarray  # the embedding of its mirror image


def train_head(
    shelf: Shelf, table: Path, encoder: str | None, without: Sequence[str], progress: Progress
) -> tuple[WeightFile, Fit, pd.DataFrame]:
    vocabulary, folders = shelf.knowledge.vocabulary, shelf.weight_folders(encoder)
    works = read_works(table, without, vocabulary, folders, progress)
    unbiased = out_of_fold(works, vocabulary, folders, progress)
    fit = fit_edges(unbiased, vocabulary)
    head = fit_classifier(_examples(works), vocabulary, folders.encoder)
    return replace(head, notes={**head.notes, "pictures": len(works)}), fit, _summary(fit, works)


def whole_picture_head(table: Path, encoder: str, without: Sequence[str], progress: Progress) -> WeightFile:
    """The classifier alone, from one pass a picture, for an encoder that does nothing else."""
    vocabulary, model = Vocabulary.load(), encoder_called(encoder)
    rows = [(row.path, _labels(row, vocabulary)) for row in label_rows(table, COLUMNS, without=without)]
    examples = []
    for image, labels in with_images(rows, "Encoding", progress):
        embeddings = model.embed([image]).cpu().numpy()
        examples.append(Example(labels, embeddings, embeddings[:0]))
    head = fit_classifier(examples, vocabulary, encoder)
    return replace(head, notes={**head.notes, "pictures": len(examples)})


def read_works(
    table: Path, without: Sequence[str], vocabulary: Vocabulary, folders: WeightFolders, progress: Progress
) -> list[Work]:
    rows = [
        (row.path, (_labels(row, vocabulary), row.cells["title"]))
        for row in label_rows(table, COLUMNS, without=without)
    ]
    groups = {labels.group for _, (labels, _) in rows if labels.figures or labels.scene}
    if len(groups) < FEWEST_ARTISTS:
        raise InputError(table, f"training needs `figures` or `scene` for works by at least {FEWEST_ARTISTS} artists")
    looker = Looker(vocabulary, folders, Effort.STANDARD)
    cache, works = TrainingCache(looker.encoder), []
    for number, (image, (labels, title)) in enumerate(with_images(rows, "Reading", progress)):
        picture = Picture(str(number), *image.size, folders.encoder, Effort.STANDARD, "")
        reading = looker.see(image, cache.encoding(image)).reading(picture)
        works.append(Work(labels, title, reading, cache.encoding(ImageOps.mirror(image)).embedding.cpu().numpy()))
    return works


def out_of_fold(
    works: Sequence[Work], vocabulary: Vocabulary, folders: WeightFolders, progress: Progress
) -> list[Work]:
    """The works, each classified by heads that never saw its artist."""
    fold, done = folds([work.labels.group for work in works]), list(works)
    for k in range(FOLDS):
        progress.advance("Cross-validating", k, FOLDS)
        others = _examples([works[n] for n in np.flatnonzero(fold != k)])
        classifier = Classifier(vocabulary, folders, fit_classifier(others, vocabulary, folders.encoder))
        for n in np.flatnonzero(fold == k):
            done[n] = replace(works[n], reading=classifier.again(works[n].reading))
    progress.advance("Cross-validating", FOLDS, FOLDS)
    return done


def fit_edges(works: Sequence[Work], vocabulary: Vocabulary, keep: Callable[[str], bool] = lambda _: True) -> Fit:
    titles = TitleReader(vocabulary)
    statements = {work.reading.picture.id: titles.observe(Artwork("", work.title)) for work in works}
    with scratch_store([work.reading for work in works], statements) as store:
        return fit_weights(store, vocabulary, {work.reading.picture.id: work.labels for work in works}, keep)


def _examples(works: Sequence[Work]) -> list[Example]:
    return [
        Example(work.labels, np.stack([work.reading.embedding, work.mirrored]), work.reading.people) for work in works
    ]


def _labels(row: LabelRow, vocabulary: Vocabulary) -> Labels:
    def ids(column: str, kind: Kind) -> list[str]:
        try:
            concepts = [vocabulary.one(name) for name in re.split(r"[;|]", row.cells[column]) if name.strip()]
        except UsageError as error:
            raise InputError(row.place, str(error)) from error
        for concept in concepts:
            if concept.kind != kind or concept.id in vocabulary.groupings:
                raise InputError(row.place, f"{concept.id} cannot be a picture's {kind}")
        return [concept.id for concept in concepts]

    scenes = ids("scene", Kind.SCENE)
    if len(scenes) > 1:
        raise InputError(row.place, "a picture has at most one scene")
    group = (row.cells["artist_group"] or row.cells["artist"]).casefold() or row.place
    return Labels(group, row.flag("religious", True), frozenset(ids("figures", Kind.FIGURE)), "".join(scenes))


def _summary(fit: Fit, works: Sequence[Work]) -> pd.DataFrame:
    """How often, on held-out artists, the likeliest figure or scene is one that the labels name."""
    rows = []
    for kind, chances in fit.held_out.items():
        named = [work.labels.figures if kind == Kind.FIGURE else {work.labels.scene} - {""} for work in works]
        hits = [best in right for best, right in zip(chances.idxmax(axis=1), named, strict=True) if right]
        rows.append((kind.value, len(hits), round(sum(hits) / max(len(hits), 1), 3), fit.weights.thresholds[kind]))
    return pd.DataFrame(rows, columns=["kind", "labelled", "held_out_top1", "threshold"])
