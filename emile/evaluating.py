"""`emile evaluate`: a facet, or the figures or scenes, against labels."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from emile.extractors.facets.heads import FINE_TUNED, UNKNOWN, Facet
from emile.extractors.facets.pixels import PixelFacet, cropped
from emile.extractors.versions import extractors_version
from emile.extractors.weight_files import WeightFile
from emile.facets import LibraryFacets
from emile.loaders.class_labels import TableShape
from emile.ontology.errors import InputError, UsageError
from emile.ontology.tables import column_key
from emile.ontology.values import Claim, Effort, Kind, Reading
from emile.progress import Progress
from emile.reading import Reader, Settings, Task
from emile.rescoring import BATCH, Rescorer
from emile.shelf import Shelf
from emile.training.examples import Embedder, Item, Items, gathered, labelled_files, marks, stored_reading
from emile.training.pictures import with_images
from emile.training.scores import Scores, listed
from emile.training.scratch import scratch_store

BUILT_IN = {"figure": Kind.FIGURE, "figures": Kind.FIGURE, "saints": Kind.FIGURE} | dict.fromkeys(
    ("scene", "scenes"), Kind.SCENE
)


def evaluate(
    shelf: Shelf, facets: LibraryFacets, name: str, labels: Path, shape: TableShape, closed: bool, progress: Progress
) -> Scores:
    if found := facets.find(name):
        facet, path = found
        items = gathered(labelled_files(shelf, labels, facet.name, shape), facet.head.several, progress)
        scores, several = _of_facet(shelf, facet, path, items, closed, progress), facet.head.several
    elif kind := BUILT_IN.get(column_key(name)):
        several = kind == Kind.FIGURE
        items = gathered(labelled_files(shelf, labels, kind.value, shape), several, progress)
        scores = _of_kind(shelf, kind, items, closed, progress)
    else:
        choices = ", ".join(["figure", "scene", *facets.table()["facet"]])
        raise UsageError(f"{shelf.folder} has no facet {name!r}; choose one of {choices}")
    for line in (scores.sentence(several), *scores.warnings()):
        progress.note(line)
    return scores


def _of_facet(shelf: Shelf, facet: Facet, path: Path | None, found: Items, closed: bool, progress: Progress) -> Scores:
    """A label that is no class of the facet's asks for the answer "unknown"."""
    keys = [id_.rpartition(".")[2] for id_ in facet.ids]
    concepts = shelf.knowledge.vocabulary.concepts
    meant = {column_key(concepts[id_].label): key for id_, key in zip(facet.ids, keys, strict=True) if id_ in concepts}
    meant |= {key: key for key in keys} | {UNKNOWN: UNKNOWN}
    if strange := sorted(found.labels.keys() - meant.keys()):
        progress.note(f"Counted as unknown, since {facet.name} has no such class: {listed(strange)}.")
    embedder = Embedder(shelf, facet.encoder, progress)
    items, embeddings = embedder.embed(found.items)
    fast = np.array([item in embedder.fast for item in items])
    if path and facet.extractor == FINE_TUNED:
        looker = PixelFacet(path)
        pictures = with_images([(item.example.path, n) for n, item in enumerate(items)], "Looking", progress)
        rows = {
            n: facet.confidences(embeddings[[n]], looker.features([cropped(image, items[n].example.box)]), fast[n])
            for image, n in pictures
        }
        items, confidences = [items[n] for n in rows], np.concatenate(list(rows.values()))
    else:
        confidences = facet.confidences(embeddings, fast=fast)
    if path and (seen := np.isin(marks(items), WeightFile.read(path).arrays.get("pictures", ())).sum()):
        progress.note(f"{facet.name} was trained on {seen:,} of these {len(items):,}, so the figures flatter it.")
    if UNKNOWN not in keys:
        keys, confidences = [*keys, UNKNOWN], np.pad(confidences, ((0, 0), (0, 1)))
    labelled = [{meant[key] for key in item.keys if key in meant} or {UNKNOWN} for item in items]
    truth = np.array([[key in its for key in keys] for its in labelled])
    return Scores.of(keys, truth, _closed(confidences, truth, closed), facet.threshold, facet.head.several)


def _of_kind(shelf: Shelf, kind: Kind, found: Items, closed: bool, progress: Progress) -> Scores:
    knowledge, ids = shelf.knowledge, {}
    for key, label in found.labels.items():
        try:
            if (concept := knowledge.vocabulary.one(label)).kind != kind:
                raise UsageError(f"{concept.id} is no {kind}")
            ids[key] = concept.id
        except UsageError as error:
            progress.skip(InputError(next((i.example.place for i in found.items if key in i.keys), label), str(error)))
    claims = _from_pixels(shelf, [item for item in found.items if item.keys & ids.keys()], progress)
    if not claims:
        raise InputError("the labels", f"no readable picture is labelled with a {kind} of the vocabulary")
    keys = sorted({*ids.values(), *(concept.id for concept in knowledge.vocabulary.subjects(kind))})
    truth = np.array([np.isin(keys, [ids.get(key, "") for key in item.keys]) for item in claims])
    chances = [{claim.concept: claim.pixels_confidence for claim in its} for its in claims.values()]
    confidences = _closed(np.array([[its.get(key, 0.0) for key in keys] for its in chances]), truth, closed)
    return Scores.of(keys, truth, confidences, knowledge.weights.thresholds[kind], kind == Kind.FIGURE, best_too=True)


def _closed(confidences: np.ndarray, truth: np.ndarray, closed: bool) -> np.ndarray:
    return np.where(truth.any(0), confidences, -1) if closed else confidences


def _from_pixels(shelf: Shelf, items: Sequence[Item], progress: Progress) -> dict[Item, list[Claim]]:
    """What an ingest would conclude with no title and no decision. Only pictures that the library lacks are read."""
    from emile.queries.concluding import conclude

    knowledge, folders = shelf.knowledge, shelf.weight_folders()
    claims: dict[Item, list[Claim]] = {}
    version = extractors_version(knowledge.vocabulary, folders, Effort.STANDARD, None)
    rescorer = Rescorer(shelf, knowledge)
    with Reader(Settings(knowledge.vocabulary, folders, Effort.STANDARD, None, version)) as reader:
        for start in range(0, len(items), BATCH):
            batch = items[start : start + BATCH]
            readings = {item.picture: stored_reading(shelf, item.picture, folders.encoder) for item in batch}
            tasks = [Task(item.picture, item.example.path) for item in batch if not readings[item.picture]]
            for done, reading in enumerate(reader.read(tasks)):
                progress.advance("Reading", start + done, len(items))
                if isinstance(reading, Reading):
                    readings[reading.picture.id] = reading
                else:
                    progress.skip(reading)
            current = [rescorer.from_embeddings(reading) for reading in readings.values() if reading]
            with scratch_store(current, {}) as store:
                concluded = conclude(store, knowledge, [reading.picture.id for reading in current])
            claims |= {item: concluded[item.picture] for item in batch if item.picture in concluded}
    progress.advance("Reading", len(items), len(items))
    return claims
